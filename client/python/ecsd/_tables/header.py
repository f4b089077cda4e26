"""Finds what each column of a table that is to be written stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from .._data.catalog import Names
from .._data.columns import follow, join_path
from .._data.component import Component, Field, Struct, item_of
from .._data.handles import HANDLE_PARTS
from .._protocol.errors import UnknownComponentError
from .cells import Cells
from .layout import OWN_COLUMNS

# The columns of one component, by their paths as the schema spells them. A handle has either its
# own path, or that path with `.slot` and with `.generation`.
Paths = dict[str, Cells]

# The paths of the columns `has(Target)` and `capacity(Trail)`.
HAS, CAPACITY = "has()", "capacity()"

# As `to_pandas` spells the columns that are about the entity itself.
_DOTTED = {"entity.name": "name", "entity.ttl": "ttl"}
_DOTTED |= {f"entity.{part}": f"entity.{part}" for part in HANDLE_PARTS}


@dataclass
class Header:
    own: Paths = field(default_factory=dict)
    components: list[tuple[Component, Paths]] = field(default_factory=list)


def read_header(columns: Sequence[Cells], names: Names) -> Header:
    own: Paths = {}
    found: dict[str, tuple[Component, Paths]] = {}
    # There a component may have the bare name of one of the entity's own columns.
    is_dotted = any(cells.name in _DOTTED for cells in columns)
    for cells in columns:
        name = cells.name
        if name in _DOTTED:
            _put(own, _DOTTED[name], cells)
        elif name in OWN_COLUMNS and not (is_dotted and names.get(name, exact=True)):
            _put(own, name, cells)
        else:
            component, path = _locate(name, names)
            _put(found.setdefault(component.name, (component, {}))[1], path, cells)
    for component, paths in found.values():
        if paths.keys() <= {HAS, CAPACITY}:
            (cells,) = paths.values()
            raise ValueError(f"column {cells.name} needs the values of {component.name} beside it")
    return Header(own, list(found.values()))


def element_paths(element: Field, lists: Cells) -> Paths:
    """For the columns into which a list of Arrow's has been taken apart."""
    paths: Paths = {}
    for cells in lists.elements or ():
        path = cells.name.removeprefix(lists.name).removeprefix(".")
        _put(paths, _leaf_path(element, path, lists.name), cells)
    return paths


def _locate(name: str, names: Names) -> tuple[Component, str]:
    if call := re.fullmatch(r"(len|has|capacity)\((.+)\)", name):
        return _locate_fact(name, f"{call[1]}()", call[2], names)
    component, path = _split(name, name, names)
    if component.kind == "value":
        return component, _leaf_path(item_of(component), path, component.name, f"column {name}: ")
    if component.kind == "template":
        raise ValueError(f"column {name} is a template; put its name in a column `template`")
    if path and not (component._item and path.lower() == component._item.name.lower()):
        raise ValueError(f"column {name}: a {component.kind} takes one column, with its own name")
    return component, ""


def _locate_fact(name: str, path: str, heading: str, names: Names) -> tuple[Component, str]:
    """For a column that tells something about a component, and is no part of its value."""
    if path not in (HAS, CAPACITY):
        raise ValueError(
            f"column {heading} was read with `ranges`, so writing it would drop the other "
            f"elements; leave out both it and {name}"
        )
    component, rest = _split(name, heading, names)
    if path == HAS and (rest or component.kind != "value"):
        raise ValueError(f"column {name}: {heading} is not a struct")
    if path == CAPACITY and (rest or component.collection != "array_ring"):
        raise ValueError(f"column {name}: {heading} is not an array ring")
    return component, path


def _split(name: str, heading: str, names: Names) -> tuple[Component, str]:
    try:
        return names.split(heading.removeprefix("."))
    except UnknownComponentError as error:
        raise UnknownComponentError(f"column {name}: {error}") from None


def _leaf_path(whole: Field, path: str, place: str, column: str = "column ") -> str:
    outer, _, part = path.rpartition(".")
    try:
        held, spelled = follow(whole, outer, place)
        if part in HANDLE_PARTS and held.is_handle and not held.length:
            return join_path(spelled, part)
        held, spelled = follow(whole, path, place)
        if held.length or isinstance(held.type, Struct):
            first = _first_leaf(join_path(place, spelled), held)
            raise ValueError(
                f"{join_path(place, spelled)} takes a column for each field, as {first}"
            )
    except ValueError as error:
        raise ValueError(f"{column}{error}") from None
    return spelled


def _first_leaf(name: str, held: Field) -> str:
    name += "[0]" if held.length else ""
    inner: Iterable[Field] = held.type.fields.values() if isinstance(held.type, Struct) else ()
    return next((_first_leaf(f"{name}.{each.name}", each) for each in inner), name)


def _put(paths: Paths, path: str, cells: Cells) -> None:
    if (other := paths.setdefault(path, cells)) is not cells:
        raise ValueError(f"the columns {other.name} and {cells.name} mean the same")
