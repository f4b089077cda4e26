"""Receives the rows of a large reply straight into the arrays that the caller gets.

Most of its frames differ only in their handles and values. So a frame that has been decoded is a
pattern: the next one is received with those vectors at the ends of the arrays, and is decoded only
if the bytes between them turn out to differ.
"""

from __future__ import annotations

from .._data.handles import HANDLE
from .._data.parts import ColumnPart, Part
from .._protocol.wire import Array, as_bytes
from .buffers import Buffers, GrowingBytes
from .connection import Connection


class BulkRows:
    """Consecutive parts that have the same columns, all of a fixed size and in every row."""

    def __init__(self, buffers: Buffers, first: Part) -> None:
        self._buffers = buffers
        self._refs = list(first.columns)
        self._arrays = [GrowingBytes(buffers) for _ in _vectors(first)]

    @staticmethod
    def suits(part: Part) -> bool:
        extras = [part.names, part.ttls_us]
        for column in part.columns.values():
            extras += [column.offsets, column.present, column.capacities, column.sizes]
        return len(part) > 0 and all(extra is None for extra in extras)

    def add(self, part: Part) -> bool:
        """False if the part is of another kind."""
        if not self.suits(part) or list(part.columns) != self._refs:
            return False
        for array, vector in zip(self._arrays, _vectors(part), strict=True):
            array.append(vector)
        return True

    def receive_alike(
        self, connection: Connection, frame: memoryview, part: Part, timeout: float | None
    ) -> int:
        """Adds the frames that follow and are like this one, whose only result is `part`.

        Returns how many there were.
        """
        vectors = zip(part.places, map(len, _vectors(part)), self._arrays, strict=True)
        spans = sorted((span for span in vectors if span[1]), key=lambda span: span[0])
        starts = [0, *(start + size for start, size, _ in spans)]
        stops = [*(start for start, _, _ in spans), len(frame)]
        if any(start > stop for start, stop in zip(starts, stops, strict=True)):
            # FlatBuffers lets vectors share their bytes.
            return 0
        pattern = [bytearray(frame[a:b]) for a, b in zip(starts, stops, strict=True)]
        between = [bytearray(len(each)) for each in pattern]
        pieces = [memoryview(b"")] * (2 * len(spans) + 1)
        pieces[::2] = map(memoryview, between)
        frames = 0
        while True:
            pieces[1::2] = [array.room(size) for _, size, array in spans]
            if not connection.receive_into(pieces, timeout):
                return frames
            if between != pattern:
                connection.put_back(pieces)
                return frames
            for _, size, array in spans:
                array.size += size
            frames += 1

    def finish(self) -> Part:
        self._buffers.likely_bytes = max(array.size for array in self._arrays)
        handles, *values = (array.array() for array in self._arrays)
        columns = {ref: ColumnPart(data) for ref, data in zip(self._refs, values, strict=True)}
        return Part(handles.view(HANDLE), columns, owned=True)


def _vectors(part: Part) -> list[Array]:
    return [as_bytes(part.handles), *(column.data for column in part.columns.values())]
