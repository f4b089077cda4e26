"""Moments in a world's history."""

from __future__ import annotations

import numbers
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from .times import duration_text, to_datetime
from .wire import id_text, items, text


@dataclass(frozen=True, kw_only=True)
class Moment:
    """After a seek or a step it also has the request that led to it, if that is known."""

    sequence: int
    time: datetime
    # The name of the token that the server checked, or "". The client only claimed its own name.
    token: str
    client: str
    client_id: str
    address: str
    note: str
    # What it did, as lines for a person. Their wording may change.
    commands: tuple[str, ...]


# A sequence number, a label, a time, how long ago, or what `mark` returned.
When = int | str | datetime | timedelta | Moment


def moment_text(moment: When, place: str) -> str:
    """As the server reads it."""
    if isinstance(moment, Moment):
        return str(moment.sequence)
    if isinstance(moment, datetime):
        if moment.utcoffset() is None:
            raise ValueError(f"{place}: {moment} has no time zone; `astimezone()` gives it yours")
        return moment.astimezone(UTC).isoformat()
    if isinstance(moment, timedelta):
        if moment < timedelta():
            raise ValueError(f"{place}: a timedelta says how long ago, so it cannot be negative")
        return duration_text(moment)
    if isinstance(moment, bool) or not isinstance(moment, str | numbers.Integral):
        raise TypeError(
            f"{place} takes a sequence number, a label, a datetime, or how long ago as a timedelta "
            f'or a text such as "1h", not {moment!r}'
        )
    if moment == "":
        raise ValueError(f"{place}: a moment cannot be empty")
    return str(moment)


def read_moment(table: Any) -> Moment:
    client_id = table.ClientId()
    return Moment(
        sequence=table.Sequence(),
        time=to_datetime(table.TimeUs()),
        token=text(table.Token()),
        client=text(table.Client()),
        client_id=id_text(client_id) if client_id and (client_id.High() or client_id.Low()) else "",
        address=text(table.Address()),
        note=text(table.Note()),
        commands=tuple(map(text, items(table, "Commands"))),
    )
