"""Paces the attempts to reach a lost server, so that a poll does not last for a whole failover."""

from __future__ import annotations

import time

FIRST_PAUSE_S = 0.01
LONGEST_PAUSE_S = 0.5
_LEAST_WAIT_S = 0.05


class Outage:
    def __init__(self, give_up_at: float) -> None:
        self.give_up_at = give_up_at
        self._began = self._next_at = time.monotonic()
        self._pause = FIRST_PAUSE_S

    def await_attempt(self, by: float) -> bool:
        """Sleeps until the next attempt is due. False if `by` comes first."""
        now = time.monotonic()
        if now < self._next_at and now < by:
            time.sleep(min(self._next_at, by) - now)
        return self._next_at <= max(now, by)

    def put_off(self) -> bool:
        """False if the next attempt would be too late."""
        self._next_at = time.monotonic() + self._pause
        self._pause = min(2 * self._pause, LONGEST_PAUSE_S)
        return self._next_at <= self.give_up_at

    def wait_per_address(self, by: float) -> float:
        """It grows with the outage, since a silent server may only be slow."""
        now = time.monotonic()
        return max(by - now, _LEAST_WAIT_S, (now - self._began) / 8)
