"""Relations, keys, bounds and indexes, as the attributes that a description has for them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from .._protocol.message import Table
from .._protocol.wire import items, text

Policy = Literal["despawn", "remove", "clear", "refuse"]
# A field's rules, in the order of `_OF_FIELDS`. Each value is the server's text, or "" for none.
Rules = tuple[tuple[str, str], ...]

_PREFIX = "ecsd_"
_OF_FIELDS = ("relation", "unique", "index", "min", "max")
RULE_ATTRIBUTES = [_PREFIX + name for name in (*_OF_FIELDS, "spatial")]
SAMPLED_ATTRIBUTE = _PREFIX + "sampled"


def rules_from(values: Mapping[str, str | None]) -> Rules:
    return tuple((name, value) for name in _OF_FIELDS if (value := values.get(name)) is not None)


def axes_in(spelled: str) -> tuple[str, ...]:
    return tuple(spelled.replace(",", " ").split())


def as_options(rules: Rules) -> dict[str, Any]:
    """The keywords of `schema.field` that would declare them."""
    return {
        name: _number(value) if name in ("min", "max") else value or True for name, value in rules
    }


def read_attributes(table: Any) -> dict[str, str]:
    """Those of a field or a component, without their prefix."""
    return {
        text(each.Name()).removeprefix(_PREFIX): text(each.Value())
        for each in items(table, "Attributes")
    }


def write_attributes(rules: Rules) -> list[Table] | None:
    return [Table("Attribute", name=_PREFIX + name, value=value) for name, value in rules] or None


def _number(spelled: str) -> int | float:
    try:
        return int(spelled)
    except ValueError:
        return float(spelled)
