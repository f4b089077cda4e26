"""Memory for large columns. New pages cost more than receiving into them does."""

from __future__ import annotations

import weakref

import numpy as np

from .._protocol.wire import Array

MAX_SPARE_BYTES = 128 * 2**20
# From this size NumPy asks for huge pages.
_LEAST_BYTES = 4 * 2**20
# A column that fills less of its buffer than one part in this many is moved out of it.
_MOST_WASTE = 4


class Buffers:
    """Lends arrays, and takes each back when the last view of it goes, in whichever thread."""

    def __init__(self) -> None:
        # A reply does not say how long it is, so the last one is the guess.
        self.likely_bytes = 0
        self._spares: list[Array] = []
        self._limit = MAX_SPARE_BYTES

    def close(self) -> None:
        self._limit = 0
        # Not cleared, since another thread may be in `lend`.
        self._spares = []

    def lend(self, least_bytes: int) -> Array:
        size = 1 << (max(least_bytes, self.likely_bytes, _LEAST_BYTES) - 1).bit_length()
        spares = self._spares
        while spares:
            if len(buffer := spares.pop()) >= size:
                break
        else:
            buffer = np.empty(size, np.uint8)
        # A view's base is the first array that does not itself view an array.
        loan: Array = np.frombuffer(buffer.data, np.uint8)
        weakref.finalize(loan, self._take_back, buffer).atexit = False
        return loan

    def _take_back(self, buffer: Array) -> None:
        if sum(map(len, self._spares)) + len(buffer) <= self._limit:
            self._spares.append(buffer)


class GrowingBytes:
    """Bytes that are written at the end, and then counted in `size`."""

    def __init__(self, buffers: Buffers) -> None:
        self.size = 0
        self._buffers = buffers
        self._memory = memoryview(bytearray())

    def room(self, count: int) -> memoryview:
        if self.size + count > len(self._memory):
            larger = self._buffers.lend(self.size + count).data
            larger[: self.size] = self._memory[: self.size]
            self._memory = larger
        return self._memory[self.size : self.size + count]

    def append(self, data: Array) -> None:
        self.room(len(data))[:] = data.data
        self.size += len(data)

    def array(self) -> Array:
        array: Array = np.frombuffer(self._memory, np.uint8, self.size)
        return array.copy() if self.size * _MOST_WASTE < len(self._memory) else array
