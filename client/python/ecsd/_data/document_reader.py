"""Reads a document's FlatBuffer, which the server has verified, into a dict."""

from __future__ import annotations

from typing import Any

import numpy as np
from flatbuffers.table import Table

from .._protocol.wire import wire
from .component import Document, TableField, TableType
from .values import to_plain

_Kind = wire.TableFieldKind


def read_document(document: Document, data: bytes, index: int = 0) -> dict[str, Any]:
    # No bytes stand for a table with no field set, as these do.
    reader = _Reader(document, data or bytes([8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0]))
    return reader.table(document.tables[index], 0)


class _Reader:
    """Each `place` is where a field or an element is: a value, or the offset that leads to one."""

    def __init__(self, document: Document, data: bytes) -> None:
        self._document = document
        self._data = data

    def table(self, table: TableType, place: int) -> dict[str, Any]:
        raw = Table(self._data, self._follow(place))
        result: dict[str, Any] = {}
        for name, field in table.fields.items():
            if field.deprecated:
                continue
            offset = raw.Offset(4 + 2 * field.id)
            if offset and field.kind == _Kind.Union:
                tags = raw.Pos + raw.Offset(2 + 2 * field.id)
                result[name + "_type"], result[name] = self._union(field, tags, raw.Pos + offset)
            elif offset:
                result[name] = self._field(field, raw.Pos + offset)
            elif (default := _default(field)) is not None:
                result[name] = default
        return result

    def _field(self, field: TableField, place: int) -> Any:
        if field.kind == _Kind.NestedBuffer:
            return read_document(self._document, self._bytes(place), field.index)
        if not field.vector:
            return self._item(field, place)
        start, count = self._vector(place)
        if field.kind != _Kind.Value:
            return [self._item(field, start + 4 * i) for i in range(count)]
        if isinstance(field.field.type, np.dtype) and field.field.dtype == np.uint8:
            return self._bytes(place)
        return to_plain(field.field, np.frombuffer(self._data, field.field.dtype, count, start))

    def _item(self, field: TableField, place: int) -> Any:
        if field.kind == _Kind.Table:
            return self.table(self._document.tables[field.index], place)
        if field.kind == _Kind.String:
            return self._bytes(place).decode()
        return to_plain(field.field, np.frombuffer(self._data, field.field.dtype, 1, place)[0])

    def _union(self, field: TableField, tags: int, place: int) -> tuple[Any, Any]:
        if not field.vector:
            return self._member(field, self._data[tags], place)
        start, _ = self._vector(place)
        pairs = [self._member(field, tag, start + 4 * i) for i, tag in enumerate(self._bytes(tags))]
        return [name for name, _ in pairs], [value for _, value in pairs]

    def _member(self, field: TableField, tag: int, place: int) -> tuple[str, Any]:
        for name, member in self._document.unions[field.index].fields.items():
            if member.id == tag:
                is_struct = member.kind == _Kind.Value
                return name, self._item(member, self._follow(place) if is_struct else place)
        return "NONE", None

    def _number(self, place: int) -> int:
        return int.from_bytes(self._data[place : place + 4], "little")

    def _follow(self, place: int) -> int:
        return place + self._number(place)

    def _vector(self, place: int) -> tuple[int, int]:
        start = self._follow(place)
        return start + 4, self._number(start)

    def _bytes(self, place: int) -> bytes:
        start, count = self._vector(place)
        return self._data[start : start + count]


def _default(field: TableField) -> Any:
    """What an absent field reads as, or None if it is left out."""
    if field.vector or field.optional:
        return None
    if field.kind == _Kind.String:
        return field.default_value.decode() or None
    dtype = field.field.dtype
    if field.kind != _Kind.Value or dtype.names:
        return None
    return to_plain(field.field, np.frombuffer(field.default_value or bytes(8), dtype, 1)[0])
