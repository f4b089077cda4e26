import pytest

import verdict
from verdict import MIB

LEVELS = {
    "resident": 60 * MIB,
    "counted": 20 * MIB,
    "disk": 24 * MIB,
    "descriptors": 20,
    "threads": 2,
    "children": 0,
    "entities": 10_000,
}


def run(key, value_at):
    """300 samples, all level but for one series, which is a function of the time from 0 to 1."""
    return [LEVELS | {key: value_at(i / 300)} for i in range(300)]


@pytest.mark.parametrize(
    ("key", "value_at"),
    [
        ("counted", lambda t: min(t / 0.4, 1) * 20 * MIB),
        ("disk", lambda t: (20 + t * 37 % 1 * 8) * MIB),
        ("resident", lambda t: (600 if t > 0.97 else 60) * MIB),
        ("resident", lambda t: (60 - 30 * t) * MIB),
        ("children", lambda t: int(t > 0.7)),
    ],
    ids=["fills up", "saw teeth", "one peak", "falls", "a snapshot is running"],
)
def test_what_is_bounded_is_level(key, value_at):
    assert verdict.rising(run(key, value_at)) == []


@pytest.mark.parametrize(
    ("key", "value_at"),
    [
        ("resident", lambda t: (60 + 20 * t) * MIB),
        ("counted", lambda t: (20 + 3 * t) * MIB),
        ("counted", lambda t: (20 + 20 * max(t - 0.8, 0)) * MIB),
        ("disk", lambda t: (20 + t * 37 % 1 * 8 + 20 * t) * MIB),
        ("descriptors", lambda t: 20 + int(10 * t)),
        ("threads", lambda t: 2 + int(t > 0.7)),
        ("children", lambda t: int(5 * t)),
        ("entities", lambda t: 10_000 + 2000 * t),
    ],
)
def test_a_leak_is_rising(key, value_at):
    samples, label = run(key, value_at), verdict.SERIES[key].label
    assert verdict.rising(samples) == [label]
    (line,) = (line for line in verdict.table(samples).splitlines() if "RISING" in line)
    assert line.startswith(label)
