"""A command on its way to the server, and what comes back for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.handles import HANDLE
from .._data.parts import Part
from .._protocol.features import Feature
from .._protocol.message import Table
from .._protocol.stencils import Built, Draft
from .._protocol.wire import Array, items

SKIP: np.dtype[Any] = np.dtype([("handle", HANDLE), ("index", np.int64), ("reason", object)])
NO_SKIPS: Array = np.empty(0, SKIP)

_READS = {"Describe", "Get", "Query", "Expect", "ExpectCount", "Hash", "Stats", "ReadLog"}
_READS |= {"Watch", "Rewatch", "Unwatch", "Snapshot", "Backup", "ReadBackup", "Seek", "Aggregate"}


class Answer:
    """All the results of one command."""

    __slots__ = ("answered", "count", "outputs", "parts", "sequence", "skips")

    def __init__(self) -> None:
        self.answered = False
        # The moment that the reply shows.
        self.sequence = 0
        self.count = 0
        self.parts: list[Part] = []
        self.outputs: list[Any] = []
        self.skips: list[Array] = []

    @property
    def skipped(self) -> Array:
        return np.concatenate(self.skips) if self.skips else NO_SKIPS

    def listed(self, kind: Any, vector: str) -> list[Any]:
        """The items of a vector, over all the outputs of one kind."""
        return [i for each in self.outputs if isinstance(each, kind) for i in items(each, vector)]


@dataclass(slots=True)
class Command:
    action: Table
    finish: Callable[[Answer], Any] = lambda answer: answer
    # The number of entities that its `PerEntity` fields have.
    count: int = 0
    # Those that it gives to entities.
    names: Sequence[str] = ()
    # What the server must have.
    needs: Sequence[Feature] = ()
    parameters: Sequence[Table] = ()
    # It is encoded already, so the arrays in `action` and `parameters` are not what is sent.
    built: Built | None = None
    # Called if it must be cut, where not every piece takes `parameters` whole. It may refuse.
    parameters_of_pieces: Callable[[], list[Table]] | None = None
    # The least that its first piece may have.
    first_rows: int = 1

    @property
    def writes(self) -> bool:
        action = self.action
        if action.kind == "Restore":
            return not action.fields["dry_run"]
        return action.kind not in _READS

    def draft(self) -> Draft:
        return Draft(command_table(self.action, self.parameters), range(self.count))


def command_table(action: Table, parameters: Sequence[Table]) -> Table:
    return Table("Command", action=action, parameters=list(parameters) or None)
