"""A connection to a world."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from ._backup import Backup, copy_backup
from ._batch import Batch
from ._catalog import Catalog
from ._commands import Commands, Plan
from ._component import Component
from ._descriptions import write_component
from ._entity_names import EntityNames
from ._enums import Habits
from ._errors import Error, SchemaChangedError, UnknownComponentError
from ._features import Feature
from ._groups import Groups
from ._handles import Handle, Spawns
from ._history import Moment, read_moment
from ._log import Level, LogFollower, LogLine, LogReader
from ._message import Table, need_text
from ._migration import Defined, Migrated, has_rules, read_change, renames_values
from ._numbers import whole
from ._parameters import Params, to_parameters
from ._planner import Duration, Terms, joined_terms, to_microseconds
from ._position import WorldPosition
from ._ragged import to_strings
from ._request import Answer, Command
from ._rows import Applied, Entity, Rows
from ._session import Session
from ._settings import Settings
from ._statistics import read_statistics
from ._targets import ComponentNames, Filter, Selection, Target, combined, listed, params_of
from ._templates import Template, work_out
from ._watch import Watch, WatchOptions, deliver
from ._wire import Array, text, wire

DEFAULT_ADDRESS = "127.0.0.1:7340"
# How often a command with no values is tried, if migrations keep overtaking it.
_SCHEMA_TRIES = 3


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


class World(Commands[Applied, Rows, Entity, int, list[Any], bool, Groups]):
    """Each method is one atomic request.

    Threads may share a world, and take turns. After a fork or a pickle it is another client of the
    same world, with a connection of its own.
    """

    def __init__(self, session: Session, habits: Habits) -> None:
        # Nothing here refers back to the world, so a copy that is let go disconnects at once.
        self._watches: dict[int, Watch] = {}
        self._session = session
        self._catalog = Catalog(self.id, functools.partial(_describe_all, session), habits)
        session.on_message = functools.partial(deliver, self._watches)

    def __reduce__(self) -> tuple[Any, ...]:
        return World, (self._session.sibling(), self._catalog.habits.copy())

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

    def batch(self, note: str = "") -> Batch:
        """For a `with` block. The journal keeps `note` with what the batch changes."""
        need_text(note, "note")
        return Batch(
            self._catalog, EntityNames(self._look_up), lambda commands: self._run(commands, note)
        )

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
        answer = self._ask(action, _needs_of(components))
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
        answer = self._ask(action, [*needs, *_needs_of(components)])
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
        given = combined(components, without, where, params)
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

    def backup(self, directory: str | os.PathLike[str]) -> Backup:
        """Copies the world, with its history, into a new or empty directory."""
        # A connection has one backup at a time, and another thread may be making one.
        with contextlib.closing(World(self._session.sibling(), Habits())) as reader:
            return copy_backup(reader._ask, Path(directory))

    def seek(self, moment: int | str | datetime) -> Moment:
        """Moves a replayed world to a sequence number, a label or a time."""
        if isinstance(moment, datetime):
            moment = moment.astimezone().isoformat()
        try:
            return self._moment(Table("Seek", moment=str(moment)))
        finally:
            self._catalog.forget()

    def step(self, count: int = 1) -> Moment:
        """Moves a replayed world by some sequence numbers, either way."""
        # The server would not know a repeat for one.
        (answer,) = self._session.run([Command(Table("Step", count=count))], resend=False)
        self._catalog.forget()
        return read_moment(answer.outputs[0])

    def _submit(self, plan: Plan) -> Any:
        tries = 1
        while True:
            command = self._prepare(plan, Spawns(), EntityNames(self._look_up))
            try:
                return command.finish(self._run([command])[0])
            except SchemaChangedError:
                # Values were meant for the old definition, and only the caller can say if they
                # suit the new one.
                fields = command.action.fields
                if tries == _SCHEMA_TRIES or fields.get("columns") or "column" in fields:
                    raise
            tries += 1

    def _spawn(self, plan: Plan) -> Array:
        return cast(Array, self._submit(plan))

    def _run(self, commands: Sequence[Command], note: str = "") -> list[Answer]:
        try:
            return self._session.run(commands, note)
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


def _needs_of(declared: Sequence[Component | Template]) -> list[Feature]:
    """A server that cannot keep attributes would ignore the rules."""
    return [Feature.field_attributes] if any(map(has_rules, declared)) else []


def _describe_all(session: Session) -> list[Any]:
    (answer,) = session.run([Command(Table("Describe"))])
    return answer.listed(wire.Descriptions, "Components")
