"""Waits that Ctrl-C ends on every system."""

from __future__ import annotations

import math
import selectors
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Windows runs a signal's handler only once a wait for a socket or a lock has ended.
_SLICE_S = 0.1 if sys.platform == "win32" else 86_400

# Neither has state in the kernel, which a fork would share. Only Windows lacks `poll`, and its
# `select` takes a descriptor of any number.
Selector: type[selectors.BaseSelector] = getattr(
    selectors, "PollSelector", selectors.SelectSelector
)


def in_slices(wait: Callable[[float], T], seconds: float | None) -> T:
    """Calls `wait`, with a time limit each time, until its result is true or `seconds` are up."""
    if seconds is not None and seconds <= _SLICE_S:
        return wait(seconds if seconds > 0 else 0)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > _SLICE_S:
        if result := wait(_SLICE_S):
            return result
    return wait(max(left, 0))
