"""Finds what a frame of a reply holds, and where.

Most small replies differ from an earlier one only in their numbers and their rows' values. Those
are not decoded: one comparison of their other bytes shows that everything is where it was.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .._data.parts import RowsLayout
from .._protocol.memo import MAX_ENTRY_BYTES, Memo
from .._protocol.vectors import Vectors
from .._protocol.wire import member, wire

_MOST_OF_ONE_LENGTH = 4
_NUMBER_BYTES = 8

_Pattern = tuple[Callable[[memoryview], object], object, "Reply"]


@dataclass(frozen=True, slots=True)
class Result:
    """A `ResultPart`. It has rows, another output, or neither."""

    piece: int
    count_at: int
    rows: RowsLayout | None
    output: Any


class Reply:
    """What ends in `_at` is a place for `number_at`."""

    def __init__(self, generated: Any) -> None:
        table = Vectors.of(generated)
        self.number_at, self.sequence_at = table.place(0), table.place(1)
        self.results = list(map(_read_result, table.tables(2)))
        self.more: bool = generated.More()
        self.error: Any = generated.Error()

    def holes(self) -> Iterator[tuple[int, int]]:
        """The start and size of all that is read from each frame anew."""
        for place in self.number_at, self.sequence_at, *(each.count_at for each in self.results):
            if place:
                yield place, _NUMBER_BYTES
        for result in self.results:
            yield from result.rows.spans() if result.rows else ()


class KnownReplies:
    """Those of one server."""

    def __init__(self) -> None:
        self._by_length: Memo[int, list[_Pattern]] = Memo()

    def find(self, frame: memoryview) -> Reply | None:
        for read_fixed, fixed, reply in self._by_length.get(len(frame), ()):
            if read_fixed(frame) == fixed:
                return reply
        return None

    def learn(self, frame: memoryview, generated: Any) -> Reply:
        reply = Reply(generated)
        # Errors and other outputs are views of their own frame.
        is_plain = not reply.error and all(each.output is None for each in reply.results)
        if is_plain and len(frame) <= MAX_ENTRY_BYTES and (fixed := _fixed(reply, len(frame))):
            older = self._by_length.get(len(frame), [])[: _MOST_OF_ONE_LENGTH - 1]
            self._by_length.keep(len(frame), [(fixed.unpack, fixed.unpack(frame), reply), *older])
        return reply


def _read_result(table: Vectors) -> Result:
    tag, output = table.number(2, "<B"), table.table(3)
    rows = RowsLayout(output) if output and tag == wire.Output.Rows else None
    other = None if rows else member(wire.Output, tag, output and output.generated())
    return Result(table.number(0, "<I"), table.place(1), rows, other)


def _fixed(reply: Reply, length: int) -> struct.Struct | None:
    """Reads the bytes between the holes. None if those overlap, as FlatBuffers allows."""
    layout, end = "", 0
    for start, size in [*sorted(reply.holes()), (length, 0)]:
        if start < end:
            return None
        layout += f"{start - end}s{size}x"
        end = start + size
    return struct.Struct(layout)
