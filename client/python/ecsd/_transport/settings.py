"""What `connect` was given, and the way to the server that follows from it."""

from __future__ import annotations

from dataclasses import dataclass, field

from .roster import Roster
from .token import find_token


@dataclass(frozen=True)
class Route:
    roster: Roster
    token: str | None = field(repr=False)


@dataclass(frozen=True)
class Settings:
    """These are pickled with a world, so a token from the environment is not among them."""

    address: str
    name: str
    token: str | None = field(repr=False)
    tls_ca: str | None
    tls_insecure: bool
    timeout: float | None
    reconnect_timeout: float
    # The moment that a past world shows.
    at: str | None = None

    def route(self) -> Route:
        """Reads the environment, and the files of the certificates and the token."""
        roster = Roster(self.address, self.tls_ca, self.tls_insecure)
        return Route(roster, find_token(self.token))
