"""What watches and the followed log share."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any, TypeVar

from .._protocol.errors import ConnectionLostError, Error
from .session import Session
from .turns import Sleeper

T = TypeVar("T")
S = TypeVar("S", bound="Stream[Any]")


class Stream(Iterator[T]):
    """An iterator that waits for the server, and carries on across lost connections."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._closed = False
        # The connection on which the server is sending this stream.
        self._connection: object = None

    def poll(self, timeout: float | None = 0) -> T | None:
        """The next item, or None if the stream is closed or none comes within `timeout` seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while not self._closed:
            found = self._session.in_turn(lambda: self._look(deadline), deadline)
            if not isinstance(found, Sleeper):
                return found
            if not self._closed:
                found.sleep(self._session.sleep_limit(deadline))
        return None

    def close(self) -> None:
        """Also ends the wait of any other thread."""
        raise NotImplementedError

    def __next__(self) -> T:
        item = self.poll(None)
        if item is None:
            raise StopIteration
        return item

    def __enter__(self: S) -> S:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _end(self) -> None:
        self._closed = True
        self._session.wake()

    def _look(self, deadline: float | None) -> T | Sleeper | None:
        """The next item if it has come, or else the wait for it if there is time."""
        session = self._session
        try:
            while not self._closed:
                if (item := self._take()) is not None:
                    return item
                if not (connection := session.open_by(deadline)):
                    return None
                if connection is not self._connection:
                    self._start()
                elif not session.listen():
                    is_late = deadline is not None and time.monotonic() >= deadline
                    return None if is_late else session.sleeper()
        except ConnectionLostError:
            if not self._closed:
                raise
        except BaseException as error:
            # After Ctrl-C it is not known what the server was told, so the stream resumes.
            if not isinstance(error, Error):
                session.drop()
            raise
        return None

    def _start(self) -> None:
        raise NotImplementedError

    def _take(self) -> T | None:
        raise NotImplementedError
