"""Works out declared templates, once the components that they name are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ._catalog import Names
from ._columns import Columns
from ._component import Component, Member
from ._handles import Spawns
from ._planner import NO_VALUE
from ._wire import snake_case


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
    if not any(isinstance(each, Template) for each in declared):
        return components
    known = {component.name: component for component in existing()}
    taken = {component.short_name: component.name for component in known.values()}
    for component in components:
        short = component.name.rpartition(".")[2]
        owns_it = taken.setdefault(short, component.name) == component.name
        known[component.name] = replace(component, short_name=short if owns_it else "")
    names = Names(known.values())
    return [each if isinstance(each, Component) else _recipe(each, names) for each in declared]


def _recipe(template: Template, names: Names) -> Component:
    members: dict[str, Member] = {}
    for name, value in template.values:
        component, path = names.split(name)
        if component.name not in members:
            label = snake_case(component.short_name or component.name).replace(".", "_")
            members[component.name] = Member(label, component.name, [])
        if value is NO_VALUE and not path:
            continue
        for column in Columns(None, Spawns()).of(component, path, value):
            fields = column.fields
            capacity = int(fields.get("capacities", [0])[0])
            if component.kind != "tag":
                initial = (fields.get("field", ""), fields["data"].tobytes(), capacity)
                members[component.name].values.append(initial)
    bases = tuple(names.split(base)[0].name for base in template.extends)
    return Component(template.name, "template", extends=bases, _members=tuple(members.values()))
