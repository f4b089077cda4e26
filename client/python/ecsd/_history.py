"""Moments in a world's history, migration plans, and backups."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ._errors import DamagedError, MalformedError
from ._handles import Handle
from ._log import to_datetime
from ._message import Table
from ._request import Answer
from ._wire import byte_vector, items, text, wire


@dataclass(frozen=True)
class Moment:
    """After a seek or a step it also has the request that led to it, if that is known."""

    sequence: int
    time: datetime
    client: str
    address: str
    note: str
    # What it did, as lines for a person. Their wording may change.
    commands: tuple[str, ...]


@dataclass(frozen=True)
class SchemaChange:
    """One step of a migration. `lossy_entities` lose data, and `loss` is the first one's."""

    component: str
    text: str
    entities: int
    lossy_entities: int
    first_lossy_entity: Handle | None
    loss: str


def read_moment(table: Any) -> Moment:
    return Moment(
        sequence=table.Sequence(),
        time=to_datetime(table.TimeUs()),
        client=text(table.Client()),
        address=text(table.Address()),
        note=text(table.Note()),
        commands=tuple(map(text, items(table, "Commands"))),
    )


def read_change(table: Any) -> SchemaChange:
    first_lossy = table.FirstLossyEntity()
    return SchemaChange(
        component=text(table.Component()),
        text=text(table.Text()),
        entities=table.Entities(),
        lossy_entities=table.LossyEntities(),
        first_lossy_entity=Handle(first_lossy.Slot(), first_lossy.Generation())
        if table.LossyEntities()
        else None,
        loss=text(table.Loss()),
    )


def copy_backup(ask: Callable[[Table], Answer], directory: Path) -> int:
    """Returns the sequence number that the copy holds."""
    if directory.exists() and any(directory.iterdir()):
        raise FileExistsError(f"{directory} is not empty")
    listing = ask(Table("Backup"))
    directory.mkdir(parents=True, exist_ok=True)
    for index, file in enumerate(listing.listed(wire.BackupFiles, "Files")):
        name = text(file.Name())
        if name != Path(name).name or name in ("", ".."):
            raise MalformedError(f"the server lists {name!r}, which is not a file's name")
        with (directory / name).open("xb") as copy:
            while copy.tell() < file.Size():
                (piece,) = ask(Table("ReadBackup", file=index, offset=copy.tell())).outputs
                if not copy.write(byte_vector(piece.DataAsNumpy()).data):
                    raise DamagedError(f"{name} ends after {copy.tell()} of {file.Size()} bytes")
            copy.flush()
            os.fsync(copy.fileno())
        _sync_directory(directory)
    _sync_directory(directory.resolve().parent)
    return int(listing.outputs[-1].Sequence())


def _sync_directory(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
