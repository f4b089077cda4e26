"""The values in an event's columns, each in the layout of its time."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._data.catalog import Names
from .._data.columns import follow
from .._data.component import Component, Field, item_of, key_of
from .._data.descriptions import SCALARS
from .._data.document_reader import read_document
from .._data.handles import Handle
from .._data.values import to_plain
from .._protocol.wire import Array, byte_vector, text
from .._results.rows import Entity


class Cells:
    """One component, or one field of it, for each entity of an event."""

    def __init__(self, table: Any, descriptions: Sequence[Component], count: int = 1) -> None:
        self.component = descriptions[table.Component().Id()]
        self.path = text(table.Field())
        self.data = byte_vector(table.DataAsNumpy())
        self._count = 1 if table.Uniform() else count
        self._offsets = table.OffsetsAsNumpy() if table.OffsetsLength() else None

    @property
    def key(self) -> str:
        return key_of(self.component) + ("." + self.path if self.path else "")

    @property
    def field(self) -> Field | None:
        """Its layout, if it is a struct or a field of one."""
        if self.component.kind != "value" or "@" in self.path:
            return None
        return follow(item_of(self.component), self.path, self.component.name)[0]

    def plain(self, row: int = 0) -> Any:
        """As from `get`."""
        component, data = self.component, self._bytes(row if self._count > 1 else 0)
        if field := self.field:
            values = data.view(field.dtype)
            return to_plain(field, values if field.length else values[0])
        if component.kind == "collection":
            return to_plain(item_of(component), data.view(component.dtype))
        if component._document:
            return read_document(component._document, data.tobytes())
        if component.kind == "text":
            return data.tobytes().decode()
        # What is left of a struct is bytes that make up no field.
        return True if component.kind == "tag" else data.tobytes()

    def _bytes(self, row: int) -> Array:
        if self._offsets is not None:
            return self.data[self._offsets[row] : self._offsets[row + 1]]
        size = len(self.data) // max(self._count, 1)
        return self.data[row * size : (row + 1) * size]


def to_entity(
    columns: Sequence[Cells], handle: Handle, row: int = 0, name: str | None = None
) -> Entity:
    entity = Entity((each.key, each.plain(row)) for each in columns)
    entity.handle, entity.name = handle, name
    entity._names = Names(each.component for each in columns if not each.path)
    return entity


def read_parameter(table: Any) -> Any:
    data = byte_vector(table.DataAsNumpy())
    if table.Text():
        offsets = table.OffsetsAsNumpy() if table.OffsetsLength() else [0]
        if not table.List():
            return data.tobytes().decode()
        return [data[start:stop].tobytes().decode() for start, stop in itertools.pairwise(offsets)]
    field = Field("", SCALARS[table.Type()])
    values = np.asarray(data).view(field.dtype)
    if table.Width() > 1:
        values = values.reshape(-1, table.Width())
    return to_plain(field, values if table.List() else values[0])
