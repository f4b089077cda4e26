"""Moments in a world's history."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ._log import to_datetime
from ._wire import id_text, items, text


@dataclass(frozen=True, kw_only=True)
class Moment:
    """After a seek or a step it also has the request that led to it, if that is known."""

    sequence: int
    time: datetime
    client: str
    client_id: str
    address: str
    note: str
    # What it did, as lines for a person. Their wording may change.
    commands: tuple[str, ...]


def read_moment(table: Any) -> Moment:
    client_id = table.ClientId()
    return Moment(
        sequence=table.Sequence(),
        time=to_datetime(table.TimeUs()),
        client=text(table.Client()),
        client_id=id_text(client_id) if client_id and (client_id.High() or client_id.Low()) else "",
        address=text(table.Address()),
        note=text(table.Note()),
        commands=tuple(map(text, items(table, "Commands"))),
    )
