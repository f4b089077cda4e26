"""What reads return: columns for many entities, or a dict for one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.catalog import Names
from .._data.component import Component, Field, item_of, key_of
from .._data.gaps import with_gaps
from .._data.handles import HANDLE, Handle
from .._data.parts import (
    Part,
    is_everywhere,
    join_handles,
    join_names,
    join_present,
    join_ttls,
    join_values,
)
from .._data.ragged import Encoded
from .._data.values import to_plain
from .._protocol.wire import Array
from .._tables.arrow import to_arrow_table
from .._tables.data_frames import to_data_frame
from .._tables.layout import Column, heading_of, is_all_handles
from .._transport.command import NO_SKIPS
from .explanation import Explanation


@dataclass(frozen=True, eq=False, kw_only=True)
class Applied:
    """What a write did: its count, and the targets that `skip` passed over.

    `skipped` has the fields `handle`, which is null for an unknown name; `index`, a place among
    the targets; and `reason`, the `code` of the `Error` that it would have raised.

    `ttls_kept` counts the rows of a table that give more time to live than their entities keep.
    """

    count: int
    skipped: Array
    ttls_kept: int = 0


class Entity(dict[str, Any]):
    """An entity's components as plain values, under their short names. Any spelling finds one."""

    handle: Handle
    name: str | None = None
    ttl: float | None = None
    _names = Names([])

    def __contains__(self, name: object) -> bool:
        return super().__contains__(self._key(name))

    def __missing__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self[self._key(name)]

    def get(self, name: str, default: Any = None, /) -> Any:
        return super().get(self._key(name), default)

    def _key(self, name: Any) -> Any:
        if super().__contains__(name) or not isinstance(name, str):
            return name
        component = self._names.get(name)
        return name if component is None else key_of(component)


class Rows:
    """Entities in columns. The arrays are the caller's own, and changing them sends nothing.

    `names`, `ttls` and `explanation` are None unless they were asked for.
    """

    handles: Array
    names: Sequence[str] | None
    ttls: Array | None
    skipped: Array
    explanation: Explanation | None = None

    def __init__(
        self,
        parts: Sequence[Part],
        components: Sequence[Component],
        *,
        names: bool = False,
        ttls: bool = False,
        skipped: Array | None = None,
        removals: bool = False,
    ) -> None:
        self.handles = join_handles(parts)
        self.names = join_names(parts) if names else None
        self.ttls = join_ttls(parts) if ttls else None
        self.skipped = NO_SKIPS if skipped is None else skipped
        self._components = {key_of(component): component for component in components}
        self._names = Names(components)
        self._values: dict[str, Any] = {key_of(c): join_values(parts, c) for c in components}
        # For a component that every row has, `has` makes it on demand.
        self._present = {
            key_of(c): join_present(parts, c) for c in components if not is_everywhere(parts, c)
        }
        self._gaps = {
            key: {self._components[key].name: ~present}
            for key, present in self._present.items()
            if not present.all()
        }
        self._removals = removals

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An array comes out of a pickle without the marks of its enums."""
        vars(self).update(state)
        for key, component in self._components.items():
            if component.kind == "value":
                self._values[key] = self._values[key].view(component.dtype)
            elif component.kind == "collection":
                self._values[key].values = self._values[key].values.view(component.dtype)

    @property
    def components(self) -> list[str]:
        return list(self._components)

    def __len__(self) -> int:
        return len(self.handles)

    def __contains__(self, component: str) -> bool:
        return self._names.get(component) is not None

    def __getitem__(self, component: str) -> Any:
        """A structured array; or booleans for a tag, a `Ragged`, or a sequence of str or dict.

        The rows that lack the component cannot be written back to it: pick the others with `has`.
        """
        key = self._key(component)
        if self._components[key].kind != "document":
            for enum in self._components[key]._enums:
                enum.note_read()
        return (
            with_gaps(self._values[key], self._gaps[key])
            if key in self._gaps
            else self._values[key]
        )

    def has(self, component: str) -> Array:
        """Which rows have the component. The others hold zeros, or an empty value."""
        return self._has(self._key(component))

    def __iter__(self) -> Iterator[Entity]:
        return map(self._entity, range(len(self)))

    def __repr__(self) -> str:
        return f"<Rows: {len(self)} with {', '.join(self._components) or 'handles only'}>"

    def to_pandas(self) -> Any:
        """A `DataFrame` with a column for each field. Its index is the place in `handles`."""
        return to_data_frame(self._columns(for_arrow=False))

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with a column for each field, and nulls for what is absent."""
        return to_arrow_table(self._columns(for_arrow=True))

    def _columns(self, *, for_arrow: bool) -> Iterator[Column]:
        # The dots keep the entity's own columns apart from a component that has such a name.
        prefix = "" if for_arrow else "entity."
        yield Column("entity", self.handles, Field("", HANDLE))
        if isinstance(self.names, Encoded):
            yield Column(prefix + "name", self.names, present=np.diff(self.names.offsets) > 0)
        if self.ttls is not None:
            yield Column(prefix + "ttl", self.ttls, present=self.ttls != np.inf)
        for key, component in self._components.items():
            name, values = (
                heading_of(component) if for_arrow else key_of(component),
                self._values[key],
            )
            if component.kind == "tag":
                yield Column(name, values)
                continue
            has_field = component.kind in ("value", "collection")
            field = item_of(component) if has_field else None
            yield Column(name, values, field, self._present.get(key))
            if for_arrow and component.kind == "value" and is_all_handles(item_of(component)):
                # Null handles alone would look like no component.
                yield Column(f"has({name})", self._has(key))
            if component.collection == "array_ring":
                lengths = np.full(len(values), component.capacity, np.uint32)
                if values.capacities is not None:
                    lengths = np.where(values.capacities == 0, lengths, values.capacities)
                yield Column(
                    f"capacity({name})", lengths, Field("", lengths.dtype), self._present.get(key)
                )
            if component.kind == "collection" and values.sizes is not None:
                sizes = Field("", values.sizes.dtype)
                yield Column(f"len({name})", values.sizes, sizes, self._present.get(key))

    def _has(self, key: str) -> Array:
        if key not in self._present:
            self._present[key] = np.ones(len(self), bool)
        return self._present[key]

    def _key(self, name: str) -> str:
        component = self._names.get(name) if isinstance(name, str) else None
        if component is None:
            raise KeyError(f"{name!r} is not a component of these rows: {self.components}")
        return key_of(component)

    def _entity(self, row: int) -> Entity:
        entity = Entity()
        entity.handle, entity._names = Handle.of(self.handles[row]), self._names
        if self.names is not None:
            entity.name = self.names[row] or None
        if self.ttls is not None and self.ttls[row] != np.inf:
            entity.ttl = float(self.ttls[row])
        for key, component in self._components.items():
            if self._has(key)[row]:
                entity[key] = plain_value(component, self._values[key][row])
            elif self._removals:
                entity[key] = None
        return entity


def plain_value(component: Component, value: Any) -> Any:
    if component.kind in ("value", "collection"):
        return to_plain(item_of(component), value)
    return True if component.kind == "tag" else value
