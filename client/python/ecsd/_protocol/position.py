"""Positions in a world's history."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from .message import Inline

_TEXT = re.compile(r"([0-9a-fA-F]{16}):([0-9]{1,20})")


@dataclass(frozen=True, slots=True)
class WorldPosition:
    """A moment in a world's history, written `5c1e07a2b94d6f38:812`.

    Epochs are random, so positions have no order.
    """

    epoch: int
    sequence: int

    def __str__(self) -> str:
        return f"{self.epoch:016x}:{self.sequence}"

    @classmethod
    def of(cls, value: WorldPosition | str) -> WorldPosition:
        """Reads what `str` gives, and what `ecsctl watch` prints."""
        if isinstance(value, WorldPosition):
            return value
        match = _TEXT.fullmatch(value) if isinstance(value, str) else None
        if match and int(match[2]) < 2**64:
            return cls(int(match[1], 16), int(match[2]))
        raise ValueError(f"{value!r} is not a position, such as 5c1e07a2b94d6f38:812")


def read_position(struct: Any) -> WorldPosition | None:
    return None if struct is None else WorldPosition(struct.Epoch(), struct.Sequence())


def inline_position(position: WorldPosition | None) -> Inline | None:
    return None if position is None else Inline("Position", (position.epoch, position.sequence))
