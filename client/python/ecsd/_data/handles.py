"""Handles, and the pending ones that stand for a batch's own spawns."""

from __future__ import annotations

import operator
import os
import re
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._protocol.wire import Array
from .tabular import unwrap

HANDLE: np.dtype[Any] = np.dtype([("slot", "<u4"), ("generation", "<u4")])
"""The dtype of an array of handles, and of a handle field."""

HANDLE_PARTS = ("slot", "generation")
# A handle's bytes as one number, which is how an Arrow table has it.
HANDLE_NUMBER: np.dtype[Any] = np.dtype("<u8")

_PENDING = 0xFFFFFFFE
_SLOTS = 2**32
_TEXT = re.compile(r"([0-9]+)[vV]([0-9]+)")


@dataclass(frozen=True, order=True, slots=True)
class Handle:
    """An entity's identity, written `12v3`."""

    slot: int
    generation: int

    def __str__(self) -> str:
        return f"{self.slot}v{self.generation}"

    def __bool__(self) -> bool:
        """False for the null handle, `0v0`."""
        return bool(self.slot or self.generation)

    @property
    def number(self) -> int:
        """As in an Arrow table: `generation * 2**32 + slot`."""
        return self.generation * _SLOTS + self.slot

    @classmethod
    def from_number(cls, number: int) -> Handle:
        generation, slot = divmod(operator.index(number), _SLOTS)
        if not 0 <= generation < _SLOTS:
            raise ValueError(f"{number} is not a handle's number")
        return cls(slot, generation)

    # With this, NumPy leaves `handles == handle` to the methods below.
    __array_ufunc__ = None

    def __eq__(self, other: object) -> Any:
        pair = self.slot, self.generation
        if isinstance(other, Handle):
            return pair == (other.slot, other.generation)
        if isinstance(other, np.ndarray | np.void):
            return other == (np.array(pair, HANDLE) if other.dtype.names else np.array(self))
        return NotImplemented

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else equal ^ True

    @classmethod
    def of(cls, value: Handle | str | np.void) -> Handle:
        """Reads `"12v3"`, or one item of an array of handles."""
        if isinstance(value, Handle):
            return value
        value = unwrap(value, "the handle")[()] if isinstance(value, np.ma.mvoid) else value
        if isinstance(value, np.void) and value.dtype.names == HANDLE.names:
            return cls(int(value["slot"]), int(value["generation"]))
        if isinstance(value, str) and (match := _TEXT.fullmatch(value)):
            return cls(int(match[1]), int(match[2]))
        raise ValueError(f"{value!r} is not a handle, such as 12v3")


def read_handle(struct: Any) -> Handle | None:
    """One of the protocol's, or None if it is absent or null."""
    return None if struct is None else Handle(struct.Slot(), struct.Generation()) or None


def is_name(item: object) -> bool:
    return isinstance(item, str) and not _TEXT.fullmatch(item)


def pending_on_wire(number: int) -> Handle:
    return Handle(number, _PENDING)


def is_pending(generation: int) -> bool:
    return generation == _PENDING


def may_hold_pending(data: bytes) -> bool:
    return _PENDING.to_bytes(4, "little") in data


def are_pending(handles: Array) -> Array:
    return np.asarray(handles["generation"] == _PENDING)


class Spawns:
    """The entities that one request spawns, and those that its next command names.

    On the wire a pending handle counts from 0 in each request, so one that strayed into another
    request would mean a stranger. Those given to users count across the whole process instead.
    """

    _lock = threading.Lock()
    _next_slot = 0

    def __init__(self) -> None:
        # Null until they have been found. None where there is no world to find them in.
        self.named: dict[str, Handle] | None = None
        self._count = 0
        # Runs of (first slot given out, first number in the request, length), by slot.
        self._runs: list[list[int]] = []

    def add(self, count: int) -> Array:
        """Pending handles for the request's next `count` entities."""
        with Spawns._lock:
            first = Spawns._next_slot if Spawns._next_slot + count <= _SLOTS else 0
            Spawns._next_slot = first + count
        last = self._runs[-1] if self._runs else None
        if last and last[0] + last[2] == first and last[1] + last[2] == self._count:
            last[2] += count
        else:
            self._runs.append([first, self._count, count])
            self._runs.sort()
        self._count += count
        handles = np.empty(count, HANDLE)
        handles["slot"] = np.arange(first, first + count, dtype=np.int64)
        handles["generation"] = _PENDING
        return handles

    def checkpoint(self) -> Callable[[], None]:
        """Returns what takes back every later `add`."""
        count, runs = self._count, [run.copy() for run in self._runs]

        def go_back() -> None:
            self._count, self._runs = count, runs

        return go_back

    def for_wire(self, handles: Array) -> Array:
        """The same handles, with pending ones numbered as the server expects."""
        # As whole numbers they are swept at once, with no array in between.
        if handles.view(HANDLE_NUMBER).max(initial=0) < np.uint64(_PENDING << 32):
            return handles
        pending = are_pending(handles)
        handles = handles.copy()
        handles["slot"][pending] = self._numbers(handles["slot"][pending])
        return handles

    def by_name(self, name: str) -> Handle:
        """As on the wire."""
        if self.named is None:
            return Handle.of(name)
        return self.named.setdefault(name, Handle(0, 0))

    def resolve(self, handles: Array, spawned: Array) -> Array:
        """The same handles, with real ones in place of those that were pending."""
        pending = handles["generation"] == _PENDING
        handles = handles.copy()
        handles[pending] = spawned[self._numbers(handles["slot"][pending])]
        return handles

    def _numbers(self, slots: Array) -> Array:
        runs = np.array([[-1, 0, 0], *self._runs], np.int64)
        first, number, length = runs[np.searchsorted(runs[:, 0], slots, "right") - 1].T
        if (slots >= first + length).any():
            raise ValueError(
                "a pending handle works only in the batch that spawned it; "
                "after that batch, `batch.resolve(handle)` gives the real one"
            )
        return np.asarray(slots - first + number)


if sys.platform != "win32":
    # The thread that held it is not in the child.
    os.register_at_fork(after_in_child=lambda: setattr(Spawns, "_lock", threading.Lock()))
