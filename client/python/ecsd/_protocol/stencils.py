"""Encodes trees of `Table`s, without copying their large arrays.

The FlatBuffers builder is slow, so it sees only a tree's *shape*, which is all but the items of its
arrays. It makes a *stencil*, with a hole for each array, which serves every tree of that shape.
"""

from __future__ import annotations

import functools
import itertools
import operator
import struct
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np

from .memo import MAX_ENTRY_BYTES, Memo
from .message import Inline, PerEntity, Table
from .vectors import Vectors
from .wire import IDENTIFIER, Array, as_bytes, wire

Chunk = bytes | memoryview
# To be sent in order.
Frame = list[Chunk]

_UNIONS = {"body": wire.Body, "action": wire.Action, "target": wire.Target}
# A smaller array is cheaper to copy than to send by itself.
_LARGE_BYTES = 16 * 1024
_NUMBER = struct.Struct("<Q")

_stencils: Memo[Hashable, Stencil] = Memo()
_envelopes: Memo[Hashable, tuple[bytes, bytes]] = Memo()


@dataclass(slots=True)
class Built:
    """An encoded table. Its offsets are relative, so it may stand anywhere in a frame."""

    chunks: Frame
    size: int
    # Where in it the table starts.
    root: int


@dataclass(frozen=True)
class Stencil:
    # The bytes before each hole and after the last, with every second item left for a hole.
    _chunks: Frame
    size: int
    root: int

    def fill(self, vectors: Sequence[Chunk]) -> Built:
        """Each must be as long as its hole."""
        chunks = self._chunks.copy()
        chunks[1::2] = vectors
        return Built(_joined(chunks, self.size), self.size, self.root)


class Draft:
    """A tree for some of its entities, parted into its shape and its arrays."""

    def __init__(self, table: Table, rows: range = range(0)) -> None:
        self._rows = rows
        self.arrays: list[Array] = []
        self.shape = self._shape_of(table)

    def vectors(self) -> list[Chunk]:
        return [a.tobytes() if a.nbytes < _LARGE_BYTES else as_bytes(a).data for a in self.arrays]

    def stencil(self) -> Stencil:
        if not (stencil := _stencils.get(self.shape)):
            stencil = _Builder().finish(self.shape, is_frame=False)
            if len(stencil._chunks[0]) <= MAX_ENTRY_BYTES:
                _stencils.keep(self.shape, stencil)
        return stencil

    def build(self) -> Built:
        return self.stencil().fill(self.vectors())

    def _shape_of(self, value: Any) -> Hashable:
        if isinstance(value, Table):
            fields = value.fields
            return Table, value.kind, tuple(fields), tuple(map(self._shape_of, fields.values()))
        if isinstance(value, PerEntity):
            value = value.cut(self._rows)
        if isinstance(value, np.ndarray):
            self.arrays.append(value)
            return np.ndarray, value.size, value.nbytes
        if isinstance(value, (str, bool)):
            return value
        if isinstance(value, list):
            return list, *map(self._shape_of, value)
        if isinstance(value, Inline):
            return Inline, value.kind, value.numbers
        if isinstance(value, Built):
            return Built, value.size, value.root
        return operator.index(value)


def build_frame(body: Table) -> Frame:
    """`Built` tables in it must be sent after it. No stencil is kept, as it may hold a token."""
    draft = Draft(Table("Message", body=body))
    return _Builder().finish(draft.shape, is_frame=True).fill(draft.vectors()).chunks


def request_frame(number: int, commands: list[Built], fields: tuple[tuple[str, Any], ...]) -> Frame:
    """`fields` are the `Request`'s others, with a tuple for a vector of strings."""
    shape: list[Hashable] = [fields]
    chunks: Frame = []
    size = 0
    for command in commands:
        shape += command.size, command.root
        chunks += command.chunks
        size += command.size
    key = tuple(shape)
    if not (envelope := _envelopes.get(key)):
        envelope = _envelope(commands, fields)
        if sum(map(len, envelope)) <= MAX_ENTRY_BYTES:
            _envelopes.keep(key, envelope)
    return _joined([envelope[0], _NUMBER.pack(number), envelope[1], *chunks], size)


def _envelope(commands: list[Built], fields: Iterable[tuple[str, Any]]) -> tuple[bytes, bytes]:
    """What comes before the request's number, and between that and the commands."""
    others = {name: list(value) if isinstance(value, tuple) else value for name, value in fields}
    # A number of 0 would be left out.
    head = b"".join(build_frame(Table("Request", number=1, commands=commands, **others)))
    request = Vectors.root(memoryview(head)).table(1)
    assert request
    return head[: request.place(0)], head[request.place(0) + _NUMBER.size :]


def _joined(chunks: Frame, size: int) -> Frame:
    """With each run of small ones made into one."""
    if size < _LARGE_BYTES:
        return [b"".join(chunks)]
    joined: Frame = []
    for is_small, run in itertools.groupby(chunks, lambda chunk: len(chunk) < _LARGE_BYTES):
        alike = list(run)
        joined += [b"".join(alike)] if is_small else alike
    return joined


@functools.cache
def _adder(kind: str, field: str) -> Any:
    return getattr(wire, kind + "Add" + field.title().replace("_", ""))


class _Builder:
    """Tables go through the FlatBuffers builder. Arrays, or `Built` tables, follow as a tail.

    The builder measures offsets back from its buffer's end, so those of the tail are negative.
    """

    def __init__(self) -> None:
        self._builder = flatbuffers.Builder(512)
        self._builder.Prep(8, 0)
        self._tail = [b""]
        self._tail_bytes = 0

    def finish(self, shape: Hashable, *, is_frame: bool) -> Stencil:
        builder, root = self._builder, self._value(shape)
        if is_frame:
            builder.FinishSizePrefixed(root, IDENTIFIER)
        else:
            builder.Finish(root)
        head = builder.Output()
        size = len(head) + self._tail_bytes
        if is_frame:
            struct.pack_into("<I", head, 0, size - 4)
        first, *rest = self._tail
        return Stencil([bytes(head) + first, *rest], size, len(head) - root)

    def _value(self, shape: Any) -> Any:
        if isinstance(shape, str):
            # Given a str, the 2.0 runtime takes its length for that of its UTF-8.
            return self._builder.CreateString(shape.encode())
        if not isinstance(shape, tuple):
            return shape
        kind, *parts = shape
        if kind is Table:
            return self._table(*parts)
        if kind is list:
            return offset_vector(self._builder, list(map(self._value, parts)))
        if kind is Inline:
            return Inline(*parts)
        return self._built(*parts) if kind is Built else self._array(*parts)

    def _table(self, kind: str, names: tuple[str, ...], shapes: tuple[Any, ...]) -> int:
        builder = self._builder
        values = list(map(self._value, shapes))
        getattr(wire, kind + "Start")(builder)
        for name, shape, value in zip(names, shapes, values, strict=True):
            if isinstance(value, Inline):
                value = getattr(wire, "Create" + value.kind)(builder, *value.numbers)
            _adder(kind, name)(builder, value)
            if name in _UNIONS:
                _adder(kind, name + "_type")(builder, getattr(_UNIONS[name], shape[1]))
        return int(builder.EndObject())

    def _array(self, count: int, size: int) -> int:
        offset, padding = -(self._tail_bytes + 4), -size % 8
        self._tail[-1] += struct.pack("<4xI", count)
        self._tail += b"", bytes(padding)
        self._tail_bytes += 8 + size + padding
        return offset

    def _built(self, size: int, root: int) -> int:
        offset = -(self._tail_bytes + root)
        self._tail_bytes += size
        return offset


def offset_vector(builder: Any, offsets: list[int]) -> int:
    """An offset of 0 stays 0, as an empty union's does."""
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        if offset:
            builder.PrependUOffsetTRelative(offset)
        else:
            builder.PrependUint32(0)
    return int(builder.EndVector())
