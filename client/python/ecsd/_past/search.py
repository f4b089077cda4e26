"""The answer to a search, read from a connection of its own only as fast as it is taken."""

from __future__ import annotations

import math
import os
import threading
import time
import warnings
import weakref
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

from .._protocol.errors import (
    ConnectionLostError,
    Error,
    HistoryWarning,
    MalformedError,
    read_error,
)
from .._protocol.message import Table
from .._protocol.wire import wire
from .._transport.connection import Connection
from .._transport.greeting import Welcome, greet
from .._transport.outage import FIRST_PAUSE_S, LONGEST_PAUSE_S
from .._transport.roster import LOSSES, is_handover
from .._transport.session import Session
from ..events import Event
from .decoder import Decoder, Run


class _Link:
    """One connection. The server ends the search as soon as nothing refers to this."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.decoder = Decoder()
        self._process = os.getpid()
        self.close = weakref.finalize(self, _hang_up, connection, self._process)

    @property
    def is_inherited(self) -> bool:
        return self._process != os.getpid()


def _hang_up(connection: Connection, process: int) -> None:
    # Closing alone tells the server nothing while a forked child has the socket too.
    if process == os.getpid():
        connection.interrupt()
    connection.close()


class Search(Iterator[Event]):
    """An iterator of `ecsd.events`. To close it, or to let go of it, cancels the search."""

    def __init__(self, session: Session, question: Table) -> None:
        self._settings, self._route = session.directions()
        self._world = session.welcome.world
        # The address may lead to another replica, or to this one after a crash.
        self._seen = session.position if session.welcome.leader else None
        self._question = question
        self._ready: deque[Run] = deque()
        self._remarks: deque[str] = deque()
        # What comes after all that is ready: True for the end, or an error.
        self._end: Error | bool = False
        # Until the first part of its answer, it can start again on another server.
        self._is_answered = False
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._link: _Link | None = None
        # From the first failure to reach the server until it is heard from again.
        self._give_up_at: float | None = None
        self._pause = 0.0
        while not self._link:
            self._dial(math.inf)

    def poll(self, timeout: float | None = 0) -> Event | None:
        """The next event, or None at the end or if none comes within `timeout` seconds."""
        found = self._next(timeout)
        return found and found[0]

    def close(self) -> None:
        """Also ends the wait of any other thread."""
        self._closed.set()
        if (link := self._link) and not link.is_inherited:
            link.connection.interrupt()
        if self._lock.acquire(blocking=False):
            self._drop()
            self._lock.release()

    def __next__(self) -> Event:
        found = self._next(None)
        if found is None:
            raise StopIteration
        return found[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _next(self, timeout: float | None, stacklevel: int = 3) -> tuple[Event, Run] | None:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        if not self._lock.acquire(blocking=False):
            if self._closed.is_set():
                return None
            raise RuntimeError("a search is read by one thread at a time")
        try:
            while not self._closed.is_set():
                while self._remarks:
                    warnings.warn(self._remarks.popleft(), HistoryWarning, stacklevel)
                if found := self._take():
                    return found
                if isinstance(self._end, Error):
                    raise self._end
                if self._end or not self._advance(deadline):
                    break
            return None
        finally:
            if self._closed.is_set():
                self._drop()
            self._lock.release()

    def _take(self) -> tuple[Event, Run] | None:
        found = None
        while self._ready:
            run = self._ready[0]
            if run.taken < run.count:
                if found:
                    break
                found = run.event(run.taken), run
                run.taken += 1
            else:
                self._pass(run)
                self._ready.popleft()
        return found

    def _advance(self, deadline: float) -> bool:
        """Takes one message, or tries once for a connection. False once the time is up."""
        if self._link and self._link.is_inherited:
            self._lose(ConnectionError("it belongs to the process from which this one was forked"))
            return True
        if not self._link:
            return self._dial(deadline)
        try:
            connection = self._link.connection
            message = connection.receive(min(deadline, connection.check_at) - time.monotonic())
            if message is None:
                connection.mind_silence()
                return time.monotonic() < deadline
            if isinstance(message, wire.Error):
                reason = read_error(message)
                if is_handover(reason):
                    self._route.roster.heed(reason.leader, connection.address)
                raise reason
            self._receive(self._link, message)
            return True
        except OSError as loss:
            self._lose(loss)
            return True
        except BaseException as error:
            # After Ctrl-C too, a message may have been read only in part.
            self._lose(error)
            if not isinstance(error, Error):
                raise
            return True

    def _receive(self, link: _Link, message: Any) -> None:
        if not isinstance(message, wire.Events):
            raise MalformedError("the server sent a kind of message that was not asked for")
        self._is_answered = True
        runs = []
        for each in link.decoder.decode(message):
            if isinstance(each, str):
                self._remarks.append(each)
            else:
                runs.append(each)
        self._accept(runs, message)
        if message.Done():
            self._end = read_error(error) if (error := message.Error()) else True
            self._drop()

    def _dial(self, deadline: float) -> bool:
        if self._closed.wait(max(min(self._pause, deadline - time.monotonic()), 0)):
            return False
        self._pause = min(max(2 * self._pause, FIRST_PAUSE_S), LONGEST_PAUSE_S)
        past = Table("Past", search=self._question)
        until = min(deadline, self._give_up_at or 0)
        try:
            connection, welcome = greet(
                self._settings,
                self._route,
                None,
                self._world,
                self._seen,
                past,
                goes_on=lambda: not self._closed.is_set() and time.monotonic() < until,
                most=max(deadline - time.monotonic(), 4 * self._pause),
            )
        except LOSSES as loss:
            self._bear(loss)
            return time.monotonic() < deadline
        self._link = _Link(connection)
        self._begin(welcome)
        return True

    def _bear(self, loss: BaseException) -> None:
        """Raises once the server has been away for too long."""
        if self._give_up_at is None:
            self._give_up_at = time.monotonic() + self._settings.reconnect_timeout
        elif time.monotonic() >= self._give_up_at:
            self._give_up_at = None
            message = f"cannot reconnect to {self._settings.address}: {loss}"
            raise ConnectionLostError(message) from loss

    def _drop(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()

    # A feed does these in its own way.

    def _begin(self, welcome: Welcome) -> None:
        """A connection has been made."""

    def _accept(self, runs: list[Run], message: Any) -> None:
        self._ready += runs

    def _pass(self, run: Run) -> None:
        """All of its events have been taken."""

    def _lose(self, cause: BaseException) -> None:
        self._drop()
        if is_handover(cause) and not self._is_answered:
            self._bear(cause)
            return
        reason = str(cause) or type(cause).__name__
        lost = ConnectionLostError(f"the search was cut short: {reason}")
        self._end = cause if isinstance(cause, Error) else lost


class Finding(Search):
    """The answer to a find."""

    def _accept(self, runs: list[Run], message: Any) -> None:
        super()._accept(runs, message)
        if message.Done() and not message.Error() and not runs and self._remarks:
            # The server's last word is that nothing matched. That is an answer, and no warning.
            self._remarks.pop()
