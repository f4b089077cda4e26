"""What the server says of a component, and the NumPy dtype that follows from it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from .enums import Enum
from .handles import HANDLE
from .rules import Rules, as_options

Kind = Literal["tag", "value", "text", "collection", "document", "template"]
CollectionKind = Literal["queue", "fixed_ring", "fixed_list", "list", "array_ring"]
Ref = tuple[int, int]
T = TypeVar("T")


class _kept(Generic[T]):
    """`cached_property` without its lock in Python 3.11, which may be held at a fork."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute

    def __get__(self, owner: Any, kind: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        value: T = vars(owner).setdefault(self._compute.__name__, self._compute(owner))
        return value


def _without_dtype(kept: object) -> dict[str, Any]:
    """A dtype would come out of a pickle without the marks of its enums."""
    return {name: value for name, value in vars(kept).items() if name != "dtype"}


@dataclass(frozen=True)
class Field:
    """A field of a struct or table, or a collection's element."""

    name: str
    type: np.dtype[Any] | Enum | Struct
    offset: int = 0
    length: int = 0  # Of a fixed array, or 0.
    was: str = ""
    init: bytes = b""
    rules: Rules = ()

    @_kept
    def dtype(self) -> np.dtype[Any]:
        """That of one item, if this is a fixed array."""
        return self.type.dtype if isinstance(self.type, Enum | Struct) else self.type

    def __getstate__(self) -> dict[str, Any]:
        return _without_dtype(self)

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.length,) if self.length else ()

    @_kept
    def is_handle(self) -> bool:
        return isinstance(self.type, np.dtype) and self.type == HANDLE

    @_kept
    def holds_handles(self) -> bool:
        if isinstance(self.type, Struct):
            return any(inner.holds_handles for inner in self.type.fields.values())
        return self.is_handle

    @_kept
    def holds_enums(self) -> bool:
        return any(self.enums(""))

    def enums(self, path: str) -> Iterator[tuple[str, Enum]]:
        """Those that it holds at any depth, each with its path after this one."""
        if isinstance(self.type, Enum):
            yield path, self.type
        elif isinstance(self.type, Struct):
            for name, inner in self.type.fields.items():
                yield from inner.enums(f"{path}.{name}")

    def ruled(self, path: str) -> Iterator[tuple[str, Rules]]:
        """The rules that it holds at any depth, each with its path from this one's."""
        if self.rules:
            yield path, self.rules
        if isinstance(self.type, Struct):
            for name, inner in self.type.fields.items():
                yield from inner.ruled(f"{path}.{name}" if path else name)

    @property
    def alignment(self) -> int:
        if isinstance(self.type, Struct):
            return self.type.alignment
        return 4 if self.is_handle else self.dtype.itemsize


@dataclass(frozen=True)
class Struct:
    name: str
    size: int
    alignment: int
    fields: dict[str, Field]

    def __getstate__(self) -> dict[str, Any]:
        return _without_dtype(self)

    @_kept
    def dtype(self) -> np.dtype[Any]:
        fields = self.fields.values()
        layout: Any = {
            "names": list(self.fields),
            "formats": [(f.dtype, f.shape) for f in fields],
            "offsets": [f.offset for f in fields],
            "itemsize": self.size,
        }
        dtype: np.dtype[Any] = np.dtype(layout)
        return dtype


@dataclass(frozen=True)
class TableField:
    """A field of a document's table, or a member of a union. See `TableField` in the protocol."""

    field: Field
    kind: int
    id: int
    vector: bool
    index: int
    default_value: bytes
    optional: bool
    required: bool
    deprecated: bool
    alignment: int


@dataclass(frozen=True)
class TableType:
    name: str
    fields: dict[str, TableField]


@dataclass(frozen=True)
class Document:
    tables: list[TableType]
    unions: list[TableType]
    identifier: str


@dataclass(frozen=True)
class Member:
    """A template's component, with its values as (field path, bytes, ring length)."""

    name: str
    component: str
    values: list[tuple[str, bytes, int]]


@dataclass(frozen=True, match_args=False)
class Component:
    """The description of a component or a template. Attributes with an underscore are private."""

    name: str
    kind: Kind
    sparse: bool = False
    collection: CollectionKind | None = None
    capacity: int = 0
    extends: tuple[str, ...] = ()
    was: str = ""
    short_name: str = field(default="", compare=False)
    spatial: tuple[str, ...] = ()
    sampled: timedelta | None = None
    # It was declared with `sampled=False`, which is more than to say nothing.
    _ends_sampling: bool = field(default=False, compare=False, repr=False)
    # A value's struct, a collection's element, or a text's byte.
    _item: Field | None = field(default=None, repr=False)
    _document: Document | None = field(default=None, repr=False)
    _members: tuple[Member, ...] = field(default=(), repr=False)
    # For a template: the components whose layouts its members' bytes have.
    _layouts: tuple[Component, ...] = field(default=(), compare=False, repr=False)
    _enums: tuple[Enum, ...] = field(default=(), compare=False, repr=False)
    _ref: Ref = field(default=(0, 0), compare=False, repr=False)

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of a value, or of a collection's element."""
        if self.kind not in ("value", "collection"):
            raise TypeError(f"{self.name} is a {self.kind}, and has no dtype")
        return item_of(self).dtype

    @property
    def rules(self) -> dict[str, dict[str, Any]]:
        """For each field that has any, by its path: the keywords of `schema.field` for them."""
        ruled = self._item.ruled(self._item.name) if self._item else ()
        return {path: as_options(rules) for path, rules in ruled}


def item_of(component: Component) -> Field:
    assert component._item is not None
    return component._item


def key_of(component: Component) -> str:
    """The name under which results hold a component."""
    return component.short_name or component.name
