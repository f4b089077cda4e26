"""Commands that run together as one atomic request."""

from __future__ import annotations

import bisect
import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from types import TracebackType
from typing import Any, Generic, TypeVar, overload

from .._data.catalog import Catalog
from .._data.handles import Handle, Spawns
from .._data.parts import join_handles
from .._data.values import to_handles
from .._protocol.errors import Error, ResultLostError
from .._protocol.message import detach
from .._protocol.wire import Array
from .._results.groups import Groups
from .._results.rows import Applied, Entity, Rows
from .._tables.cells import TableLike
from .._transport.command import Answer, Command
from .entity_names import EntityNames
from .methods import Commands
from .planner import Plan, Planner
from .prepared import Call, PreparedCalls
from .table_writes import TableWriter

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


class _Gathered(Pending[T]):
    """The result of a call that became several commands."""

    def __init__(self, gather: Callable[[], T]) -> None:
        self._gather = gather

    def result(self) -> T:
        return self._gather()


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
        # The commands that only go on with the call of the one before.
        self._sequels: list[int] = []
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
        try:
            answers = self._run(commands)
        except Error as error:
            if error.command is not None:
                error.command -= bisect.bisect(self._sequels, error.command)
            raise
        parts = []
        for command, pending, answer in zip(commands, self._results, answers, strict=True):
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

    def _set_table(self, table: TableLike, skip: bool) -> Pending[Applied]:
        with self._one_call():
            writer = TableWriter(table, self._catalog, self._spawns)
            return _Gathered(writer.set(skip, self._submit, self._read_now))

    def _read_now(self, plan: Plan) -> Any:
        """In a request of its own."""
        command = plan(Planner(self._catalog, Spawns()))
        try:
            (answer,) = self._run([command])
        except Error as error:
            error.command = None
            raise
        return command.finish(answer)

    def _spawn_table(self, table: TableLike, template: str | None) -> Array:
        with self._one_call():
            writer = TableWriter(table, self._catalog, self._spawns)
            return writer.spawn(template, self._spawn, self._submit)

    @contextlib.contextmanager
    def _one_call(self) -> Iterator[None]:
        """The commands that the block adds count as one, and are taken out again if it raises."""
        with self._own_lock():
            self._need_open()
            first, go_back = len(self._commands), self._spawns.checkpoint()
            try:
                yield
            except BaseException:
                del self._commands[first:], self._results[first:]
                self._names.start_over(self._commands)
                go_back()
                raise
            self._sequels += range(first + 1, len(self._commands))

    def _need_open(self) -> None:
        if self._state != "open":
            raise RuntimeError("a batch takes commands only inside its `with` block")

    def _add(self, plan: Plan, call: Call | None) -> Command:
        self._need_open()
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
