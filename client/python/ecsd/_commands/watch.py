"""Watches: what enters, changes in and leaves a set of entities."""

from __future__ import annotations

import contextlib
import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.catalog import Catalog
from .._data.handles import HANDLE, Spawns
from .._data.parts import Part, read_part
from .._protocol.errors import ConnectionLostError, Error, MalformedError, read_error
from .._protocol.features import Feature
from .._protocol.message import Table, cut, detach
from .._protocol.position import WorldPosition, inline_position
from .._protocol.vectors import Vectors
from .._protocol.wire import Array, enum_names, items, wire
from .._results.rows import Rows
from .._transport.command import Command
from .._transport.session import Session
from .._transport.stream import Stream
from .parameters import Parameter, Params, parameter_tables, to_parameters
from .planner import Planner
from .targets import Filter, Selection, Target, components_in, target_table

_Event = wire.WatchEvent
_ids = itertools.count(1)
# No history has it, so a watch that resumes from a position in it starts with a reset.
_NO_EPOCH = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class WatchUpdate:
    """What takes a watch from its last update to `position`. Apply the fields in their order.

    With `reset`, first forget all that the watch has said. Each of `changed` has columns only for
    what changed in its rows, and `has` is false where a component was removed.
    `cascade_from` has a handle for each row of `despawned`: what it pointed at if it went in a
    cascade, or else null. `ranking` has the handles of all of an ordered watch's entities.
    It is `outdated` if its parameters have since been replaced. Resuming from it gives a reset.
    """

    position: WorldPosition
    reset: bool
    despawned: Rows
    cascade_from: Array
    expired: Rows
    unmatched: Rows
    added: Rows
    changed: list[Rows]
    ranking: Array | None
    outdated: bool


@dataclass
class WatchOptions:
    target: Target
    selection: Selection
    order_by: str | None
    limit: int | None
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
        parameters: dict[str, Parameter],
        resume: WorldPosition | None,
    ) -> None:
        super().__init__(session)
        self._catalog = catalog
        self._submit = submit
        self._running = running
        self._options = options
        self._parameters = parameters
        self._position = resume
        self._ranking: Array | None = None
        # Each change of parameters begins a version. These are the newest that may have reached the
        # server, that of the updates now arriving, and that of the update at `_position`.
        self._version = self._arriving_version = self._used_version = 0
        self._id = next(_ids)
        self._listed: tuple[Table, int | None] | None = None
        # Whole updates, as their version, epoch and frames, and the frames of one not yet whole.
        self._updates: deque[tuple[int, int, list[Any]]] = deque()
        self._frames: list[Any] = []
        session.in_turn(self._start)

    def set_params(self, params: Params) -> None:
        """Replaces all the parameters, and an update brings the difference. An error changes none.

        An update that was already on its way comes first, as `outdated`.
        """
        parameters = to_parameters(params)
        self._session.in_turn(lambda: self._change(parameters))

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

    def _change(self, parameters: dict[str, Parameter]) -> None:
        if self._closed:
            raise ValueError("this watch has ended, so its parameters cannot be set")
        self._version += 1
        if not self._rewatch(parameters):
            self._start_with(parameters)
        self._parameters, self._arriving_version = parameters, self._version

    def _rewatch(self, parameters: dict[str, Parameter]) -> bool:
        """False if the watch's connection is lost, before or after the server has heard."""
        if self._connection is not self._session.connection:
            return False
        tables = parameter_tables(parameters, Spawns())
        command = Command(Table("Rewatch", id=self._id), needs=[Feature.rewatch], parameters=tables)
        try:
            # If the server has ended the watch, its last update says why.
            self._session.run([command], resend=False)
        except ConnectionLostError:
            return False
        except Error:
            if self._connection is self._session.connection:
                self._version -= 1
            raise
        return True

    def _start(self) -> None:
        self._start_with(self._parameters)

    def _start_with(self, parameters: dict[str, Parameter]) -> None:
        self._submit(lambda planner: self._plan(planner, parameters))
        # The first update takes the place of any that are left from the last connection.
        self._updates, self._frames = deque(), []
        self._arriving_version = self._version
        self._running[self._id] = self
        self._connection = self._session.connection

    def _plan(self, planner: Planner, parameters: dict[str, Parameter]) -> Command:
        options = self._options
        # The server cannot know that the rows in use are those of other parameters.
        resume = self._position if self._used_version == self._version else None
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
            resume=inline_position(resume),
            order_by=options.order_by,
            limit=options.limit,
        )
        needs = [Feature.watch_order] if options.order_by else []
        return Command(action, needs=needs, parameters=planner.parameters(parameters))

    def _receive(self, frame: Any) -> None:
        if any(part.Event() not in enum_names(_Event) for part in items(frame, "Parts")):
            raise MalformedError("the server sent a part of an update of an unknown kind")
        self._frames.append(frame)
        if not frame.More():
            self._updates.append((self._arriving_version, self._session.epoch, self._frames))
            self._frames = []

    def _take(self) -> WatchUpdate | None:
        if not (updates := self._updates):
            return None
        version, epoch, frames = updates[0]
        if error := frames[-1].Error():
            self._end()
            raise read_error(error)
        if version != self._version:
            # A program would store this position with the parameters that it has set since.
            epoch = _NO_EPOCH
        if not frames[-1].RankingIsNone():
            self._ranking = Vectors.of(frames[-1]).array(7, HANDLE).copy()
        update = self._decode(WorldPosition(epoch, frames[-1].Sequence()), frames)
        if self._connection is self._session.connection:
            self._session.tell(Table("Taken", id=self._id, updates=1))
        # Only now, so that Ctrl-C while it is decoded does not lose it.
        self._position, self._used_version = update.position, version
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
            cascade_from=np.concatenate(causes),
            expired=rows(_Event.Expired, last_values),
            unmatched=rows(_Event.Unmatched, last_values),
            added=rows(_Event.Entered, True, selection.ttls),
            changed=[
                Rows(p, components_in(self._catalog, p), names=names, ttls=ttls, removals=True)
                for (names, ttls, _), p in changes.items()
            ],
            ranking=None if self._ranking is None else self._ranking.copy(),
            outdated=position.epoch == _NO_EPOCH,
        )


def deliver(running: dict[int, Watch], message: Any) -> None:
    if isinstance(message, wire.WatchUpdate) and (watch := running.get(message.Id())):
        watch._receive(message)
