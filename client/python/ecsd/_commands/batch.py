"""Commands that run together as one atomic request."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from types import TracebackType
from typing import Any, Generic, TypeVar, overload

from .._data.catalog import Catalog
from .._data.handles import Handle, Spawns
from .._data.parts import join_handles
from .._data.values import to_handles
from .._protocol.errors import ResultLostError
from .._protocol.message import detach
from .._protocol.wire import Array
from .._results.groups import Groups
from .._results.rows import Applied, Entity, Rows
from .._transport.command import Answer, Command
from .entity_names import EntityNames
from .methods import Commands, Plan
from .prepared import Call, PreparedCalls

T = TypeVar("T")


class Pending(Generic[T]):
    """The result of a command in a batch."""

    def __init__(self, finish: Callable[[Answer], T]) -> None:
        self._finish = finish
        self._answer: Answer | None = None
        self._result: list[T] = []

    def result(self) -> T:
        if self._answer is None:
            raise RuntimeError("there is no result until the batch has been applied")
        if not self._answer.answered:
            raise ResultLostError("the batch was applied, but what this command read was lost")
        if not self._result:
            self._result.append(self._finish(self._answer))
        return self._result[0]


class Batch(
    Commands[
        Pending[Applied],
        Pending[Rows],
        Pending[Entity],
        Pending[int],
        Pending[list[Any]],
        Pending[bool],
        Pending[Groups],
    ]
):
    """Collects commands, and sends them when its `with` block ends without an exception.

    Spawns return pending handles, which later commands of the batch take as targets and values.
    """

    def __init__(
        self,
        catalog: Catalog,
        prepared: PreparedCalls,
        names: EntityNames,
        run: Callable[[Sequence[Command]], list[Answer]],
    ) -> None:
        self._names = names
        self._catalog = catalog
        self._prepared = prepared
        self._run = run
        self._spawns = Spawns()
        self._commands: list[Command] = []
        self._results: list[Pending[Any]] = []
        self._spawned: Array | None = None
        self._state = "new"
        self._lock = threading.RLock()
        self._process = os.getpid()

    def __enter__(self) -> Batch:
        if self._state != "new":
            raise RuntimeError("a batch is used once")
        self._state, self._process = "open", os.getpid()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> None:
        if kind is not None:
            self._state, self._commands = "ended", []
            return
        with self._own_lock():
            self._state = "ended"
            commands, self._commands = self._commands, []
        parts = []
        for command, pending, answer in zip(
            commands, self._results, self._run(commands), strict=True
        ):
            pending._answer = answer
            if command.action.kind == "Spawn":
                parts += answer.parts
        self._spawned = join_handles(parts)

    @overload
    def resolve(self, handles: Handle) -> Handle: ...
    @overload
    def resolve(self, handles: Array) -> Array: ...
    def resolve(self, handles: Handle | Array) -> Handle | Array:
        """The real handles for pending ones, once the batch has been applied."""
        if self._spawned is None:
            raise RuntimeError("there are no real handles until the batch has been applied")
        given = to_handles(handles, "resolve")
        real = self._spawns.resolve(given.reshape(-1), self._spawned)
        return real.reshape(given.shape) if given.ndim else Handle.of(real[0])

    def _submit(self, plan: Plan, call: Call | None = None) -> Pending[Any]:
        with self._own_lock():
            self._add(plan, call)
            return self._results[-1]

    def _spawn(self, plan: Plan, call: Call | None = None) -> Array:
        with self._own_lock():
            return self._spawns.add(self._add(plan, call).count)

    def _add(self, plan: Plan, call: Call | None) -> Command:
        if self._state != "open":
            raise RuntimeError("a batch takes commands only inside its `with` block")
        if not (command := call and self._prepared.recall(call)):
            command = self._work_out(plan, call, self._spawns, self._names)
            detach(command.action)
        self._names.follow(command)
        self._commands.append(command)
        self._results.append(Pending(command.finish))
        return command

    def _own_lock(self) -> threading.RLock:
        # A child's commands would never be sent, or its parent's would be sent twice.
        if self._process != os.getpid():
            raise RuntimeError("a batch works only in the process that opened it")
        return self._lock
