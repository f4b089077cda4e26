"""What `define` and `migrate` return."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._data.component import Component
from .._data.handles import Handle, read_handle
from .._protocol.features import Feature
from .._protocol.wire import text


@dataclass(frozen=True, kw_only=True)
class Defined:
    """`count` of `components` were new or changed."""

    count: int
    components: tuple[Component, ...]


@dataclass(frozen=True, kw_only=True)
class SchemaChange:
    """One step of a migration. `lossy_entities` lose data, and `loss` is the first one's.

    With no lossy entities, `loss` is what the template `component` loses.
    """

    component: str
    text: str
    entities: int
    lossy_entities: int
    first_lossy_entity: Handle | None
    loss: str


@dataclass(frozen=True, kw_only=True)
class Migrated:
    """`count` is the number of changes.

    `plan` is empty, whatever the count, if the first reply was lost with a connection.
    `components` is empty after a dry run.
    """

    count: int
    plan: tuple[SchemaChange, ...]
    components: tuple[Component, ...]


def renames_values(component: object) -> bool:
    """Whether it is a component with an enum that was given `renamed`."""
    item = component._item if isinstance(component, Component) else None
    return item is not None and any(enum.was for _, enum in item.enums(""))


def needs_of(declared: Sequence[object]) -> list[Feature]:
    """A server that cannot keep attributes would ignore them."""
    components = [each for each in declared if isinstance(each, Component)]
    needs = [Feature.sampled] if any(each.sampled for each in components) else []
    if any(each.rules or each.spatial for each in components):
        needs.append(Feature.field_attributes)
    return needs


def read_change(table: Any) -> SchemaChange:
    lossy = table.LossyEntities()
    return SchemaChange(
        component=text(table.Component()),
        text=text(table.Text()),
        entities=table.Entities(),
        lossy_entities=lossy,
        first_lossy_entity=read_handle(table.FirstLossyEntity()) if lossy else None,
        loss=text(table.Loss()),
    )
