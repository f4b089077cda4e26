"""Writes an enum's values so that each keeps its name, whatever has been migrated since."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._protocol.errors import SchemaChangedError
from .._protocol.wire import Array
from .enums import Enum, enum_of
from .numbers import to_numbers


def to_enum_numbers(value: Any, enum: Enum, place: str) -> Array:
    """From names, from an array that was read at any time, or from bare numbers."""
    if isinstance(value, np.ndarray) and value.dtype is enum.dtype:
        return np.asarray(value)
    source = enum_of(value)
    if source and (source.name == enum.name or source.values.keys() & enum.values.keys()):
        return _by_name(value, source, enum, place)
    numbers = to_numbers(value, enum.dtype, place, enum)
    bare = _bare(value, numbers)
    for rival in enum.rivals() if bare.size else ():
        for number in np.unique(bare).tolist():
            if rival.translate(number, enum) != number:
                raise SchemaChangedError(
                    f"{place}: {enum.name} has been renumbered, and {number} was "
                    f"{_told(rival, number)} but is {_told(enum, number)}; "
                    "give the name, or put the number in an array that is read again"
                )
    return numbers


def _by_name(array: Array, source: Enum, enum: Enum, place: str) -> Array:
    numbers, places = np.unique(array, return_inverse=True)
    translated = [source.translate(number, enum) for number in numbers.tolist()]
    if None in translated:
        lost = source.label(int(numbers[translated.index(None)]))
        raise SchemaChangedError(
            f"{place}: the array holds {lost!r} of an earlier {source.name}, "
            f"and {enum.name} has no such value now"
        )
    return np.array(translated, enum.dtype)[places].reshape(array.shape)


def _bare(value: Any, numbers: Array) -> Array:
    """Those of `numbers` that `value` does not give by name."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return np.empty(0) if value.dtype.kind == "U" else numbers
    is_bare = [not isinstance(item, str) for item in np.array(value, object).flat]
    return np.extract(is_bare, numbers)


def _told(enum: Enum, number: int) -> str:
    label = enum.label(number)
    return label if isinstance(label, str) else "no value"
