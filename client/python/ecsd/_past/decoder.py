"""Turns the protocol's events into those of `ecsd.events`, each when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import events
from .._data.component import Component
from .._data.descriptions import read_component
from .._data.handles import Handle, read_handle
from .._protocol.errors import MalformedError
from .._protocol.position import WorldPosition, read_position
from .._protocol.times import to_datetime
from .._protocol.wire import enum_names, id_text, items, member, snake_case, text, wire
from .cells import Cells, read_parameter, to_entity

_KINDS = {number: snake_case(name) for number, name in enum_names(wire.EventKind).items()}
# Each kind of edit, and what its number is.
_EDITS = {
    "push": "keep",
    "pop": "count",
    "trim": "length",
    "insert": "index",
    "set_at": "index",
    "erase_at": "index",
    "erase_value": None,
}

# A class of event, and its own attributes.
_Parts = tuple[type[events.Event], dict[str, Any]]


@dataclass
class Run:
    """The events that one of the protocol's stands for: a command has one for each entity."""

    heading: dict[str, Any]
    count: int
    parts: Callable[[int], _Parts] = lambda _: (events.Event, {})
    position: WorldPosition | None = None
    # What a change left.
    after: tuple[Cells, ...] = ()
    taken: int = 0

    def event(self, row: int) -> events.Event:
        kind, attributes = self.parts(row)
        position = self.position if row + 1 == self.count else None
        return kind(**self.heading, **attributes, position=position)


class Decoder:
    """For one connection, which sends each description and each heading once."""

    def __init__(self) -> None:
        self._descriptions: list[Component] = []
        self._heading: dict[str, Any] = {}

    def decode(self, message: Any) -> Iterator[Run | str]:
        """A str is a remark for a person."""
        self._descriptions += map(read_component, items(message, "Descriptions"))
        for table in items(message, "Events"):
            if heading := table.Heading():
                self._heading = _read_heading(heading)
            kind = _KINDS.get(table.Kind())
            detail = member(wire.Detail, table.DetailType(), table.Detail())
            if kind == "remark":
                yield text(detail.Text())
                continue
            if kind is None:
                yield "an event was left out, since its kind is of a later release"
            run = self._run(kind, detail) if kind else Run({}, 0)
            run.position = read_position(table.Position())
            yield run

    def _run(self, kind: str, detail: Any) -> Run:
        heading = self._heading | {"kind": kind}
        if isinstance(detail, wire.CommandDetail):
            command = _Command(kind, detail, self._descriptions)
            return Run(heading, command.count, command.parts)
        if isinstance(detail, wire.ChangeDetail):
            change = _Change(kind, detail, self._descriptions)
            return Run(heading, 1, lambda _: change.parts(), after=change.after)
        if isinstance(detail, wire.MarkDetail):
            mark = {"label": text(detail.Label()), "kept": detail.Kept()}
            return Run(heading, 1, lambda _: (events.Mark, mark))
        if isinstance(detail, wire.DefinitionDetail):
            return Run(heading, 1, lambda _: (events.Definition, _read_definition(detail)))
        return Run(heading, 1)


class _Command:
    def __init__(self, kind: str, table: Any, descriptions: list[Component]) -> None:
        self._kind = kind
        self._table = table
        rows = table.EntitiesLength()
        self._columns = [Cells(each, descriptions, rows) for each in items(table, "Columns")]
        self._components = _texts(table, "Components")
        self._params = {
            text(each.Name()): read_parameter(each) for each in items(table, "Parameters")
        }
        self.count: int = max(rows, 1) if kind == "update" else rows

    def parts(self, row: int) -> _Parts:
        table = self._table
        if self._kind == "update":
            return events.Update, self._update(row)
        entity = _need_handle(table.Entities(row))
        cause = read_handle(table.CascadeFrom(row)) if table.CascadeFromLength() else None
        kind, attributes = self._particulars(entity, row)
        return kind, attributes | {"entity": entity, "cascade_from": cause}

    def _particulars(self, entity: Handle, row: int) -> _Parts:
        table = self._table
        match self._kind:
            case "spawn" | "set":
                return events.Write, {"values": to_entity(self._columns, entity, row)}
            case "remove":
                return events.Remove, {"removed": self._components}
            case "despawn":
                return events.Despawn, {"expired": table.Expired()}
            case "rename":
                return events.Rename, {"name": text(table.Names(row)) or None}
            case "set_ttl":
                return events.SetTtl, {"ttl": _seconds(self._number(row))}
            case "revive":
                return events.Revive, {"was": _need_handle(table.Was(row))}
            case kind if kind in _EDITS:
                return events.Edit, self._edit(row)
        raise MalformedError(f"the server sent a {self._kind} as a command")

    def _edit(self, row: int) -> dict[str, Any]:
        edit: dict[str, Any] = {"component": self._components[0]}
        if self._columns:
            edit["elements"] = self._columns[0].plain(row)
        if (key := _EDITS[self._kind]) and (key != "keep" or self._number(row) >= 0):
            edit[key] = self._number(row)
        if self._kind == "pop":
            edit["end"] = "newest" if self._table.Newest() else "oldest"
        return edit

    def _update(self, row: int) -> dict[str, Any]:
        table = self._table
        update: dict[str, Any] = {
            "assignments": text(table.Assignments()) or None,
            "params": self._params,
            "wrote": self._components,
        }
        if table.EntitiesLength():
            return update | {"entity": _need_handle(table.Entities(row))}
        if not table.HasFilter():
            return update | {"count": None}
        return update | {
            "count": table.Count(),
            "components": _texts(table, "AllOf"),
            "without": _texts(table, "NoneOf"),
            "where": text(table.Condition()) or None,
        }

    def _number(self, row: int) -> int:
        return int(self._table.Numbers(row if self._table.NumbersLength() > 1 else 0))


class _Change:
    def __init__(self, kind: str, table: Any, descriptions: list[Component]) -> None:
        self._kind = kind
        self._table = table
        self._entity = _need_handle(table.Entity())
        self._name = text(table.Name()) or None
        self._component = text(table.Component()) or None
        self._before = tuple(Cells(each, descriptions) for each in items(table, "Before"))
        self.after = tuple(Cells(each, descriptions) for each in items(table, "After"))

    def parts(self) -> _Parts:
        kind, attributes = self._particulars()
        cause = read_handle(self._table.CascadeFrom())
        return kind, attributes | {
            "entity": self._entity,
            "name": self._name,
            "cascade_from": cause,
        }

    def _particulars(self) -> _Parts:
        table = self._table
        subject = {"component": self._component, "field": text(table.Field()) or None}
        match self._kind:
            case "revive":
                return events.Revive, {"was": _need_handle(table.Was())}
            case "match" | "already":
                return events.Match, {"components": self._plain(self.after), "count": table.Count()}
            case "value":
                return events.Value, subject | {"value": self._plain(self.after)}
            case kind if kind in _EDITS:
                return events.Splice, {
                    "component": self._component,
                    "index": table.AddedAt() if kind == "insert" else table.RemovedAt(),
                    "removed": self._plain(self._before),
                    "added": self._plain(self.after),
                    "length": table.Length(),
                }
        return events.Change, subject | self._old_and_new()

    def _old_and_new(self) -> dict[str, Any]:
        table, ttl = self._table, _seconds(self._table.TtlUs())
        if self._kind == "rename":
            return {"old": text(table.OldName()) or None, "new": self._name}
        if self._kind == "set_ttl":
            return {"old": _seconds(table.OldTtlUs()), "new": ttl}
        was = self._before[0].component.name if self._before and self._component else None
        return {
            "old": None if self._kind == "spawn" else self._plain(self._before),
            "new": None if self._kind == "despawn" else self._plain(self.after),
            "ttl": ttl,
            "expired": table.Expired(),
            "was": None if was == self._component else was,
            "undefined": table.Undefined(),
        }

    def _plain(self, columns: tuple[Cells, ...]) -> Any:
        if self._component:
            return columns[0].plain() if columns else None
        entity = to_entity(columns, self._entity, name=self._name)
        entity.ttl = _seconds(self._table.TtlUs())
        return entity


def _read_heading(table: Any) -> dict[str, Any]:
    heading = {"sequence": table.Sequence()}
    if table.HasTime():
        heading["time"] = to_datetime(table.TimeUs())
    if origin := table.Origin():
        heading |= {
            "token": text(origin.Token()),
            "client": text(origin.Client()),
            "client_id": id_text(origin.Id()),
            "address": text(origin.Address()),
            "connection": origin.Connection(),
            "note": text(origin.Note()),
        }
    return heading


def _read_definition(table: Any) -> dict[str, Any]:
    description = read_component(table.Component())
    return {
        "component": description.name,
        "description": description,
        "was": text(table.Was()) or None,
        "changes": _texts(table, "Changes"),
    }


def _need_handle(struct: Any) -> Handle:
    return read_handle(struct) or Handle(0, 0)


def _texts(table: Any, field: str) -> tuple[str, ...]:
    return tuple(map(text, items(table, field)))


def _seconds(ttl_us: int) -> float | None:
    return None if ttl_us < 0 else ttl_us / 1e6
