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


@dataclass
class ColumnPart:
    data: Array
    offsets: Array | None = None
    present: Array | None = None
    capacities: Array | None = None
    sizes: Array | None = None


@dataclass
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


def read_part(table: Any) -> Part:
    rows = Vectors.of(table)
    tables = {column.pair(0): column for column in rows.tables(1)}
    columns = {
        ref: ColumnPart(
            data=column.array(1, _BYTE),
            present=column.optional(4, _BYTE),
            offsets=column.optional(5, _UINT),
            capacities=column.optional(6, _UINT),
            sizes=column.optional(7, _UINT),
        )
        for ref, column in tables.items()
    }
    names = rows.table(2)
    return Part(
        handles=rows.array(0, HANDLE),
        columns=columns,
        names=ColumnPart(names.array(0, _BYTE), names.optional(1, _UINT)) if names else None,
        ttls_us=rows.optional(3, _LONG),
        places=[rows.start(0), *(column.start(1) for column in tables.values())],
    )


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
