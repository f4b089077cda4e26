"""An entity's history as a table: of Arrow, or of pandas for its values at each step of time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._data.component import item_of, key_of
from .._data.handles import HANDLE, Handle
from .._data.ragged import Encoded, Ragged
from .._protocol.message import Table
from .._tables.arrow import merged, pyarrow, to_arrow_table, to_json
from .._tables.data_frames import to_data_frame
from .._tables.layout import OWN_COLUMNS, Column, heading_of, need
from .._transport.session import Session
from ..events import Change, EntityEvent, Revive, Splice
from .cells import Cells
from .search import Search

# What only a request has, and a step of time does not.
_ORIGIN = ("token", "client", "client_id", "address", "connection", "note", "cascade_from")
_OF_EDITS = ("index", "removed", "added", "length")
_TAKEN = {*OWN_COLUMNS, "sequence", "time", "kind", "component", *_ORIGIN, *_OF_EDITS, "was"}

# The values that have one layout, by their rows. A migration gives one column several layouts.
_Layout = dict[int, Cells]


class History(Search):
    """What `World.history` returns."""

    def __init__(self, session: Session, question: Table) -> None:
        super().__init__(session, question)
        # The component or field that was asked for. It names the columns.
        self._subject: str | None = question.fields.get("component")
        self._has_steps = "every_us" in question.fields

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` of the events not yet taken, each with the values that it left."""
        arrow = pyarrow()
        events, layouts = self._take_all(stacklevel=4)
        data = dict(self._own_arrays(arrow, events))
        pieces: dict[str, list[tuple[list[int], Any]]] = defaultdict(list)
        for layout in layouts:
            rows, column = self._column_of(layout, events)
            table = to_arrow_table([column])
            for name, array in zip(table.column_names, table.columns, strict=True):
                pieces[name].append((rows, array.combine_chunks()))
        data |= {name: merged(each, len(events)) for name, each in pieces.items()}
        if self._subject and not layouts:
            data.setdefault(self._subject, arrow.nulls(len(events)))
        return arrow.table(data)

    def to_pandas(self) -> Any:
        """For a history with `every`: a `DataFrame` of the steps not yet taken, by their time."""
        if not self._has_steps:
            raise ValueError("to_pandas needs `every`; for a table of changes, use to_arrow")
        pandas = need("pandas", "a DataFrame")
        steps, layouts = self._take_all(stacklevel=4)
        handles = np.array([(step.entity.slot, step.entity.generation) for step in steps], HANDLE)
        data: dict[str, Any] = {
            "sequence": np.array([step.sequence for step in steps], np.int64),
            "entity.slot": handles["slot"],
            "entity.generation": handles["generation"],
        }
        for layout in layouts:
            for name, column in _data_frame_of(layout, len(steps), self._subject).items():
                if name in data:
                    joined = data[name].astype(object).where(column.isna(), column.astype(object))
                    column = joined.convert_dtypes()
                data[name] = column
        if self._subject and not layouts:
            data[self._subject] = np.full(len(steps), np.nan)
        frame = pandas.DataFrame(data)
        frame.index = pandas.DatetimeIndex([step.time for step in steps], tz="UTC", name="time")
        return frame

    def _take_all(self, stacklevel: int) -> tuple[list[EntityEvent], list[_Layout]]:
        events: list[EntityEvent] = []
        layouts: dict[tuple[int, str], _Layout] = defaultdict(dict)
        with self:
            while found := self._next(None, stacklevel):
                event, run = found
                assert isinstance(event, EntityEvent)
                # An edit tells only of the elements that it touched.
                for cells in () if isinstance(event, Splice) else run.after:
                    layouts[id(cells.component), cells.path][len(events)] = cells
                events.append(event)
            if self._closed.is_set():
                raise RuntimeError("this history has been closed; ask the world for it again")
        return events, list(layouts.values())

    def _own_arrays(self, arrow: Any, events: Sequence[EntityEvent]) -> Iterator[tuple[str, Any]]:
        """Named as in `ecsctl history --format csv`."""
        kinds = dict.fromkeys(["sequence", "connection", "index", "length"], arrow.int64())
        kinds |= dict.fromkeys(["entity", "cascade_from", "was"], arrow.uint64())
        kinds |= {"time": arrow.timestamp("us", "UTC"), "ttl": arrow.float64()}
        always = ["sequence", "time", "kind", "entity", "name", "component"]
        always += [] if self._has_steps else _ORIGIN
        for name in [*always, *_OF_EDITS, "ttl", "was"]:
            cells = [_own_cell(event, name) for event in events]
            if name in always or any(cell is not None for cell in cells):
                yield name, arrow.array(cells, kinds.get(name, arrow.string()))

    def _column_of(
        self, layout: _Layout, events: Sequence[EntityEvent]
    ) -> tuple[list[int], Column]:
        """It has values for the rows that are returned with it."""
        first, rows = next(iter(layout.values())), list(layout)
        component = first.component
        name = heading_of(component, _TAKEN)
        if self._subject and name == key_of(component):
            name = self._subject
        if component.kind == "tag":
            rows += [
                row
                for row, event in enumerate(events)
                if row not in layout and _lacks(event, component.name)
            ]
            return rows, Column(name, np.arange(len(rows)) < len(layout))
        joined = Encoded.join(cells.data.tobytes() for cells in layout.values())
        if field := first.field:
            values = joined.values.view(field.dtype).reshape(len(rows), *field.shape)
            return rows, Column(name, values, field)
        if component.kind == "collection":
            element = item_of(component)
            offsets = joined.offsets // element.dtype.itemsize
            return rows, Column(name, Ragged(joined.values.view(element.dtype), offsets), element)
        return rows, Column(name, Encoded(joined.values, joined.offsets, component))


def _own_cell(event: EntityEvent, name: str) -> Any:
    if name == "ttl":
        return event.new if isinstance(event, Change) and event.kind == "set_ttl" else None
    if name == "was" and not isinstance(event, Revive):
        return None
    value = getattr(event, name, None)
    if isinstance(value, Handle):
        return value.number
    if isinstance(value, list):
        return to_json(value)
    return None if value == "" or (name == "connection" and not value) else value


def _lacks(event: EntityEvent, tag: str) -> bool:
    """For an event that left no such tag: whether it shows that the entity then had none."""
    is_removal = isinstance(event, Change) and event.kind == "remove" and event.component == tag
    return is_removal or event.kind in ("spawn", "value")


def _data_frame_of(layout: _Layout, count: int, subject: str | None) -> Any:
    first, present = next(iter(layout.values())), np.zeros(count, bool)
    present[list(layout)] = True
    name = subject or first.key
    if field := first.field:
        data = np.zeros((count, len(first.data)), np.uint8)
        data[present] = [cells.data for cells in layout.values()]
        values = data.view(field.dtype).reshape(count, *field.shape)
        return to_data_frame([Column(name, values, field, present)])
    if first.component.kind == "tag":
        return to_data_frame([Column(name, present)])
    plain = [layout[row].plain() if row in layout else None for row in range(count)]
    return to_data_frame([Column(name, plain)])
