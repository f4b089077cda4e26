"""Reads the tables that most replies have, and says where their fields are.

Generated code has no bulk accessor for a vector of structs, and its accessors for a frame take
longer than copying the frame does.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

import flatbuffers
import numpy as np

from .wire import Array

_UINT = struct.Struct("<I").unpack_from
_ULONG: Callable[[memoryview, int], tuple[int, ...]] = struct.Struct("<Q").unpack_from
_PAIR = struct.Struct("<II").unpack_from


def number_at(frame: memoryview, place: int) -> int:
    """The `ulong` at a `Vectors.place`."""
    return _ULONG(frame, place)[0] if place else 0


class Vectors:
    """A table. Fields go by their place in the schema, from 0, which never changes."""

    def __init__(self, frame: memoryview, start: int) -> None:
        self._frame, self._start = frame, start
        vtable = start - struct.unpack_from("<i", frame, start)[0]
        count = struct.unpack_from("<H", frame, vtable)[0] // 2 - 2
        offsets = struct.unpack_from(f"<{count}H", frame, vtable + 4)
        self._places = {field: start + offset for field, offset in enumerate(offsets) if offset}

    @classmethod
    def of(cls, generated: Any) -> Vectors:
        return cls(generated._tab.Bytes, generated._tab.Pos)

    @classmethod
    def root(cls, frame: memoryview) -> Vectors:
        """A frame's `Message`."""
        return cls(frame, 4 + _UINT(frame, 4)[0])

    def generated(self) -> Any:
        """As generated code gives the table in a union."""
        return flatbuffers.table.Table(self._frame, self._start)

    def place(self, field: int) -> int:
        """Where a field is in the frame, or 0 if it is absent."""
        return self._places.get(field, 0)

    def number(self, field: int, layout: str) -> int:
        """One whose default is 0. `layout` is as for `struct`."""
        place = self.place(field)
        return int(struct.unpack_from(layout, self._frame, place)[0]) if place else 0

    def array(self, field: int, dtype: np.dtype[Any]) -> Array:
        """A view of the frame."""
        start, count = self.vector(field)
        return np.frombuffer(self._frame, dtype, count, start)

    def vector(self, field: int) -> tuple[int, int]:
        """Where its items start in the frame, and how many there are."""
        if field not in self._places:
            return 0, 0
        start = self._follow(self._places[field])
        return start + 4, _UINT(self._frame, start)[0]

    def optional(self, field: int, dtype: np.dtype[Any]) -> Array | None:
        """None if the vector is absent or empty."""
        return self.array(field, dtype) if self.vector(field)[1] else None

    def pair(self, field: int) -> tuple[int, int]:
        """A struct of two `uint`s."""
        first, second = _PAIR(self._frame, self._places[field])
        return first, second

    def table(self, field: int) -> Vectors | None:
        place = self._places.get(field)
        return None if place is None else Vectors(self._frame, self._follow(place))

    def tables(self, field: int) -> list[Vectors]:
        start, count = self.vector(field)
        return [Vectors(self._frame, self._follow(start + 4 * i)) for i in range(count)]

    def _follow(self, place: int) -> int:
        return place + int(_UINT(self._frame, place)[0])
