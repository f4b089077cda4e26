"""A client for ecsd, the storage daemon for entity-component worlds. Start with `connect`."""

from . import events, schema
from ._commands.backup import Backup
from ._commands.batch import Batch, Pending
from ._commands.log import LogFollower, LogLine
from ._commands.targets import Filter
from ._commands.watch import Watch, WatchUpdate
from ._data.component import Component
from ._data.handles import HANDLE, Handle
from ._data.ragged import Ragged
from ._past.feed import Feed
from ._past.history import History
from ._past.restoration import Holder, Restoration, RestoredEntity, RestoreRemark
from ._past.search import Search
from ._protocol.errors import (
    AccessDeniedError,
    BehindError,
    CollectionFullError,
    ConnectionLostError,
    DamagedError,
    DanglingReferenceError,
    DataLossError,
    DefinitionConflictError,
    DiskError,
    DiskFullError,
    DuplicateKeyError,
    Error,
    ExpectationFailedError,
    HistoryLostError,
    HistoryWarning,
    InvalidArgumentError,
    InvalidExpressionError,
    LimitExceededError,
    MalformedError,
    MissingComponentError,
    NameTakenError,
    NoElementError,
    NotAppliedError,
    NotLeaderError,
    NullHandleError,
    OutcomeUnknownError,
    OutOfBoundsError,
    ReadOnlyError,
    ResultLostError,
    SchemaChangedError,
    ShuttingDownError,
    StaleHandleError,
    StillReferencedError,
    SupersededError,
    TimedOutError,
    TooFewCopiesError,
    UnissuedHandleError,
    UnknownComponentError,
    UnknownNameError,
    UnsupportedFeatureError,
    UnsupportedVersionError,
    WrongWorldError,
)
from ._protocol.moments import Moment
from ._protocol.position import WorldPosition
from ._protocol.rights import Rights
from ._results.explanation import Explanation
from ._results.groups import Groups
from ._results.migration import Defined, Migrated, SchemaChange
from ._results.rows import Applied, Entity, Rows
from ._world import PastWorld, World, connect

__version__ = "1.1.0"

__all__ = [
    "HANDLE",
    "AccessDeniedError",
    "Applied",
    "Backup",
    "Batch",
    "BehindError",
    "CollectionFullError",
    "Component",
    "ConnectionLostError",
    "DamagedError",
    "DanglingReferenceError",
    "DataLossError",
    "Defined",
    "DefinitionConflictError",
    "DiskError",
    "DiskFullError",
    "DuplicateKeyError",
    "Entity",
    "Error",
    "ExpectationFailedError",
    "Explanation",
    "Feed",
    "Filter",
    "Groups",
    "Handle",
    "History",
    "HistoryLostError",
    "HistoryWarning",
    "Holder",
    "InvalidArgumentError",
    "InvalidExpressionError",
    "LimitExceededError",
    "LogFollower",
    "LogLine",
    "MalformedError",
    "Migrated",
    "MissingComponentError",
    "Moment",
    "NameTakenError",
    "NoElementError",
    "NotAppliedError",
    "NotLeaderError",
    "NullHandleError",
    "OutOfBoundsError",
    "OutcomeUnknownError",
    "PastWorld",
    "Pending",
    "Ragged",
    "ReadOnlyError",
    "Restoration",
    "RestoreRemark",
    "RestoredEntity",
    "ResultLostError",
    "Rights",
    "Rows",
    "SchemaChange",
    "SchemaChangedError",
    "Search",
    "ShuttingDownError",
    "StaleHandleError",
    "StillReferencedError",
    "SupersededError",
    "TimedOutError",
    "TooFewCopiesError",
    "UnissuedHandleError",
    "UnknownComponentError",
    "UnknownNameError",
    "UnsupportedFeatureError",
    "UnsupportedVersionError",
    "Watch",
    "WatchUpdate",
    "World",
    "WorldPosition",
    "WrongWorldError",
    "connect",
    "events",
    "schema",
]

# Tracebacks and pickles name a class by its module, and the private ones may be renamed.
for _kind in (Handle, WorldPosition, HistoryWarning, Error, *Error.__subclasses__()):
    _kind.__module__ = __name__
