"""Hands results over to pandas, which is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._data.enums import Enum
from .._data.handles import HANDLE_PARTS
from .._protocol.wire import Array
from .layout import Column, by_name, leaves, need


def to_data_frame(columns: Iterable[Column]) -> Any:
    return _pandas().DataFrame(by_name(columns, _series_of))


def _pandas() -> Any:
    return need("pandas", "a DataFrame")


def _series_of(column: Column) -> Iterator[tuple[str, Any]]:
    values, present = column.values, column.present
    if not isinstance(values, np.ndarray):
        objects = np.fromiter(values, object, len(values))
        if present is not None:
            objects[~present] = None
        yield column.name, objects
        return
    if column.field is None:
        yield column.name, values
        return
    if present is None:
        present = np.ones(len(values), bool)
    for name, field, array in leaves(column.name, column.field, values):
        if field.is_handle:
            for part in HANDLE_PARTS:
                yield f"{name}.{part}", _numbers(array[part], present)
        elif isinstance(field.type, Enum):
            yield name, _categories(field.type, array, present)
        else:
            yield name, _numbers(array, present)


def _categories(enum: Enum, values: Array, present: Array) -> Any:
    """Every name is a category, so that any of them can be assigned."""
    labels = enum.labels(np.unique(values[present]).tolist())
    codes = np.searchsorted(np.array(list(labels), values.dtype), values)
    return _pandas().Categorical.from_codes(np.where(present, codes, -1), list(labels.values()))


def _numbers(values: Array, present: Array) -> Any:
    # Among NumPy's floats, and in `pandas.array`, a stored NaN would stand for a missing value.
    if present.all() and not (values.dtype.kind == "f" and np.isnan(values).any()):
        return values
    kind = {"b": "BooleanArray", "f": "FloatingArray"}.get(values.dtype.kind, "IntegerArray")
    return getattr(_pandas().arrays, kind)(values.copy(), ~present)
