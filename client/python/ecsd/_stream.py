"""What watches and the followed log share."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any, TypeVar

from ._session import Session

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
            if (item := self._take()) is not None:
                return item
            if self._session.open() is not self._connection:
                self._start()
            elif not self._session.listen(deadline):
                break
        return None

    def close(self) -> None:
        self._closed = True

    def __next__(self) -> T:
        item = self.poll(None)
        if item is None:
            raise StopIteration
        return item

    def __enter__(self: S) -> S:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self) -> None:
        raise NotImplementedError

    def _take(self) -> T | None:
        raise NotImplementedError
