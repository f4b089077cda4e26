"""Opens a connection: says `Hello`, and reads the `Welcome`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._protocol.errors import (
    Error,
    LimitExceededError,
    MalformedError,
    UnsupportedVersionError,
    read_error,
)
from .._protocol.features import Feature, check_features
from .._protocol.message import Inline, Table
from .._protocol.moments import Moment, read_moment
from .._protocol.position import WorldPosition, inline_position
from .._protocol.rights import Rights, read_rights
from .._protocol.stencils import build_frame
from .._protocol.wire import id_text, items, read_body, text, wire
from .connection import Connection
from .settings import Route, Settings
from .sockets import Address

_VERSION = 1
_MAX_HELLO_BYTES = 4096


@dataclass(frozen=True)
class Welcome:
    world: Inline
    world_id: str
    server_version: str
    position: WorldPosition
    features: frozenset[str]
    frame_bytes: int
    read_only: bool
    rights: Rights | None
    leader: str | None
    # The numbers of log lines start again when this changes.
    log_id: int
    # These two are for a past world.
    at: Moment | None
    samples_gone: bool


def greet(
    settings: Settings,
    route: Route,
    client: Inline | None,
    world: Inline | None = None,
    position: WorldPosition | None = None,
    past: Table | None = None,
    *,
    latest: WorldPosition | None = None,
    goes_on: Callable[[], bool],
    most: float | None = None,
) -> tuple[Connection, Welcome]:
    """The server refuses unless it holds `world`, with `position` and `latest` in its history.

    A cluster's leader is sought for as long as `goes_on` says. `most` bounds the wait for each
    address.
    """
    if settings.at is not None:
        past = past or Table("Past", at=settings.at)

    def look(address: Address, limit: float | None, seen: WorldPosition | None = None) -> Welcome:
        connection, welcome = _greet(settings, route, address, limit, None, world, seen, None)
        connection.close()
        return welcome

    def attempt(address: Address, limit: float | None) -> tuple[Connection, Welcome]:
        if limit and most:
            limit = min(limit, most)
        if latest and latest != position:
            look(address, limit, latest)
        if past and limit:
            # The past may take long to rebuild, and a leader's silence must not be taken for that.
            look(address, limit)
            limit = None
        return _greet(settings, route, address, limit, client, world, position, past)

    connection, welcome = route.roster.find(attempt, goes_on)
    address, world = connection.address, welcome.world

    def check_leader() -> None:
        other = None
        with contextlib.suppress(Error):
            other = route.roster.ask_others(address, look)
        if other and other.position.epoch != welcome.position.epoch:
            raise ConnectionAbortedError("the server is silent, and another member leads")

    if route.roster.has_choice:
        connection.keep_watch(check_leader)
    return connection, welcome


def _greet(
    settings: Settings,
    route: Route,
    address: Address,
    limit: float | None,
    client: Inline | None,
    world: Inline | None,
    position: WorldPosition | None,
    past: Table | None,
) -> tuple[Connection, Welcome]:
    timeout = min(filter(None, [limit, settings.timeout]), default=None)
    hello = Table(
        "Hello",
        version=_VERSION,
        name=settings.name,
        id=client,
        token=route.token,
        world=world,
        position=inline_position(position),
        past=past,
    )
    frame = build_frame(hello)
    if past and (size := sum(map(len, frame))) > _MAX_HELLO_BYTES:
        raise LimitExceededError(
            f"this question about the past takes {size} bytes, with the client's name and token, "
            f"and may take at most {_MAX_HELLO_BYTES}"
        )
    with contextlib.ExitStack() as cleanup:
        connection = Connection(address, timeout, settings.timeout)
        cleanup.callback(connection.close)
        try:
            connection.send(frame, timeout)
            answer = read_body(connection.expect(timeout))
        except (ConnectionError, MalformedError) as error:
            if address.tls or isinstance(address.place, str):
                raise
            advice = f"if it listens there with TLS, write tls:{address.text}"
            raise type(error)(f"{error}; {advice}") from None
        welcome = _read_welcome(answer)
        if limit and welcome.leader:
            raise ConnectionError("it is a replica; to read from it, give its address alone")
        if past:
            # An older server ignores what it does not know of a Hello, and shows the present.
            check_features([Feature.past], welcome.features)
            if "at" in past.fields and not welcome.at:
                raise MalformedError("the server does not say which moment it shows")
        cleanup.pop_all()
    return connection, welcome


def _read_welcome(answer: Any) -> Welcome:
    if isinstance(answer, wire.Error):
        raise read_error(answer)
    if not isinstance(answer, wire.Welcome):
        raise MalformedError("the server did not answer Hello with Welcome")
    if answer.Version() != _VERSION:
        raise UnsupportedVersionError(
            f"the server speaks protocol version {answer.Version()}, "
            f"and this client version {_VERSION}"
        )
    at, rights = answer.At(), answer.Rights()
    return Welcome(
        world=Inline("Id", (answer.World().High(), answer.World().Low())),
        world_id=id_text(answer.World()),
        server_version=text(answer.ServerVersion()),
        position=WorldPosition(answer.Position().Epoch(), answer.Position().Sequence()),
        features=frozenset(map(text, items(answer, "Features"))),
        frame_bytes=answer.Limits().FrameBytes(),
        read_only=bool(answer.ReadOnly()),
        rights=rights and read_rights(rights),
        leader=text(answer.Leader()) or None,
        log_id=answer.LogId() or answer.Position().Epoch(),
        at=at and read_moment(at),
        samples_gone=bool(at and at.SamplesGone()),
    )
