"""Whether a series has levelled off, and the table that shows it."""

from dataclasses import dataclass
from statistics import median

MIB = 2**20


@dataclass(frozen=True)
class Series:
    label: str
    # It may rise by this share of its level, or by `slack` if that is more.
    share: float
    slack: float
    # What it is divided by in the table.
    unit: int = 1


SERIES = {
    "resident": Series("Resident memory, MiB", 0.10, 4 * MIB, MIB),
    "counted": Series("memory_bytes, MiB", 0.05, 1 * MIB, MIB),
    "disk": Series("Disk, MiB", 0.20, 1 * MIB, MIB),
    "descriptors": Series("Descriptors", 0, 3),
    "threads": Series("Threads", 0, 0),
    "children": Series("Child processes", 0, 1),
    "entities": Series("Entities", 0.05, 0),
}


def fifths(values):
    """The median of each fifth. A median is deaf to the peak that a snapshot or a backup makes."""
    count = len(values)
    return [median(values[count * i // 5 : count * (i + 1) // 5]) for i in range(5)]


def is_level(series, values):
    """The first two fifths are left for bounded things to fill up, such as receipts and the log."""
    _, _, middle, _, last = fifths(values)
    return last - middle <= max(series.share * middle, series.slack)


def rising(samples):
    """The labels of the series that have not levelled off."""
    return [
        series.label
        for key, series in SERIES.items()
        if not is_level(series, [sample[key] for sample in samples])
    ]


def table(samples):
    heads = [f"{i}/5" for i in range(1, 6)] + ["Peak"]
    lines = [f"{'Median of each fifth':22}" + "".join(f"{head:>9}" for head in heads)]
    for key, series in SERIES.items():
        values = [sample[key] for sample in samples]
        digits = 0 if series.unit == 1 else 1
        cells = (f"{value / series.unit:9.{digits}f}" for value in [*fifths(values), max(values)])
        word = "level" if is_level(series, values) else "RISING"
        lines.append(f"{series.label:22}{''.join(cells)}  {word}")
    return "\n".join(lines)
