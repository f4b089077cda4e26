"""Cuts a request into frames, and puts its reply together again."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._data.handles import HANDLE
from .._data.parts import Part, read_part
from .._protocol.errors import Error, LimitExceededError, code_name, read_error
from .._protocol.features import Feature
from .._protocol.message import Each, Frame, Table, build_frame, cut, packed, size_bound
from .._protocol.vectors import Vectors
from .._protocol.wire import NO_BYTES, Array, as_bytes, items, member, wire
from .buffers import Buffers
from .bulk import BulkRows
from .connection import Connection

SKIP: np.dtype[Any] = np.dtype([("handle", HANDLE), ("index", np.int64), ("reason", object)])

_WIRE_SKIP = np.dtype([("handle", HANDLE), ("index", "<u4"), ("code", "<u2"), ("padding", "V2")])
# For the tables around a frame's commands, and around one command.
_FRAME_BYTES = 512
_COMMAND_BYTES = 64
_READS = {"Describe", "Get", "Query", "Expect", "ExpectCount", "Hash", "Stats", "ReadLog"}
_READS |= {"Watch", "Rewatch", "Unwatch", "Snapshot", "Backup", "ReadBackup", "Seek", "Aggregate"}


@dataclass
class Answer:
    """All the results of one command."""

    answered: bool = False
    # The moment that the reply shows.
    sequence: int = 0
    count: int = 0
    parts: list[Part] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)
    skips: list[Array] = field(default_factory=list)

    @property
    def skipped(self) -> Array:
        return np.concatenate(self.skips) if self.skips else np.empty(0, SKIP)

    def listed(self, kind: Any, vector: str) -> list[Any]:
        """The items of a vector, over all the outputs of one kind."""
        return [i for each in self.outputs if isinstance(each, kind) for i in items(each, vector)]


@dataclass
class Command:
    action: Table
    finish: Callable[[Answer], Any] = lambda answer: answer
    # The number of entities that its `PerEntity` fields have.
    count: int = 0
    # Those that it gives to entities.
    names: Sequence[str] = ()
    # What the server must have.
    needs: Sequence[Feature] = ()
    parameters: list[Table] = field(default_factory=list)
    # Called if it must be cut, where not every piece takes `parameters` whole. It may refuse.
    parameters_of_pieces: Callable[[], list[Table]] | None = None
    # The least that its first piece may have.
    first_rows: int = 1

    @property
    def features(self) -> Sequence[Feature]:
        return [*self.needs, Feature.queries] if self.parameters else self.needs

    @property
    def writes(self) -> bool:
        action = self.action
        if action.kind == "Restore":
            return not action.fields["dry_run"]
        return action.kind not in _READS


@dataclass(frozen=True)
class Ending:
    """What a request says of itself, in its last frame."""

    note: str = ""
    journal_all: bool = False


PLAIN = Ending()


@dataclass
class _Piece:
    command: int
    action: Table
    parameters: list[Table]
    rows: range
    counted: bool = True

    def size(self) -> int:
        rows = self.rows
        return _COMMAND_BYTES + size_bound(self.action, rows) + size_bound(self.parameters, rows)

    def table(self) -> Table:
        parameters = cut(self.parameters, self.rows) if self.parameters else None
        return Table("Command", action=cut(self.action, self.rows), parameters=parameters)


class Request:
    """Commands as they go on the wire. A retry is cut in the same way as the first try."""

    def __init__(
        self, number: int, commands: Sequence[Command], ending: Ending, limit: int, buffers: Buffers
    ) -> None:
        self.number = number
        self.writes = any(command.writes for command in commands)
        self.needs = list(dict.fromkeys(each for command in commands for each in command.features))
        if ending.journal_all:
            self.needs.append(Feature.sampled)
        self._command_count = len(commands)
        self._ending = ending
        self._room = limit - _FRAME_BYTES - len(ending.note.encode())
        self._features = [feature.name for feature in self.needs]
        self._room -= size_bound(self._features, range(0))
        self._frames: list[list[_Piece]] = [[]]
        used = 0
        for index, command in enumerate(commands):
            for piece, size in self._pieces_of(index, command):
                if used + size > self._room:
                    self._frames.append([])
                    used = 0
                self._frames[-1].append(piece)
                used += size
        self._pieces = [piece for frame in self._frames for piece in frame]
        self.answers: list[Answer] = []
        self._buffers = buffers
        # Rows that are still arriving, and whose they are.
        self._bulk: tuple[BulkRows, Answer] | None = None

    def frames(self, *, retry: bool) -> list[Frame]:
        """Starts a try."""
        self.answers = [Answer() for _ in range(self._command_count)]
        self._bulk = None
        ending = {
            "note": self._ending.note or None,
            "journal_all": self._ending.journal_all,
            "retry": retry,
            "features": self._features or None,
        }
        frames = []
        for pieces in self._frames:
            last = pieces is self._frames[-1]
            commands = [piece.table() for piece in pieces]
            fields: dict[str, Any] = ending if last else {"more": True}
            body = Table("Request", number=self.number, commands=commands, **fields)
            frames.append(build_frame(body))
        return frames

    def take(self, reply: Any, connection: Connection, timeout: float | None) -> None:
        """Adds the results in one frame of the reply, and in any that follow and are like it."""
        results, more = items(reply, "Results"), reply.More()
        for result in results:
            piece = self._pieces[result.Command()]
            if not piece.counted:
                continue
            answer = self.answers[piece.command]
            answer.answered = True
            answer.count += result.Count()
            output = member(wire.Output, result.OutputType(), result.Output())
            if isinstance(output, wire.Rows):
                part = read_part(output)
                bulk = self._add_rows(answer, part, more and result is results[-1])
                if bulk and more and len(results) == 1:
                    frames = bulk.receive_alike(connection, reply._tab.Bytes, part, timeout)
                    answer.count += frames * result.Count()
            elif isinstance(output, wire.Skipped):
                answer.skips.append(_read_skips(output, piece.rows.start))
            elif output is not None:
                answer.outputs.append(output)
        if not more:
            self._end_bulk()
            sequence = reply.Sequence()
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

    def _pieces_of(self, index: int, command: Command) -> Iterator[tuple[_Piece, int]]:
        whole = _Piece(index, command.action, command.parameters, range(command.count))
        if (size := whole.size()) <= self._room:
            yield whole, size
            return
        parameters = command.parameters
        if command.parameters_of_pieces:
            parameters = command.parameters_of_pieces()
        for action, count, counted in _cuttable(command):
            whole = _Piece(index, action, parameters, range(count), counted)
            for piece in self._cut(whole, command.first_rows):
                yield piece, piece.size()

    def _cut(self, whole: _Piece, least: int) -> Iterator[_Piece]:
        start, count = 0, len(whole.rows)

        def size_until(stop: int) -> int:
            return replace(whole, rows=range(start, stop)).size()

        while True:
            if (size := size_until(min(start + least, count))) > self._room:
                raise LimitExceededError(
                    f"{whole.action.kind} has a part of {size} bytes"
                    f"{', with its parameters,' if whole.parameters else ''} "
                    "that cannot be cut, and does not fit the server's --max-frame-bytes"
                )
            stop = start + bisect.bisect(range(start + 1, count + 1), self._room, key=size_until)
            yield replace(whole, rows=range(start, stop))
            if stop == count:
                return
            start, least = stop, 1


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


def _read_skips(table: Any, first: int) -> Array:
    raw = Vectors.of(table).array(0, _WIRE_SKIP)
    codes, places = np.unique(raw["code"], return_inverse=True)
    skips = np.empty(len(raw), SKIP)
    skips["handle"] = raw["handle"]
    skips["index"] = raw["index"].astype(np.int64) + first
    skips["reason"] = np.array([code_name(int(code)) for code in codes], object)[places]
    return skips
