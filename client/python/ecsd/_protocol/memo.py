"""A bounded cache that threads share with no lock."""

from __future__ import annotations

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

MAX_ENTRIES = 1024
# A larger command or reply costs more than its shape does, and is not remembered.
MAX_ENTRY_BYTES = 2048


class Memo(dict[K, V]):
    """Starts again when it is full, so that a look-up has no order of use to keep up."""

    def keep(self, key: K, value: V) -> V:
        if len(self) >= MAX_ENTRIES:
            self.clear()
        self[key] = value
        return value
