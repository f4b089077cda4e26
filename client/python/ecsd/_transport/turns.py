"""Lets the threads of one process take turns at a connection, and sleep between them."""

from __future__ import annotations

import os
import select
import threading
import time
import weakref
from collections.abc import Callable
from typing import TypeVar

from .connection import poll_for

T = TypeVar("T")

# Otherwise a thread that polls with no timeout would seldom get a turn on a busy connection.
LEAST_WAIT_S = 0.05


class Sleeper:
    """One wait for a socket, which ends early if another thread may have read what came."""

    def __init__(self, descriptor: int) -> None:
        # It is closed only when no thread can still be writing to it.
        self._pipe = os.pipe()
        for end in self._pipe:
            weakref.finalize(self, os.close, end).atexit = False
        self._woken = False
        self._poll = select.poll()
        for each in descriptor, self._pipe[0]:
            self._poll.register(each, select.POLLIN)

    def sleep(self, deadline: float | None) -> None:
        poll_for(self._poll, None if deadline is None else deadline - time.monotonic())

    def wake(self) -> None:
        if not self._woken:
            os.write(self._pipe[1], b"!")
            self._woken = True


class Turns:
    """Turns are calls and not `with` blocks, which Ctrl-C can leave entered."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sleepers: list[weakref.ref[Sleeper]] = []

    def take(self, work: Callable[[], T], seconds: float | None = None) -> T | None:
        """None if the turn does not come within `seconds`."""
        seconds = -1 if seconds is None else min(seconds, threading.TIMEOUT_MAX)
        mine = True
        try:
            # Ctrl-C may come after the lock is acquired, and before that is known here.
            mine = self._lock.acquire(timeout=seconds)
            return work() if mine else None
        finally:
            if mine:
                try:  # noqa: SIM105
                    self._lock.release()
                except RuntimeError:
                    pass

    def sleeper(self, descriptor: int) -> Sleeper:
        """Made in a turn, to sleep in after it."""
        sleeper = Sleeper(descriptor)
        self._sleepers.append(weakref.ref(sleeper, self._sleepers.remove))
        return sleeper

    def wake(self) -> None:
        for reference in self._sleepers.copy():
            if sleeper := reference():
                sleeper.wake()
