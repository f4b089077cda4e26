"""The parts in which rows arrive, and joining their columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._protocol.vectors import Vectors
from .._protocol.wire import NO_BYTES, Array, as_bytes
from .component import Component, Ref
from .handles import HANDLE
from .ragged import Encoded, Ragged, offsets_of

_BYTE, _UINT, _LONG = np.dtype("u1"), np.dtype("<u4"), np.dtype("<i8")

# What `np.frombuffer` takes after a frame: a dtype, a count and a start.
_Vector = tuple[np.dtype[Any], int, int]
# The optional vectors of a `ColumnPart`, each with its field in the protocol's table.
_Extras = dict[str, tuple[int, np.dtype[Any]]]
_NAME_EXTRAS: _Extras = {"offsets": (1, _UINT)}
_COLUMN_EXTRAS: _Extras = {
    "present": (4, _BYTE),
    "offsets": (5, _UINT),
    "capacities": (6, _UINT),
    "sizes": (7, _UINT),
}


@dataclass(slots=True)
class ColumnPart:
    data: Array
    offsets: Array | None = None
    present: Array | None = None
    capacities: Array | None = None
    sizes: Array | None = None


@dataclass(slots=True)
class Part:
    """One `Rows` table, or several that have been joined."""

    handles: Array
    columns: dict[Ref, ColumnPart]
    names: ColumnPart | None = None
    ttls_us: Array | None = None
    # Where in their frame the handles start, and then each column's data.
    places: Sequence[int] = ()
    # Its arrays are not views of a frame, so they can go to the caller as they are.
    owned: bool = False

    def __len__(self) -> int:
        return len(self.handles)


class RowsLayout:
    """Where the vectors of a `Rows` table are, in its frame and in any other that is like it."""

    def __init__(self, rows: Vectors) -> None:
        self._vectors: list[_Vector] = []
        self._handles = self._locate(rows, 0, HANDLE)
        self._columns = {
            column.pair(0): (self._locate(column, 1, _BYTE), self._extras(column, _COLUMN_EXTRAS))
            for column in rows.tables(1)
        }
        names = rows.table(2)
        self._names = names and (self._locate(names, 0, _BYTE), self._extras(names, _NAME_EXTRAS))
        self._ttls = self._locate(rows, 3, _LONG)
        self._places = [self._handles[2], *(data[2] for data, _ in self._columns.values())]

    def spans(self) -> list[tuple[int, int]]:
        """The start and size of each vector's items."""
        return [(start, count * dtype.itemsize) for dtype, count, start in self._vectors if count]

    def read(self, frame: memoryview) -> Part:
        """Its arrays are views of the frame."""
        columns = {}
        for ref, (data, extras) in self._columns.items():
            columns[ref] = _read_column(frame, data, extras)
        return Part(
            np.frombuffer(frame, *self._handles),
            columns,
            _read_column(frame, *self._names) if self._names else None,
            np.frombuffer(frame, *self._ttls) if self._ttls[1] else None,
            self._places,
        )

    def _locate(self, table: Vectors, field: int, dtype: np.dtype[Any]) -> _Vector:
        start, count = table.vector(field)
        self._vectors.append((dtype, count, start))
        return self._vectors[-1]

    def _extras(self, table: Vectors, fields: _Extras) -> dict[str, _Vector]:
        located = {name: self._locate(table, *field) for name, field in fields.items()}
        return {name: vector for name, vector in located.items() if vector[1]}


def _read_column(frame: memoryview, data: _Vector, extras: dict[str, _Vector]) -> ColumnPart:
    column = ColumnPart(np.frombuffer(frame, *data))
    for name in extras:
        setattr(column, name, np.frombuffer(frame, *extras[name]))
    return column


def read_part(table: Any) -> Part:
    return RowsLayout(Vectors.of(table)).read(table._tab.Bytes)


def join_handles(parts: Sequence[Part]) -> Array:
    return _own_bytes(parts, [as_bytes(part.handles) for part in parts]).view(HANDLE)


def join_names(parts: Sequence[Part]) -> Encoded:
    return Encoded(*_join_varying(parts, [part.names for part in parts]))


def join_ttls(parts: Sequence[Part]) -> Array:
    """In seconds, and infinite for none."""
    ttls_us = _join_numbers(parts, [part.ttls_us for part in parts], -1)
    return np.where(ttls_us < 0, np.inf, ttls_us / 1e6)


def is_everywhere(parts: Sequence[Part], component: Component) -> bool:
    columns = (part.columns.get(component._ref) for part in parts)
    return all(column and column.present is None for column in columns)


def join_present(parts: Sequence[Part], component: Component) -> Array:
    present = np.zeros(sum(map(len, parts)), bool)
    start = 0
    for part in parts:
        if column := part.columns.get(component._ref):
            present[start : start + len(part)] = True if column.present is None else column.present
        start += len(part)
    return present


def join_values(parts: Sequence[Part], component: Component) -> Array | Ragged | Encoded:
    columns = [part.columns.get(component._ref) for part in parts]
    if component.kind == "tag":
        return join_present(parts, component)
    if component.kind == "value":
        size = component.dtype.itemsize
        pieces = [
            column.data if column else np.zeros(len(part) * size, np.uint8)
            for part, column in zip(parts, columns, strict=True)
        ]
        return _own_bytes(parts, pieces).view(component.dtype)
    data, offsets = _join_varying(parts, columns)
    if component.kind != "collection":
        return Encoded(data, offsets, component)
    ragged = Ragged(data.view(component.dtype), offsets // component.dtype.itemsize)
    capacities = [column.capacities if column else None for column in columns]
    if any(each is not None for each in capacities):
        ragged.capacities = _join_numbers(parts, capacities, 0)
    sizes = [column.sizes if column else None for column in columns]
    if any(each is not None for each in sizes):
        ragged.sizes = _join_numbers(parts, sizes, 0)
    return ragged


def _own_bytes(parts: Sequence[Part], pieces: list[Array]) -> Array:
    return pieces[0] if len(parts) == 1 and parts[0].owned else _join_bytes(pieces)


def _join_bytes(pieces: list[Array]) -> Array:
    return np.concatenate([NO_BYTES, *pieces])


def _join_numbers(parts: Sequence[Part], arrays: list[Array | None], absent: int) -> Array:
    pieces = [
        np.full(len(part), absent) if array is None else array
        for part, array in zip(parts, arrays, strict=True)
    ]
    return np.concatenate([np.empty(0, np.int64), *pieces])


def _join_varying(parts: Sequence[Part], columns: list[ColumnPart | None]) -> tuple[Array, Array]:
    lengths = [None if c is None or c.offsets is None else np.diff(c.offsets) for c in columns]
    data = _join_bytes([column.data for column in columns if column])
    return data, offsets_of(_join_numbers(parts, lengths, 0))
