"""Enums, and how to tell which numbering a number belongs to.

A migration can renumber an enum and leave the dtype as it was. So each numbering has a dtype object
of its own, its *mark*, which NumPy hands on to views, copies and selections. A dtype's metadata
would do the same, but `np.save` then warns, and writes what NumPy 1.24 cannot load.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .spelling import match_name

# Past this many, the process forgets its marks, and their arrays count as bare numbers.
MAX_MARKS = 4096

_marks: dict[object, np.dtype[Any]] = {}
# By the id of the mark, which the enum keeps alive.
_marked: dict[int, Enum] = {}


@dataclass
class Habits:
    """The numberings that a program's bare numbers may be in, as far as one world can tell.

    Reading again does not end one, since the program may still hold numbers from before.
    """

    # Each in which it has taken an array from `Rows`, by its identity.
    read: dict[object, Enum] = field(default_factory=dict)
    # The one in which it first wrote a bare number, by each of `Enum.keys`.
    written: dict[str, Enum] = field(default_factory=dict)

    def copy(self) -> Habits:
        return Habits(self.read.copy(), self.written.copy())

    def accept(self, enums: Iterable[Enum]) -> None:
        """The program declared these itself. What it has read is as old as before."""
        self.written.update({key: enum for enum in enums for key in enum.keys})


@dataclass
class Enum:
    """An enum. It can gain values while its components keep their layout."""

    name: str
    dtype: np.dtype[Any]
    flags: bool
    values: dict[str, int]
    # Asks the server for values that were added since.
    refresh: Callable[[], object] | None = field(default=None, compare=False, repr=False)
    habits: Habits | None = field(default=None, compare=False, repr=False)
    # Its name, and the fields that hold it. A migration may change either.
    keys: tuple[str, ...] = field(default=(), compare=False, repr=False)
    # For a migration: the old names of values, by their new ones.
    was: dict[str, str] = field(default_factory=dict, compare=False, repr=False)
    _identity: object = field(default=None, compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"refresh": None, "habits": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._identity:
            self._take_mark()
            _marked.setdefault(id(self.dtype), self)

    def mark(self, world: str, ref: tuple[int, int], holders: Iterable[str]) -> None:
        """For an enum of a world's component `ref`, before anything uses its dtype."""
        self.keys = self.name, *holders
        values = tuple(self.values.items())
        self._identity = world, ref, self.keys, self.dtype.str, self.flags, values
        self._take_mark()
        _marked[id(self.dtype)] = self

    def gain(self, values: dict[str, int]) -> None:
        # Another thread may be going through the old ones.
        self.values = self.values | values
        _marked[id(self.dtype)] = self

    def note_read(self) -> None:
        """The program has been given numbers of this enum."""
        if self.habits:
            self.habits.read[self._identity] = self

    def rivals(self) -> list[Enum]:
        """The other numberings that a bare number which is being written may be meant in."""
        if not (habits := self.habits):
            return []
        used = [habits.written.setdefault(key, self) for key in self.keys]
        used += [each for each in habits.read.copy().values() if set(each.keys) & set(self.keys)]
        return [
            each
            for each in used
            if each.flags != self.flags or not each.values.items() <= self.values.items()
        ]

    def number(self, label: str, place: str) -> int:
        number = 0
        for name in re.findall(r"[^\s,|]+", label) if self.flags else [label]:
            number |= self.values[match_name(name, self.values, f"{place}: {self.name}", "value")]
        return number

    def label(self, number: int) -> str | int:
        """A value's name, flags' names with spaces between them, or else the number."""
        label = self._label(number)
        if label is None and number and self.refresh:
            self.refresh()
            label = self._label(number)
        return label or number

    def labels(self, numbers: Sequence[int]) -> dict[int, str | int]:
        """The labels of these and of every declared value, in the order of their numbers."""
        if self.refresh and any(number and self._label(number) is None for number in numbers):
            self.refresh()
        return {n: self._label(n) or n for n in sorted({*numbers, *self.values.values()})}

    def translate(self, number: int, other: Enum) -> int | None:
        """The number that has the same name or names in `other`, if there is one."""
        label = self.label(number)
        if not isinstance(label, str):
            return None if number else 0
        names = label.split()
        if any(name not in other.values for name in names) or (len(names) > 1 and not other.flags):
            return None
        return sum(other.values[name] for name in names)

    def _label(self, number: int) -> str | None:
        if not self.flags:
            return next((name for name, value in self.values.items() if value == number), None)
        held = {name: mask for name, mask in self.values.items() if number & mask}
        return " ".join(held) if sum(held.values()) == number else None

    def _take_mark(self) -> None:
        if len(_marks) >= MAX_MARKS:
            _marks.clear()
            _marked.clear()
        # This makes a new object that equals the old one.
        self.dtype = _marks.setdefault(self._identity, self.dtype.newbyteorder("|"))


def enum_of(value: Any) -> Enum | None:
    """The enum whose numbers an array holds, if it has a mark."""
    return _marked.get(id(value.dtype)) if isinstance(value, np.ndarray) else None
