"""The entities that a command works on, and what it reads of them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from .._data.catalog import Catalog
from .._data.columns import ref_of
from .._data.component import Component
from .._data.handles import Handle, Spawns, is_name
from .._data.parts import Part
from .._data.ragged import Encoded, to_strings
from .._data.tabular import unwrap
from .._data.values import to_handles
from .._protocol.message import Each, Table, packed
from .._protocol.wire import Array
from .._results.explanation import explanation_in
from .._results.rows import Entity, Rows
from .._tables.cells import is_table
from .._transport.command import Answer
from .parameters import Parameter, Params, to_parameters

ComponentNames = str | Iterable[str]
_REF = np.dtype([("id", "<u4"), ("revision", "<u4")])


def listed(names: ComponentNames) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


class Filter:
    """As a target: every entity that has `components`, lacks `without`, and satisfies `where`.

    `params` has the value of each `$name` in `where`. They are copied when the filter is made.
    An entity must also pass any other filters that stand among `components`.
    """

    components: tuple[str, ...]
    without: tuple[str, ...]
    where: str | None
    _params: dict[str, Parameter]

    def __init__(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
    ) -> None:
        if where is not None and not (isinstance(where, str) and where.strip()):
            raise ValueError(f"where takes an expression, such as 'Health.hp < 10', not {where!r}")
        others = [each for each in components if isinstance(each, Filter)]
        names = (each.components if isinstance(each, Filter) else [each] for each in components)
        tests = [test for test in (*(each.where for each in others), where) if test]
        self.components = tuple(dict.fromkeys(chain(*names)))
        self.without = tuple(chain(*(each.without for each in others), listed(without)))
        self.where = " and ".join(f"({t})" if len(tests) > 1 else t for t in tests) or None
        self._params = to_parameters(*(each._params for each in others), params)

    def __repr__(self) -> str:
        params = f", params for {', '.join(self._params)}" if self._params else ""
        return f"Filter(*{self.components}, without={self.without}, where={self.where!r}{params})"

    def _without_components(self) -> Filter:
        """For a read, whose selection requires them."""
        return Filter(without=self.without, where=self.where, params=self._params)


One = Handle | str | np.void | Entity
Target = One | Sequence[One] | Array | Rows | Filter
_ONE = Handle, str, np.void, Entity, np.ma.mvoid


def is_one(target: Target) -> bool:
    return isinstance(target, _ONE)


def handle_or_name(entity: One, place: str) -> Handle | str:
    if not is_one(entity):
        raise TypeError(f"{place} takes one handle or name, not {type(entity).__name__}")
    if isinstance(entity, Entity):
        return entity.handle
    return entity if isinstance(entity, str) and is_name(entity) else Handle.of(entity)


def params_of(target: Target) -> Params:
    return target._params if isinstance(target, Filter) else None


def refs(components: Iterable[Component]) -> Array | None:
    pairs = [component._ref for component in components]
    return np.array(pairs, _REF) if pairs else None


def filter_table(catalog: Catalog, given: Filter) -> Table:
    return Table(
        "Filter",
        all_of=refs(map(catalog.find, given.components)),
        none_of=refs(map(catalog.find, given.without)),
        condition=given.where,
    )


def target_table(catalog: Catalog, spawns: Spawns, target: Target) -> tuple[Table, int | None]:
    """The target, and how many entities it lists. A filter lists None."""
    if isinstance(target, Filter):
        return filter_table(catalog, target), None
    if is_table(target):
        raise TypeError("a table is no target; `set` takes one alone, with its values as columns")
    given: Any = target.handles if isinstance(target, Rows) else unwrap(target, "the target")
    if is_one(target):
        given = [given]
    elif not isinstance(given, Collection):
        # An iterator would be empty if the command had to be planned again.
        raise TypeError(
            f"a target is a handle, a name, a list or array of either, or a Filter, not {target!r}"
        )
    if not (isinstance(given, np.ndarray) and given.dtype.names):
        if not isinstance(given, Encoded):
            given = [item.handle if isinstance(item, Entity) else item for item in given]
        if isinstance(given, Encoded) or _are_names(given):
            names = to_strings(given, "the target")
            return Table("Strings", **packed(names.values, names.offsets)), len(names)
    handles = spawns.for_wire(to_handles(given, "the target"))
    if handles.ndim != 1:
        raise ValueError(f"the target must be a flat array of handles, not {handles.shape}")
    return Table("HandleList", handles=Each(handles)), len(handles)


def _are_names(items: list[Any]) -> bool:
    kinds = {is_name(item) for item in items}
    if len(kinds) > 1:
        raise ValueError("a target lists handles or names, not both")
    return True in kinds


@dataclass
class Selection:
    components: Sequence[str]
    optional: Sequence[str] = ()
    others: bool = False
    names: bool = False
    ttls: bool = False
    ranges: Mapping[str, slice] | None = None
    # What the names meant when the table was last made.
    chosen: list[Component] = field(default_factory=list)

    def table(self, catalog: Catalog) -> Table:
        required = [catalog.find(name) for name in self.components]
        optional = [catalog.find(name) for name in self.optional]
        self.chosen = required + optional
        ranges = [_range(catalog.find(name), part) for name, part in (self.ranges or {}).items()]
        return Table(
            "Selection",
            components=refs(required),
            optional=refs(optional),
            others=bool(self.others),
            names=bool(self.names),
            ttls=bool(self.ttls),
            ranges=ranges or None,
        )

    def rows(self, catalog: Catalog, answer: Answer) -> Rows:
        components = components_in(catalog, answer.parts) if answer.parts else self.chosen
        rows = Rows(
            answer.parts, components, names=self.names, ttls=self.ttls, skipped=answer.skipped
        )
        rows.explanation = explanation_in(answer.outputs)
        return rows


def components_in(catalog: Catalog, parts: Iterable[Part]) -> list[Component]:
    return [catalog.by_ref(ref) for ref in dict.fromkeys(r for p in parts for r in p.columns)]


def _range(component: Component, part: slice) -> Table:
    if not isinstance(part, slice) or part.step not in (None, 1):
        raise ValueError(f"the range of {component.name} must be a slice with no step")
    first = part.start or 0
    if part.stop is not None and (first < 0) != (part.stop < 0):
        raise ValueError(f"the range of {component.name} must count from one end only")
    count = -1 if part.stop is None else max(part.stop - first, 0)
    return Table("ElementRange", component=ref_of(component), first=first, count=count)
