"""Turns the arguments of `Commands` into commands."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from .._data.catalog import Catalog
from .._data.columns import Columns, is_nested, ref_of
from .._data.component import Component
from .._data.gaps import refuse_gaps
from .._data.handles import Spawns
from .._data.numbers import to_numbers, whole
from .._data.parts import join_handles
from .._data.ragged import Encoded, Ragged, to_strings
from .._data.tabular import unwrap
from .._protocol.features import Feature
from .._protocol.message import Each, PerEntity, Table, need_text
from .._protocol.wire import Array
from .._results.groups import Groups
from .._results.rows import Applied, Rows
from .._transport.command import Answer, Command
from .parameters import Params, parameter_tables, to_parameters
from .targets import Filter, Selection, Target, filter_table, params_of, target_table
from .updates import FIRST_PIECE_TARGETS, check_sets, parameters_of_pieces

Values = str | Mapping[str, Any]
Terms = str | Sequence[str]
Duration = float | timedelta

# Stands for the value of a component that is given by its name alone.
NO_VALUE: Any = object()


def given_values(parts: Sequence[Values], values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for keyword in values:
        # Otherwise a new option would change the meaning of a program that works.
        if not keyword[:1].isupper():
            raise TypeError(
                f"there is no option {keyword!r}; a component's keyword starts with a capital "
                f"letter, or give it in a dict: {{{keyword!r}: ...}}"
            )
    for part in [*parts, values]:
        if isinstance(part, str):
            yield part, NO_VALUE
        elif isinstance(part, Mapping):
            yield from part.items()
        else:
            raise TypeError(f"give a tag's name or a dict of components, not {part!r}")


def to_microseconds(duration: Any, place: str) -> Array:
    """From seconds or time deltas. None and infinity become -1."""
    duration = unwrap(duration, place)
    if isinstance(duration, list | tuple):
        return np.array([to_microseconds(each, place) for each in duration], np.int64)
    if isinstance(duration, timedelta):
        duration = duration.total_seconds()
    elif isinstance(duration, np.ndarray | np.generic) and duration.dtype.kind == "m":
        duration = np.asarray(duration) / np.timedelta64(1, "s")
    seconds = to_numbers(np.inf if duration is None else duration, np.dtype(float), place)
    if not (seconds >= 0).all():
        raise ValueError(f"{place} must be 0 or more seconds")
    rounded = np.where(seconds == np.inf, -1, np.rint(seconds * 1e6))
    return to_numbers(rounded, np.dtype(np.int64), f"{place} in microseconds")


def joined_terms(terms: Terms, place: str) -> str | None:
    """Each has a line of its own, so that an error's line is the term's number."""
    if not isinstance(terms, Sequence):
        raise TypeError(f"{place} takes a str or a list of them, not {type(terms).__name__}")
    listed = [terms] if isinstance(terms, str) else terms
    return ",\n".join(need_text(term, place) for term in listed) or None


def applied(answer: Answer) -> Applied:
    return Applied(count=answer.count, skipped=answer.skipped)


def _entity_names(names: Any) -> Encoded:
    """A missing one is no name, as in `to_pandas`."""
    return to_strings(unwrap(names, "names", missing=""), "names")


def _one_or_more_names(names: Any) -> Encoded:
    return _entity_names([names or ""] if names is None or isinstance(names, str) else names)


@dataclass
class Planner:
    catalog: Catalog
    spawns: Spawns

    def on(
        self,
        kind: str,
        target: Target,
        skip: bool,
        fields: Callable[[Columns], dict[str, Any]],
        params: Params = None,
    ) -> Command:
        """A command on a target. `fields` makes the rest of it."""
        table, count = target_table(self.catalog, self.spawns, target)
        rest = fields(Columns(count, self.spawns))
        action = Table(kind, target=table, skip=bool(skip) or None, **rest)
        parameters = self.parameters(params_of(target), params)
        return Command(action, applied, count or 0, parameters=parameters)

    def on_matches(
        self, kind: str, matches: Filter, finish: Callable[[Answer], Any], **fields: Any
    ) -> Command:
        """A command that has a filter, and no target."""
        action = Table(kind, filter=filter_table(self.catalog, matches), **fields)
        is_new = kind == "Aggregate" or not {"order_by", "explain"}.isdisjoint(action.fields)
        needs = [Feature.queries] if is_new else []
        return Command(action, finish, needs=needs, parameters=self.parameters(matches._params))

    def parameters(self, *given: Params) -> list[Table]:
        return parameter_tables(to_parameters(*given), self.spawns) if any(given) else []

    def update(self, target: Target, assignments: str, params: Params, skip: bool) -> Command:
        parameters = to_parameters(params_of(target), params)
        check_sets(assignments, parameters)
        fields = {"assignments": assignments}
        command = self.on("Update", target, skip, lambda _: fields, parameters)
        if command.count:
            command.parameters_of_pieces = functools.partial(
                parameters_of_pieces, assignments, parameters, command.count, self.spawns
            )
            command.first_rows = FIRST_PIECE_TARGETS
        return command

    def spawn(
        self,
        count: int,
        parts: Sequence[Values],
        values: Mapping[str, Any],
        template: str | None,
        names: Any,
        ttl: Any,
    ) -> Command:
        count = int(to_numbers(count, np.dtype("<u4"), "count"))
        columns = Columns(count, self.spawns)
        recipe = None if template is None else self.catalog.find(template)
        tables = []
        for name, value in given_values(parts, values):
            component, path = self.catalog.split(name)
            if value is NO_VALUE and path:
                raise ValueError(f"{name} is a field, so it needs a value")
            made = [] if value is NO_VALUE else columns.of(component, path, value)
            if not made and not (recipe and self.catalog.gives(recipe, component)):
                made = [columns.empty(component)]
            tables += made
        strings = None if names is None else _entity_names(names)
        action = Table(
            "Spawn",
            count=PerEntity(),
            columns=tables,
            names=None if strings is None else columns.names(strings),
            from_template=recipe and ref_of(recipe),
            ttls_us=None if ttl is None else self.ttls(columns, ttl),
        )
        return Command(action, lambda answer: join_handles(answer.parts), count, strings or ())

    def values(
        self, columns: Columns, parts: Sequence[Values], values: Mapping[str, Any]
    ) -> list[Table]:
        tables = []
        for name, value in given_values(parts, values):
            component, path = self.catalog.split(name)
            if value is NO_VALUE and component.kind != "tag":
                raise ValueError(f"{component.name} is not a tag, so it needs a value")
            made = columns.of(component, path, True if value is NO_VALUE else value)
            if not made:
                raise ValueError(f"the value of {component.name} gives no field")
            tables += made
        return tables

    def rename(self, target: Target, names: Any, skip: bool) -> Command:
        strings = _one_or_more_names(names)
        command = self.on("Rename", target, skip, lambda c: {"names": c.names(strings)})
        command.names = strings
        return command

    def expect_names(self, target: Target, names: Any) -> Command:
        strings = _one_or_more_names(names)
        command = self.on("Expect", target, False, lambda c: {"names": c.names(strings)})
        command.needs = [Feature.expect_values]
        return command

    def pushed(self, columns: Columns, name: str, value: Any, *, each: bool) -> Table:
        component = self.collection(name)
        refuse_gaps(value, component.name)
        value = unwrap(value, component.name)
        if isinstance(value, Ragged) or is_nested(value) or getattr(value, "ndim", 0) == 2:
            if not each:
                raise ValueError("push adds the same to every target; use push_each for lists")
            return columns.collections(component, value)
        return (columns.elements if each else columns.shared_elements)(component, value)

    def edit(
        self, columns: Columns, name: str, numbers: tuple[str, Any] | None, element: Any
    ) -> dict[str, Any]:
        """The fields of an edit that takes a list of numbers, an element, or both."""
        component = self.collection(name)
        fields = {numbers[0]: columns.numbers(numbers[1], "<i8", numbers[0])} if numbers else {}
        if element is NO_VALUE:
            return {**fields, "component": ref_of(component)}
        return {**fields, "column": columns.elements(component, element)}

    def pop(self, target: Target, name: str, count: int, newest: bool, skip: bool) -> Command:
        component = self.collection(name)
        fields = {"component": ref_of(component), "count": whole(count, "count", "<u4")}
        command = self.on("Pop", target, skip, lambda _: fields | {"newest": bool(newest)})
        command.finish = lambda answer: Rows(answer.parts, [component], skipped=answer.skipped)
        return command

    def get(
        self, target: Target, selection: Selection, skip: bool, dependents: bool = False
    ) -> Command:
        fields = {
            "selection": selection.table(self.catalog),
            "dependents": bool(dependents) or None,
        }
        command = self.on("Get", target, skip, lambda _: fields)
        if dependents:
            command.needs = [Feature.relations]
            # Two pieces could each bring the same dependent.
            command.first_rows = command.count
        command.finish = lambda answer: selection.rows(self.catalog, answer)
        return command

    def query(
        self,
        matches: Filter,
        selection: Selection,
        order_by: Terms,
        offset: int,
        limit: int | None,
        explain: bool,
    ) -> Command:
        return self.on_matches(
            "Query",
            matches,
            lambda answer: selection.rows(self.catalog, answer),
            selection=selection.table(self.catalog),
            offset=whole(offset, "offset"),
            limit=whole(limit, "limit"),
            order_by=joined_terms(order_by, "order_by"),
            explain=bool(explain) or None,
        )

    def aggregate(self, matches: Filter, aggregates: Terms, by: Terms, explain: bool) -> Command:
        return self.on_matches(
            "Aggregate",
            matches,
            lambda answer: Groups(self.catalog, answer),
            by=joined_terms(by, "by"),
            aggregates=joined_terms(aggregates, "aggregate"),
            explain=bool(explain) or None,
        )

    def collection(self, name: str) -> Component:
        component = self.catalog.find(name)
        if component.kind != "collection":
            raise ValueError(f"{component.name} is a {component.kind}, not a collection")
        return component

    @staticmethod
    def ttls(columns: Columns, ttl: Any) -> Array | Each | None:
        return columns.numbers(to_microseconds(ttl, "ttl"), "<i8", "ttl")


Plan = Callable[[Planner], Command]
