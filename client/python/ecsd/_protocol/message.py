"""What is sent, as trees of `Table`s that can be cut between entities."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .wire import Array

# Upper bounds, with vtables, lengths and padding.
_TABLE_BYTES = 48
_FIELD_BYTES = 32


class Table:
    """A table of the protocol, with fields named as in the schema. None leaves one out."""

    def __init__(self, kind: str, /, **fields: Any) -> None:
        self.kind = kind
        self.fields = {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Inline:
    """A struct of the protocol."""

    kind: str
    numbers: tuple[int, ...]


class PerEntity:
    """A field that is cut when its command is. By itself it is the number of entities."""

    def cut(self, rows: range) -> Any:
        return len(rows)

    def nbytes(self, rows: range) -> int:
        return 0


@dataclass
class Each(PerEntity):
    """A vector with the same number of items for each entity."""

    array: Array

    def cut(self, rows: range) -> Array:
        return self.array[rows.start : rows.stop]

    def nbytes(self, rows: range) -> int:
        return self.cut(rows).nbytes


@dataclass
class _Offsets(PerEntity):
    offsets: Array

    def cut(self, rows: range) -> Array:
        part = self.offsets[rows.start : rows.stop + 1]
        return np.asarray(part - part[0], "<u4")

    def nbytes(self, rows: range) -> int:
        return 4 * len(rows) + 4


@dataclass
class _Data(PerEntity):
    data: Array
    offsets: Array

    def cut(self, rows: range) -> Array:
        return self.data[self.offsets[rows.start] : self.offsets[rows.stop]]

    def nbytes(self, rows: range) -> int:
        return self.cut(rows).nbytes


def need_text(value: object, place: str) -> str:
    """Guards a string field, where a number would be taken for an offset."""
    if not isinstance(value, str):
        raise TypeError(f"{place} takes a str, not {type(value).__name__}")
    return value


def packed(data: Array, offsets: Array) -> dict[str, Any]:
    """The `data` and `offsets` fields for values of varying size."""
    return {"data": _Data(data, offsets), "offsets": _Offsets(offsets)}


def size_bound(value: Any, rows: range) -> int:
    """No less than the bytes that a value takes in a frame, for these of its entities."""
    if isinstance(value, Table):
        return _TABLE_BYTES + sum(_FIELD_BYTES + size_bound(v, rows) for v in value.fields.values())
    if isinstance(value, PerEntity):
        return value.nbytes(rows)
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, list):
        return sum(_FIELD_BYTES + size_bound(item, rows) for item in value)
    return len(value.encode()) if isinstance(value, str) else 0


def cut(value: Any, rows: range) -> Any:
    """The value for some of its entities."""
    if isinstance(value, Table):
        return Table(value.kind, **{k: cut(v, rows) for k, v in value.fields.items()})
    if isinstance(value, list):
        return [cut(item, rows) for item in value]
    return value.cut(rows) if isinstance(value, PerEntity) else value


def detach(value: Any) -> None:
    """Copies the arrays in a tree, so that later changes to the originals do not reach it."""
    if isinstance(value, list):
        for item in value:
            detach(item)
    elif isinstance(value, Table | PerEntity):
        fields = value.fields if isinstance(value, Table) else vars(value)
        for name, field in fields.items():
            if isinstance(field, np.ndarray):
                fields[name] = field.copy()
            else:
                detach(field)
