"""Columns whose values differ in size, held as one buffer and offsets into it."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from .._protocol.wire import Array
from .component import Component
from .document_reader import read_document
from .gaps import HasGaps, select, with_gaps
from .numbers import to_numbers
from .tabular import unwrap

T = TypeVar("T")


class _Slices(HasGaps, Sequence[T]):
    values: Array
    offsets: Array

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    @overload
    def __getitem__(self, index: Array) -> Self: ...
    def __getitem__(self, index: int | slice | Array) -> Any:
        rows = range(len(self))
        if isinstance(index, slice):
            return with_gaps([self[row] for row in rows[index]], select(self._gaps, index))
        if isinstance(index, np.ndarray) and index.ndim:
            return self._picked(index)
        row = rows[index]
        return self._item(self.values[self.offsets[row] : self.offsets[row + 1]])

    def _picked(self, rows: Array) -> Self:
        """`rows` are booleans or indexes, as for an array."""
        picked = copy.copy(self)
        starts, lengths = self.offsets[:-1][rows], np.diff(self.offsets)[rows]
        picked.offsets = offsets_of(lengths)
        shifts = np.repeat(starts - picked.offsets[:-1], lengths)
        picked.values = self.values[np.arange(len(shifts)) + shifts]
        picked._gaps = select(self._gaps, rows)
        return picked

    def _item(self, values: Array) -> T:
        raise NotImplementedError


class Ragged(_Slices[Array]):
    """A collection for each entity: number i is `values[offsets[i]:offsets[i + 1]]`.

    `capacities` has each array ring's length. After a read of a range, `sizes` has the length of
    each whole collection.
    """

    capacities: Array | None
    sizes: Array | None

    def __init__(
        self, values: ArrayLike, offsets: ArrayLike, capacities: ArrayLike | None = None
    ) -> None:
        self.values = np.asarray(unwrap(values, "values"))
        self.offsets = to_numbers(offsets, np.dtype(np.int64), "offsets")
        self.capacities = (
            None if capacities is None else np.asarray(unwrap(capacities, "capacities"))
        )
        self.sizes = None
        if self.values.ndim != 1 or self.offsets.ndim != 1 or not self.offsets.size:
            raise ValueError("values and offsets must be flat, with one offset more than entities")
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.values) or (self.lengths < 0).any():
            raise ValueError(f"offsets must rise from 0 to {len(self.values)}, the values' length")

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def __repr__(self) -> str:
        return f"Ragged({self.values!r}, {self.offsets!r})"

    def _picked(self, rows: Array) -> Self:
        picked = super()._picked(rows)
        if self.capacities is not None and self.capacities.ndim:
            picked.capacities = self.capacities[rows]
        if self.sizes is not None:
            picked.sizes = self.sizes[rows]
        return picked

    def _item(self, values: Array) -> Array:
        return values


class Encoded(_Slices[Any]):
    """Names, text or documents. Each is decoded when it is asked for."""

    def __init__(self, values: Array, offsets: Array, component: Component | None = None) -> None:
        self.values = values
        self.offsets = offsets
        self.document = component._document if component else None

    @classmethod
    def join(cls, values: Iterable[bytes]) -> Encoded:
        pieces = list(values)
        offsets = offsets_of(np.fromiter(map(len, pieces), np.int64, len(pieces)))
        return cls(np.frombuffer(b"".join(pieces), np.uint8), offsets)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Encoded | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self[:10])[:-1] + (", ...]" if len(self) > 10 else "]")

    def _item(self, values: Array) -> Any:
        data = values.tobytes()
        return read_document(self.document, data) if self.document else data.decode()


def offsets_of(lengths: Array) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def to_strings(values: Any, place: str) -> Encoded:
    values = unwrap(values, place)
    if isinstance(values, Encoded) and values.document is None:
        return values
    if isinstance(values, str | bytes | dict) or not isinstance(values, Sequence | np.ndarray):
        raise TypeError(f"{place} takes a str for each entity, not {type(values).__name__}")
    try:
        return Encoded.join(map(str.encode, values))
    except TypeError:
        raise TypeError(f"{place} takes a str for each entity, and one is not") from None
