"""What the clients of a bank saw, and whether one world could have shown them all that.

Each move of gold also adds its number to a ledger in the world, in the same request. So the ledger
at the end says which moves were applied, and in which order.
"""

import bisect
import collections
import itertools
from dataclasses import dataclass
from typing import NamedTuple

ACCOUNTS = 4
OPENING_GOLD = 100


class State(NamedTuple):
    moves: int
    last_move: int
    gold: tuple


OPENING = State(0, 0, (OPENING_GOLD,) * ACCOUNTS)


class Move(NamedTuple):
    number: int
    payer: int
    payee: int
    amount: int


@dataclass
class Call:
    """A move, or else a look: a read or a watch update.

    The outcome is "ok", "refused" or "unknown". A watch update may be older than its start.
    """

    client: str
    start: float
    end: float = 0
    outcome: str = "ok"
    error: str = ""
    move: Move | None = None
    # Of the entity that the move spawned.
    handle: str = ""
    seen: State | None = None
    is_watched: bool = False


class Finding(NamedTuple):
    kind: str
    text: str


def after(state, move):
    gold = list(state.gold)
    gold[move.payer] -= move.amount
    gold[move.payee] += move.amount
    return State(state.moves + 1, move.number, tuple(gold))


class Bounds:
    """For a time: how many moves had surely been applied, and how many could have been."""

    def __init__(self, calls, places):
        shown = [(call.end, call.seen.moves) for call in calls if call.seen]
        applied = [call for call in calls if call.move and call.move.number in places]
        shown += [(call.end, places[call.move.number]) for call in applied if call.outcome == "ok"]
        shown.sort()
        self._ends = [end for end, _ in shown]
        self._least = [0, *itertools.accumulate((moves for _, moves in shown), max)]

        begun = sorted((call.start, places[call.move.number] - 1) for call in applied)
        self._starts = [start for start, _ in begun]
        backwards = [max(places.values(), default=0), *(moves for _, moves in reversed(begun))]
        self._most = list(itertools.accumulate(backwards, min))[::-1]

    def least(self, time):
        return self._least[bisect.bisect_left(self._ends, time)]

    def most(self, time):
        return self._most[bisect.bisect_right(self._starts, time)]


def check(calls, ledger, hashes):
    """Yields a `Finding` for each thing that is wrong. `hashes` has one for each member."""
    moves = {call.move.number: call.move for call in calls if call.move}
    for number, times in collections.Counter(ledger).items():
        if number not in moves:
            yield Finding("invented", f"nobody asked for move {number}")
            return
        if times > 1:
            yield Finding("doubled", f"move {number} was applied {times} times")
    places = {number: place for place, number in enumerate(ledger, 1)}
    states = list(itertools.accumulate((moves[n] for n in ledger), after, initial=OPENING))
    bounds = Bounds(calls, places)

    for call in calls:
        if call.move:
            yield from check_move(call, places.get(call.move.number), states, bounds)
        elif call.seen:
            yield from check_look(call, states, bounds)
    yield from check_watches(calls, len(ledger))
    for handle, times in collections.Counter(call.handle for call in calls).items():
        if handle and times > 1:
            yield Finding("reissued", f"the handle {handle} was issued {times} times")
    if len(set(hashes.values())) != 1:
        yield Finding("diverged", f"the hashes are {hashes}")


def check_move(call, place, states, bounds):
    least, most = bounds.least(call.start), bounds.most(call.end)
    if place is None and call.outcome == "ok":
        yield Finding("lost", f"the ledger lacks {call}")
    elif place is not None and call.outcome == "refused":
        yield Finding("refused but applied", f"the ledger's move {place} is {call}")
    elif place is not None and place <= least:
        yield Finding("reordered", f"it is move {place}, but began after move {least}: {call}")
    elif place is not None and min(states[place].gold) < 0:
        yield Finding("overdrawn", f"it left {states[place]}: {call}")
    elif call.error == "out_of_bounds" and least <= most:
        payer, amount = call.move.payer, call.move.amount
        if all(state.gold[payer] >= amount for state in states[least : most + 1]):
            yield Finding("stale", f"the payer had enough from move {least} to {most}: {call}")


def check_look(call, states, bounds):
    moves = call.seen.moves
    if moves >= len(states) or call.seen != states[moves]:
        yield Finding("taken back", f"the world was never so: {call}")
    elif not call.is_watched and moves < (least := bounds.least(call.start)):
        yield Finding("stale", f"it began after move {least} had been shown: {call}")


def check_watches(calls, moves):
    latest = {}
    for call in sorted((c for c in calls if c.is_watched and c.seen), key=lambda c: c.end):
        if call.seen.moves < latest.get(call.client, 0):
            yield Finding("stale", f"a watch went back from move {latest[call.client]}: {call}")
        latest[call.client] = call.seen.moves
    for client, reached in latest.items():
        if reached < moves:
            yield Finding("stale", f"{client} stopped at move {reached} of {moves}")


def outage(calls, start, end):
    """The longest time between these two in which no move was acknowledged."""
    times = sorted(c.end for c in calls if c.move and c.outcome == "ok" and start < c.end < end)
    return max(later - earlier for earlier, later in itertools.pairwise([start, *times, end]))
