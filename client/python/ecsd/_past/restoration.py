"""Asks for a restore, and reads its report."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .._commands.targets import One, handle_or_name
from .._data.handles import Handle, Spawns, read_handle
from .._data.values import to_handles
from .._protocol.features import Feature
from .._protocol.message import Inline, Table
from .._protocol.moments import When, moment_text
from .._protocol.times import to_datetime
from .._protocol.wire import enum_names, items, snake_case, text, wire
from .._transport.command import Command


@dataclass(frozen=True, kw_only=True)
class Holder:
    entity: Handle
    name: str | None


@dataclass(frozen=True, kw_only=True)
class RestoredEntity:
    """`outcome` is `unchanged`, `reverted`, `revived`, `elsewhere`, `gone` or `acquired`.

    `past` is its handle at the moment, and `present` its handle now, if it has one.
    If it changed hands or was acquired, `holders` are what it is inside, from the nearest.
    If it was reverted, `changed` got their old values, and it had gained those `removed`.
    """

    outcome: str
    past: Handle | None
    present: Handle | None
    name: str | None
    taken_back: bool
    holders: tuple[Holder, ...]
    changed: tuple[str, ...]
    removed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RestoreRemark:
    """A way in which `entity` could not be put back exactly. The wording of `text` may change.

    `kind` is `dead_link`, `left_link`, `moved`, `name_taken`, `undefined`, `loss` or `old_sample`.
    """

    kind: str
    entity: Handle | None
    component: str | None
    other: Handle | None
    text: str


@dataclass(frozen=True, kw_only=True)
class Restoration:
    """What a restore did, or would do. `sequence` and `time` are those of the moment.

    The entity that was asked for is the first of `entities`. `count` of them were reverted or
    revived, and `unlisted` remarks and acquired entities did not fit the lists.
    """

    sequence: int
    time: datetime
    dry_run: bool
    count: int
    entities: tuple[RestoredEntity, ...]
    remarks: tuple[RestoreRemark, ...]
    unlisted: int

    @property
    def handle(self) -> Handle | None:
        """What to call the entity from now on. None if a dry run would have revived it."""
        return self.entities[0].present


def restore_command(entity: One, moment: When, take_back: bool, dry_run: bool) -> Command:
    given = handle_or_name(entity, "restore")
    target: dict[str, Any] = {"name": given}
    if isinstance(given, Handle):
        target = {"entity": Inline("Handle", to_handles([given], "restore", Spawns())[0].item())}
    action = Table(
        "Restore",
        **target,
        moment=moment_text(moment, "at"),
        take_back=bool(take_back),
        dry_run=bool(dry_run),
    )
    return Command(
        action, lambda answer: _read(answer.outputs[0], answer.count), needs=[Feature.restore]
    )


def _read(table: Any, count: int) -> Restoration:
    return Restoration(
        sequence=table.Sequence(),
        time=to_datetime(table.TimeUs()),
        dry_run=table.DryRun(),
        count=count,
        entities=tuple(map(_read_entity, items(table, "Entities"))),
        remarks=tuple(map(_read_remark, items(table, "Remarks"))),
        unlisted=table.Unlisted(),
    )


def _read_entity(table: Any) -> RestoredEntity:
    return RestoredEntity(
        outcome=_word(wire.RestoreOutcome, table.Outcome()),
        past=read_handle(table.Past()),
        present=read_handle(table.Present()),
        name=text(table.Name()) or None,
        taken_back=table.TakenBack(),
        holders=tuple(
            Holder(
                entity=read_handle(each.Handle()) or Handle(0, 0), name=text(each.Name()) or None
            )
            for each in items(table, "Holders")
        ),
        changed=tuple(map(text, items(table, "Changed"))),
        removed=tuple(map(text, items(table, "Removed"))),
    )


def _read_remark(table: Any) -> RestoreRemark:
    return RestoreRemark(
        kind=_word(wire.RestoreRemarkKind, table.Kind()),
        entity=read_handle(table.Entity()),
        component=text(table.Component()) or None,
        other=read_handle(table.Other()),
        text=text(table.Text()),
    )


def _word(enum: Any, number: int) -> str:
    return snake_case(enum_names(enum).get(number, "Unknown"))
