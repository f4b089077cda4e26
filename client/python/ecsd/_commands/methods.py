"""The commands that a world runs at once, and that a batch collects."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from numpy.typing import ArrayLike

from .._data.catalog import Catalog
from .._data.columns import Columns
from .._data.handles import Handle, Spawns
from .._data.numbers import whole
from .._protocol.errors import SchemaChangedError
from .._protocol.features import Feature
from .._protocol.message import Table, need_text
from .._protocol.wire import Array
from .._results.entities import EntityReader
from .._results.rows import Entity, Rows
from .._tables.cells import TableLike, is_table
from .._transport.command import Answer, Command
from .entity_names import EntityNames
from .log import Level, level_number
from .parameters import Params
from .planner import NO_VALUE, Duration, Plan, Planner, Terms, Values
from .prepared import Call, PreparedCalls
from .targets import (
    ComponentNames,
    Filter,
    One,
    Selection,
    Target,
    filter_table,
    is_one,
    listed,
    refs,
)

Ttls = Duration | Sequence[Duration | None] | Array | None

# What each kind of command returns: the thing itself, or a `Pending` of it.
AppliedT = TypeVar("AppliedT")
RowsT = TypeVar("RowsT")
EntityT = TypeVar("EntityT")
CountT = TypeVar("CountT")
ElementsT = TypeVar("ElementsT")
BoolT = TypeVar("BoolT")
GroupsT = TypeVar("GroupsT")


class Commands(Generic[AppliedT, RowsT, EntityT, CountT, ElementsT, BoolT, GroupsT]):
    """A value is one for all of a command's entities, or an array or list with one for each.

    A keyword that names a component starts with a capital letter.
    With `skip`, a command passes over the targets that it would refuse, and reports them.
    `params` has the value of each `$name` in a command's expressions.
    """

    _catalog: Catalog
    _prepared: PreparedCalls

    def spawn(
        self,
        /,
        *parts: Values,
        template: str | None = None,
        name: str | None = None,
        ttl: Duration | None = None,
        **values: Any,
    ) -> Handle:
        """Makes one entity. Fields that are not given are zero, or the template's."""
        names = None if name is None else [name]
        call = (
            ("Spawn", template, NO_VALUE, parts, values) if name is None and ttl is None else None
        )
        handles = self._spawn(lambda p: p.spawn(1, parts, values, template, names, ttl), call)
        return Handle.of(handles[0])

    def spawn_many(
        self,
        count: int | TableLike,
        /,
        *parts: Values,
        template: str | None = None,
        names: Sequence[str] | Array | None = None,
        ttl: Ttls = None,
        **values: Any,
    ) -> Array:
        """Makes `count` entities, or one for each row of a table, and returns their handles."""
        if is_table(count):
            if parts or values or names is not None or ttl is not None:
                raise TypeError("with a table, give values, names and times to live as its columns")
            return self._spawn_table(count, template)
        number = cast(int, count)
        return self._spawn(lambda p: p.spawn(number, parts, values, template, names, ttl))

    def set(
        self, target: Target | TableLike, /, *parts: Values, skip: bool = False, **values: Any
    ) -> AppliedT:
        """Writes components. A whole value adds its component; some fields need it to be there.

        A table, such as that of `to_pandas` or `to_arrow`, has both the entities and their values.
        """
        if not (parts or values) and is_table(target):
            return cast(AppliedT, self._set_table(target, skip))

        def plan(p: Planner) -> Command:
            entities = cast(Target, target)
            return p.on("Set", entities, skip, lambda c: {"columns": p.values(c, parts, values)})

        return cast(AppliedT, self._submit(plan, ("Set", bool(skip), target, parts, values)))

    def update(
        self, target: Target, assignments: str, /, *, params: Params = None, skip: bool = False
    ) -> AppliedT:
        """Assigns to fields on the server, as in `Position += Velocity * $dt`.

        A filter's match is passed over if the assignments meet a value that it lacks.
        Where the targets are listed, a parameter may have a value for each.
        """
        constants = need_text(assignments, "assignments"), bool(skip)
        given = {} if params is None else params
        call = ("Update", constants, target, (), given) if type(given) is dict else None
        return cast(
            AppliedT, self._submit(lambda p: p.update(target, assignments, params, skip), call)
        )

    def remove(self, target: Target, /, *components: str, skip: bool = False) -> AppliedT:
        """Takes components away, where they are present."""
        return self._write(
            "Remove",
            target,
            skip,
            lambda p, _: {"components": refs(map(p.catalog.find, components))},
        )

    def despawn(self, target: Target, /, *, skip: bool = False) -> AppliedT:
        call: Call = "Despawn", bool(skip), target, (), {}
        return cast(
            AppliedT, self._submit(lambda p: p.on("Despawn", target, skip, lambda _: {}), call)
        )

    def rename(
        self, target: Target, names: str | Sequence[str] | Array | None, /, *, skip: bool = False
    ) -> AppliedT:
        """Gives each target its name. An empty one, or None, leaves it unnamed."""
        return cast(AppliedT, self._submit(lambda p: p.rename(target, names, skip)))

    def set_ttl(self, target: Target, ttl: Ttls, /, *, skip: bool = False) -> AppliedT:
        """Gives times to live, in seconds. None or infinity takes one away."""
        return self._write("SetTtl", target, skip, lambda p, c: {"ttls_us": p.ttls(c, ttl)})

    def get(self, entity: One, /, *components: str) -> EntityT:
        """Reads one entity, with its name and time to live: these components, or else all."""
        _need_one(entity, "get")

        def plan(p: Planner) -> Command:
            selection = Selection(components, others=not components, names=True, ttls=True)
            command = p.get(entity, selection, False)
            command.finish = EntityReader(p.catalog).read
            return command

        return cast(EntityT, self._submit(plan, ("Get", components, entity, (), {})))

    def get_many(
        self,
        target: Target,
        /,
        *components: str,
        optional: ComponentNames = (),
        others: bool = False,
        names: bool = False,
        ttls: bool = False,
        ranges: Mapping[str, slice] | None = None,
        skip: bool = False,
        dependents: bool = False,
    ) -> RowsT:
        """Reads the targets, in their order. The other options are those of `query`.

        With `dependents`, they are followed by all that would be despawned with them.
        """
        selection = Selection(components, listed(optional), others, names, ttls, ranges)
        return cast(RowsT, self._submit(lambda p: p.get(target, selection, skip, dependents)))

    def query(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
        optional: ComponentNames = (),
        others: bool = False,
        names: bool = False,
        ttls: bool = False,
        ranges: Mapping[str, slice] | None = None,
        order_by: Terms = (),
        offset: int = 0,
        limit: int | None = None,
        explain: bool = False,
    ) -> RowsT:
        """Reads the entities that have `components`, lack `without`, and satisfy `where`.

        A `Filter` among `components` adds its terms to these, and its components are read too.
        `optional` components, and with `others` all the rest, are read where they are present.
        `ranges` cut collections: `{"Trail": slice(-3, None)}` reads the newest three elements.
        `order_by` is a key such as `Score.xp desc`, or a list of them.
        """
        given = Filter(*components, without=without, where=where, params=params)
        matches = given._without_components()
        selection = Selection(given.components, listed(optional), others, names, ttls, ranges)
        return cast(
            RowsT,
            self._submit(lambda p: p.query(matches, selection, order_by, offset, limit, explain)),
        )

    def aggregate(
        self,
        *aggregates: str | Filter,
        by: Terms = (),
        components: ComponentNames = (),
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
        explain: bool = False,
    ) -> GroupsT:
        """Computes aggregates such as `sum(Wallet.gold) as gold`, for each value of the keys `by`.

        It takes the entities that have `components`, lack `without`, satisfy `where`, and pass
        any `Filter` among `aggregates`. With no keys they make one group, even if there are none.
        """
        filters = [each for each in aggregates if isinstance(each, Filter)]
        terms = [each for each in aggregates if not isinstance(each, Filter)]
        matches = Filter(*filters, *listed(components), without=without, where=where, params=params)
        return cast(GroupsT, self._submit(lambda p: p.aggregate(matches, terms, by, explain)))

    def count(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
    ) -> CountT:
        """Counts what `query` would read."""
        return self._count(
            "Query", Filter(*components, without=without, where=where, params=params)
        )

    def expect(
        self,
        target: Target,
        /,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
    ) -> AppliedT:
        """Refuses the request unless every target is alive and matches."""
        test = Filter(*components, without=without, where=where, params=params)

        def plan(p: Planner) -> Command:
            fields = {"filter": filter_table(p.catalog, test)}
            return p.on("Expect", target, False, lambda _: fields, test._params)

        return cast(AppliedT, self._submit(plan))

    def expect_values(self, target: Target, /, *parts: Values, **values: Any) -> AppliedT:
        """Refuses the request unless every target holds the very bytes that `set` would store."""
        return self._write(
            "Expect",
            target,
            False,
            lambda p, c: {"columns": p.values(c, parts, values)},
            [Feature.expect_values],
        )

    def expect_names(
        self, target: Target, names: str | Sequence[str] | Array | None, /
    ) -> AppliedT:
        """Refuses the request unless each target has its name. None, or "", stands for none."""
        return cast(AppliedT, self._submit(lambda p: p.expect_names(target, names)))

    def expect_count(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
        at_least: int = 0,
        at_most: int | None = None,
    ) -> CountT:
        """Refuses the request unless the number of matches is within bounds."""
        bounds = {"at_least": whole(at_least, "at_least"), "at_most": whole(at_most, "at_most")}
        return self._count(
            "ExpectCount", Filter(*components, without=without, where=where, params=params), bounds
        )

    def push(
        self,
        target: Target,
        collection: str,
        elements: Any,
        /,
        *,
        keep: int | None = None,
        skip: bool = False,
    ) -> AppliedT:
        """Adds the same elements to every target, and then drops the oldest beyond `keep`."""
        return self._push(
            target, keep, skip, lambda p, c: p.pushed(c, collection, elements, each=False)
        )

    def push_each(
        self,
        target: Target,
        collection: str,
        elements: Any,
        /,
        *,
        keep: int | None = None,
        skip: bool = False,
    ) -> AppliedT:
        """Like `push`, with an element for each target, or a list of them for each."""
        return self._push(
            target, keep, skip, lambda p, c: p.pushed(c, collection, elements, each=True)
        )

    def _push(
        self,
        target: Target,
        keep: int | None,
        skip: bool,
        column: Callable[[Planner, Columns], Table],
    ) -> AppliedT:
        most = whole(keep, "keep")
        return self._write(
            "Push", target, skip, lambda p, c: {"column": column(p, c), "keep": most}
        )

    def pop(
        self, entity: One, collection: str, /, count: int = 1, *, newest: bool = False
    ) -> ElementsT:
        """Removes one entity's oldest elements, or its newest, and returns them as a list."""
        _need_one(entity, "pop")

        def plan(p: Planner) -> Command:
            command = p.pop(entity, collection, count, newest, False)
            return _then(command, lambda rows: _first(rows)[collection])

        return cast(ElementsT, self._submit(plan))

    def pop_many(
        self,
        target: Target,
        collection: str,
        /,
        count: int = 1,
        *,
        newest: bool = False,
        skip: bool = False,
    ) -> RowsT:
        return cast(RowsT, self._submit(lambda p: p.pop(target, collection, count, newest, skip)))

    def trim(
        self, target: Target, collection: str, length: ArrayLike, /, *, skip: bool = False
    ) -> AppliedT:
        """Drops the oldest elements, so that at most `length` are left."""
        return self._edit("Trim", target, skip, collection, numbers=("lengths", length))

    def clear(self, target: Target, collection: str, /, *, skip: bool = False) -> AppliedT:
        """Drops every element, and keeps the component."""
        return self.trim(target, collection, 0, skip=skip)

    def set_at(
        self,
        target: Target,
        collection: str,
        index: ArrayLike,
        element: Any,
        /,
        *,
        skip: bool = False,
    ) -> AppliedT:
        """Replaces an element. An index counts from 0 for the oldest, or -1 for the newest."""
        return self._edit("SetAt", target, skip, collection, ("indexes", index), element)

    def insert(
        self,
        target: Target,
        collection: str,
        index: ArrayLike,
        element: Any,
        /,
        *,
        skip: bool = False,
    ) -> AppliedT:
        """Adds an element so that it has this index. A full ring then drops its oldest.

        0 makes it the oldest. Unlike in `list.insert`, -1 makes it the newest.
        """
        return self._write(
            "Insert",
            target,
            skip,
            lambda p, c: p.edit(c, collection, ("indexes", index), element),
            [Feature.insert],
        )

    def erase_at(
        self, target: Target, collection: str, index: ArrayLike, /, *, skip: bool = False
    ) -> AppliedT:
        return self._edit("EraseAt", target, skip, collection, numbers=("indexes", index))

    def erase_value(
        self, target: Target, collection: str, element: Any, /, *, skip: bool = False
    ) -> AppliedT:
        """Removes the oldest element with the same bytes, else an equal one: 0.0 finds -0.0."""
        return self._edit("EraseValue", target, skip, collection, element=element)

    def write_log(self, text: str, level: Level = "info") -> BoolT:
        """Adds a line to the server's log. False if a rate limit suppressed it."""
        action = Table("WriteLog", level=level_number(level), text=need_text(text, "text"))
        return cast(BoolT, self._submit(lambda _: Command(action, lambda answer: answer.count > 0)))

    def _submit(self, plan: Plan, call: Call | None = None) -> Any:
        raise NotImplementedError

    def _spawn(self, plan: Plan, call: Call | None = None) -> Array:
        raise NotImplementedError

    def _set_table(self, table: TableLike, skip: bool) -> Any:
        raise NotImplementedError

    def _spawn_table(self, table: TableLike, template: str | None) -> Array:
        raise NotImplementedError

    def _work_out(
        self, plan: Plan, call: Call | None, spawns: Spawns, names: EntityNames
    ) -> Command:
        """For a call that `_prepared` does not recall."""
        planner, spawns.named = Planner(self._catalog, spawns), {}
        edition = self._catalog.edition
        command = self._plan(plan, planner)
        if not spawns.named:
            if call:
                self._prepared.learn(call, command, edition)
            return command
        # Only now are all its names known, and so they are looked up together.
        spawns.named = names.find(spawns.named, command)
        return self._plan(plan, planner)

    def _plan(self, plan: Plan, planner: Planner) -> Command:
        try:
            return plan(planner)
        except (ValueError, TypeError, SchemaChangedError):
            # The values may fit a newer schema, with more fields or enum values.
            self._catalog.forget()
        return plan(planner)

    def _write(
        self,
        kind: str,
        target: Target,
        skip: bool,
        fields: Callable[[Planner, Columns], dict[str, Any]],
        needs: Sequence[Feature] = (),
    ) -> AppliedT:
        def plan(p: Planner) -> Command:
            command = p.on(kind, target, skip, lambda c: fields(p, c))
            command.needs = needs
            return command

        return cast(AppliedT, self._submit(plan))

    def _edit(
        self,
        kind: str,
        target: Target,
        skip: bool,
        collection: str,
        numbers: tuple[str, Any] | None = None,
        element: Any = NO_VALUE,
    ) -> AppliedT:
        return self._write(kind, target, skip, lambda p, c: p.edit(c, collection, numbers, element))

    def _count(self, kind: str, matches: Filter, bounds: dict[str, Any] | None = None) -> CountT:
        fields = bounds or {}
        return cast(
            CountT, self._submit(lambda p: p.on_matches(kind, matches, _count_of, **fields))
        )


def _count_of(answer: Answer) -> int:
    return answer.count


def _need_one(entity: Any, method: str) -> None:
    if not is_one(entity):
        raise TypeError(f"{method} takes one handle or name; {method}_many takes more")


def _first(rows: Rows) -> Entity:
    return next(iter(rows))


def _then(command: Command, shape: Callable[[Rows], Any]) -> Command:
    return replace(command, finish=lambda answer: shape(command.finish(answer)))
