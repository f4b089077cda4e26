"""Finds the name that a user meant."""

from __future__ import annotations

from collections.abc import Collection


def match_name(name: object, names: Collection[str], owner: str, noun: str) -> str:
    """Finds a name among others, in any letter case unless that is ambiguous."""
    if isinstance(name, str):
        if name in names:
            return name
        alike = [other for other in names if other.lower() == name.lower()]
        if len(alike) == 1:
            return alike[0]
    raise ValueError(f"{owner} has no {noun} {name!r} (its {noun}s: {', '.join(names) or 'none'})")
