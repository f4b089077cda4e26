"""Writes a table's rows, as the few commands that its missing cells call for."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.catalog import Catalog, Names
from .._data.columns import Columns, laid_out, varying
from .._data.component import Component, Field, item_of
from .._data.handles import HANDLE, HANDLE_NUMBER, Spawns, are_pending
from .._data.ragged import Encoded
from .._protocol.message import Table
from .._protocol.wire import Array
from .._results.rows import Applied, Rows
from .._tables.cells import Cells, TableLike, read_source
from .._tables.conversion import Converter, cells_at, paths_of
from .._tables.header import CAPACITY, HAS, Paths, read_header
from .._transport.command import NO_SKIPS, Command
from .planner import Plan, Planner, to_microseconds
from .targets import Filter, Selection, filter_table, refs

_HANDLE, _BOOL, _UINT = Field("", HANDLE), Field("", np.dtype(bool)), Field("", np.dtype("<u4"))
# Targets in one list after `in`. Even as long names they fit a frame.
_LISTED_TARGETS = 4096


@dataclass
class _Write:
    """One column of a command, for the rows where `mask` is true."""

    mask: Array
    make: Callable[[Converter, Array], Table]
    # It may name an entity that a later command of the same table spawns.
    may_name: bool = False
    # The struct that the entity must have, since this is only a field of it.
    needs: Component | None = None


class TableWriter:
    def __init__(self, table: TableLike, catalog: Catalog, spawns: Spawns) -> None:
        self._source = read_source(table)
        self._catalog = catalog
        # Columns go by name, so they are for the schema as it is now.
        header = read_header(self._source.columns, Names(catalog.refresh()))
        self._own, self._components = header.own, header.components
        self._convert = Converter(spawns, self._source.row)
        self._all = np.arange(self._source.count)

    def set(
        self, skip: bool, submit: Callable[[Plan], Any], read: Callable[[Plan], Rows]
    ) -> Callable[[], Applied]:
        """`submit` returns a `Pending`. What this returns gives their joined result.

        `read` runs a command at once.
        """
        if "template" in self._own:
            raise ValueError("column template is only for `spawn_many`")
        if keys := cells_at(self._own, "entity", _HANDLE):
            self._refuse_missing(keys[0])
            targets: Any = Converter(None, self._source.row).scalars(_HANDLE, keys, self._all)
            self._refuse_repeats(keys[0], targets.view(HANDLE_NUMBER))
        elif names := self._own.get("name"):
            self._refuse_missing(names)
            targets = self._convert.texts(names, self._all)
            self._refuse_repeats(names, names.given(self._all))
        else:
            raise ValueError(
                "the table does not say whose its rows are: it needs the columns `entity.slot` "
                "and `entity.generation`, or `entity`, or `name`"
            )
        writes = self._writes(None)
        plans = [*self._sets(targets, writes, skip), *self._removals(targets, True, skip)]
        shortened, seconds, ttls_kept = self._shorter_lives(targets, read)
        if shortened.size:
            plans.append(
                (shortened, functools.partial(_set_ttls, targets[shortened], seconds, skip))
            )
        if keys and (names := self._own.get("name")) and not names.missing.all():
            rows = np.flatnonzero(~names.missing)
            texts = self._convert.texts(names, rows)
            plans.append((rows, lambda p: p.rename(targets[rows], texts, skip)))
        if skip:
            for expectation in self._whole_rows(targets, writes, [rows for rows, _ in plans]):
                submit(expectation)
        # A call is at least one command, so that a batch's later ones keep their numbers.
        nothing: tuple[Array, Plan] = self._all[:0], lambda p: p.on("Expect", [], False, _no_fields)
        results = [(rows, submit(plan)) for rows, plan in plans or [nothing]]
        return lambda: _joined(
            len(self._all), ttls_kept, [(rows, each.result()) for rows, each in results]
        )

    def spawn(
        self, template: str | None, spawn: Callable[[Plan], Array], submit: Callable[[Plan], Any]
    ) -> Array:
        """What all the rows of a template give is in their spawn, and the rest is set after it."""
        for cells in cells_at(self._own, "entity", _HANDLE)[:1]:
            raise ValueError(
                f"column {cells.name}: a new entity gets a new handle, so leave out the columns of "
                "the old one; or use `set` to change those entities"
            )
        groups = self._templates(template)
        writes = self._writes(groups)
        handles = np.zeros(len(self._all), HANDLE)
        for number, (recipe, rows) in enumerate(groups, 1):
            is_last = number == len(groups)
            own = [w for w in writes if w.mask[rows].all() and (is_last or not w.may_name)]
            handles[rows] = spawn(functools.partial(self._spawn, recipe, rows, own))
            for write in own:
                write.mask = write.mask.copy()
                write.mask[rows] = False
        from_template = np.zeros(len(self._all), bool)
        for recipe, rows in groups:
            from_template[rows] = recipe is not None
        for _, plan in [
            *self._sets(handles, writes, False),
            *self._removals(handles, from_template, False),
        ]:
            submit(plan)
        return handles

    def _spawn(
        self, recipe: Component | None, rows: Array, writes: list[_Write], planner: Planner
    ) -> Command:
        names, ttls = self._own.get("name"), self._own.get("ttl")
        command = planner.spawn(
            len(rows),
            (),
            {},
            recipe.name if recipe else None,
            names and self._names(names, rows),
            ttls and self._seconds(ttls, rows),
        )
        command.action.fields["columns"] = [write.make(self._convert, rows) for write in writes]
        return command

    def _shorter_lives(
        self, targets: Any, read: Callable[[Plan], Rows]
    ) -> tuple[Array, Array, int]:
        """The rows that give less time than is left, their seconds, and how many give more.

        Writing those too would restart each countdown that a table was read with.
        """
        cells = self._own.get("ttl")
        if cells is None or cells.missing.all():
            return self._all[:0], np.empty(0), 0
        seconds, left = self._seconds(cells, self._all), np.full(len(self._all), np.inf)
        is_new = are_pending(targets) if isinstance(targets, np.ndarray) else False
        asked = np.flatnonzero(~(cells.missing | is_new))
        found = read(lambda p: p.get(targets[asked], Selection((), ttls=True), True))
        left[np.delete(asked, found.skipped["index"])] = found.ttls
        rows = np.flatnonzero(seconds < left)
        return rows, seconds[rows], int(np.count_nonzero((seconds > left) & ~cells.missing))

    def _whole_rows(
        self, targets: Any, writes: list[_Write], commands: list[Array]
    ) -> Iterator[Plan]:
        """Refuses a row that one command would skip, for a missing struct, and another write."""
        is_split = (
            np.bincount(np.concatenate([self._all[:0], *commands]), minlength=len(self._all)) > 1
        )
        needed: dict[str, Array] = {}
        for write in writes:
            if write.needs:
                needed[write.needs.name] = needed.get(write.needs.name, False) | write.mask
        for name, mask in needed.items():
            rows = np.flatnonzero(mask & is_split)
            for start in range(0, len(rows), _LISTED_TARGETS):
                some = targets[rows[start : start + _LISTED_TARGETS]]
                yield functools.partial(_expect_if_alive, some, name)

    def _sets(self, targets: Any, writes: list[_Write], skip: bool) -> Iterator[tuple[Array, Plan]]:
        """Writes to the same rows share a command."""

        def plan(rows: Array, alike: list[_Write], planner: Planner) -> Command:
            columns = [write.make(self._convert, rows) for write in alike]
            return planner.on("Set", targets[rows], skip, lambda _: {"columns": columns})

        by_mask: dict[bytes, list[_Write]] = {}
        for write in writes:
            if write.mask.any():
                by_mask.setdefault(np.packbits(write.mask).tobytes(), []).append(write)
        for alike in by_mask.values():
            rows = np.flatnonzero(alike[0].mask)
            yield rows, functools.partial(plan, rows, alike)

    def _removals(
        self, targets: Any, may_have: Array | bool, skip: bool
    ) -> Iterator[tuple[Array, Plan]]:
        """Of the tags that are false."""

        def plan(rows: Array, tag: Component, planner: Planner) -> Command:
            return planner.on("Remove", targets[rows], skip, lambda _: {"components": refs([tag])})

        for component, paths in self._components:
            if component.kind == "tag":
                rows = np.flatnonzero(self._tagged(paths[""], False) & may_have)
                if rows.size:
                    yield rows, functools.partial(plan, rows, component)

    def _writes(self, groups: Sequence[tuple[Component | None, Array]] | None) -> list[_Write]:
        """`groups` are those of a spawn."""
        writes: list[_Write] = []
        for component, paths in self._components:
            if component.kind == "value":
                writes += self._struct_writes(component, paths, groups)
            elif component.kind == "tag":
                mask = self._tagged(paths[""], True)
                writes.append(_Write(mask, functools.partial(_tag_column, component)))
            else:
                make = functools.partial(_varying_column, component, paths)
                writes.append(_Write(~paths[""].missing, make, component.kind != "text"))
        return writes

    def _struct_writes(
        self,
        component: Component,
        paths: Paths,
        groups: Sequence[tuple[Component | None, Array]] | None,
    ) -> Iterator[_Write]:
        """Whole values, which add the component, and single fields for the other rows."""
        item = item_of(component)
        leaves = [(path, leaf, cells_at(paths, path, leaf)) for path, leaf in paths_of(item)]
        gives = ~np.logical_and.reduce([c.missing for _, _, columns in leaves for c in columns])
        if HAS in paths:
            gives |= self._tagged(paths[HAS], True)
        given = {path: _given(leaf, columns, gives) for path, leaf, columns in leaves}
        whole = np.logical_and.reduce(list(given.values()))
        for _, leaf, columns in leaves:
            if columns and leaf.dtype.kind in "biu":
                self._refuse_nan(columns[0], True if groups is None else gives)
        for recipe, rows in groups or ():
            if not (recipe and self._catalog.gives(recipe, component)):
                whole[rows] = gives[rows]
        yield _Write(
            whole,
            lambda convert, rows: laid_out(component, "", convert.structs(item, paths, rows)),
            item.holds_handles,
        )
        for path, leaf, columns in leaves:
            if columns:
                make = functools.partial(_field_column, component, path, leaf, columns)
                yield _Write(given[path] & ~whole, make, leaf.is_handle, component)

    def _tagged(self, cells: Cells, wanted: bool) -> Array:
        mask = ~cells.missing
        mask[mask] = self._convert.scalars(_BOOL, [cells], np.flatnonzero(mask)) == wanted
        return mask

    def _templates(self, default: str | None) -> list[tuple[Component | None, Array]]:
        """The rows of each."""
        rows_of: dict[str | None, list[int]] = {}
        if cells := self._own.get("template"):
            for row, name in enumerate(self._names(cells, self._all)):
                rows_of.setdefault(name or default, []).append(row)
        groups = [(name, np.array(rows)) for name, rows in rows_of.items()]
        return [(self._recipe(name), rows) for name, rows in groups or [(default, self._all)]]

    def _recipe(self, name: str | None) -> Component | None:
        return None if name is None else self._catalog.find(name)

    def _names(self, cells: Cells, rows: Array) -> Encoded:
        """With an empty one where a cell is missing."""
        given = ~cells.missing[rows]
        texts = self._convert.texts(cells, rows[given])
        return Encoded(texts.values, texts.offsets[np.concatenate([[0], np.cumsum(given)])])

    def _seconds(self, cells: Cells, rows: Array) -> Array:
        given, seconds = ~cells.missing[rows], np.full(len(rows), np.inf)

        def convert(some: Array) -> Array:
            return to_microseconds(cells.given(some), cells.name)

        microseconds = self._convert.located(rows[given], convert)
        seconds[given] = np.where(microseconds < 0, np.inf, microseconds / 1e6)
        return seconds

    def _refuse_nan(self, cells: Cells, where: Array | bool) -> None:
        for row in np.flatnonzero(cells.missing & where & cells.nan_is_missing)[:1]:
            self._check_floats()
            raise ValueError(
                f"{self._source.row(row)}, column {cells.name}: NaN is not a whole number; fill it "
                "in or, if it stands for a missing value, use `frame.convert_dtypes()`"
            )

    def _check_floats(self) -> None:
        """Those that have lost digits would pass as integers after `convert_dtypes`."""
        for component, paths in self._components:
            for path, leaf in paths_of(item_of(component)) if component.kind == "value" else []:
                if (cells := paths.get(path)) and cells.nan_is_missing:
                    self._convert.scalars(leaf, [cells], np.flatnonzero(~cells.missing))

    def _refuse_missing(self, key: Cells) -> None:
        for row in np.flatnonzero(key.missing)[:1]:
            raise ValueError(
                f"{self._source.row(row)}, column {key.name} is missing, so the row is of no "
                "entity; `spawn_many` makes new ones"
            )

    def _refuse_repeats(self, key: Cells, values: Array) -> None:
        order = np.argsort(values, kind="stable")
        for place in np.flatnonzero(values[order[1:]] == values[order[:-1]])[:1]:
            first, second = (self._source.row(row) for row in order[place : place + 2])
            raise ValueError(f"{second}, column {key.name}: {first} is of the same entity")


def _given(leaf: Field, columns: list[Cells], gives_any: Array) -> Array:
    """Which rows give this field, of those that give any of its struct."""
    if not columns:
        return np.zeros_like(gives_any)
    if leaf.is_handle and len(columns) == 1 and columns[0].null_is_handle:
        return gives_any
    return np.asarray(~np.logical_and.reduce([cells.missing for cells in columns]))


def _no_fields(_: Columns) -> dict[str, Any]:
    return {}


def _set_ttls(targets: Any, seconds: Array, skip: bool, planner: Planner) -> Command:
    return planner.on("SetTtl", targets, skip, lambda c: {"ttls_us": planner.ttls(c, seconds)})


def _expect_if_alive(targets: Any, component: str, planner: Planner) -> Command:
    key = "@entity" if isinstance(targets, np.ndarray) else "@name"
    alive = Filter(where=f"{key} in $rows", params={"rows": targets})
    test = filter_table(planner.catalog, Filter(component))
    return planner.on("Expect", alive, False, lambda _: {"filter": test})


def _tag_column(component: Component, _: Converter, rows: Array) -> Table:
    return Columns(len(rows), Spawns()).empty(component)


def _varying_column(component: Component, paths: Paths, convert: Converter, rows: Array) -> Table:
    cells = paths[""]
    if component.kind == "text":
        return varying(component, convert.texts(cells, rows))
    if component.kind == "document":
        return varying(component, convert.documents(component, cells, rows))
    lists = convert.collections(component, cells, rows)
    if component.collection == "fixed_list":
        for row in rows[lists.lengths > component.capacity][:1]:
            raise ValueError(
                f"{convert.row(row)}, column {cells.name}: it holds at most "
                f"{component.capacity} elements"
            )
    if CAPACITY not in paths:
        return varying(component, lists)
    capacities = np.zeros(len(rows), _UINT.dtype)
    convert.fill(capacities, _UINT, [paths[CAPACITY]], rows)
    return varying(component, lists, capacities)


def _field_column(
    component: Component,
    path: str,
    leaf: Field,
    columns: list[Cells],
    convert: Converter,
    rows: Array,
) -> Table:
    values = np.zeros(len(rows), leaf.dtype)
    convert.fill(values, leaf, columns, rows)
    return laid_out(component, path, values)


def _joined(count: int, ttls_kept: int, results: list[tuple[Array, Applied]]) -> Applied:
    """A row counts as skipped, once, if any command passed over it."""
    skips = [NO_SKIPS]
    for rows, result in results:
        skips.append(result.skipped.copy())
        skips[-1]["index"] = rows[result.skipped["index"]]
    skipped = np.concatenate(skips)
    skipped = skipped[np.unique(skipped["index"], return_index=True)[1]]
    return Applied(count=count - len(skipped), skipped=skipped, ttls_kept=ttls_kept)
