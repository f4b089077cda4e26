"""Watches: what enters, changes in and leaves a set of entities."""

from __future__ import annotations

import contextlib
import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._catalog import Catalog
from ._errors import Error, MalformedError, read_error
from ._handles import HANDLE
from ._message import Table, cut, detach
from ._parameters import Params
from ._parts import Part, read_part
from ._planner import Planner
from ._position import WorldPosition, inline_position
from ._request import Command
from ._rows import Rows
from ._session import Session
from ._stream import Stream
from ._targets import Filter, Selection, Target, components_in, target_table
from ._vectors import Vectors
from ._wire import Array, enum_names, items, wire

_Event = wire.WatchEvent
_ids = itertools.count(1)


@dataclass(frozen=True, eq=False, kw_only=True)
class WatchUpdate:
    """What takes a watch from its last update to `position`. Apply the fields in their order.

    With `reset`, first forget all that the watch has said. Each of `changed` has columns only for
    what changed in its rows, and `has` is false where a component was removed.
    `causes` has a handle for each row of `despawned`: what it pointed at if it went in a cascade,
    or else null.
    """

    position: WorldPosition
    reset: bool
    despawned: Rows
    causes: Array
    expired: Rows
    unmatched: Rows
    added: Rows
    changed: list[Rows]


@dataclass
class WatchOptions:
    target: Target
    params: Params
    selection: Selection
    skip: bool
    last_values: bool
    interval_us: int


class Watch(Stream[WatchUpdate]):
    """An iterator of `WatchUpdate`s. While they go untaken, the server merges changes."""

    def __init__(
        self,
        session: Session,
        catalog: Catalog,
        submit: Callable[[Callable[[Planner], Command]], Any],
        running: dict[int, Watch],
        options: WatchOptions,
        resume: WorldPosition | None,
    ) -> None:
        super().__init__(session)
        self._catalog = catalog
        self._submit = submit
        self._running = running
        self._options = options
        self._position = resume
        self._id = next(_ids)
        self._listed: tuple[Table, int | None] | None = None
        # Whole updates, as their epoch and frames, and the frames of one that is not yet whole.
        self._updates: deque[tuple[int, list[Any]]] = deque()
        self._frames: list[Any] = []
        session.in_turn(self._start)

    def close(self) -> None:
        running = self._id in self._running
        self._end()
        if running:
            # A signal's handler may be here in the middle of a request.
            with contextlib.suppress(Error, RuntimeError):
                self._session.in_turn(self._unwatch)

    def _end(self) -> None:
        super()._end()
        self._updates = deque()
        self._running.pop(self._id, None)

    def _unwatch(self) -> None:
        if self._connection is self._session.connection:
            self._session.run([Command(Table("Unwatch", id=self._id))], resend=False)

    def _start(self) -> None:
        self._frames = []
        self._submit(self._plan)
        self._running[self._id] = self
        self._connection = self._session.connection

    def _plan(self, planner: Planner) -> Command:
        options = self._options
        target, count = self._listed or target_table(
            planner.catalog, planner.spawns, options.target
        )
        if not isinstance(options.target, Filter) and self._listed is None:
            detach(target)
            self._listed = target, count
        action = Table(
            "Watch",
            id=self._id,
            target=cut(target, range(count or 0)),
            selection=options.selection.table(planner.catalog),
            # Some of a list may have been despawned since it was first watched.
            skip=bool(options.skip or self._connection or self._position),
            last_values=bool(options.last_values),
            interval_us=options.interval_us,
            # So that changes merge in the server, and do not pile up here.
            window=1,
            resume=inline_position(self._position),
        )
        return Command(action, parameters=planner.parameters(options.params))

    def _receive(self, frame: Any) -> None:
        if any(part.Event() not in enum_names(_Event) for part in items(frame, "Parts")):
            raise MalformedError("the server sent a part of an update of an unknown kind")
        self._frames.append(frame)
        if not frame.More():
            self._updates.append((self._session.epoch, self._frames))
            self._frames = []

    def _take(self) -> WatchUpdate | None:
        if not (updates := self._updates):
            return None
        epoch, frames = updates[0]
        if error := frames[-1].Error():
            self._end()
            raise read_error(error)
        update = self._decode(WorldPosition(epoch, frames[-1].Sequence()), frames)
        if self._connection is self._session.connection:
            self._session.tell(Table("Taken", id=self._id, updates=1))
        # Only now, so that Ctrl-C while it is decoded does not lose it.
        self._position = update.position
        del updates[0]
        return update

    def _decode(self, position: WorldPosition, frames: list[Any]) -> WatchUpdate:
        selection = self._options.selection
        described = self._catalog.learn(d for frame in frames for d in items(frame, "Descriptions"))
        newer = {component.name: component for component in described}
        selection.chosen = [newer.get(component.name, component) for component in selection.chosen]
        events: dict[int, list[Part]] = {}
        changes: dict[tuple[bool, bool, frozenset[Any]], list[Part]] = {}
        causes: list[Array] = [np.empty(0, HANDLE)]
        for table in (table for frame in frames for table in items(frame, "Parts")):
            part = read_part(table.Rows())
            if table.Event() == _Event.Changed:
                shape = (table.Names(), table.Ttls(), frozenset(part.columns))
                changes.setdefault(shape, []).append(part)
            else:
                events.setdefault(table.Event(), []).append(part)
            if table.Event() == _Event.Despawned:
                given = Vectors.of(table).optional(4, HANDLE)
                causes.append(np.zeros(len(part), HANDLE) if given is None else given)

        def rows(event: int, values: bool, ttls: bool = False) -> Rows:
            parts = events.get(event, [])
            expected = selection.chosen if values else []
            components = components_in(self._catalog, parts) if parts else expected
            return Rows(parts, components, names=values and selection.names, ttls=ttls)

        last_values = self._options.last_values
        return WatchUpdate(
            position=position,
            reset=frames[0].Reset(),
            despawned=rows(_Event.Despawned, last_values),
            causes=np.concatenate(causes),
            expired=rows(_Event.Expired, last_values),
            unmatched=rows(_Event.Unmatched, last_values),
            added=rows(_Event.Entered, True, selection.ttls),
            changed=[
                Rows(p, components_in(self._catalog, p), names=names, ttls=ttls, removals=True)
                for (names, ttls, _), p in changes.items()
            ],
        )


def deliver(running: dict[int, Watch], message: Any) -> None:
    if isinstance(message, wire.WatchUpdate) and (watch := running.get(message.Id())):
        watch._receive(message)
