"""Finds components by name and by ref, among the descriptions that the server has sent."""

from __future__ import annotations

import contextlib
import difflib
import functools
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from .._protocol.errors import Error, SchemaChangedError, UnknownComponentError
from .component import Component, Ref
from .descriptions import read_component
from .enums import Enum, Habits


class Names:
    """Full and short names, in any letter case unless that is ambiguous."""

    def __init__(self, components: Iterable[Component]) -> None:
        self.components = list(components)
        self._exact = {c.short_name: c for c in self.components if c.short_name}
        self._exact |= {c.name: c for c in self.components}

    def get(self, name: str, *, exact: bool = False) -> Component | None:
        if exact or name in self._exact:
            return self._exact.get(name)
        alike = {c.name: c for key, c in self._exact.items() if key.lower() == name.lower()}
        return alike.popitem()[1] if len(alike) == 1 else None

    def locate(self, name: str, *, exact: bool = False) -> tuple[Component, str] | None:
        """Parts a name such as `game.Bounds.min.x` into a component and a path."""
        if not isinstance(name, str):
            raise TypeError(f"a component is named by a str, not {name!r}")
        steps = name.split(".")
        for length in range(len(steps), 0, -1):
            if component := self.get(".".join(steps[:length]), exact=exact):
                return component, ".".join(steps[length:])
        return None

    def split(self, name: str) -> tuple[Component, str]:
        if found := self.locate(name, exact=True) or self.locate(name):
            return found
        close = difflib.get_close_matches(name, self._exact, 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise UnknownComponentError(f"the world has no component {name!r}{hint}")


@dataclass
class _Known:
    """What names mean, and those that have been asked for."""

    names: Names = field(default_factory=lambda: Names([]))
    found: dict[str, tuple[Component, str]] = field(default_factory=dict)


class Catalog:
    """A connection's knowledge of the schema. `describe` fetches every description.

    Threads share it with no lock: each call works on the `_Known` that it finds or makes.
    """

    def __init__(self, world: str, describe: Callable[[], list[Any]], habits: Habits) -> None:
        self._world = world
        self.habits = habits
        self._describe = describe
        # `forget` replaces the list, so what a slower thread has fetched does not come back.
        self._known = [_Known()]
        # A ref never changes its layout, so these outlive migrations.
        self._by_ref: dict[Ref, Component] = {}
        self._latest: dict[str, Component] = {}
        # Replaced after each change, so what was worked out under this one can be used until then.
        self.edition = object()

    def refresh(self) -> list[Component]:
        return list(self._fetch().names.components)

    def forget(self) -> None:
        self._known = [_Known()]
        self.edition = object()

    def learn(self, tables: Iterable[Any]) -> list[Component]:
        """Notes the layouts of refs. What names mean changes only with `refresh`."""
        components = [self._adopt(table) for table in tables]
        if components:
            self.edition = object()
        self._latest = latest = self._latest | {each.name: each for each in components}
        return [_with_layouts(each, latest) if each._members else each for each in components]

    def split(self, name: str) -> tuple[Component, str]:
        (known,) = self._known
        if not isinstance(name, str) or name not in known.found:
            if not known.names.locate(name, exact=True):
                known = self._fetch()
            known.found[name] = known.names.split(name)
        return known.found[name]

    def find(self, name: str) -> Component:
        component, path = self.split(name)
        if path:
            raise ValueError(f"{name!r} is not a whole component; name {component.name} alone")
        return component

    def gives(self, template: Component, component: Component) -> bool:
        return any(member.component == component.name for member in template._members) or any(
            self.gives(self.find(base), component) for base in template.extends
        )

    def by_ref(self, ref: Ref) -> Component:
        if ref not in self._by_ref:
            self.learn(self._describe())
        if ref not in self._by_ref:
            raise SchemaChangedError("a component was migrated just after it was read")
        return self._by_ref[ref]

    def adopt_enum(self, enum: Enum) -> Enum:
        """For one that a result describes by itself, apart from any component."""
        enum.mark(self._world, (0, 0), ())
        enum.habits = self.habits
        return enum

    def _adopt(self, table: Any) -> Component:
        component = read_component(table)
        known = self._by_ref.get(component._ref)
        if known and component._enums and len(known._enums) == len(component._enums):
            # Rows that were read earlier share these enums.
            for old, new in zip(known._enums, component._enums, strict=True):
                old.gain(new.values)
            if _attributes_of(known) != _attributes_of(component):
                known = self._by_ref[known._ref] = read_component(table, known._enums)
            return replace(known, short_name=component.short_name)
        holders = list(component._item.enums(component.name)) if component._item else []
        for enum in component._enums:
            paths = (path for path, held in holders if held is enum)
            enum.mark(self._world, component._ref, paths)
            enum.habits = self.habits
            enum.refresh = functools.partial(_refresh_enums, weakref.ref(self))
        self._by_ref[component._ref] = component
        return component

    def _fetch(self) -> _Known:
        place = self._known
        place[0] = known = _Known(Names(self.learn(self._describe())))
        self.edition = object()
        return known


def _attributes_of(component: Component) -> tuple[Any, ...]:
    """What a migration can change while the ref stays."""
    return component.rules, component.spatial, component.sampled


def _with_layouts(template: Component, latest: dict[str, Component]) -> Component:
    names = [member.component for member in template._members]
    return replace(template, _layouts=tuple(latest[name] for name in names if name in latest))


def _refresh_enums(reference: weakref.ref[Catalog]) -> None:
    """Results do not keep their world's connection open."""
    if catalog := reference():
        with contextlib.suppress(Error):
            catalog.learn(catalog._describe())
