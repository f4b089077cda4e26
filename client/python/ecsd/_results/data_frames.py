"""Hands results over to pandas, which is imported only when it is asked for."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.component import Component, Field, Struct, item_of, key_of
from .._data.enums import Enum
from .._protocol.wire import Array


def to_data_frame(
    handles: Array,
    names: Sequence[str] | None,
    ttls: Array | None,
    columns: Sequence[tuple[Component, Any, Array]],
) -> Any:
    pandas: Any = importlib.import_module("pandas")
    # The dots keep these apart from a component that has one of their names.
    data: dict[str, Any] = {f"entity.{name}": handles[name] for name in ("slot", "generation")}
    if names is not None:
        data["entity.name"] = [name or None for name in names]
    if ttls is not None:
        data["entity.ttl"] = ttls
    for component, values, present in columns:
        key = key_of(component)
        if component.kind == "tag":
            data[key] = values
        elif component.kind == "value":
            for name, field, array in _leaves(key, item_of(component), values):
                data[name] = _series(pandas, field, array, present)
        else:
            data[key] = np.fromiter(values, object, len(values))
            data[key][~present] = None
    return pandas.DataFrame(data)


def columns_to_data_frame(columns: Sequence[tuple[str, Field | None, Array, Array]]) -> Any:
    """Takes each column's name, field, values and which are present. Text has no field."""
    pandas: Any = importlib.import_module("pandas")
    data: dict[str, Any] = {}
    for key, whole, values, present in columns:
        if whole is None:
            data[key] = values
        else:
            for name, field, array in _leaves(key, whole, values):
                data[name] = _series(pandas, field, array, present)
    return pandas.DataFrame(data)


def _leaves(name: str, field: Field, values: Array) -> Iterator[tuple[str, Field, Array]]:
    if field.length:
        for i in range(field.length):
            yield from _leaves(f"{name}[{i}]", replace(field, length=0), values[:, i])
    elif isinstance(field.type, Struct):
        for inner in field.type.fields.values():
            yield from _leaves(f"{name}.{inner.name}", inner, values[inner.name])
    elif field.is_handle:
        yield from ((f"{name}.{part}", field, values[part]) for part in ("slot", "generation"))
    else:
        yield name, field, values


def _series(pandas: Any, field: Field, values: Array, present: Array) -> Any:
    if isinstance(field.type, Enum):
        numbers, codes = np.unique(values, return_inverse=True)
        labels = [field.type.label(int(number)) for number in numbers]
        return pandas.Categorical.from_codes(np.where(present, codes, -1), labels)
    if present.all():
        return values
    # `pandas.array` would take a stored NaN for a missing value.
    kind = {"b": "BooleanArray", "f": "FloatingArray"}.get(values.dtype.kind, "IntegerArray")
    return getattr(pandas.arrays, kind)(values.copy(), ~present)
