"""Cuts a request into frames, and puts its reply together again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.handles import HANDLE
from .._data.parts import Part
from .._protocol.errors import Error, code_name, read_error
from .._protocol.features import Feature
from .._protocol.position import WorldPosition, inline_position
from .._protocol.stencils import Built, Frame, request_frame
from .._protocol.vectors import Vectors, number_at
from .._protocol.wire import Array, wire
from .buffers import Buffers
from .bulk import BulkRows
from .command import SKIP, Answer, Command
from .connection import Connection
from .pieces import Piece, pieces_of
from .replies import Reply

_WIRE_SKIP = np.dtype([("handle", HANDLE), ("index", "<u4"), ("code", "<u2"), ("padding", "V2")])
# For the tables around a frame's commands, with the names of all the features.
_FRAME_BYTES = 1024
# For a command's place in their vector.
_OFFSET_BYTES = 4
_MORE = (("more", True),)


@dataclass(frozen=True)
class Ending:
    """What a request says of itself, in its last frame."""

    note: str = ""
    journal_all: bool = False
    not_before: WorldPosition | None = None


PLAIN = Ending()


class Request:
    """Commands as they go on the wire. A retry is cut in the same way as the first try."""

    def __init__(
        self, number: int, commands: Sequence[Command], ending: Ending, limit: int, buffers: Buffers
    ) -> None:
        self.number = number
        self.writes = False
        self.needs: list[Feature] = []
        self.answers: list[Answer] = []
        self._command_count = len(commands)
        self._room = limit - _FRAME_BYTES - len(ending.note.encode())
        self._pieces: list[Piece] = []
        for index, command in enumerate(commands):
            self.writes |= command.writes
            self.needs += command.needs
            if command.parameters:
                self.needs.append(Feature.queries)
            self._pieces += pieces_of(index, command, self._room - _OFFSET_BYTES)
        self._fields: tuple[tuple[str, Any], ...] = (("note", ending.note),) if ending.note else ()
        if ending.journal_all:
            self.needs.append(Feature.sampled)
            self._fields += (("journal_all", True),)
        if ending.not_before:
            self.needs.append(Feature.not_before)
            self._fields += (("not_before", inline_position(ending.not_before)),)
        if self.needs:
            self._fields += (("features", tuple(dict.fromkeys(each.name for each in self.needs))),)
        self._buffers = buffers
        # Rows that are still arriving, and whose they are.
        self._bulk: tuple[BulkRows, Answer] | None = None

    def frames(self, retry: bool) -> list[Frame]:
        """Starts a try."""
        self.answers = [Answer() for _ in range(self._command_count)]
        self._bulk = None
        frames, used = [], 0
        commands: list[Built] = []
        for piece in self._pieces:
            size = piece.built.size + _OFFSET_BYTES
            if used + size > self._room:
                frames.append(request_frame(self.number, commands, _MORE))
                commands, used = [], 0
            commands.append(piece.built)
            used += size
        fields = (*self._fields, ("retry", True)) if retry else self._fields
        frames.append(request_frame(self.number, commands, fields))
        return frames

    def take(
        self, reply: Reply, frame: memoryview, connection: Connection, timeout: float | None
    ) -> None:
        """Adds the results in one frame of the reply, and in any that follow and are like it."""
        results, more = reply.results, reply.more
        for result in results:
            piece = self._pieces[result.piece]
            if not piece.counted:
                continue
            answer, count = self.answers[piece.command], number_at(frame, result.count_at)
            answer.answered = True
            answer.count += count
            if result.rows:
                part = result.rows.read(frame)
                bulk = self._add_rows(answer, part, more and result is results[-1])
                if bulk and more and len(results) == 1:
                    answer.count += count * bulk.receive_alike(connection, frame, part, timeout)
            elif isinstance(result.output, wire.Skipped):
                answer.skips.append(_read_skips(result.output, piece.first_row))
            elif result.output is not None:
                answer.outputs.append(result.output)

    def end(self, sequence: int) -> None:
        """The reply is whole, and shows this moment."""
        self._end_bulk()
        for answer in self.answers:
            answer.sequence = sequence

    def refusal(self, table: Any) -> Error:
        error = read_error(table)
        if error.command is not None:
            error.command = self._pieces[error.command].command
        return error

    def _add_rows(self, answer: Answer, part: Part, may_go_on: bool) -> BulkRows | None:
        """Returns what the part has been joined to, if anything."""
        if self._bulk and self._bulk[1] is answer and self._bulk[0].add(part):
            return self._bulk[0]
        self._end_bulk()
        # Only a command's first rows can do without a later copy.
        if may_go_on and not answer.parts and BulkRows.suits(part):
            self._bulk = BulkRows(self._buffers, part), answer
            return self._add_rows(answer, part, may_go_on)
        answer.parts.append(part)
        return None

    def _end_bulk(self) -> None:
        if self._bulk:
            (bulk, answer), self._bulk = self._bulk, None
            answer.parts.append(bulk.finish())


def _read_skips(table: Any, first: int) -> Array:
    raw = Vectors.of(table).array(0, _WIRE_SKIP)
    codes, places = np.unique(raw["code"], return_inverse=True)
    skips = np.empty(len(raw), SKIP)
    skips["handle"] = raw["handle"]
    skips["index"] = raw["index"].astype(np.int64) + first
    skips["reason"] = np.array([code_name(int(code)) for code in codes], object)[places]
    return skips
