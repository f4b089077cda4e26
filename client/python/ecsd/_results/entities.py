"""Reads an answer's one entity, with no `Rows` in between."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._data.catalog import Catalog, Names
from .._data.component import Component, Ref, item_of, key_of
from .._data.packing import unpack_handle, unpacker
from .._data.parts import Part, join_values
from .._protocol.memo import Memo
from .._transport.command import Answer
from .rows import Entity, plain_value

_Read = Callable[[Part], Any]


class EntityReader:
    """Works out once how to read each set of components that it meets."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._known: Memo[tuple[Ref, ...], tuple[Names, dict[str, _Read]]] = Memo()

    def read(self, answer: Answer) -> Entity:
        """The entity must have every column of the answer."""
        (part,) = answer.parts
        refs = tuple(part.columns)
        entity = Entity()
        entity._names, readers = self._known.get(refs) or self._learn(refs)
        entity.handle = unpack_handle(part.handles)
        if part.names:
            entity.name = part.names.data.tobytes().decode() or None
        if part.ttls_us is not None and (ttl_us := int(part.ttls_us[0])) >= 0:
            entity.ttl = ttl_us / 1e6
        for key, read in readers.items():
            entity[key] = read(part)
        return entity

    def _learn(self, refs: tuple[Ref, ...]) -> tuple[Names, dict[str, _Read]]:
        components = list(map(self._catalog.by_ref, refs))
        readers = {key_of(component): _reader(component) for component in components}
        return self._known.keep(refs, (Names(components), readers))


def _reader(component: Component) -> _Read:
    ref = component._ref
    if component.kind == "value":
        unpack = unpacker(item_of(component))
        return lambda part: unpack(part.columns[ref].data)
    if component.kind == "text":
        return lambda part: part.columns[ref].data.tobytes().decode()
    if component.kind == "tag":
        return lambda _: True
    return lambda part: plain_value(component, join_values([part], component)[0])
