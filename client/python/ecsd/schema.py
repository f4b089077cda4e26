"""Declares components for `World.define` and `World.migrate`.

A field's type is a NumPy dtype or anything that makes one, `ecsd.HANDLE`, an `enum`, a `struct`,
or `(type, length)` for a fixed array. `Enum`, `Field` and `Template` are for annotations: their
constructors and members are private.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import DTypeLike

from ._commands.planner import Values, given_values
from ._commands.targets import listed
from ._commands.templates import Template
from ._data.component import CollectionKind, Component, Struct, item_of
from ._data.component import Field as _Field
from ._data.descriptions import SCALARS
from ._data.enums import Enum
from ._data.handles import HANDLE, Spawns
from ._data.numbers import to_numbers, whole
from ._data.rules import Policy, axes_in, rules_from
from ._data.spelling import match_name
from ._data.values import to_one
from ._protocol.message import need_text
from ._protocol.times import Interval, to_interval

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


def struct(
    name: str,
    fields: Any,
    *,
    sparse: bool = False,
    was: str = "",
    spatial: str | Sequence[str] = (),
    sampled: Interval | Literal[False] | None = None,
) -> Component:
    """A value component, from a structured dtype or a dict of field types.

    The layout is FlatBuffers' own, whatever the dtype's: see the result's `dtype`.
    `spatial` names two or three number fields, along which the server indexes the entities.
    With `sampled`, such as `"1s"`, its values are journaled at most that often. None leaves that
    as the world has it, and False ends it.
    """
    item = _Field("", _struct(name, fields))
    axes = axes_in(",".join(need_text(axis, "spatial") for axis in listed(spatial)))
    return Component(
        need_text(name, "name"),
        "value",
        sparse,
        was=was,
        spatial=axes,
        sampled=None if sampled is None or sampled is False else to_interval(sampled, "sampled"),
        _ends_sampling=sampled is False,
        _item=item,
    )


def tag(name: str, *, sparse: bool = False, was: str = "") -> Component:
    return Component(need_text(name, "name"), "tag", sparse, was=was)


def text(
    name: str,
    *,
    field: str = "text",
    sparse: bool = False,
    was: str = "",
    unique: bool = False,
    index: bool = False,
) -> Component:
    item = _field(name, field, Field(np.uint8, unique=unique, index=index))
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
    relation: Policy | None = None,
) -> Component:
    """`capacity` is the size of a fixed collection, or the default length of an array ring.

    `relation` is for a collection of handles, and is as in `field`.
    """
    element = element if relation is None else Field(element, relation=relation)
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
    underlying = _scalar(_dtype(dtype), name)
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


def field(
    type: Any,
    *,
    was: str = "",
    init: Any = None,
    relation: Policy | None = None,
    unique: bool = False,
    index: bool = False,
    min: float | None = None,
    max: float | None = None,
) -> Field:
    """A field type with hints for a migration, or with rules for the server to keep.

    `was` is its old name, and `init` its first value if it is new.
    `relation` keeps a handle null or alive, and says what a despawn of its target does.
    `unique` makes it a key, `index` keeps the entities in its order, and `min` and `max` bound it.
    """
    return Field(type, was, init, relation, unique, index, min, max)


@dataclass(frozen=True)
class Field:
    """What `field` returns."""

    type: Any
    was: str = ""
    init: Any = None
    relation: Policy | None = None
    unique: bool = False
    index: bool = False
    min: float | None = None
    max: float | None = None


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
        rules = rules_from(dict(inner.rules) | _spelled_rules(given, inner, place))
        return replace(inner, was=given.was or inner.was, init=init or inner.init, rules=rules)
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
        given = _dtype(given)
        if given.subdtype:
            return _field(owner, name, given.subdtype)
        if given == HANDLE or not given.names:
            return _Field(name, _scalar(given, place))
    return _Field(name, _struct(f"{owner}_{name}", given))


def _spelled_rules(given: Field, held: _Field, place: str) -> dict[str, str]:
    """The server says whether each may stand on such a field."""
    rules = {name: "" for name in ("unique", "index") if getattr(given, name)}
    if given.relation is not None:
        policy = need_text(given.relation, f"{place}: relation")
        rules["relation"] = match_name(policy, get_args(Policy), f"{place}: a relation", "policy")
    for name in "min", "max":
        if (bound := getattr(given, name)) is None:
            continue
        if held.dtype.kind not in "iuf" or np.ndim(bound):
            raise TypeError(f"{place}: {name} takes one number, and is for a field of numbers")
        # The shortest text that reads back as the same value of the field's type.
        rules[name] = str(to_numbers(bound, held.dtype, f"{place}: {name}")[()]).removesuffix(".0")
    return rules


def _dtype(given: Any) -> np.dtype[Any]:
    """On Windows, NumPy 1 would take `int` for 32 bits."""
    return np.dtype(np.int64 if given is int else given)


def _scalar(dtype: np.dtype[Any], place: str) -> np.dtype[Any]:
    little = dtype.newbyteorder("<")
    if little not in SCALARS:
        raise TypeError(f"{place}: {dtype} is not a bool, an integer, float32 or float64")
    return SCALARS[SCALARS.index(little)]
