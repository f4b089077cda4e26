"""Declares components for `World.define` and `World.migrate`.

A field's type is a NumPy dtype or anything that makes one, `ecsd.HANDLE`, an `enum`, a `struct`,
or `(type, length)` for a fixed array. `Enum`, `Field` and `Template` are for annotations: their
constructors and members are private.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
from numpy.typing import DTypeLike

from ._component import CollectionKind, Component, Struct, item_of
from ._component import Field as _Field
from ._descriptions import SCALARS
from ._enums import Enum
from ._handles import HANDLE, Spawns
from ._message import need_text
from ._numbers import to_numbers, whole
from ._planner import Values, given_values
from ._spelling import match_name
from ._targets import listed
from ._templates import Template
from ._values import to_one

__all__ = [
    "Enum",
    "Field",
    "Template",
    "collection",
    "enum",
    "field",
    "struct",
    "tag",
    "template",
    "text",
]


def struct(name: str, fields: Any, *, sparse: bool = False, was: str = "") -> Component:
    """A value component, from a structured dtype or a dict of field types.

    The layout is FlatBuffers' own, whatever the dtype's: see the result's `dtype`.
    """
    item = _Field("", _struct(name, fields))
    return Component(need_text(name, "name"), "value", sparse, was=was, _item=item)


def tag(name: str, *, sparse: bool = False, was: str = "") -> Component:
    return Component(need_text(name, "name"), "tag", sparse, was=was)


def text(name: str, *, field: str = "text", sparse: bool = False, was: str = "") -> Component:
    item = _Field(field, np.dtype(np.uint8))
    return Component(need_text(name, "name"), "text", sparse, was=was, _item=item)


def collection(
    name: str,
    element: Any,
    kind: CollectionKind = "list",
    capacity: int = 0,
    *,
    field: str = "items",
    sparse: bool = False,
    was: str = "",
) -> Component:
    """`capacity` is the size of a fixed collection, or the default length of an array ring."""
    known: Any = match_name(kind, get_args(CollectionKind), "a collection", "kind")
    size = whole(capacity, "capacity", "<u4") or 0
    item = _field(need_text(name, "name"), field, element)
    return Component(name, "collection", sparse, known, size, was=was, _item=item)


def template(
    name: str, /, *parts: Values, extends: str | Iterable[str] = (), **values: Any
) -> Template:
    """A recipe for spawning. It takes components as `World.spawn` does."""
    return Template(need_text(name, "name"), listed(extends), list(given_values(parts, values)))


def enum(
    name: str,
    values: Sequence[str] | Mapping[str, int],
    dtype: DTypeLike = "u1",
    *,
    flags: bool = False,
    renamed: Mapping[str, str] | None = None,
) -> Enum:
    """A field type. Listed names count from 0 or, as flags, take a bit each.

    `renamed` is for a migration, and maps the old names of values to their new ones.
    """
    underlying = _scalar(np.dtype(dtype), name)
    if not isinstance(values, Mapping):
        if len(set(values)) < len(values) or isinstance(values, str):
            raise ValueError(f"{name} takes a list of different names")
        values = {label: 1 << i if flags else i for i, label in enumerate(values)}
    numbers = {k: int(to_numbers(v, underlying, f"{name}.{k}")) for k, v in values.items()}
    was: dict[str, str] = {}
    for old, new in (renamed or {}).items():
        if new not in numbers:
            raise ValueError(f"{name}: {old!r} is renamed to {new!r}, which it does not declare")
        if new in was:
            raise ValueError(f"{name}: {new} cannot have been both {was[new]} and {old}")
        was[new] = need_text(old, f"an old name in {name}")
    return Enum(need_text(name, "name"), underlying, bool(flags), numbers, was=was)


def field(type: Any, *, was: str = "", init: Any = None) -> Field:
    """A field type with hints for a migration: its old name, or its first value if it is new."""
    return Field(type, was, init)


@dataclass(frozen=True)
class Field:
    """What `field` returns."""

    type: Any
    was: str
    init: Any


def _struct(name: str, fields: Any) -> Struct:
    if not isinstance(fields, Mapping):
        dtype = np.dtype(fields)
        if not dtype.names:
            raise TypeError(f"{name} needs named fields, and the dtype {dtype} has none")
        fields = {each: dtype[each] for each in dtype.names}
    placed, size, alignment = {}, 0, 1
    for each, given in fields.items():
        inner = _field(name, need_text(each, f"a field's name in {name}"), given)
        size += -size % inner.alignment
        placed[each] = replace(inner, offset=size)
        size += inner.dtype.itemsize * (inner.length or 1)
        alignment = max(alignment, inner.alignment)
    return Struct(name, size + -size % alignment, alignment, placed)


def _field(owner: str, name: str, given: Any) -> _Field:
    place = f"{owner}.{name}"
    if isinstance(given, Field):
        inner = _field(owner, name, given.type)
        init = b"" if given.init is None else to_one(inner, given.init, place, Spawns())
        return replace(inner, was=given.was, init=init)
    if isinstance(given, Enum):
        return _Field(name, given)
    if isinstance(given, Component):
        if given.kind != "value":
            raise TypeError(f"{place} cannot hold {given.name}, which is a {given.kind}")
        return _Field(name, item_of(given).type)
    if isinstance(given, tuple) and len(given) == 2:
        inner, shape = _field(owner, name, given[0]), np.atleast_1d(given[1])
        if inner.length or len(shape) != 1 or shape[0] < 1:
            raise TypeError(f"{place}: an array has one dimension, and at least one item")
        return replace(inner, length=whole(shape[0], place, "<u4") or 0)
    if given is None:
        raise TypeError(f"{place} needs a type")
    if not isinstance(given, Mapping):
        given = np.dtype(given)
        if given.subdtype:
            return _field(owner, name, given.subdtype)
        if given == HANDLE or not given.names:
            return _Field(name, _scalar(given, place))
    return _Field(name, _struct(f"{owner}_{name}", given))


def _scalar(dtype: np.dtype[Any], place: str) -> np.dtype[Any]:
    little = dtype.newbyteorder("<")
    if little not in SCALARS:
        raise TypeError(f"{place}: {dtype} is not a bool, an integer, float32 or float64")
    return SCALARS[SCALARS.index(little)]
