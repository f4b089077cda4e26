"""Reads the tables that every frame of a large reply has.

Generated code has no bulk accessor for a vector of structs, and its accessors for a frame take
longer than copying the frame does.
"""

from __future__ import annotations

import struct
from typing import Any

import numpy as np

from .wire import Array

_UINT = struct.Struct("<I").unpack_from
_PAIR = struct.Struct("<II").unpack_from


class Vectors:
    """A table. Fields go by their place in the schema, from 0, which never changes."""

    def __init__(self, frame: memoryview, start: int) -> None:
        self._frame = frame
        vtable = start - struct.unpack_from("<i", frame, start)[0]
        count = struct.unpack_from("<H", frame, vtable)[0] // 2 - 2
        offsets = struct.unpack_from(f"<{count}H", frame, vtable + 4)
        self._places = {field: start + offset for field, offset in enumerate(offsets) if offset}

    @classmethod
    def of(cls, generated: Any) -> Vectors:
        return cls(generated._tab.Bytes, generated._tab.Pos)

    def array(self, field: int, dtype: np.dtype[Any]) -> Array:
        """A view of the frame."""
        start, count = self._vector(field)
        return np.frombuffer(self._frame, dtype, count, start)

    def start(self, field: int) -> int:
        """Where a vector's items start in the frame."""
        return self._vector(field)[0]

    def optional(self, field: int, dtype: np.dtype[Any]) -> Array | None:
        """None if the vector is absent or empty."""
        return self.array(field, dtype) if self._vector(field)[1] else None

    def pair(self, field: int) -> tuple[int, int]:
        """A struct of two `uint`s."""
        first, second = _PAIR(self._frame, self._places[field])
        return first, second

    def table(self, field: int) -> Vectors | None:
        place = self._places.get(field)
        return None if place is None else Vectors(self._frame, self._follow(place))

    def tables(self, field: int) -> list[Vectors]:
        start, count = self._vector(field)
        return [Vectors(self._frame, self._follow(start + 4 * i)) for i in range(count)]

    def _follow(self, place: int) -> int:
        return place + int(_UINT(self._frame, place)[0])

    def _vector(self, field: int) -> tuple[int, int]:
        if field not in self._places:
            return 0, 0
        start = self._follow(self._places[field])
        return start + 4, _UINT(self._frame, start)[0]
