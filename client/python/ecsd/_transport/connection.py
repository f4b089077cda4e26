"""One socket, as a stream of messages."""

from __future__ import annotations

import math
import struct
import time
from collections import deque
from collections.abc import Callable, Sequence
from selectors import EVENT_READ, EVENT_WRITE, SelectorKey
from typing import Any

import numpy as np

from .._protocol.errors import MalformedError
from .._protocol.stencils import Frame
from .._protocol.wire import IDENTIFIER, read_body
from .sockets import Address, open_socket
from .waiting import Selector, in_slices

_HEADER = struct.Struct("<I4x4s")
# Frames are received into blocks of this size, which last as long as any view of them.
_BLOCK_BYTES = 8 * 2**20
# What a read takes beyond the frame at hand. The rest may have a better place to go to.
_AHEAD_BYTES = 64 * 1024
MAX_FRAME_BYTES = 2**31
# How long a cluster's leader is silent before the client looks into it.
_QUIET_S = 1.0


class Connection:
    """Raises `OSError` when it is lost, or when the server takes nothing for `timeout`."""

    def __init__(self, address: Address, opening: float | None, timeout: float | None) -> None:
        self.address = address
        # When `mind_silence` next has work.
        self.check_at = math.inf
        self._check_leader: Callable[[], None] | None = None
        self._pinged = False
        self._socket = open_socket(address, opening, timeout)
        self._selector = Selector()
        self._selector.register(self.fileno(), EVENT_READ)
        self._interrupted = False
        # The last read took all that there was, so the next one starts with a wait.
        self._drained = False
        self._block = memoryview(b"")
        self._start = self._end = 0
        self._frames: deque[memoryview] = deque()

    def close(self) -> None:
        self._socket.close()

    def interrupt(self) -> None:
        """Makes the connection lost. Only this may be called while another thread uses it."""
        self._interrupted = True
        self._socket.shut_down()

    def fileno(self) -> int:
        """Polling it means something only after `receive` has returned None."""
        return self._socket.fileno()

    def keep_watch(self, check_leader: Callable[[], None]) -> None:
        """Calls this now and then during a silence. It raises if the wait is in vain."""
        self._check_leader, self.check_at = check_leader, time.monotonic() + _QUIET_S

    def mind_silence(self, ping: Frame | None = None) -> None:
        """For after `receive` has returned None. It first tries `ping`, which costs less."""
        if not self._check_leader or time.monotonic() < self.check_at:
            return
        if ping and not self._pinged:
            self._pinged = True
            self.send(ping, None)
        else:
            self._check_leader()
        self.check_at = time.monotonic() + _QUIET_S

    def send(self, frame: Frame, timeout: float | None) -> None:
        for rest in frame:
            while rest:
                try:
                    count = self._socket.send(rest)
                    rest = memoryview(rest)[count:] if count < len(rest) else b""
                except BlockingIOError:
                    self._await_room(timeout)

    def receive(self, timeout: float | None) -> Any:
        """The next message's body, or None after `timeout` of silence."""
        while not self._frames:
            if not self._read(timeout):
                return None
        return read_body(self._frames.popleft())

    def expect(self, timeout: float | None) -> memoryview:
        """The next frame."""
        while not self._frames:
            if not self._read(timeout):
                raise _silence(timeout)
        return self._frames.popleft()

    def receive_into(self, pieces: Sequence[memoryview], timeout: float | None) -> bool:
        """Spreads the next frame over `pieces`, if it is exactly that long and is still to come."""
        while not self._frames and self._end - self._start < _HEADER.size:
            if not self._read(timeout, ahead=0):
                raise _silence(timeout)
        if self._frames or self._next_frame_bytes() != sum(map(len, pieces)):
            return False
        held, self._start = self._block[self._start : self._end], self._end
        for rest in pieces:
            if count := min(len(held), len(rest)):
                rest[:count], held = held[:count], held[count:]
            while rest := rest[count:]:
                if not (count := self._receive(rest, timeout)):
                    raise _silence(timeout)
        return True

    def put_back(self, pieces: Sequence[memoryview]) -> None:
        """Undoes `receive_into`."""
        self._frames.appendleft(memoryview(bytearray().join(pieces)))

    def _await_room(self, timeout: float | None) -> None:
        self._selector.modify(self.fileno(), EVENT_READ | EVENT_WRITE)
        ready = self._wait(timeout)
        self._selector.modify(self.fileno(), EVENT_READ)
        if not ready:
            raise TimeoutError(f"the server took nothing for {timeout} s") from None
        # A server whose messages go unread stops reading too.
        if ready[0][1] & EVENT_READ:
            self._read(0)

    def _wait(self, timeout: float | None) -> list[tuple[SelectorKey, int]]:
        while self._check_leader and (timeout is None or timeout > _QUIET_S):
            deadline = timeout and time.monotonic() + timeout
            if ready := in_slices(self._select, _QUIET_S):
                return ready
            self._check_leader()
            timeout = deadline and deadline - time.monotonic()
        return in_slices(self._select, timeout)

    def _select(self, seconds: float) -> list[tuple[SelectorKey, int]]:
        # On Windows, shutting a socket down does not end a wait for it.
        if self._interrupted:
            raise ConnectionAbortedError("the connection has been closed")
        return self._selector.select(seconds)

    def _receive(self, room: memoryview, timeout: float | None) -> int:
        """0 after `timeout` of silence."""
        while True:
            if self._drained and not self._wait(timeout):
                return 0
            try:
                count = self._socket.receive(room)
            except BlockingIOError:
                self._drained = True
                continue
            if not count:
                raise ConnectionResetError("the server closed the connection")
            self._drained = count < len(room)
            if self._check_leader:
                self._pinged, self.check_at = False, time.monotonic() + _QUIET_S
            return count

    def _read(self, timeout: float | None, ahead: int = _AHEAD_BYTES) -> int:
        needed = self._next_frame_bytes()
        if self._start + needed > len(self._block):
            held = self._block[self._start : self._end]
            self._block = np.empty(max(needed, _BLOCK_BYTES), np.uint8).data
            self._block[: len(held)] = held
            self._start, self._end = 0, len(held)
        count = self._receive(self._block[self._end : self._start + needed + ahead], timeout)
        self._end = end = self._end + count
        while self._start < end and (stop := self._start + self._next_frame_bytes()) <= end:
            self._frames.append(self._block[self._start : stop])
            self._start = stop
        return count

    def _next_frame_bytes(self) -> int:
        """Until a header has come, the size of one."""
        if self._end - self._start < _HEADER.size:
            return _HEADER.size
        length, identifier = _HEADER.unpack_from(self._block, self._start)
        if identifier != IDENTIFIER or not _HEADER.size <= length < MAX_FRAME_BYTES:
            raise MalformedError("what answers at this address is not an ecsd server")
        return int(length) + 4


def _silence(timeout: float | None) -> TimeoutError:
    return TimeoutError(f"the server was silent for {timeout} s")
