"""Builds a document's FlatBuffer from a dict, or takes a finished one."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from typing import Any

import flatbuffers
import numpy as np

from .._protocol.stencils import offset_vector
from .._protocol.wire import wire
from .component import Document, Field, TableField, TableType
from .document_reader import read_document
from .handles import Spawns, may_hold_pending
from .spelling import match_name
from .tabular import unwrap
from .values import to_array, to_one

_Kind = wire.TableFieldKind
MAX_DEPTH = 64

FINISHED = (bytes, bytearray, memoryview)

# What a table holds inline: an offset, or bytes with their alignment.
_Slot = int | tuple[bytes, int]


def write_document(document: Document, value: Any, place: str, spawns: Spawns) -> bytes:
    return _Writer(document, spawns).buffer(0, value, place, 1)


class _Writer:
    def __init__(self, document: Document, spawns: Spawns) -> None:
        self._document = document
        self._spawns = spawns
        self._builder = flatbuffers.Builder(256)

    def buffer(self, index: int, value: Any, place: str, depth: int) -> bytes:
        if isinstance(value, FINISHED):
            data = bytes(value)
            # The server checks it. But a pending handle has another number on the wire.
            if not (may_hold_pending(data) and _holds_handles(self._document)):
                return data
            try:
                value = read_document(self._document, data, index)
            except (struct.error, ValueError, TypeError, IndexError, RecursionError):
                table = self._document.tables[index]
                raise ValueError(f"{place}: the bytes are no FlatBuffer of {table.name}") from None
        self._builder.Finish(self._table(self._document.tables[index], value, place, depth))
        return bytes(self._builder.Output())

    def _table(self, table: TableType, value: Any, place: str, depth: int) -> int:
        if depth > MAX_DEPTH:
            raise ValueError(f"{place}: tables are more than {MAX_DEPTH} deep")
        given = _given_fields(table, value, place)
        slots: dict[int, _Slot] = {}
        for name, field in table.fields.items():
            item, inner = given.get(name), f"{place}.{name}"
            if field.kind == _Kind.Union:
                slots |= self._union(field, given.get(name + "_type"), item, inner, depth)
            elif item is not None or (name in given and _takes_none(field)):
                slots[field.id] = self._slot(field, item, inner, depth)
        builder = self._builder
        # The runtime would share a vtable between tables of different sizes.
        builder.vtables.clear()
        builder.StartObject(max(slots, default=-1) + 1)
        for number, slot in slots.items():
            if isinstance(slot, int):
                builder.PrependUOffsetTRelative(slot)
            else:
                self._place(*slot)
            builder.Slot(number)
        return int(builder.EndObject())

    def _slot(self, field: TableField, value: Any, place: str, depth: int) -> _Slot:
        if field.kind == _Kind.Value and field.vector:
            return self._value_vector(field.field, value, place)
        if field.kind == _Kind.Value:
            return to_one(field.field, value, place, self._spawns), field.field.alignment
        if field.kind == _Kind.NestedBuffer:
            nested = _Writer(self._document, self._spawns)
            data = nested.buffer(field.index, value, place, depth + 1)
            is_built = not isinstance(value, FINISHED)
            alignment = nested._builder.minalign if is_built else _most_alignment(self._document)
            return self._vector(data, len(data), alignment)
        if not field.vector:
            return self._object(field, value, place, depth)
        offsets = [
            self._object(field, item, f"{place}[{i}]", depth)
            for i, item in enumerate(_listed(value, place))
        ]
        return offset_vector(self._builder, offsets)

    def _object(self, field: TableField, value: Any, place: str, depth: int) -> int:
        """A string, a table, or a struct in a union: what an offset leads to."""
        if field.kind == _Kind.Table:
            return self._table(self._document.tables[field.index], value, place, depth + 1)
        if field.kind == _Kind.Value:
            self._place(to_one(field.field, value, place, self._spawns), field.field.alignment)
            return int(self._builder.Offset())
        if not isinstance(value, str):
            raise TypeError(f"{place} takes a str, not {type(value).__name__}")
        return int(self._builder.CreateString(value.encode()))

    def _union(
        self, field: TableField, tags: Any, value: Any, place: str, depth: int
    ) -> dict[int, _Slot]:
        if tags is None and value is None:
            return {}
        if tags is None:
            raise ValueError(f"{place} needs {field.field.name}_type beside it")
        if not field.vector:
            tag, offset = self._member(field, tags, value, place, depth)
            return {field.id - 1: (bytes([tag]), 1), field.id: offset} if tag else {}
        if len(_listed(tags, place + "_type")) != len(_listed(value, place)):
            raise ValueError(f"{place} has {len(value)} values and {len(tags)} types")
        members = [
            self._member(field, tag, item, f"{place}[{i}]", depth)
            for i, (tag, item) in enumerate(zip(tags, value, strict=True))
        ]
        return {
            field.id - 1: self._vector(bytes(tag for tag, _ in members), len(members), 1),
            field.id: offset_vector(self._builder, [offset for _, offset in members]),
        }

    def _member(
        self, field: TableField, tag: Any, value: Any, place: str, depth: int
    ) -> tuple[int, int]:
        if tag == "NONE" and value is None:
            return 0, 0
        union = self._document.unions[field.index]
        member = union.fields[match_name(tag, union.fields, f"{place}: {union.name}", "member")]
        return member.id, self._object(member, value, place, depth)

    def _value_vector(self, field: Field, value: Any, place: str) -> int:
        if isinstance(value, bytes | bytearray) and field.dtype == np.uint8:
            value = np.frombuffer(value, np.uint8)
        array = to_array(field, value, place, self._spawns)
        if array.ndim != 1:
            raise ValueError(f"{place} takes a list of values")
        return self._vector(array.tobytes(), len(array), field.alignment)

    def _vector(self, data: bytes, count: int, alignment: int) -> int:
        self._builder.StartVector(len(data) // max(count, 1), count, alignment)
        self._place(data, 1)
        return int(self._builder.EndVector())

    def _place(self, data: bytes, alignment: int) -> None:
        builder = self._builder
        builder.Prep(alignment, len(data))
        builder.head -= len(data)
        builder.Bytes[builder.head : builder.head + len(data)] = data


def _all_fields(document: Document) -> list[TableField]:
    types = [*document.tables, *document.unions]
    return [each for table in types for each in table.fields.values()]


def _holds_handles(document: Document) -> bool:
    return any(each.field.holds_handles for each in _all_fields(document))


def _most_alignment(document: Document) -> int:
    return max(4, *(max(each.alignment, each.field.alignment) for each in _all_fields(document)))


def _given_fields(table: TableType, value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{place} takes a dict, not {type(value).__name__}")
    live = {name: field for name, field in table.fields.items() if not field.deprecated}
    names = [*live, *(name + "_type" for name, f in live.items() if f.kind == _Kind.Union)]
    given = {match_name(name, names, place, "field"): item for name, item in value.items()}
    if len(given) < len(value):
        raise ValueError(f"{place}: a field is given twice, in different letter case")
    return given


def _takes_none(field: TableField) -> bool:
    """Whether None is a value to convert, as the null handle or a mistake, and not absence."""
    if field.kind != _Kind.Value or field.vector or field.optional:
        return False
    return field.field.is_handle or field.field.dtype.names is None


def _listed(value: Any, place: str) -> list[Any] | tuple[Any, ...]:
    value = unwrap(value, place)
    if not isinstance(value, list | tuple):
        raise TypeError(f"{place} takes a list, not {type(value).__name__}")
    return value
