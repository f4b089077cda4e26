"""Turns a table's cells into stored values, and says in which row one of them does not fit."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np

from .._data.columns import join_path
from .._data.component import Component, Field, item_of
from .._data.document_writer import write_document
from .._data.enums import Enum
from .._data.handles import HANDLE, HANDLE_NUMBER, HANDLE_PARTS, Spawns
from .._data.numbers import to_numbers
from .._data.ragged import Encoded, Ragged, offsets_of
from .._data.values import to_array, to_handles, to_scalars
from .._protocol.errors import SchemaChangedError
from .._protocol.wire import Array, as_bytes
from .cells import Cells
from .header import Paths, element_paths
from .layout import leaves

T = TypeVar("T")

_REFUSALS = (ValueError, TypeError, SchemaChangedError)
_INTEGER = re.compile(r"-?[0-9]+")


def paths_of(field: Field) -> list[tuple[str, Field]]:
    """Each number, bool, enum and handle in it, by its path as a header has that."""
    return [(path, leaf) for path, leaf, _ in _views_of(field, np.empty(0, field.dtype))]


def cells_at(paths: Paths, path: str, field: Field) -> list[Cells]:
    """None, one, or the two of a handle's slot and generation."""
    parts = [paths.get(join_path(path, part)) for part in HANDLE_PARTS] if field.is_handle else []
    given = [cells for cells in parts if cells]
    if given and (len(given) == 1 or path in paths):
        raise ValueError(
            f"column {given[0].name}: a handle takes one column, or else `.slot` and `.generation`"
        )
    return given or ([paths[path]] if path in paths else [])


@dataclass
class Converter:
    """`rows` are always indexes into a column."""

    # With these, handles come out as they go on the wire, and names are taken for them too.
    spawns: Spawns | None
    # Words a row's place in the table.
    row: Callable[[int], str]

    def located(self, rows: Array, convert: Callable[[Array], T]) -> T:
        """`convert(rows)`, whose refusal starts with a column's name, and here gains its row."""
        try:
            return convert(rows)
        except _REFUSALS as error:
            refusal: Exception = error
        while len(rows) > 1:
            first, second = np.array_split(rows, 2)
            rows = first if _refusal(convert, first) else second
        if len(rows):
            refusal = _refusal(convert, rows) or refusal
            raise type(refusal)(f"{self.row(int(rows[0]))}, column {refusal}") from None
        raise refusal

    def scalars(self, field: Field, columns: list[Cells], rows: Array) -> Array:
        """Of rows that are not missing, in at least one of the columns."""
        if len(columns) == 2:
            return self.located(rows, lambda some: self._handles_in_parts(columns, some))
        (cells,) = columns
        if cells.categories is None or not isinstance(field.type, Enum):
            return self.located(rows, lambda some: self._scalars(field, cells, cells.given(some)))
        return self.located(rows, lambda some: self._categories(field, cells, some))

    def structs(self, field: Field, paths: Paths, rows: Array) -> Array:
        """With zeros for what is missing."""
        structs = np.zeros(len(rows), field.dtype)
        for path, leaf, view in _views_of(field, structs):
            if columns := cells_at(paths, path, leaf):
                self.fill(view, leaf, columns, rows)
        return structs

    def fill(self, values: Array, field: Field, columns: list[Cells], rows: Array) -> None:
        """Leaves `values` as they are where a cell is missing."""
        given = ~np.logical_and.reduce([cells.missing[rows] for cells in columns])
        if given.any():
            values[given] = self.scalars(field, columns, rows[given])

    def texts(self, cells: Cells, rows: Array) -> Encoded:
        def convert(some: Array) -> Encoded:
            return Encoded.join(_encoded(text, cells.name) for text in _plain(cells, some).tolist())

        return self.located(rows, convert)

    def documents(self, component: Component, cells: Cells, rows: Array) -> Encoded:
        def write(cell: Any) -> bytes:
            assert component._document and self.spawns
            value = _from_json(cell, cells.name)
            return write_document(component._document, value, cells.name, self.spawns)

        return self.located(rows, lambda some: Encoded.join(map(write, _plain(cells, some))))

    def collections(self, component: Component, cells: Cells, rows: Array) -> Ragged:
        element = item_of(component)
        if cells.elements is None:
            return self.located(rows, lambda some: self._listed(element, cells, some))
        offsets = offsets_of(cells.values)
        picked = Ragged(np.arange(offsets[-1]), offsets)[rows]
        places = picked.values

        def row(place: int) -> str:
            return self.row(int(np.searchsorted(offsets, place, "right")) - 1)

        paths = element_paths(element, cells) if len(places) else {}
        for path, leaf in paths_of(element) if len(places) else []:
            if not (columns := cells_at(paths, path, leaf)):
                raise ValueError(f"column {cells.name}: its elements lack {path}")
            # A null is the null handle.
            if not leaf.is_handle and (gaps := places[columns[0].missing[places]]).size:
                raise ValueError(f"{row(gaps[0])}, column {columns[0].name}: an element is missing")
        return Ragged(replace(self, row=row).structs(element, paths, places), picked.offsets)

    def _listed(self, element: Field, cells: Cells, rows: Array) -> Ragged:
        assert self.spawns
        lists = []
        for cell in _plain(cells, rows):
            value = _from_json(cell, cells.name)
            # Arrow gives pandas a list of structs as an array of dicts.
            is_objects = isinstance(value, np.ndarray) and value.dtype == object
            if not isinstance(value, list | np.ndarray) or getattr(value, "ndim", 1) != 1:
                raise TypeError(f"{cells.name} takes a list of elements, not {cell!r}")
            if element.dtype.kind in "iu":
                _refuse_rounded(
                    np.array(value, object) if isinstance(value, list) else value, cells
                )
            array = to_array(element, list(value) if is_objects else value, cells.name, self.spawns)
            if array.ndim != 1:
                raise ValueError(f"{cells.name} takes a flat list of elements")
            lists.append(array)
        data = np.concatenate([np.empty(0, np.uint8), *map(as_bytes, lists)])
        return Ragged(data.view(element.dtype), offsets_of(np.array([len(x) for x in lists], int)))

    def _categories(self, field: Field, cells: Cells, rows: Array) -> Array:
        """Each that is in use is converted once."""
        assert cells.categories is not None
        used, places = np.unique(cells.values[rows], return_inverse=True)
        converted: Array = self._scalars(field, cells, cells.categories[used])[places]
        return converted

    def _scalars(self, field: Field, cells: Cells, values: Array) -> Array:
        _refuse_lists(cells)
        if field.is_handle:
            return self._handles(cells, values)
        if values.dtype == object:
            plain = (_plain_scalar(each, field, cells.name) for each in values)
            values = np.fromiter(plain, object, len(values))
        if field.dtype.kind in "iu":
            _refuse_rounded(values, cells)
        return to_scalars(field, values, cells.name)

    def _handles(self, cells: Cells, values: Array) -> Array:
        if values.dtype == object and not all(isinstance(x, int | Decimal) for x in values):
            if any(isinstance(each, list | tuple | np.ndarray) for each in values):
                raise TypeError(f"{cells.name} takes one handle or name")
            return to_handles(values.tolist(), cells.name, self.spawns)
        numbers = self._scalars(Field("", HANDLE_NUMBER), cells, values)
        handles = np.ascontiguousarray(numbers).view(HANDLE)
        for slot in handles["slot"][(handles["generation"] == 0) & (handles["slot"] != 0)][:1]:
            raise ValueError(f"{cells.name}: {slot} is not a handle's number, which is above 2**32")
        return to_handles(handles, cells.name, self.spawns)

    def _handles_in_parts(self, columns: list[Cells], rows: Array) -> Array:
        handles = np.empty(len(rows), HANDLE)
        for part, cells in zip(HANDLE_PARTS, columns, strict=True):
            if cells.missing[rows].any():
                raise ValueError(f"{cells.name} is missing, though the rest of its handle is not")
            handles[part] = to_numbers(_plain(cells, rows), HANDLE[part], cells.name)
        return to_handles(handles, cells.name, self.spawns)


def _views_of(field: Field, values: Array) -> list[tuple[str, Field, Array]]:
    return [(path.removeprefix("."), leaf, view) for path, leaf, view in leaves("", field, values)]


def _refusal(convert: Callable[[Array], Any], rows: Array) -> Exception | None:
    try:
        convert(rows)
    except _REFUSALS as error:
        return error
    return None


def _plain(cells: Cells, rows: Array) -> Array:
    _refuse_lists(cells)
    return cells.given(rows)


def _refuse_lists(cells: Cells) -> None:
    if cells.elements is not None:
        raise TypeError(f"{cells.name} holds lists, which only a collection takes")


def _plain_scalar(value: Any, field: Field, place: str) -> Any:
    if isinstance(value, str):
        # Among Arrow's strings, an enum's value that has no name is its digits.
        is_number = isinstance(field.type, Enum) and _INTEGER.fullmatch(value)
        return int(value) if is_number else value
    if isinstance(value, Decimal):
        # As DuckDB gives a sum of integers, or a product with 1.1.
        if value.is_finite() and value == int(value):
            return int(value)
        if field.dtype.kind != "f":
            raise ValueError(f"{place}: {value} is not a whole number")
        return float(value)
    if isinstance(value, list | tuple | np.ndarray):
        raise TypeError(f"{place} takes one value, not {value!r}")
    return value


def _refuse_rounded(values: Array, cells: Cells) -> None:
    """For an integer field. Past its precision, a float may be another integer than it once was."""
    if values.dtype == object:
        for value in values.flat:
            if isinstance(value, float | np.floating):
                _refuse_rounded(np.array([value]), cells)
    elif values.dtype.kind == "f":
        exact = 2.0 ** (np.finfo(values.dtype).nmant + 1)
        for value in values[np.isfinite(values) & (np.abs(values) >= exact)][:1]:
            raise ValueError(
                f"{cells.name}: {value} is a {values.dtype}, which may have lost digits of so "
                "large an integer; keep the column as integers, such as pandas' Int64 or UInt64"
            )


def _encoded(text: Any, place: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{place} takes a str, not {text!r}")
    try:
        return text.encode()
    except UnicodeError:
        raise ValueError(f"{place}: {text!r} is not valid Unicode") from None


def _from_json(cell: Any, place: str) -> Any:
    try:
        return json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{place}: the text is not JSON: {error}") from None
