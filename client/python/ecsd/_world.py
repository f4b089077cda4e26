"""A connection to a world."""

from __future__ import annotations

import contextlib
import functools
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from ._commands.backup import Backup, copy_backup
from ._commands.batch import Batch
from ._commands.entity_names import EntityNames
from ._commands.log import Level, LogFollower, LogLine, LogReader
from ._commands.methods import Commands
from ._commands.parameters import Params, to_parameters
from ._commands.planner import Duration, Plan, Terms, joined_terms, to_microseconds
from ._commands.prepared import Call, PreparedCalls
from ._commands.targets import (
    ComponentNames,
    Filter,
    One,
    Selection,
    Target,
    listed,
    params_of,
)
from ._commands.templates import Template, work_out
from ._commands.watch import Watch, WatchOptions, deliver
from ._data.catalog import Catalog
from ._data.component import Component
from ._data.descriptions import write_component
from ._data.enums import Habits
from ._data.handles import Handle, Spawns
from ._data.numbers import whole
from ._data.ragged import to_strings
from ._past.restoration import Restoration, restore_command
from ._past.searches import Searches
from ._protocol.errors import (
    Error,
    HistoryWarning,
    ReadOnlyError,
    SchemaChangedError,
    UnknownComponentError,
)
from ._protocol.features import Feature, check_features
from ._protocol.message import Table, need_text
from ._protocol.moments import Moment, When, moment_text, read_moment
from ._protocol.position import WorldPosition
from ._protocol.rights import Rights
from ._protocol.wire import Array, text, wire
from ._results.groups import Groups
from ._results.migration import Defined, Migrated, needs_of, read_change, renames_values
from ._results.rows import Applied, Entity, Rows
from ._results.statistics import read_statistics
from ._tables.cells import TableLike
from ._transport.command import Answer, Command
from ._transport.request import PLAIN, Ending
from ._transport.session import Session
from ._transport.settings import Settings

DEFAULT_ADDRESS = "127.0.0.1:7340"
# How often a command with no values is tried, if migrations keep overtaking it.
_SCHEMA_TRIES = 3
# The worlds whose `journal_all` blocks this thread or task is in.
_journaling_all: ContextVar[tuple[World, ...]] = ContextVar("journaling_all", default=())


def connect(
    address: str | None = None,
    *,
    name: str = "python",
    token: str | None = None,
    tls_ca: str | os.PathLike[str] | None = None,
    tls_insecure: bool = False,
    timeout: float | None = 60,
    reconnect_timeout: float = 30,
) -> World:
    """Connects to `HOST:PORT`, `[IPV6]:PORT`, `tls:HOST:PORT` or `unix:PATH`.

    Of a cluster, give the members' addresses with commas. The world then goes with the leader.

    The defaults are in `ECSD_SERVER`, in `ECSD_TOKEN` or `ECSD_TOKEN_FILE`, and in `ECSD_TLS_CA`.
    `tls_ca` is a PEM file of the certificates to trust, in place of the system's. `tls_insecure`
    accepts any certificate, so that whoever is on the path can read the token and the world.

    A read fails once the server has been silent for `timeout` seconds, and a write after one more
    try. A lost server is sought again for `reconnect_timeout` seconds.
    """
    if address is None:
        address = os.environ.get("ECSD_SERVER") or DEFAULT_ADDRESS
    if not (timeout is None or timeout > 0) or not reconnect_timeout >= 0:
        raise ValueError("timeout must be above 0 or None, and reconnect_timeout 0 or more")
    address, name = need_text(address, "address"), need_text(name, "name")
    if not isinstance(tls_insecure, bool):
        # "false" would turn it on.
        raise TypeError(f"tls_insecure takes a bool, not {type(tls_insecure).__name__}")
    token = None if token is None else need_text(token, "token")
    trusted = os.fspath(tls_ca) if tls_ca else None
    settings = Settings(address, name, token, trusted, tls_insecure, timeout, reconnect_timeout)
    return World(Session.connect(settings), Habits())


class World(Commands[Applied, Rows, Entity, int, list[Any], bool, Groups], Searches):
    """Each method is one atomic request.

    Threads may share a world, and take turns. After a fork or a pickle it is another client of the
    same world, with a connection of its own.
    """

    def __init__(self, session: Session, habits: Habits) -> None:
        # Nothing here refers back to the world, so a copy that is let go disconnects at once.
        self._watches: dict[int, Watch] = {}
        self._session = session
        self._catalog = Catalog(self.id, functools.partial(_describe_all, session), habits)
        self._prepared = PreparedCalls(self._catalog)
        session.on_message = functools.partial(deliver, self._watches)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._session.sibling(), self._catalog.habits.copy())

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the watches too. A request that another thread is waiting for fails."""
        for watch in self._watches.copy().values():
            watch._end()
        self._session.close()

    @property
    def id(self) -> str:
        """The world's id: 32 hexadecimal digits."""
        return self._session.welcome.world_id

    @property
    def server_version(self) -> str:
        """The server's release, such as `1.1.0`."""
        return self._session.welcome.server_version

    @property
    def position(self) -> WorldPosition:
        """The latest moment that the server has shown to this client."""
        return self._session.position

    @property
    def features(self) -> frozenset[str]:
        """What the server has, such as `journal` or `replay`."""
        return self._session.welcome.features

    @property
    def read_only(self) -> bool:
        """Whether this connection cannot change the world, as with a token that only reads."""
        return self._session.welcome.read_only

    @property
    def rights(self) -> Rights | None:
        """The name of this connection's token, and what it allows. None from a server of 1.0."""
        return self._session.welcome.rights

    @property
    def leader(self) -> str | None:
        """None unless the server is a replica: the address of the server that it follows."""
        return self._session.welcome.leader

    def wait_for(self, position: WorldPosition | str) -> None:
        """Returns once a replica has reached a position, such as that of a writer to its leader.

        Nothing that this client then asks is answered from an earlier moment. If the replica takes
        too long, this raises `BehindError`, and may be called again.
        """
        self._session.wait_for(WorldPosition.of(position))

    def batch(self, note: str = "", *, journal_all: bool = False) -> Batch:
        """For a `with` block. The journal keeps `note` with what the batch changes.

        With `journal_all` it also keeps what the batch writes to sampled components.
        """
        run = functools.partial(self._run, note=need_text(note, "note"), journal_all=journal_all)
        return Batch(self._catalog, self._prepared, EntityNames(self._look_up), run)

    @contextlib.contextmanager
    def journal_all(self) -> Iterator[None]:
        """For a `with` block, in which writes to sampled components are journaled like any other.

        It holds for the thread or task that runs the block, and each call is still one request.
        """
        check_features([Feature.sampled], self.features)
        token = _journaling_all.set((*_journaling_all.get(), self))
        try:
            yield
        finally:
            _journaling_all.reset(token)

    def components(self) -> list[Component]:
        """Describes every component and template."""
        return self._catalog.refresh()

    def describe(self, name: str) -> Component:
        self._catalog.forget()
        return self._catalog.find(name)

    def define(self, *components: Component | Template) -> Defined:
        """Adds components and templates. An identical definition changes nothing.

        A component keeps any rules that its declaration leaves out.
        """
        action = Table("Define", components=self._descriptions(components))
        answer = self._ask(action, needs_of(components))
        return Defined(count=answer.count, components=self._learn_new_schema(answer))

    def migrate(
        self,
        *components: Component | Template,
        undefine: ComponentNames = (),
        allow_loss: bool = False,
        dry_run: bool = False,
        drop_rules: bool = False,
    ) -> Migrated:
        """Defines components, converts the stored values of those that differ, and says how.

        They keep the rules that their declarations leave out, unless `drop_rules` is true.
        """
        names = to_strings(listed(undefine), "undefine")
        action = Table(
            "Migrate",
            components=self._descriptions(components, drop_rules),
            undefine=Table("Strings", data=names.values, offsets=names.offsets.astype("<u4")),
            allow_loss=bool(allow_loss),
            dry_run=bool(dry_run),
        )
        needs = [Feature.enum_renames] if any(map(renames_values, components)) else []
        answer = self._ask(action, [*needs, *needs_of(components)])
        migrated = self._learn_new_schema(answer)
        self._catalog.habits.accept(enum for each in migrated for enum in each._enums)
        plan = tuple(map(read_change, answer.listed(wire.Plan, "Changes")))
        return Migrated(count=answer.count, plan=plan, components=migrated)

    def watch(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
        entities: Target | None = None,
        optional: ComponentNames = (),
        others: bool = False,
        names: bool = False,
        ttls: bool = False,
        ranges: Mapping[str, slice] | None = None,
        order_by: Terms = (),
        limit: int | None = None,
        skip: bool = False,
        last_values: bool = False,
        interval: Duration = 0,
        resume: WorldPosition | str | None = None,
    ) -> Watch:
        """Follows what `query` would read or, with `entities`, what `get_many` would.

        With `order_by` and `limit`, which go together, only the first in that order match.
        Updates are at least `interval` seconds apart. `resume` is the position of the last update
        that was used, from a watch like this one, with the parameters that it had then.
        """
        given = Filter(*components, without=without, where=where, params=params)
        matches = given._without_components()
        if entities is not None and (matches.without or matches.where):
            raise ValueError("a watch follows `entities`, or `without` and `where`, but not both")
        interval_us = int(to_microseconds(interval, "interval"))
        if interval_us < 0:
            raise ValueError("interval must be finite")
        selection = Selection(given.components, listed(optional), others, names, ttls, ranges)
        target = matches if entities is None else entities
        parameters = to_parameters(matches._params, params_of(target))
        order, most = joined_terms(order_by, "order_by"), whole(limit, "limit")
        if (order is None) != (most is None):
            raise ValueError("a watch takes both `order_by` and `limit`, or neither")
        options = WatchOptions(target, selection, order, most, skip, last_values, interval_us)
        start = None if resume is None else WorldPosition.of(resume)
        return Watch(
            self._session, self._catalog, self._submit, self._watches, options, parameters, start
        )

    def read_log(
        self, *, level: Level = "debug", first: int = 0, tail: int | None = None
    ) -> list[LogLine]:
        """The lines that the server keeps from number `first`, or the newest `tail` of them."""
        reader = LogReader(level, first, tail)
        for output in self._run([reader.command(follow=False)])[0].outputs:
            reader.add(output)
        return list(reader.lines)

    def follow_log(
        self, *, level: Level = "debug", first: int = 0, tail: int | None = None
    ) -> LogFollower:
        """An iterator of the lines of `read_log`, and then of new ones. Close it after use."""
        return LogFollower(self._session.sibling(), LogReader(level, first, tail))

    def ping(self) -> None:
        self._run([])

    def hash(self) -> str:
        """A hash of the world's logical content."""
        return text(self._ask(Table("Hash")).outputs[0].Hash())

    def stats(self) -> dict[str, Any]:
        """What `ecsctl stats --json` prints, under the same keys. Times are `datetime`s."""
        stats, described = self._run([Command(Table("Stats")), Command(Table("Describe"))])
        return {
            "version": self.server_version,
            "world": self.id,
            "sequence": stats.sequence,
            **read_statistics(stats.outputs[0], described.listed(wire.Descriptions, "Components")),
        }

    def snapshot(self) -> Moment:
        """Returns once a snapshot of this moment is on the server's disk."""
        return self._moment(Table("Snapshot"))

    def mark(self, label: str, *, keep: bool = False) -> Moment:
        """Labels this moment. With `keep` it outlives pruning."""
        return self._moment(Table("Mark", label=need_text(label, "label"), keep=bool(keep)))

    def unmark(self, label: str) -> Moment:
        """Drops a label and its kept snapshot, and returns the moment that it marked."""
        action = Table("Unmark", label=need_text(label, "label"))
        # The server would refuse a repeat, as if there had never been such a label.
        (answer,) = self._session.run([Command(action, needs=[Feature.unmark])], resend=False)
        return read_moment(answer.outputs[0])

    def at(self, moment: When) -> PastWorld:
        """The world as it was, to read. It has a connection of its own, so close it after use.

        A moment is a sequence number, a label, a `Moment`, a datetime with a zone, or how long
        ago: a timedelta, or a text such as `"1h"`.
        """
        session = self._session.at(moment_text(moment, "at"))
        past = PastWorld(session, self._catalog.habits.copy())
        if past.samples_gone:
            warnings.warn(
                f"the samples of sequence {past.moment.sequence} have been pruned, "
                "so sampled values are older",
                HistoryWarning,
                stacklevel=2,
            )
        return past

    def restore(
        self,
        entity: One,
        /,
        at: When,
        *,
        take_back: bool = False,
        dry_run: bool = False,
        note: str = "",
    ) -> Restoration:
        """Puts an entity back as it was, with all that a despawn would then have taken along.

        A name means the entity that had it at the moment. What has changed hands since is only
        reported, unless `take_back` is true. A `dry_run` gives the report and changes nothing.
        """
        command = restore_command(entity, at, take_back, dry_run)
        return cast(Restoration, command.finish(self._run([command], need_text(note, "note"))[0]))

    def backup(self, directory: str | os.PathLike[str]) -> Backup:
        """Copies the world, with its history, into a new or empty directory."""
        # A connection has one backup at a time, and another thread may be making one.
        with contextlib.closing(World(self._session.sibling(), Habits())) as reader:
            return copy_backup(reader._ask, Path(directory))

    def seek(self, moment: When) -> Moment:
        """Moves a replayed world to a moment, as `at` takes it. A naive datetime is local."""
        if isinstance(moment, datetime):
            moment = moment.astimezone()
        try:
            return self._moment(Table("Seek", moment=moment_text(moment, "seek")))
        finally:
            self._catalog.forget()

    def step(self, count: int = 1) -> Moment:
        """Moves a replayed world by some sequence numbers, either way."""
        # The server would not know a repeat for one.
        (answer,) = self._session.run([Command(Table("Step", count=count))], resend=False)
        self._catalog.forget()
        return read_moment(answer.outputs[0])

    def _submit(self, plan: Plan, call: Call | None = None) -> Any:
        tries = 1
        while True:
            if not (command := call and self._prepared.recall(call)):
                command = self._work_out(plan, call, Spawns(), EntityNames(self._look_up))
            try:
                return command.finish(self._run([command])[0])
            except SchemaChangedError:
                # Values were meant for the old definition, and only the caller can say if they
                # suit the new one.
                fields = command.action.fields
                if tries == _SCHEMA_TRIES or fields.get("columns") or "column" in fields:
                    raise
            tries += 1

    def _spawn(self, plan: Plan, call: Call | None = None) -> Array:
        return cast(Array, self._submit(plan, call))

    def _set_table(self, table: TableLike, skip: bool) -> Applied:
        with self.batch() as batch:
            pending = batch.set(table, skip=skip)
        return pending.result()

    def _spawn_table(self, table: TableLike, template: str | None) -> Array:
        with self.batch() as batch:
            pending = batch.spawn_many(table, template=template)
        return batch.resolve(pending)

    def _run(
        self, commands: Sequence[Command], note: str = "", journal_all: bool = False
    ) -> list[Answer]:
        journal_all = bool(journal_all) or self in _journaling_all.get()
        ending = Ending(note, journal_all) if note or journal_all else PLAIN
        try:
            return self._session.run(commands, ending)
        except (SchemaChangedError, UnknownComponentError):
            self._catalog.forget()
            raise

    def _look_up(self, names: list[str]) -> list[Handle]:
        try:
            return list(map(Handle.of, self.get_many(names).handles))
        except Error as error:
            # That is a place in this request, and not in the caller's.
            error.command = None
            raise

    def _ask(self, action: Table, needs: Sequence[Feature] = ()) -> Answer:
        return self._run([Command(action, needs=needs)])[0]

    def _moment(self, action: Table) -> Moment:
        return read_moment(self._ask(action).outputs[0])

    def _descriptions(
        self, declared: Sequence[Component | Template], drop_rules: bool = False
    ) -> list[Table]:
        components = work_out(declared, self.components)
        return [write_component(each, drop_rules=drop_rules) for each in components]

    def _learn_new_schema(self, answer: Answer) -> tuple[Component, ...]:
        self._catalog.forget()
        return tuple(self._catalog.learn(answer.listed(wire.Descriptions, "Components")))


class PastWorld(World):
    """What `World.at` returns. It stays at its moment, across lost connections too."""

    @property
    def moment(self) -> Moment:
        """Its `sequence` and `time`. It does not tell of the request that led there."""
        assert self._session.welcome.at
        return self._session.welcome.at

    @property
    def samples_gone(self) -> bool:
        """Whether this moment's samples have been pruned, so that sampled values are older."""
        return self._session.welcome.samples_gone

    def seek(self, moment: When) -> Moment:
        """Refused, since a new connection would go back to `moment` unnoticed."""
        raise ReadOnlyError("a past world stays at its moment; `at` gives one of another")

    def step(self, count: int = 1) -> Moment:
        return self.seek(self.moment.sequence + count)

    def _run(
        self, commands: Sequence[Command], note: str = "", journal_all: bool = False
    ) -> list[Answer]:
        # The server would refuse too, but after a lost connection that would seem in doubt.
        if any(command.writes for command in commands):
            raise ReadOnlyError("the past cannot be changed; `restore` brings an entity back")
        return super()._run(commands, note, journal_all)


def _describe_all(session: Session) -> list[Any]:
    (answer,) = session.run([Command(Table("Describe"))])
    return answer.listed(wire.Descriptions, "Components")
