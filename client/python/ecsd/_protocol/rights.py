"""What a connection's token allows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .wire import items, text


@dataclass(frozen=True, kw_only=True)
class Rights:
    """`read` and `write` have components as the token spells them.

    Either is None if the token has all, or more than a greeting has room to name.
    """

    # The token's name, or "" if the server has no tokens.
    token: str
    read: frozenset[str] | None
    write: frozenset[str] | None
    # The words of `ecsctl token add --may`.
    may: frozenset[str]


def read_rights(table: Any) -> Rights:
    def words(field: str) -> frozenset[str]:
        return frozenset(map(text, items(table, field)))

    return Rights(
        token=text(table.Token()),
        read=None if table.ReadAll() or table.ReadUnlisted() else words("Read"),
        write=None if table.WriteAll() or table.WriteUnlisted() else words("Write"),
        may=words("May"),
    )
