"""Converts numbers to a field's type, and refuses those that would not survive it."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from .._protocol.wire import Array
from .enums import Enum
from .tabular import unwrap

_NUMBER = (int, float, numbers.Real, np.bool_)


def to_numbers(value: Any, dtype: np.dtype[Any], place: str, enum: Enum | None = None) -> Array:
    """An array of `dtype` in the shape of `value`. Floats may round, and nothing else changes."""
    value = unwrap(value, place)
    # NumPy's own guess at a list's type can round large integers.
    array = np.asarray(value) if hasattr(value, "dtype") else np.array(value, object)
    if array.dtype == dtype:
        return array
    if array.dtype.kind == "U" and enum:
        labels, places = np.unique(array, return_inverse=True)
        return _from_objects(labels.astype(object), dtype, place, enum)[places].reshape(array.shape)
    if array.dtype.kind == "O":
        return _from_objects(array, dtype, place, enum)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{place} takes numbers, not an array of {array.dtype}")
    if dtype.kind == "f":
        return _to_floats(array, dtype, place)
    if array.size and not np.can_cast(array.dtype, dtype):
        if array.dtype.kind == "f":
            for fraction in array[array != np.trunc(array)][:1]:
                _integer(fraction.item(), dtype, place)
        _integer(array.min().item(), dtype, place)
        _integer(array.max().item(), dtype, place)
    return array.astype(dtype)


def whole(number: int | None, place: str, dtype: str = "<i8") -> int | None:
    """An option that counts something, or None if it is not given."""
    if number is None:
        return None
    checked = int(to_numbers(number, np.dtype(dtype), place))
    if checked < 0:
        raise ValueError(f"{place} must be 0 or more, not {number}")
    return checked


def _from_objects(array: Array, dtype: np.dtype[Any], place: str, enum: Enum | None) -> Array:
    values = [
        enum.number(item, place) if enum and isinstance(item, str) else item for item in array.flat
    ]
    for item in values:
        # NumPy counts a time delta, NaT too, among the integers.
        if not isinstance(item, _NUMBER) or isinstance(item, np.timedelta64):
            raise TypeError(f"{place} takes a number, not {item!r}")
    if dtype.kind != "f":
        exact = [_integer(item, dtype, place) for item in values]
        return np.array(exact, dtype).reshape(array.shape)
    try:
        return _to_floats(np.array(values, float), dtype, place).reshape(array.shape)
    except OverflowError:
        raise ValueError(f"{place}: a number is too large for {dtype}") from None


def _to_floats(array: Array, dtype: np.dtype[Any], place: str) -> Array:
    try:
        with np.errstate(all="ignore", over="raise"):
            return array.astype(dtype)
    except FloatingPointError:
        largest = np.abs(array[np.isfinite(array)]).max()
        raise ValueError(f"{place}: {largest} is too large for {dtype}") from None


def _integer(number: Any, dtype: np.dtype[Any], place: str) -> int:
    if number != number or abs(number) == float("inf") or number != int(number):
        raise ValueError(f"{place}: {number} is not a whole number")
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not low <= int(number) <= high:
        raise ValueError(f"{place}: {number} does not fit {dtype}, which holds {low} to {high}")
    return int(number)
