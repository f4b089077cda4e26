"""What `World.history`, `journal`, `diff`, `find` and `feed` yield.

An attribute has the name of its key in `ecsctl history --json`. Values are as from `World.get`,
a time to live is in seconds, and `component` is a full name. The constructors are private.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ._data.component import Component
from ._data.handles import Handle
from ._protocol.position import WorldPosition
from ._results.rows import Entity

__all__ = [
    "Change",
    "Definition",
    "Despawn",
    "Edit",
    "EntityEvent",
    "Event",
    "Mark",
    "Match",
    "Remove",
    "Rename",
    "Revive",
    "SetTtl",
    "Splice",
    "Update",
    "Value",
    "Write",
]


@dataclass(frozen=True, kw_only=True)
class Event:
    """By itself: a `start` of the server, or a `sampled_write`, which wrote only sampled values.

    The events of a diff have no `sequence` or `time`. Only a request and a mark have a client.
    That name is only claimed, but `token` names the token that the server checked, if any.
    In a feed, the last event of each request has the `position` from which to go on after it.
    """

    kind: str
    sequence: int | None = None
    time: datetime | None = None
    token: str = ""
    client: str = ""
    client_id: str = ""
    address: str = ""
    connection: int = 0
    note: str = ""
    position: WorldPosition | None = None


@dataclass(frozen=True, kw_only=True)
class Mark(Event):
    """A `mark` or an `unmark`."""

    label: str
    kept: bool


@dataclass(frozen=True, kw_only=True)
class Definition(Event):
    """A `define`, `redefine` or `undefine`. `was` is the name before, if that was another.

    `changes` are phrases for a person, whose wording may change.
    """

    component: str
    description: Component
    was: str | None
    changes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class EntityEvent(Event):
    """The base of those about one entity. In a cascade, it pointed at `cascade_from`."""

    entity: Handle
    cascade_from: Handle | None = None


@dataclass(frozen=True, kw_only=True)
class Revive(EntityEvent):
    """A restore brought back the entity whose handle `was`. Only a history gives its `name`."""

    was: Handle
    name: str | None = None


# What a request asked for, in a journal or a feed.


@dataclass(frozen=True, kw_only=True)
class Write(EntityEvent):
    """A `spawn` or a `set`. A key of `values` is a component, or a path such as `Health.hp`."""

    values: Entity


@dataclass(frozen=True, kw_only=True)
class Remove(EntityEvent):
    removed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Despawn(EntityEvent):
    expired: bool


@dataclass(frozen=True, kw_only=True)
class Rename(EntityEvent):
    name: str | None


@dataclass(frozen=True, kw_only=True)
class SetTtl(EntityEvent):
    ttl: float | None


@dataclass(frozen=True, kw_only=True)
class Edit(EntityEvent):
    """An edit of a collection. What its kind of command does not take is None."""

    component: str
    elements: list[Any] | None = None
    index: int | None = None
    keep: int | None = None
    count: int | None = None
    end: Literal["oldest", "newest"] | None = None
    length: int | None = None


@dataclass(frozen=True, kw_only=True)
class Update(Event):
    """An `update` of one `entity`, or else of the `count` that had `components` and so on.

    If the token may not see its formula, `assignments` is None, and `wrote` has the components
    that it wrote. Nothing is then told of a filter, so `count` is None without an `entity`.
    """

    assignments: str | None
    params: dict[str, Any]
    wrote: tuple[str, ...] = ()
    entity: Handle | None = None
    count: int | None = 1
    components: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    where: str | None = None


# What became of an entity, in a history, a diff or a find. `name` is the one that it then had.


@dataclass(frozen=True, kw_only=True)
class Change(EntityEvent):
    """`old` became `new`, where None is absent. Both are of `component`, or of its `field`.

    Without a component they are all that the entity had, or else its name or its time to live.
    `was` is the component's name before a migration, and `undefined` says that one took it away.
    """

    name: str | None
    component: str | None
    field: str | None
    old: Any
    new: Any
    ttl: float | None = None
    expired: bool = False
    was: str | None = None
    undefined: bool = False


@dataclass(frozen=True, kw_only=True)
class Splice(EntityEvent):
    """What an edit took out of a collection at `index`, what it put in, and the new `length`."""

    name: str | None
    component: str
    index: int
    removed: list[Any]
    added: list[Any]
    length: int


@dataclass(frozen=True, kw_only=True)
class Value(EntityEvent):
    """At one step of time: the `component` or its `field`, or else all that the entity had."""

    name: str | None
    component: str | None
    field: str | None
    value: Any


@dataclass(frozen=True, kw_only=True)
class Match(EntityEvent):
    """The first of `count` entities to `match`, or one that `already` did when the range began."""

    name: str | None
    components: Entity
    count: int
