"""Reads and follows the server's log."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, get_args

from .._data.numbers import whole
from .._data.spelling import match_name
from .._protocol.message import Table
from .._protocol.times import to_datetime
from .._protocol.wire import items, text, wire
from .._transport.command import Command
from .._transport.session import Session
from .._transport.stream import Stream

Level = Literal["debug", "info", "warn", "error"]
_LEVELS = get_args(Level)


def level_number(level: Level) -> int:
    return _LEVELS.index(match_name(level, _LEVELS, "the log", "level"))


@dataclass(frozen=True, kw_only=True)
class LogLine:
    """`missed` counts the lines, of any level, that were overwritten just before this one."""

    number: int
    time: datetime
    level: Level
    source: str
    text: str
    missed: int = 0


class LogReader:
    """Turns `LogLines` tables into lines, and keeps the place to go on from."""

    def __init__(self, level: Level, first: int, tail: int | None) -> None:
        self.lines: deque[LogLine] = deque()
        self._level = level_number(level)
        self._first = whole(first, "first")
        self._tail = whole(tail, "tail")
        self._missed = 0

    def command(self, *, follow: bool) -> Command:
        return Command(
            Table("ReadLog", first=self._first, tail=self._tail, level=self._level, follow=follow)
        )

    def add(self, table: Any) -> None:
        if not isinstance(table, wire.LogLines):
            return
        lines, missed = [], self._missed + table.Missed()
        for line in items(table, "Lines"):
            lines.append(
                LogLine(
                    number=line.Number(),
                    time=to_datetime(line.TimeUs()),
                    level=_LEVELS[min(line.Level(), len(_LEVELS) - 1)],
                    source=text(line.Source()),
                    text=text(line.Text()),
                    missed=missed,
                )
            )
            missed = 0
        # All at once, so that after Ctrl-C no line comes twice.
        self._first, self._tail, self._missed = table.Next(), None, missed
        self.lines += lines

    def start_again(self) -> None:
        self._first = 1


class LogFollower(Stream[LogLine]):
    """The log as it grows. It has a connection of its own, so unread lines wait in the server."""

    def __init__(self, session: Session, reader: LogReader) -> None:
        super().__init__(session)
        session.on_message = reader.add
        self._reader = reader
        try:
            session.open()
            self._log_id = session.welcome.log_id
            self._start()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._end()
        self._session.close()

    def _start(self) -> None:
        if self._session.welcome.log_id != self._log_id:
            self._reader.start_again()
            self._log_id = self._session.welcome.log_id
        # Not sent again by itself: after a restart its line number would mean another line.
        (answer,) = self._session.run([self._reader.command(follow=True)], resend=False)
        for output in answer.outputs:
            self._reader.add(output)
        self._connection = self._session.connection

    def _take(self) -> LogLine | None:
        return self._reader.lines.popleft() if self._reader.lines else None
