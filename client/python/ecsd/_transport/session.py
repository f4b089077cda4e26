"""A client's conversation with one world, over as many connections as it takes."""

from __future__ import annotations

import contextlib
import copy
import functools
import math
import os
import secrets
import sys
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from .._protocol.errors import (
    AccessDeniedError,
    ConnectionLostError,
    Error,
    HistoryLostError,
    MalformedError,
    NotAppliedError,
    NotLeaderError,
    OutcomeUnknownError,
    ShuttingDownError,
    SupersededError,
    TooFewCopiesError,
    WrongWorldError,
    read_error,
)
from .._protocol.features import Feature, check_features
from .._protocol.message import Inline, Table
from .._protocol.position import WorldPosition
from .._protocol.stencils import Frame, build_frame, request_frame
from .._protocol.vectors import number_at
from .._protocol.wire import read_body, wire
from .buffers import Buffers
from .command import Answer, Command
from .connection import Connection
from .greeting import Welcome, greet
from .outage import Outage
from .replies import KnownReplies
from .request import PLAIN, Ending, Request
from .roster import LOSSES, is_handover
from .settings import Route, Settings
from .turns import LEAST_WAIT_S, Sleeper, Turns

T = TypeVar("T")

# After these the client must not carry on by itself.
_ENDS = (WrongWorldError, HistoryLostError, SupersededError)
# These refuse a retry only if its original has not run.
_LOOKED_UP = (NotAppliedError, TooFewCopiesError)
# No request has this number, so its reply is passed over.
_PING = 0

_sessions: weakref.WeakSet[Session] = weakref.WeakSet()


class Session:
    """Runs one request at a time. Messages that are not replies go to `on_message`.

    Any thread may call `run`, `wait_for`, `in_turn`, `wake`, `close`, `at` and `directions`; the
    rest need a turn. A copy, whether from a pickle or a fork, is another client of the same world,
    and connects when it is used.
    """

    def __init__(
        self, settings: Settings, welcome: Welcome, position: WorldPosition, ended: Error | None
    ) -> None:
        self.settings = settings
        self.welcome = welcome
        # The latest moment that the server has shown.
        self.position = position
        self.connection: Connection | None = None
        self.on_message: Callable[[Any], None] = lambda _: None
        self._ended = ended
        self._route: Route | None = None
        self._buffers = Buffers()
        self._replies = KnownReplies()
        # Why the server was last given up on.
        self._absence: Error | None = None
        # Set while polls have had no time to get a new connection.
        self._outage: Outage | None = None
        self._become_new_client()
        _sessions.add(self)

    @classmethod
    def connect(cls, settings: Settings) -> Session:
        route, client = settings.route(), _new_id()
        deadline = time.monotonic() + settings.reconnect_timeout
        try:
            connection, welcome = greet(
                settings, route, client, goes_on=lambda: time.monotonic() < deadline
            )
        except OSError as error:
            raise ConnectionLostError(f"cannot connect to {settings.address}: {error}") from error
        session = cls(settings, welcome, welcome.position, None)
        session._route, session._id, session.connection = route, client, connection
        return session

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, (self.settings, self.welcome, self.position, self._ended)

    def sibling(self) -> Session:
        """Another client of the same world."""
        session = copy.copy(self)
        session._route = self._route
        return session

    def at(self, moment: str) -> Session:
        """Another client, of the world as it was."""
        past = self.sibling()
        past.settings = replace(self.settings, at=moment)
        past.open()
        assert past.welcome.at
        # When it connects again, a label may have moved, and `1h` will have.
        past.settings = replace(past.settings, at=str(past.welcome.at.sequence))
        past.position = past.welcome.position
        return past

    def directions(self) -> tuple[Settings, Route]:
        """For a connection that carries no requests."""
        if self._ended:
            raise type(self._ended)(str(self._ended))
        return self.settings, self._route or self.settings.route()

    @property
    def epoch(self) -> int:
        return self.welcome.position.epoch

    def close(self) -> None:
        """Waits for no other thread: a request in flight fails."""
        self._ended = ConnectionLostError("the connection has been closed")
        self._buffers.close()
        self._own_turns().close()
        self._turns.take(lambda: None if self._talking else self.drop(), 0)
        if connection := self.connection:
            connection.interrupt()

    def in_turn(self, work: Callable[[], T], deadline: float | None = None) -> T | None:
        """Keeps other threads off the connection. None if they keep it until `deadline`."""
        turns, absence = self._own_turns(), self._absence

        def checked() -> T:
            if self._talking:
                raise RuntimeError("a signal's handler cannot use a world that is in mid-request")
            # Otherwise each waiting thread in turn would seek the server for as long again.
            if self._absence is not absence and not self.connection:
                raise ConnectionLostError(str(self._absence))
            return work()

        if deadline is None:
            return turns.take(checked)
        return turns.take(checked, max(deadline - time.monotonic(), LEAST_WAIT_S))

    def run(
        self, commands: Sequence[Command], ending: Ending = PLAIN, resend: bool = True
    ) -> list[Answer]:
        """Runs a request exactly once, or raises an error that says if it may have run."""
        return self.in_turn(lambda: self._run(commands, ending, resend)) or []

    def wait_for(self, wanted: WorldPosition) -> None:
        """Afterwards `position` is no earlier, and each later connection is held to that."""
        check_features([Feature.not_before], self.welcome.features)
        seen = self.position
        if self._ended or wanted.epoch != seen.epoch or wanted.sequence > seen.sequence:
            self.run([], Ending(not_before=wanted))

    def open(self) -> Connection:
        """The connection, which is a new one if the last was lost."""
        if self._ended:
            self.drop()
        return self.connection or self._reconnect(self.position, self._deadline())

    def open_by(self, deadline: float | None) -> Connection | None:
        """The same, or None if the server is still away at the deadline."""
        if deadline is None or self.connection or self._ended:
            return self.open()
        self._outage = self._outage or Outage(self._deadline())
        return self._seek(self.position, self._outage, deadline)

    def drop(self) -> None:
        connection, self.connection = self.connection, None
        self.wake()
        if connection:
            connection.close()

    def tell(self, body: Table) -> None:
        """Sends a message that has no reply, and that means nothing on another connection."""
        if connection := self.connection:
            self.wake()
            with contextlib.suppress(*LOSSES):
                self._talk(connection.send, build_frame(body), self.settings.timeout)

    def listen(self) -> bool:
        """Takes one message, or the connection's end. False if neither has come."""
        connection = self.open()

        def take() -> bool:
            message = connection.receive(0)
            if message is None:
                connection.mind_silence(_ping_frame())
            elif not (isinstance(message, wire.Reply) and message.Number() == _PING):
                self.wake()
                self._dispatch(message)
            return message is not None

        try:
            return self._talk(take)
        except LOSSES:
            return True

    def sleeper(self) -> Sleeper:
        """For after `listen` has found nothing."""
        return self._turns.sleeper(self.open().fileno())

    def sleep_limit(self, deadline: float | None) -> float | None:
        """When a sleeper must `listen` again, though nothing has come."""
        check_at = connection.check_at if (connection := self.connection) else math.inf
        return deadline if check_at == math.inf else min(check_at, deadline or math.inf)

    def wake(self) -> None:
        """Makes the threads that sleep look again, in their turns."""
        self._own_turns().wake()

    def _run(self, commands: Sequence[Command], ending: Ending, resend: bool) -> list[Answer]:
        connection = self.open()
        self._number += 1
        request = Request(self._number, commands, ending, self.welcome.frame_bytes, self._buffers)
        check_features(request.needs, self.welcome.features)
        before = self.position
        deadline = None
        # A server that is merely slow would run a request again for each try. A write gets one
        # more all the same, which learns what came of it, and runs only if that was nothing.
        silences_left = int(request.writes)
        while True:
            # A reader of the past remembers no requests, and refuses to look for one.
            retry = deadline is not None and self.settings.at is None
            try:
                refusal = self._talk(self._exchange, connection, request, retry)
                break
            except LOSSES as loss:
                silences_left -= _is_silence(loss)
                is_late = deadline is not None and time.monotonic() > deadline
                may_go_again = resend or (request.writes and is_handover(loss))
                if not may_go_again or is_late or silences_left < 0:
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
            except (Error, ValueError) as error:
                raise self._failure(request, error) from error
        if refusal is None:
            return request.answers
        looked_up = refusal.command is not None or isinstance(refusal, _LOOKED_UP)
        # A replica cannot know of a mark that was made when this address was its leader's.
        if retry and request.writes and (not looked_up or isinstance(refusal, NotLeaderError)):
            raise self._failure(request, refusal) from refusal
        raise refusal

    def _exchange(self, connection: Connection, request: Request, retry: bool) -> Error | None:
        self._turns.wake()
        timeout = self.settings.timeout
        try:
            for chunks in request.frames(retry):
                connection.send(chunks, timeout)
        except ConnectionError:
            # If the server hung up, what it said first is still to be read.
            pass
        while True:
            frame = connection.expect(timeout)
            if not (reply := self._replies.find(frame)):
                if not isinstance(message := read_body(frame), wire.Reply):
                    self._dispatch(message)
                    continue
                reply = self._replies.learn(frame, message)
            if (number := number_at(frame, reply.number_at)) != request.number:
                if number == _PING:
                    continue
                raise MalformedError(
                    f"the server answered request {number}, and not {request.number}"
                )
            if reply.error:
                return request.refusal(reply.error)
            request.take(reply, frame, connection, timeout)
            if not reply.more:
                request.end(sequence := number_at(frame, reply.sequence_at))
                self._saw(sequence)
                return None

    def _dispatch(self, message: Any) -> None:
        if isinstance(message, wire.Error):
            error = read_error(message)
            if isinstance(error, ShuttingDownError) and self._route and self.connection:
                self._route.roster.heed(error.leader, self.connection.address)
            raise error
        if not isinstance(message, (wire.WatchUpdate, wire.LogLines)):
            raise MalformedError("the server sent a kind of message that was not asked for")
        if isinstance(message, wire.WatchUpdate) and not message.Error():
            self._saw(message.Sequence())
        self.on_message(message)

    def _saw(self, sequence: int) -> None:
        # A recalled reply shows a moment that may be past.
        seen, epoch = self.position, self.welcome.position.epoch
        if sequence < seen.sequence and "replay" not in self.welcome.features:
            sequence = seen.sequence
        if sequence != seen.sequence or epoch != seen.epoch:
            self.position = WorldPosition(epoch, sequence)

    def _talk(self, work: Callable[..., T], *arguments: Any) -> T:
        """Whatever interrupts an exchange, Ctrl-C too, leaves its connection out of step."""
        try:
            self._talking = True
            return work(*arguments)
        except BaseException as error:
            self.drop()
            if isinstance(error, _ENDS):
                self._ended = error
            raise
        finally:
            self._talking = False

    def _deadline(self) -> float:
        return time.monotonic() + self.settings.reconnect_timeout

    def _failure(self, request: Request, cause: BaseException) -> Error:
        if request.writes:
            error = OutcomeUnknownError(f"the request may or may not have been applied: {cause}")
            error.leader = cause.leader if isinstance(cause, Error) else None
            return error
        if isinstance(cause, AccessDeniedError):
            return AccessDeniedError(str(cause))
        advice = "; if it is slow, give `connect` a longer timeout" if _is_silence(cause) else ""
        return ConnectionLostError(f"no reply from {self.settings.address}: {cause}{advice}")

    def _reconnect(self, position: WorldPosition, deadline: float) -> Connection:
        connection = self._seek(position, Outage(deadline), math.inf)
        assert connection
        return connection

    def _seek(self, position: WorldPosition, outage: Outage, by: float) -> Connection | None:
        while not self._ended:
            if not outage.await_attempt(by):
                return None
            until, most = min(outage.give_up_at, by), outage.wait_per_address(by)
            try:
                connection = self._talk(self._resume, position, until, most)
                if not self._ended:
                    return connection
                self.drop()
            except LOSSES as loss:
                if not outage.put_off():
                    message = f"cannot reconnect to {self.settings.address}: {loss}"
                    self._absence, self._outage = ConnectionLostError(message), None
                    raise ConnectionLostError(message) from loss
        raise type(self._ended)(str(self._ended))

    def _resume(self, position: WorldPosition, deadline: float, most: float) -> Connection:
        self._route = route = self._route or self.settings.route()
        world = self.welcome.world
        self.connection, self.welcome = greet(
            self.settings,
            route,
            self._id,
            world,
            position,
            latest=self.position,
            goes_on=lambda: not self._ended and time.monotonic() < deadline,
            most=most,
        )
        self._outage = None
        return self.connection

    def _own_turns(self) -> Turns:
        # A server that embeds Python may fork without telling it.
        if self._process != os.getpid():
            self._become_new_client()
        return self._turns

    def _become_new_client(self) -> None:
        """After a fork the socket is the parent's, and a thread that is gone may have the turn."""
        inherited, self.connection = self.connection, None
        self._turns = Turns()
        self._talking = False
        self._id = _new_id()
        self._number = 0
        self._process = os.getpid()
        if inherited:
            inherited.close()


@functools.cache
def _ping_frame() -> Frame:
    return request_frame(_PING, [], ())


def _new_id() -> Inline:
    return Inline("Id", (secrets.randbits(64), secrets.randbits(64)))


def _is_silence(loss: BaseException) -> bool:
    """The kernel's own time-out has a number, and means that the connection is dead."""
    return isinstance(loss, TimeoutError) and loss.errno is None


def _leave_parent() -> None:
    """At once, or a child that uses no world would keep its parent's connections open."""
    for session in list(_sessions):
        session._become_new_client()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_parent)
