"""The methods of a world that search its history."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._commands.parameters import Params, parameter_tables
from .._commands.targets import ComponentNames, Filter, One, handle_or_name
from .._data.handles import Spawns
from .._data.numbers import whole
from .._protocol.message import Table, need_text
from .._protocol.moments import When, moment_text
from .._protocol.position import WorldPosition
from .._protocol.times import Interval, microseconds_in, to_interval
from .._protocol.wire import wire
from .._transport.session import Session
from .feed import Feed
from .history import History
from .search import Finding, Search

_Kind = wire.SearchKind


class Searches:
    """Each search has a connection of its own, and needs a token with `history`.

    `since` and `until` are moments, as for `at`. Both are inclusive.
    """

    _session: Session

    def history(
        self,
        entity: One,
        component: str | None = None,
        /,
        *,
        since: When | None = None,
        until: When | None = None,
        limit: int | None = None,
        tail: int | None = None,
        every: Interval | None = None,
    ) -> History:
        """Each change to an entity, to one of its components, or to a field such as `Health.hp`.

        `limit` and `tail` keep only the first, or the last, so many requests that changed it.
        With `every`, it gives the value at each step of time in place of the changes.
        """
        question = _question(
            _Kind.History,
            {"since": since, "until": until},
            str(handle_or_name(entity, "history")),
            component=_optional_text(component, "component"),
            limit=_count(limit, "limit"),
            tail=_count(tail, "tail"),
            every_us=None if every is None else _step_us(every),
        )
        return History(self._session, question)

    def journal(
        self,
        *,
        since: When | None = None,
        until: When | None = None,
        entity: One | None = None,
        component: str | None = None,
        client: str | None = None,
        token_name: str | None = None,
    ) -> Search:
        """What each request asked for.

        `client` is a name, an id or an address. `token_name` selects what was done with a token.
        """
        moments = {"since": since, "until": until}
        return Search(self._session, _of_journal(moments, entity, component, client, token_name))

    def feed(
        self,
        *,
        resume: WorldPosition | str | None = None,
        since: When | None = None,
        entity: One | None = None,
        component: str | None = None,
        client: str | None = None,
        token_name: str | None = None,
    ) -> Feed:
        """The events of `journal` as they are committed: from now, or `since` a moment.

        `resume` is the `position` of an earlier feed, or its text.
        """
        if resume is not None and since is not None:
            raise ValueError("a feed takes `resume` or `since`, but not both")
        question = _of_journal({"since": since}, entity, component, client, token_name, follow=True)
        return Feed(self._session, question, None if resume is None else WorldPosition.of(resume))

    def diff(self, start: When, end: When, /) -> Search:
        """The changes that would turn the world at one moment into the world at another."""
        first, second = moment_text(start, "diff"), moment_text(end, "diff")
        return Search(self._session, Table("Search", kind=_Kind.Diff, since=first, until=second))

    def find(
        self,
        *components: str | Filter,
        without: ComponentNames = (),
        where: str | None = None,
        params: Params = None,
        entity: One | None = None,
        since: When | None = None,
        until: When | None = None,
    ) -> Search:
        """One event, for the first request after which any entity or this one matched; or none."""
        matches = Filter(*components, without=without, where=where, params=params)
        question = _question(
            _Kind.Find,
            {"since": since, "until": until},
            _optional_entity(entity),
            all_of=[need_text(name, "a component") for name in matches.components],
            none_of=[need_text(name, "without") for name in matches.without],
            condition=matches.where,
            parameters=parameter_tables(matches._params, Spawns()),
        )
        return Finding(self._session, question)


def _question(
    kind: int, moments: Mapping[str, When | None], entity: str | None, **fields: Any
) -> Table:
    texts = {name: moment_text(when, name) for name, when in moments.items() if when is not None}
    return Table("Search", kind=kind, entity=entity, **texts, **fields)


def _of_journal(
    moments: Mapping[str, When | None],
    entity: One | None,
    component: str | None,
    client: str | None,
    token_name: str | None,
    follow: bool = False,
) -> Table:
    return _question(
        _Kind.Journal,
        moments,
        _optional_entity(entity),
        component=_optional_text(component, "component"),
        client=_optional_text(client, "client"),
        token_name=_optional_text(token_name, "token_name"),
        follow=follow,
    )


def _optional_text(given: str | None, place: str) -> str | None:
    return None if given is None else need_text(given, place)


def _optional_entity(given: One | None) -> str | None:
    return None if given is None else str(handle_or_name(given, "entity"))


def _count(given: int | None, place: str) -> int | None:
    # The server would take 0 for no bound.
    if (count := whole(given, place)) == 0:
        raise ValueError(f"{place} must be 1 or more")
    return count


def _step_us(every: Interval) -> int | None:
    return whole(microseconds_in(to_interval(every, "every")), "every in microseconds")
