"""An entity's values at each step of time, as a pandas `DataFrame`."""

from __future__ import annotations

import importlib
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from .._data.handles import HANDLE
from .._results.data_frames import columns_to_data_frame
from ..events import Value
from .cells import Cells
from .search import Search


def steps_to_data_frame(start: Callable[[], Search], subject: str | None) -> Any:
    """`subject` is the component or field that was asked for. It names the columns."""
    try:
        pandas: Any = importlib.import_module("pandas")
    except ImportError as error:
        raise ImportError("`every` needs pandas; install it, or give `frame=False`") from error
    steps: list[Value] = []
    # By row, for each layout. A migration gives one column several.
    layouts: dict[tuple[int, str], dict[int, Cells]] = defaultdict(dict)
    with start() as search:
        while found := search._next(None, stacklevel=4):
            step, run = found
            assert isinstance(step, Value)
            for cells in run.after:
                layouts[id(cells.component), cells.path][len(steps)] = cells
            steps.append(step)
    handles = np.array([(step.entity.slot, step.entity.generation) for step in steps], HANDLE)
    data: dict[str, Any] = {
        "sequence": np.array([step.sequence for step in steps], np.int64),
        "entity.slot": handles["slot"],
        "entity.generation": handles["generation"],
    }
    for rows in layouts.values():
        for name, column in _columns_of(rows, len(steps), subject).items():
            if name in data:
                joined = data[name].astype(object).where(column.isna(), column.astype(object))
                column = joined.convert_dtypes()
            data[name] = column
    if subject and not layouts:
        data[subject] = np.full(len(steps), np.nan)
    frame = pandas.DataFrame(data)
    frame.index = pandas.DatetimeIndex([step.time for step in steps], tz="UTC", name="time")
    return frame


def _columns_of(rows: dict[int, Cells], count: int, subject: str | None) -> Any:
    first, present = next(iter(rows.values())), np.zeros(count, bool)
    present[list(rows)] = True
    if field := first.field:
        data = np.zeros((count, len(first.data)), np.uint8)
        data[present] = [cells.data for cells in rows.values()]
        values = data.view(field.dtype).reshape(count, *field.shape)
    elif first.component.kind == "tag":
        values = present
    else:
        values = np.full(count, None, object)
        for row, cells in rows.items():
            values[row] = cells.plain()
    return columns_to_data_frame([(subject or first.key, field, values, present)])
