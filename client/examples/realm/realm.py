"""What the realm's Python programs share: its size, its map and its clock."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import ecsd

# The first two accounts. All later ones are bots.
HERO, THIEF = 1, 2

rng = np.random.default_rng()


class Size:
    """A scale of 1 is a square of 4 km. Any other is just as crowded."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.edge = 2000 * math.sqrt(scale)
        self.monsters = round(20_000 * scale)
        self.items = round(10_000 * scale)
        self.players = max(round(200 * scale), 4)
        self.accounts = round(self.players * 1.25)


def wanderers(count: int, edge: float, speed: float) -> dict[str, Any]:
    """The components of entities that start anywhere, and head anywhere."""
    x, z = rng.uniform(-edge, edge, (2, count))
    heading = rng.uniform(0, math.tau, count)
    return {
        "Position": {"x": x, "y": 0, "z": z},
        "Velocity": {"x": speed * np.cos(heading), "y": 0, "z": speed * np.sin(heading)},
    }


def repeat(times_a_second: int, often: Callable[[], None], each_second: Callable[[], None]) -> None:
    """A game loop. The client outlasts a restart or a failover by itself."""
    due = time.monotonic()
    for turn in itertools.count():
        # A cluster that is short of members refuses a request whole, so only a turn is missed.
        with contextlib.suppress(ecsd.TooFewCopiesError):
            often()
            if turn % times_a_second == 0:
                each_second()
        due = max(due + 1 / times_a_second, time.monotonic())
        time.sleep(max(due - time.monotonic(), 0))
