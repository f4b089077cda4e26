"""One exception class for each of the protocol's error codes."""

from __future__ import annotations

from typing import Any

from .wire import enum_names, snake_case, text, wire


class Error(Exception):
    """The base of every refusal and connection failure.

    `code` is the protocol's name for it, such as `stale_handle`, or the digits of one that a newer
    server added. `command` is the place in its batch of the command at fault, if one was.
    `leader` is where to write, if a replica has refused a write.
    """

    code: str = "unknown"
    command: int | None = None
    leader: str | None = None


class ConnectionLostError(Error):
    """The server cannot be reached."""

    code = "no_connection"


class ResultLostError(Error):
    """The batch was applied, but what one of its commands read was lost with a connection."""


class AccessDeniedError(Error):
    """The token is wrong or missing."""


class MalformedError(Error):
    """A frame is not valid."""


class UnsupportedVersionError(Error):
    """The server does not speak this version of the protocol."""


class UnsupportedFeatureError(Error):
    """The server lacks a feature, such as a journal."""


class LimitExceededError(Error):
    """A request passes one of the server's limits."""


class InvalidArgumentError(Error):
    """A command is wrong in itself."""


class InvalidExpressionError(Error):
    """A `where` expression or an assignment is wrong."""


class NullHandleError(Error):
    """A target is the null handle."""


class UnissuedHandleError(Error):
    """A target never was an entity."""


class StaleHandleError(Error):
    """A target is an entity no longer."""


class UnknownNameError(Error):
    """No entity has that name."""


class NameTakenError(Error):
    """Another entity has that name."""


class UnknownComponentError(Error):
    """The world has no such component."""


class MissingComponentError(Error):
    """The entity lacks the component."""


class SchemaChangedError(Error):
    """A component was migrated or undefined after its values were prepared."""


class DefinitionConflictError(Error):
    """A name is already defined differently."""


class ExpectationFailedError(Error):
    """An `expect` or `expect_count` did not hold."""


class WrongWorldError(Error):
    """The server now holds another world."""


class HistoryLostError(Error):
    """Changes that this client saw are gone."""


class ShuttingDownError(Error):
    """The server is stopping."""


class TimedOutError(Error):
    """The server gave up waiting for a frame."""


class ReadOnlyError(Error):
    """The token only reads, or the world is replayed."""


class DiskFullError(Error):
    """The server's disk has no room."""


class DiskError(Error):
    """The server's disk has failed."""


class DamagedError(Error):
    """A stored file is damaged."""


class OutcomeUnknownError(Error):
    """The request may or may not have been applied."""


class NotAppliedError(Error):
    """A retried request changed nothing, and is too late to run."""


class SupersededError(Error):
    """The same client has connected again elsewhere."""


class CollectionFullError(Error):
    """A `fixed_list` has no room."""


class NoElementError(Error):
    """There is nothing to pop, no such index or no such value."""


class DataLossError(Error):
    """A migration would lose data."""


class DuplicateKeyError(Error):
    """Two entities would share a value that must be unique."""


class OutOfBoundsError(Error):
    """A number would be outside its field's bounds."""


class DanglingReferenceError(Error):
    """A relation would point at an entity that is not alive."""


class StillReferencedError(Error):
    """A relation with the policy `refuse` still points at an entity that would be despawned."""


class NotLeaderError(Error):
    """The server is a replica, and takes no writes. `leader` is the address of its leader."""


class BehindError(Error):
    """A replica did not reach a position in time."""


class TooFewCopiesError(Error):
    """A cluster's leader reaches too few members. Nothing was changed."""


class HistoryWarning(UserWarning):
    """An answer about the past lacks something, as when samples or changes have been pruned."""


def _code_for(name: str) -> str:
    # The code `DiskError` has the class `DiskError`.
    return snake_case(name if name in vars(wire.ErrorCode) else name.removesuffix("Error"))


for _kind in Error.__subclasses__():
    _kind.code = vars(_kind).get("code") or _code_for(_kind.__name__)
_BY_CODE = {kind.code: kind for kind in Error.__subclasses__()}


def code_name(number: int) -> str:
    return snake_case(enum_names(wire.ErrorCode).get(number, str(number)))


def read_error(table: Any) -> Error:
    """A code that a newer server added gives a plain `Error`."""
    code = code_name(table.Code())
    error = _BY_CODE.get(code, Error)(text(table.Message()))
    error.code = code
    error.command = table.Command() if table.Command() >= 0 else None
    error.leader = text(table.Leader()) or None
    return error
