"""Builds frames from trees of `Table`s, without copying their arrays."""

from __future__ import annotations

import functools
import operator
import struct
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np

from .wire import IDENTIFIER, Array, as_bytes, wire

Frame = list[bytearray | memoryview]

_UNIONS = {"body": wire.Body, "action": wire.Action, "target": wire.Target}
# Upper bounds, with vtables, lengths and padding.
_TABLE_BYTES = 48
_FIELD_BYTES = 32
# A smaller array is cheaper to copy than to send by itself.
_LARGE_BYTES = 16 * 1024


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


def build_frame(body: Table) -> Frame:
    """The pieces of a frame, to be sent in order. Large arrays are among them as views."""
    return _FrameBuilder().finish(Table("Message", body=body))


@functools.cache
def _adder(kind: str, field: str) -> Any:
    return getattr(wire, kind + "Add" + field.title().replace("_", ""))


class _FrameBuilder:
    """Tables go through the FlatBuffers builder, and arrays follow its buffer as a tail.

    The builder measures offsets back from its buffer's end, so those of the tail are negative.
    """

    def __init__(self) -> None:
        self._builder = flatbuffers.Builder(512)
        self._builder.Prep(8, 0)
        self._tail: Frame = []
        self._tail_bytes = 0
        self._small = bytearray()

    def finish(self, root: Table) -> Frame:
        self._builder.FinishSizePrefixed(self._table(root), IDENTIFIER)
        head = self._builder.Output()
        struct.pack_into("<I", head, 0, len(head) + self._tail_bytes - 4)
        first, *rest = [*self._tail, self._small]
        return [head + first, *rest]

    def _table(self, table: Table) -> int:
        builder = self._builder
        built = {name: self._value(value) for name, value in table.fields.items()}
        getattr(wire, table.kind + "Start")(builder)
        for name, value in built.items():
            if isinstance(value, Inline):
                value = getattr(wire, "Create" + value.kind)(builder, *value.numbers)
            _adder(table.kind, name)(builder, value)
            if name in _UNIONS:
                tag = getattr(_UNIONS[name], table.fields[name].kind)
                _adder(table.kind, name + "_type")(builder, tag)
        return int(builder.EndObject())

    def _value(self, value: Any) -> Any:
        if isinstance(value, Table):
            return self._table(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, str):
            # Given a str, the 2.0 runtime takes its length for that of its UTF-8.
            return self._builder.CreateString(value.encode())
        if isinstance(value, list):
            return offset_vector(self._builder, [self._value(item) for item in value])
        return value if isinstance(value, Inline | bool) else operator.index(value)

    def _array(self, array: Array) -> int:
        data = as_bytes(array).data
        offset = -(self._tail_bytes + 4)
        self._small += struct.pack("<4xI", array.size)
        if len(data) < _LARGE_BYTES:
            self._small += data
        else:
            self._tail += [self._small, data]
            self._small = bytearray()
        padding = -len(data) % 8
        self._small += bytes(padding)
        self._tail_bytes += 8 + len(data) + padding
        return offset


def offset_vector(builder: Any, offsets: list[int]) -> int:
    """An offset of 0 stays 0, as an empty union's does."""
    builder.StartVector(4, len(offsets), 4)
    for offset in reversed(offsets):
        if offset:
            builder.PrependUOffsetTRelative(offset)
        else:
            builder.PrependUint32(0)
    return int(builder.EndVector())
