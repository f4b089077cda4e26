"""Works out declared templates, once the components that they name are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._data.catalog import Names
from .._data.columns import Columns, follow
from .._data.component import Component, Member, item_of
from .._data.document_reader import read_document
from .._data.handles import Spawns
from .._protocol.wire import snake_case
from .planner import NO_VALUE


@dataclass(frozen=True)
class Template:
    """What `schema.template` returns."""

    name: str
    extends: tuple[str, ...]
    values: list[tuple[str, Any]]


def work_out(
    declared: Sequence[Component | Template], existing: Callable[[], list[Component]]
) -> list[Component]:
    """Templates may name what is declared beside them, or what the world has already."""
    for each in declared:
        if not isinstance(each, Component | Template):
            raise TypeError(f"give what `ecsd.schema` or `describe` returns, not {each!r}")
    components = [
        c if isinstance(c, Component) else Component(c.name, "template") for c in declared
    ]
    if not any(isinstance(each, Template) or each._layouts for each in declared):
        return components
    known = {component.name: component for component in existing()}
    taken = {component.short_name: component.name for component in known.values()}
    for component in components:
        short = component.name.rpartition(".")[2]
        owns_it = taken.setdefault(short, component.name) == component.name
        known[component.name] = replace(component, short_name=short if owns_it else "")
    names = Names(known.values())
    return [
        _brought_up_to_date(each, names) if isinstance(each, Component) else _recipe(each, names)
        for each in declared
    ]


def _recipe(template: Template, names: Names) -> Component:
    members: dict[str, Member] = {}
    for name, value in template.values:
        component, path = names.split(name)
        if component.name not in members:
            label = snake_case(component.short_name or component.name).replace(".", "_")
            members[component.name] = Member(label, component.name, [])
        if value is NO_VALUE and not path:
            continue
        members[component.name].values.extend(_initial_values(component, path, value))
    bases = tuple(names.split(base)[0].name for base in template.extends)
    return Component(template.name, "template", extends=bases, _members=tuple(members.values()))


def _initial_values(component: Component, path: str, value: Any) -> list[tuple[str, bytes, int]]:
    columns = [each.fields for each in Columns(None, Spawns()).of(component, path, value)]
    return [
        (each.get("field", ""), each["data"].tobytes(), int(each.get("capacities", [0])[0]))
        for each in columns
        if component.kind != "tag"
    ]


def _brought_up_to_date(template: Component, names: Names) -> Component:
    """A template that was described holds bytes, whose layouts may have changed since."""
    layouts = {each.name: each for each in template._layouts}
    members = []
    for member in template._members:
        old, new = layouts.get(member.component), names.get(member.component, exact=True)
        if old and new and (old._item, old._document) != (new._item, new._document):
            given = [(each[0], _decoded(old, *each)) for each in member.values]
            values = [initial for each in given for initial in _initial_values(new, *each)]
            members.append(replace(member, values=values))
        else:
            members.append(member)
    return replace(template, _members=tuple(members))


def _decoded(component: Component, path: str, data: bytes, capacity: int) -> Any:
    if component._document:
        return read_document(component._document, data)
    if component.kind == "text":
        return data.decode()
    field, _ = follow(item_of(component), path, component.name)
    array = np.frombuffer(data, field.dtype)
    if component.kind == "value":
        return array.reshape(field.shape)
    return {field.name: array, "capacity": capacity} if capacity else array
