"""A client's conversation with one world, over as many connections as it takes."""

from __future__ import annotations

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ._buffers import Buffers
from ._connection import Connection
from ._errors import (
    AccessDeniedError,
    ConnectionLostError,
    Error,
    HistoryLostError,
    MalformedError,
    NotAppliedError,
    OutcomeUnknownError,
    ShuttingDownError,
    SupersededError,
    TimedOutError,
    UnsupportedVersionError,
    WrongWorldError,
    read_error,
)
from ._message import Inline, Table, build_frame
from ._position import WorldPosition, inline_position
from ._request import Answer, Command, Request
from ._sockets import Address
from ._wire import id_text, items, text, wire

_VERSION = 1
_FIRST_PAUSE_S = 0.01
_LONGEST_PAUSE_S = 0.5
# After these another connection may do better.
_LOSSES = (OSError, ShuttingDownError, TimedOutError)
# After these the client must not carry on by itself.
_ENDS = (WrongWorldError, HistoryLostError, SupersededError)


@dataclass(frozen=True)
class Settings:
    # As it was written, and what that means.
    address: str
    server: Address
    name: str
    token: str | None = field(repr=False)
    timeout: float | None
    reconnect_timeout: float


class Session:
    """Runs one request at a time. Messages that are not replies go to `on_message`."""

    def __init__(self, settings: Settings, on_message: Callable[[Any], None]) -> None:
        self.settings = settings
        self.connection: Connection | None = None
        self.epoch = 0
        self.features: frozenset[str] = frozenset()
        self.read_only = False
        self.world_id = self.server_version = ""
        self._on_message = on_message
        self._buffers = Buffers()
        self._id = Inline("Id", (secrets.randbits(64), secrets.randbits(64)))
        self._world: Inline | None = None
        self._number = 0
        self._frame_bytes = 0
        self._ended: Error | None = None
        try:
            welcome = self._connect(None)
        except OSError as error:
            raise ConnectionLostError(f"cannot connect to {settings.address}: {error}") from error
        # The latest moment that the server has shown.
        self.position = WorldPosition(self.epoch, welcome.Position().Sequence())

    def close(self) -> None:
        self._drop()
        self._buffers.close()
        self._ended = ConnectionLostError("the connection has been closed")

    def open(self) -> Connection:
        """The connection, which is a new one if the last was lost."""
        return self.connection or self._reconnect(self.position, self._deadline())

    def run(self, commands: Sequence[Command], note: str = "", resend: bool = True) -> list[Answer]:
        """Runs a request exactly once, or raises an error that says if it may have run."""
        connection = self.open()
        self._number += 1
        request = Request(self._number, commands, note, self._frame_bytes, self._buffers)
        before = self.position
        deadline = None
        while True:
            retry = deadline is not None
            try:
                refusal = self._exchange(connection, request, retry)
                break
            except _LOSSES as loss:
                if not resend or (deadline is not None and time.monotonic() > deadline):
                    raise self._failure(request, loss) from loss
                deadline = deadline or self._deadline()
            except Error as error:
                if request.writes and (retry or isinstance(error, MalformedError)):
                    raise self._failure(request, error) from error
                raise
            try:
                connection = self._reconnect(before, deadline)
            except _ENDS:
                raise
            except Error as error:
                raise self._failure(request, error) from error
        if refusal is None:
            return request.answers
        looked_up = refusal.command is not None or isinstance(refusal, NotAppliedError)
        if retry and request.writes and not looked_up:
            raise self._failure(request, refusal) from refusal
        raise refusal

    def tell(self, body: Table) -> None:
        """Sends a message that has no reply, and that means nothing on another connection."""
        if self.connection:
            with contextlib.suppress(*_LOSSES), self._guard():
                self.connection.send(build_frame(body), self.settings.timeout)

    def listen(self, deadline: float | None) -> bool:
        """Waits for one message, or for the connection's end. False if neither came in time."""
        connection = self.open()
        with contextlib.suppress(*_LOSSES), self._guard():
            message = connection.receive(None, deadline=deadline)
            if message is None:
                return False
            self._dispatch(message)
        return True

    def _exchange(self, connection: Connection, request: Request, retry: bool) -> Error | None:
        frames = request.frames(retry=retry)
        with self._guard():
            # If the server hung up, what it said first is still to be read.
            with contextlib.suppress(ConnectionError):
                for frame in frames:
                    connection.send(frame, self.settings.timeout)
            while True:
                message = connection.expect(self.settings.timeout)
                if not isinstance(message, wire.Reply):
                    self._dispatch(message)
                elif error := message.Error():
                    return request.refusal(error)
                else:
                    request.take(message, connection, self.settings.timeout)
                    if not message.More():
                        self._saw(message.Sequence())
                        return None

    def _dispatch(self, message: Any) -> None:
        if isinstance(message, wire.Error):
            raise read_error(message)
        if not isinstance(message, (wire.WatchUpdate, wire.LogLines)):
            raise MalformedError("the server sent a kind of message that was not asked for")
        if isinstance(message, wire.WatchUpdate) and not message.Error():
            self._saw(message.Sequence())
        self._on_message(message)

    def _saw(self, sequence: int) -> None:
        # A recalled reply shows a moment that may be past.
        if "replay" not in self.features:
            sequence = max(sequence, self.position.sequence)
        self.position = WorldPosition(self.epoch, sequence)

    @contextlib.contextmanager
    def _guard(self) -> Iterator[None]:
        """Whatever interrupts an exchange, Ctrl-C too, leaves its connection out of step."""
        try:
            yield
        except BaseException as error:
            self._drop()
            if isinstance(error, _ENDS):
                self._ended = error
            raise

    def _drop(self) -> None:
        if self.connection:
            self.connection.close()
        self.connection = None

    def _deadline(self) -> float:
        return time.monotonic() + self.settings.reconnect_timeout

    def _failure(self, request: Request, cause: BaseException) -> Error:
        if request.writes:
            return OutcomeUnknownError(f"the request may or may not have been applied: {cause}")
        if isinstance(cause, AccessDeniedError):
            return AccessDeniedError(str(cause))
        return ConnectionLostError(f"no reply from {self.settings.address}: {cause}")

    def _reconnect(self, position: WorldPosition, deadline: float) -> Connection:
        if self._ended:
            raise type(self._ended)(str(self._ended))
        pause = _FIRST_PAUSE_S
        while True:
            try:
                with self._guard():
                    if position != self.position:
                        self._greet(None, self.position)[0].close()
                    self._connect(position)
                assert self.connection
                return self.connection
            except _LOSSES as loss:
                if time.monotonic() + pause > deadline:
                    message = f"cannot reconnect to {self.settings.address}: {loss}"
                    raise ConnectionLostError(message) from loss
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_S)

    def _connect(self, position: WorldPosition | None) -> Any:
        self.connection, welcome = self._greet(self._id, position)
        self._world = Inline("Id", (welcome.World().High(), welcome.World().Low()))
        self.world_id = id_text(welcome.World())
        self.server_version = text(welcome.ServerVersion())
        self._frame_bytes = welcome.Limits().FrameBytes()
        self.epoch = welcome.Position().Epoch()
        self.features = frozenset(map(text, items(welcome, "Features")))
        self.read_only = bool(welcome.ReadOnly())
        return welcome

    def _greet(
        self, client: Inline | None, position: WorldPosition | None
    ) -> tuple[Connection, Any]:
        hello = Table(
            "Hello",
            version=_VERSION,
            name=self.settings.name,
            id=client,
            token=self.settings.token,
            world=self._world,
            position=inline_position(position),
        )
        with contextlib.ExitStack() as cleanup:
            connection = Connection(self.settings.server, self.settings.timeout)
            cleanup.callback(connection.close)
            answer = self._answer_to(hello, connection)
            if isinstance(answer, wire.Error):
                refusal = read_error(answer)
                if isinstance(refusal, AccessDeniedError) and not self.settings.token:
                    raise AccessDeniedError(f"{refusal}; pass `token`, or set ECSD_TOKEN")
                raise refusal
            if not isinstance(answer, wire.Welcome):
                raise MalformedError("the server did not answer Hello with Welcome")
            if answer.Version() != _VERSION:
                raise UnsupportedVersionError(
                    f"the server speaks protocol version {answer.Version()}, "
                    f"and this client version {_VERSION}"
                )
            cleanup.pop_all()
        return connection, answer

    def _answer_to(self, hello: Table, connection: Connection) -> Any:
        settings = self.settings
        try:
            connection.send(build_frame(hello), settings.timeout)
            return connection.expect(settings.timeout)
        except (ConnectionError, MalformedError) as error:
            if settings.server.tls or isinstance(settings.server.place, str):
                raise
            advice = f"if it listens there with TLS, write tls:{settings.address}"
            raise type(error)(f"{error}; {advice}") from None
