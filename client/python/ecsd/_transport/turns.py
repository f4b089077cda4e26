"""Lets the threads of one process take turns at a connection, and sleep between them."""

from __future__ import annotations

import contextlib
import selectors
import socket
import threading
import time
import weakref
from collections.abc import Callable
from typing import TypeVar

from .waiting import Selector, in_slices

T = TypeVar("T")

# Otherwise a thread that polls with no timeout would seldom get a turn on a busy connection.
LEAST_WAIT_S = 0.05


class _Bell:
    """A pair of sockets, since Windows cannot wait for a socket and a pipe together."""

    def __init__(self) -> None:
        self.ear, self.button = socket.socketpair()
        for end in self.ear, self.button:
            end.setblocking(False)
            # It is closed only when no thread can still be writing to it.
            weakref.finalize(self, end.close).atexit = False
        if self.button.family == socket.AF_INET:
            self.button.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def ring(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.button.send(b"!")

    def hush(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self.ear.recv(4096)


class Sleeper:
    """One wait for a socket, which ends early if another thread may have read what came."""

    def __init__(self, descriptor: int, bell: _Bell) -> None:
        self._descriptors = {descriptor, bell.ear.fileno()}
        self._bell = bell
        self._woken = False

    def sleep(self, deadline: float | None) -> None:
        # Windows refuses to wait for a socket that another thread has closed.
        with Selector() as selector, contextlib.suppress(OSError):
            for each in self._descriptors:
                selector.register(each, selectors.EVENT_READ)
            in_slices(selector.select, None if deadline is None else deadline - time.monotonic())
        self._woken = True
        # A ring that comes after this only makes the bell's next sleeper look once more.
        self._bell.hush()

    def wake(self) -> None:
        if not self._woken:
            self._bell.ring()
            self._woken = True


class Turns:
    """Turns are calls and not `with` blocks, which Ctrl-C can leave entered."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._sleepers: list[weakref.ref[Sleeper]] = []
        # On Windows each new one takes a TCP port for minutes, so they are used again.
        self._spare_bells: list[_Bell] = []

    def close(self) -> None:
        self._spare_bells = []

    def take(self, work: Callable[[], T], seconds: float | None = None) -> T | None:
        """None if the turn does not come within `seconds`."""
        mine = True
        try:
            # Ctrl-C may come after the lock is acquired, and before that is known here.
            mine = self._lock.acquire(False) or in_slices(self._acquire, seconds)
            return work() if mine else None
        finally:
            if mine:
                try:  # noqa: SIM105
                    self._lock.release()
                except RuntimeError:
                    pass

    def sleeper(self, descriptor: int) -> Sleeper:
        """Made in a turn, to sleep in after it."""
        spares = self._spare_bells
        bell = spares.pop() if spares else _Bell()
        sleeper = Sleeper(descriptor, bell)
        weakref.finalize(sleeper, spares.append, bell).atexit = False
        self._sleepers.append(weakref.ref(sleeper, self._sleepers.remove))
        return sleeper

    def wake(self) -> None:
        for reference in self._sleepers.copy():
            if sleeper := reference():
                sleeper.wake()

    def _acquire(self, seconds: float) -> bool:
        return self._lock.acquire(timeout=seconds)
