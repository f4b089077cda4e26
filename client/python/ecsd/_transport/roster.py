"""The addresses at which a world may be served, and the search for the one that leads."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from .._protocol.errors import (
    BehindError,
    LimitExceededError,
    NotLeaderError,
    ShuttingDownError,
    TimedOutError,
)
from .sockets import Address, host_and_port, to_address

T = TypeVar("T")
# It is given a time limit if there are other addresses to try.
Attempt = Callable[[Address, float | None], T]

# After these another connection may do better.
LOSSES = (OSError, ShuttingDownError, TimedOutError, BehindError)


def is_handover(loss: BaseException) -> bool:
    """The leader has answered all that it ran on this connection, and names its successor."""
    return isinstance(loss, ShuttingDownError) and bool(loss.leader)


_LEAST_ATTEMPT_S = 1.0
_ROUND_PAUSE_S = 0.05
_MAX_HINTS = 8


class Roster:
    """Threads may share one. Its order is only advice, so a lost update does no harm."""

    def __init__(self, text: str, tls_ca: str | None, tls_insecure: bool) -> None:
        # Every address has a colon, and a path may have a comma.
        entries = re.split(r"\s*,\s*(?=[^,]*:)", text)
        self._given = [to_address(each, tls_ca, tls_insecure) for each in entries]
        if len({each.tls is None for each in self._given}) > 1:
            raise ValueError(f"{text!r} mixes addresses with and without TLS; write tls: on each")
        # The likeliest to lead comes first.
        self._order = self._given

    @property
    def has_choice(self) -> bool:
        return len(self._order) > 1

    def heed(self, hint: str | None, source: Address) -> None:
        """Puts first the leader that `source` has named, unless that is less safe to reach."""
        known = next((each for each in self._order if each.text == hint), None)
        if address := known or (hint and _like(source, hint)):
            order = [address, *self._without(address)]
            stale = [each for each in order if each not in self._given][_MAX_HINTS:]
            self._order = [each for each in order if each not in stale]

    def find(self, attempt: Attempt[T], goes_on: Callable[[], bool]) -> T:
        """Tries each address, and goes round again while a leader may yet appear."""
        start = time.monotonic()
        while True:
            began = time.monotonic()
            limit = max(_LEAST_ATTEMPT_S, (began - start) / 2)
            failures: dict[str, Exception] = {}
            if found := self._round(attempt, limit, failures):
                return found
            refusals = [each for each in failures.values() if isinstance(each, NotLeaderError)]
            if self.has_choice:
                is_hopeful = bool(refusals) or time.monotonic() - began >= limit
            elif refusals:
                is_hopeful = not refusals[0].leader
            else:
                raise failures.popitem()[1]
            if not is_hopeful or not goes_on():
                reasons = "; ".join(f"{text}: {why}" for text, why in failures.items())
                raise ConnectionError(f"no leader was reached ({reasons})")
            time.sleep(_ROUND_PAUSE_S)

    def ask_others(self, current: Address, attempt: Attempt[T]) -> T | None:
        return self._round(attempt, _LEAST_ATTEMPT_S, {current.text: TimeoutError()})

    def _round(self, attempt: Attempt[T], limit: float, failures: dict[str, Exception]) -> T | None:
        while address := next((each for each in self._order if each.text not in failures), None):
            try:
                found = attempt(address, limit if self.has_choice else None)
            except (*LOSSES, NotLeaderError, LimitExceededError) as error:
                failures[address.text] = error
                self._order = [*self._without(address), address]
                self.heed(getattr(error, "leader", None), address)
            else:
                self._order = [address, *self._without(address)]
                return found
        return None

    def _without(self, address: Address) -> list[Address]:
        return [each for each in self._order if each.text != address.text]


def _like(source: Address, hint: str) -> Address | None:
    """Under TLS it must prove to be `source`. In clear it must be on the same side of loopback."""
    parsed = host_and_port(hint)
    if not parsed or parsed[0] != bool(source.tls):
        return None
    address = replace(source, text=hint, place=parsed[1])
    return address if source.tls or _is_local(address) == _is_local(source) else None


def _is_local(address: Address) -> bool:
    place = address.place
    return isinstance(place, str) or bool(re.fullmatch(r"localhost|127(\.\d+){3}|::1", place[0]))
