"""Opens a connection: says `Hello`, and reads the `Welcome`."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass
from typing import Any

from ._connection import Connection
from ._errors import MalformedError, UnsupportedVersionError, read_error
from ._message import Inline, Table, build_frame
from ._position import WorldPosition, inline_position
from ._settings import Route, Settings
from ._wire import id_text, items, text, wire

_VERSION = 1


@dataclass(frozen=True)
class Welcome:
    world: Inline
    world_id: str
    server_version: str
    position: WorldPosition
    features: frozenset[str]
    frame_bytes: int
    read_only: bool


def greet(
    settings: Settings,
    route: Route,
    client: Inline | None,
    world: Inline | None = None,
    position: WorldPosition | None = None,
) -> tuple[Connection, Welcome]:
    """The server refuses unless it holds `world`, with `position` in its history."""
    hello = Table(
        "Hello",
        version=_VERSION,
        name=settings.name,
        id=client,
        token=route.token,
        world=world,
        position=inline_position(position),
    )
    with contextlib.ExitStack() as cleanup:
        connection = Connection(route.server, settings.timeout)
        cleanup.callback(connection.close)
        try:
            connection.send(build_frame(hello), settings.timeout)
            answer = connection.expect(settings.timeout)
        except (ConnectionError, MalformedError) as error:
            if route.server.tls or isinstance(route.server.place, str):
                raise
            advice = f"if it listens there with TLS, write tls:{settings.address}"
            raise type(error)(f"{error}; {advice}") from None
        welcome = _read_welcome(answer)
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
    return Welcome(
        world=Inline("Id", (answer.World().High(), answer.World().Low())),
        world_id=id_text(answer.World()),
        server_version=text(answer.ServerVersion()),
        position=WorldPosition(answer.Position().Epoch(), answer.Position().Sequence()),
        features=frozenset(map(text, items(answer, "Features"))),
        frame_bytes=answer.Limits().FrameBytes(),
        read_only=bool(answer.ReadOnly()),
    )
