"""How a read found its answer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._protocol.wire import items, text, wire


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """The server looked at `visited` rows, and `matched` of them passed the filter.

    `steps` are lines for a person, whose wording may change.
    """

    steps: tuple[str, ...]
    visited: int
    matched: int

    def __str__(self) -> str:
        return "\n".join([*self.steps, f"visited {self.visited} rows, and {self.matched} matched"])


def explanation_in(outputs: Iterable[Any]) -> Explanation | None:
    for output in outputs:
        if isinstance(output, wire.Explanation):
            steps = tuple(map(text, items(output, "Steps")))
            return Explanation(steps=steps, visited=output.Visited(), matched=output.Matched())
    return None
