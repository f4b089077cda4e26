"""Finds the entities that a request's handle fields name."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence

from .._data.handles import Handle, pending_on_wire
from .._transport.command import Command

LookUp = Callable[[list[str]], Sequence[Handle]]


class EntityNames:
    """The wire holds only handles, so a name is looked up before its request is sent.

    The names that the request's own spawns give come first.
    """

    def __init__(self, look_up: LookUp) -> None:
        self._look_up = look_up
        # None for a name that a `Rename` gives.
        self._known: dict[str, Handle | None] = {}
        # Most requests name nothing, so these are read only when one does.
        self._unread: list[Command] = []
        self._spawned = 0

    def follow(self, command: Command) -> None:
        """It has become part of the request."""
        self._unread.append(command)

    def start_over(self, commands: Iterable[Command]) -> None:
        """The request has only these, after all."""
        self._known, self._unread, self._spawned = {}, list(commands), 0

    def find(self, names: Collection[str], command: Command) -> dict[str, Handle]:
        """For the request's next command."""
        for earlier in self._unread:
            self._known |= self._given_by(earlier)
            self._spawned += earlier.count if earlier.action.kind == "Spawn" else 0
        self._unread.clear()
        own = self._given_by(command)
        if unknown := [name for name in names if name not in own and name not in self._known]:
            self._known.update(zip(unknown, self._look_up(unknown), strict=True))
        found = {}
        for name in names:
            if (handle := own.get(name) or self._known[name]) is None:
                raise ValueError(f"this batch renames an entity to {name!r}, so give its handle")
            found[name] = handle
        return found

    def _given_by(self, command: Command) -> dict[str, Handle | None]:
        if command.action.kind != "Spawn":
            return dict.fromkeys(command.names)
        return {name: pending_on_wire(n) for n, name in enumerate(command.names, self._spawned)}
