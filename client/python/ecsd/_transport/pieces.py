"""Encodes a command, as several if it is too large for a frame."""

from __future__ import annotations

import bisect
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._protocol.errors import LimitExceededError
from .._protocol.message import Each, Table, packed, size_bound
from .._protocol.stencils import Built, Draft
from .._protocol.wire import NO_BYTES, as_bytes
from .command import Command, command_table


@dataclass(slots=True)
class Piece:
    # Its command's place in the request.
    command: int
    built: Built
    first_row: int = 0
    counted: bool = True


def pieces_of(index: int, command: Command, room: int) -> list[Piece]:
    """Each takes at most `room` bytes."""
    built = command.built
    if not built:
        draft = command.draft()
        if sum(array.nbytes for array in draft.arrays) <= room:
            built = draft.build()
    if built and built.size <= room:
        return [Piece(index, built)]
    if command.built:
        raise _too_large(command, command.built.size)
    parameters = command.parameters
    if command.parameters_of_pieces:
        parameters = command.parameters_of_pieces()
    pieces = []
    for action, count, counted in _cuttable(command):
        table = command_table(action, parameters)
        for rows in _cut(command, table, count, room):
            pieces.append(Piece(index, Draft(table, rows).build(), rows.start, counted))
    return pieces


def _cut(command: Command, table: Table, count: int, room: int) -> Iterator[range]:
    start, least = 0, command.first_rows

    def size_until(stop: int) -> int:
        return size_bound(table, range(start, stop))

    while True:
        if (size := size_until(min(start + least, count))) > room:
            raise _too_large(command, size)
        stop = start + bisect.bisect(range(start + 1, count + 1), room, key=size_until)
        yield range(start, stop)
        if stop == count:
            return
        start, least = stop, 1


def _too_large(command: Command, size: int) -> LimitExceededError:
    return LimitExceededError(
        f"{command.action.kind} has a part of {size} bytes"
        f"{', with its parameters,' if command.parameters else ''} "
        "that cannot be cut, and does not fit the server's --max-frame-bytes"
    )


def _cuttable(command: Command) -> Iterator[tuple[Table, int, bool]]:
    """Actions whose pieces do what the command would; each with its entities, and if it counts."""
    action, fields = command.action, command.action.fields
    listed = "target" in fields and fields["target"].kind == "HandleList"
    if listed and action.kind == "Despawn" and not fields.get("skip"):
        # In a later piece, a second mention would be stale.
        handles = fields["target"].fields["handles"].array
        _, firsts = np.unique(as_bytes(handles).view(np.uint64), return_index=True)
        target = Table("HandleList", handles=Each(handles[np.sort(firsts)]))
        yield Table("Despawn", target=target), len(firsts), True
        return
    if listed and action.kind == "Rename":
        # Targets in different pieces can swap names only if all are freed first.
        blanks = Table("Strings", **packed(NO_BYTES, np.zeros(command.count + 1, np.int64)))
        yield Table("Rename", **(fields | {"names": blanks})), command.count, False
    yield action, command.count, True
