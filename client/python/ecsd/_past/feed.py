"""The change feed: a search of the journal that has no end, and resumes by itself."""

from __future__ import annotations

from typing import Any

from .._protocol.errors import Error
from .._protocol.message import Table
from .._protocol.position import WorldPosition, inline_position, read_position
from .._transport.greeting import Welcome
from .._transport.roster import LOSSES
from .._transport.session import Session
from .decoder import Run
from .search import Search


class Feed(Search):
    """Every committed change, in order and exactly once, across lost connections and restarts.

    It gives out a request's events only when it has them all, and so can always ask again.
    """

    def __init__(self, session: Session, question: Table, resume: WorldPosition | None) -> None:
        self._position = resume
        # The part of a request that has come so far.
        self._held: list[Run] = []
        # Marks do not move the position, so a new connection sends the last few again.
        self._marks: list[tuple[Any, ...]] = []
        super().__init__(session, question)

    @property
    def position(self) -> WorldPosition | None:
        """Just after the last request whose events have all been taken. Give it as `resume`.

        With `since`, it is None until the server has first answered.
        """
        return self._position

    def _dial(self, deadline: float) -> bool:
        # It dials only when all that was ready has been taken.
        if self._position:
            start = {"since": None, "resume": inline_position(self._position)}
            self._question = Table("Search", **(self._question.fields | start))
        return super()._dial(deadline)

    def _begin(self, welcome: Welcome) -> None:
        self._held = []
        if not self._position and "since" not in self._question.fields:
            self._position = welcome.position

    def _accept(self, runs: list[Run], message: Any) -> None:
        if position := read_position(message.Position()):
            runs.append(Run({}, 0, position=position))
        for run in runs:
            if _mark_in(run) in self._marks:
                run.count = 0
            self._held.append(run)
            if run.position:
                self._ready += self._held
                self._held, self._give_up_at, self._pause = [], None, 0

    def _pass(self, run: Run) -> None:
        self._position = run.position or self._position
        if mark := _mark_in(run):
            self._marks = [*(each for each in self._marks if each[0] == mark[0]), mark]

    def _lose(self, cause: BaseException) -> None:
        self._drop()
        if isinstance(cause, LOSSES):
            if not self._closed.is_set():
                self._bear(cause)
        elif isinstance(cause, Error):
            raise cause


def _mark_in(run: Run) -> tuple[Any, ...] | None:
    """What tells a mark or an unmark from any other. The sequence number comes first."""
    if not run.count or run.heading["kind"] not in ("mark", "unmark"):
        return None
    heading = run.heading
    return heading["sequence"], heading["kind"], heading.get("time"), run.parts(0)[1]["label"]
