"""Times and durations, between Python's types and the server's spelling of them."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNITS_US = {
    "d": 86_400 * 10**6,
    "h": 3600 * 10**6,
    "m": 60 * 10**6,
    "s": 10**6,
    "ms": 1000,
    "us": 1,
}
_DURATION = re.compile(
    " *" + "".join(rf"(?:([0-9]+(?:\.[0-9]*)?|\.[0-9]+) *{unit} *)?" for unit in _UNITS_US)
)

# A text such as `1h30m`, or seconds.
Interval = str | float | timedelta


def to_datetime(time_us: int) -> datetime:
    return _EPOCH + timedelta(microseconds=time_us)


def to_interval(given: Interval, place: str) -> timedelta:
    """A duration that is above zero."""
    if isinstance(given, bool) or not isinstance(given, str | int | float | timedelta):
        raise TypeError(f'{place} takes a text such as "1s", seconds or a timedelta, not {given!r}')
    try:
        if isinstance(given, str):
            given = _parse(given, place)
        interval = given if isinstance(given, timedelta) else timedelta(seconds=given)
    except OverflowError:
        raise ValueError(f"{place} is too long") from None
    if interval < _MICROSECOND:
        raise ValueError(f"{place} must be at least a microsecond")
    return interval


def microseconds_in(duration: timedelta) -> int:
    return duration // _MICROSECOND


def duration_text(duration: timedelta) -> str:
    """For one that is not negative: `90s`, or `0.25s`."""
    seconds, fraction = divmod(microseconds_in(duration), 10**6)
    return f"{seconds}.{fraction:06}".rstrip("0").rstrip(".") + "s"


def _parse(text: str, place: str) -> timedelta:
    match = _DURATION.fullmatch(text.lower())
    if not match or not any(match.groups()):
        raise ValueError(
            f"{place}: {text!r} is not a duration such as 5s or 1h30m (units: us, ms, s, m, h, d)"
        )
    parts = zip(match.groups("0"), _UNITS_US.values(), strict=True)
    return round(sum(Fraction(number) * unit for number, unit in parts)) * _MICROSECOND
