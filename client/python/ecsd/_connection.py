"""One socket, as a stream of messages."""

from __future__ import annotations

import math
import re
import select
import socket
import struct
import time
from collections import deque
from typing import Any

import numpy as np

from ._errors import MalformedError
from ._message import Frame
from ._wire import IDENTIFIER, member, wire

Address = str | tuple[str, int]

_HEADER = struct.Struct("<I4x4s")
# Frames are received into blocks of this size, which last as long as any view of them.
_BLOCK_BYTES = 8 * 2**20
MAX_FRAME_BYTES = 2**31


def parse_address(address: str) -> Address:
    if address.startswith("unix:") and address != "unix:":
        return address.removeprefix("unix:")
    match = re.fullmatch(r"(?:\[([^\]]+)\]|([^:\[\]]+)):([0-9]{1,5})", address.strip())
    if not match or not 0 < int(match[3]) < 65536:
        raise ValueError(f"{address!r} is not HOST:PORT, [IPV6]:PORT or unix:PATH")
    return match[1] or match[2], int(match[3])


class Connection:
    """Raises `OSError` when it is lost, or when the server takes nothing for `timeout`."""

    def __init__(self, address: Address, timeout: float | None) -> None:
        self._socket = _open(address, timeout)
        self._socket.setblocking(False)
        self._poll = select.poll()
        self._block = memoryview(b"")
        self._start = self._end = 0
        self._frames: deque[memoryview] = deque()

    def close(self) -> None:
        self._socket.close()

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

    def receive(self, timeout: float | None, *, deadline: float | None = None) -> Any:
        """The next message's body. None after `timeout` of silence, or once `deadline` is past."""
        while not self._frames:
            wait = timeout if deadline is None else max(deadline - time.monotonic(), 0)
            if not self._wait(select.POLLIN, wait):
                return None
            self._read()
        message = wire.Message.GetRootAs(self._frames.popleft(), 4)
        return member(wire.Body, message.BodyType(), message.Body()) or message

    def _wait(self, events: int, timeout: float | None) -> int:
        self._poll.register(self._socket, events)
        forever = timeout is None or timeout == math.inf
        ready = self._poll.poll(None if forever else min((timeout or 0) * 1000, 2**31 - 1))
        return ready[0][1] if ready else 0

    def _read(self) -> None:
        needed = self._next_frame_bytes()
        if self._start + needed > len(self._block):
            held = self._block[self._start : self._end]
            self._block = np.empty(max(needed, _BLOCK_BYTES), np.uint8).data
            self._block[: len(held)] = held
            self._start, self._end = 0, len(held)
        try:
            count = self._socket.recv_into(self._block[self._end :])
        except BlockingIOError:
            return
        if not count:
            raise ConnectionResetError("the server closed the connection")
        self._end += count
        while (stop := self._start + self._next_frame_bytes()) <= self._end:
            self._frames.append(self._block[self._start : stop])
            self._start = stop

    def _next_frame_bytes(self) -> int:
        """Until a header has come, the size of one."""
        if self._end - self._start < _HEADER.size:
            return _HEADER.size
        length, identifier = _HEADER.unpack_from(self._block, self._start)
        if identifier != IDENTIFIER or not _HEADER.size <= length < MAX_FRAME_BYTES:
            raise MalformedError("what answers at this address is not an ecsd server")
        return int(length) + 4


def _open(address: Address, timeout: float | None) -> socket.socket:
    if isinstance(address, tuple):
        tcp = socket.create_connection(address, timeout)
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        return tcp
    local = socket.socket(socket.AF_UNIX)
    try:
        local.settimeout(timeout)
        local.connect(address)
    except OSError:
        local.close()
        raise
    return local
