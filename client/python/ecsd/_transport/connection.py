"""One socket, as a stream of messages."""

from __future__ import annotations

import math
import select
import struct
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._protocol.errors import MalformedError
from .._protocol.message import Frame
from .._protocol.wire import IDENTIFIER, member, wire
from .sockets import Address, open_socket

_HEADER = struct.Struct("<I4x4s")
# Frames are received into blocks of this size, which last as long as any view of them.
_BLOCK_BYTES = 8 * 2**20
# What a read takes beyond the frame at hand. The rest may have a better place to go to.
_AHEAD_BYTES = 64 * 1024
MAX_FRAME_BYTES = 2**31


class Connection:
    """Raises `OSError` when it is lost, or when the server takes nothing for `timeout`."""

    def __init__(self, address: Address, timeout: float | None) -> None:
        self._socket = open_socket(address, timeout)
        self._poll = select.poll()
        self._block = memoryview(b"")
        self._start = self._end = 0
        self._frames: deque[memoryview] = deque()

    def close(self) -> None:
        self._socket.close()

    def interrupt(self) -> None:
        """Makes the connection lost. Only this may be called while another thread uses it."""
        self._socket.shut_down()

    def fileno(self) -> int:
        """Polling it means something only after `receive` has returned None."""
        return self._socket.fileno()

    def send(self, frame: Frame, timeout: float | None) -> None:
        for piece in frame:
            rest = memoryview(piece)
            while rest:
                try:
                    rest = rest[self._socket.send(rest) :]
                except BlockingIOError:
                    # A server whose messages go unread stops reading too.
                    events = self._wait(select.POLLIN | select.POLLOUT, timeout)
                    if not events:
                        raise TimeoutError(f"the server took nothing for {timeout} s") from None
                    if events & select.POLLIN:
                        self._read()

    def receive(self, timeout: float | None) -> Any:
        """The next message's body, or None after `timeout` of silence."""
        while not self._frames:
            if not self._read() and not self._wait(select.POLLIN, timeout):
                return None
        message = wire.Message.GetRootAs(self._frames.popleft(), 4)
        return member(wire.Body, message.BodyType(), message.Body()) or message

    def expect(self, timeout: float | None) -> Any:
        message = self.receive(timeout)
        if message is None:
            raise _silence(timeout)
        return message

    def receive_into(self, pieces: Sequence[memoryview], timeout: float | None) -> bool:
        """Spreads the next frame over `pieces`, if it is exactly that long and is still to come."""
        while not self._frames and self._end - self._start < _HEADER.size:
            if not self._read(ahead=0) and not self._wait(select.POLLIN, timeout):
                raise _silence(timeout)
        if self._frames or self._next_frame_bytes() != sum(map(len, pieces)):
            return False
        held, self._start = self._block[self._start : self._end], self._end
        rest = [piece for piece in pieces if piece]
        while rest:
            if count := min(len(held), len(rest[0])):
                rest[0][:count], held = held[:count], held[count:]
            elif not (count := self._receive(rest)) and not self._wait(select.POLLIN, timeout):
                raise _silence(timeout)
            while rest and count >= len(rest[0]):
                count -= len(rest.pop(0))
            if count:
                rest[0] = rest[0][count:]
        return True

    def put_back(self, pieces: Sequence[memoryview]) -> None:
        """Undoes `receive_into`."""
        self._frames.appendleft(memoryview(bytearray().join(pieces)))

    def _wait(self, events: int, timeout: float | None) -> int:
        self._poll.register(self._socket, events)
        return poll_for(self._poll, timeout)

    def _receive(self, pieces: Sequence[memoryview]) -> int:
        """0 if nothing has come."""
        try:
            count = self._socket.receive(pieces)
        except BlockingIOError:
            return 0
        if not count:
            raise ConnectionResetError("the server closed the connection")
        return count

    def _read(self, ahead: int = _AHEAD_BYTES) -> int:
        needed = self._next_frame_bytes()
        if self._start + needed > len(self._block):
            held = self._block[self._start : self._end]
            self._block = np.empty(max(needed, _BLOCK_BYTES), np.uint8).data
            self._block[: len(held)] = held
            self._start, self._end = 0, len(held)
        count = self._receive([self._block[self._end : self._start + needed + ahead]])
        self._end += count
        while (stop := self._start + self._next_frame_bytes()) <= self._end:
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


def poll_for(poll: select.poll, timeout: float | None) -> int:
    """The events of a descriptor that is ready within `timeout` seconds, or 0."""
    if timeout is None or timeout == math.inf:
        ready = poll.poll()
    else:
        ready = poll.poll(min(max(timeout, 0) * 1000, 2**31 - 1))
    return ready[0][1] if ready else 0


def _silence(timeout: float | None) -> TimeoutError:
    return TimeoutError(f"the server was silent for {timeout} s")
