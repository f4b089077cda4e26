"""The checker, on histories that are made by hand."""

import random
from dataclasses import replace

import pytest

from history import OPENING, Call, Move, State, after, check, outage

FIRST = Call("a", 1, 2, move=Move(1, 0, 1, 60), handle="1v1")
SECOND = Call("b", 3, 4, move=Move(2, 1, 2, 10), handle="1v3")
AFTER_FIRST = State(1, 1, (40, 160, 100, 100))
AFTER_BOTH = State(2, 2, (40, 150, 110, 100))
TOO_POOR = Call("c", 5, 6, "refused", "out_of_bounds", Move(3, 0, 1, 50))


def read(start, end, seen):
    return Call("reader", start, end, seen=seen)


def watched(time, seen):
    return Call("watcher", time, time, seen=seen, is_watched=True)


def kinds(calls, ledger, hashes=None):
    return {finding.kind for finding in check(calls, ledger, hashes or {"a": "1", "b": "1"})}


@pytest.mark.parametrize(
    ("calls", "ledger"),
    [
        ([FIRST, SECOND, read(5, 6, AFTER_BOTH), TOO_POOR], [1, 2]),
        ([FIRST, SECOND, read(3.5, 9, AFTER_FIRST), read(0, 3.5, AFTER_BOTH)], [1, 2]),
        ([FIRST, replace(SECOND, start=1.5)], [2, 1]),
        ([FIRST, replace(SECOND, outcome="unknown")], [1]),
        ([replace(FIRST, outcome="unknown"), SECOND, read(2.5, 2.6, OPENING)], [2, 1]),
        ([FIRST, SECOND, watched(8, AFTER_FIRST), watched(9, AFTER_BOTH)], [1, 2]),
        ([FIRST, replace(TOO_POOR, start=0, end=1.5)], [1]),
    ],
)
def test_a_possible_history_passes(calls, ledger):
    assert kinds(calls, ledger) == set()


@pytest.mark.parametrize(
    ("kind", "calls", "ledger"),
    [
        ("lost", [FIRST, SECOND], [1]),
        ("doubled", [SECOND], [2, 2]),
        ("invented", [FIRST], [1, 7]),
        ("refused but applied", [FIRST, replace(SECOND, outcome="refused")], [1, 2]),
        ("reordered", [FIRST, SECOND], [2, 1]),
        ("reordered", [FIRST, read(0, 0.5, AFTER_FIRST)], [1]),
        ("overdrawn", [FIRST, replace(TOO_POOR, outcome="ok", error="")], [1, 3]),
        ("reissued", [FIRST, replace(SECOND, handle="1v1")], [1, 2]),
        ("stale", [FIRST, SECOND, read(5, 6, AFTER_FIRST)], [1, 2]),
        ("stale", [replace(FIRST, end=9), read(2, 3, AFTER_FIRST), read(4, 5, OPENING)], [1]),
        ("stale", [replace(FIRST, end=9), watched(3, AFTER_FIRST), read(4, 5, OPENING)], [1]),
        ("stale", [FIRST, replace(TOO_POOR, start=0, end=0.5)], [1]),
        ("stale", [FIRST, replace(SECOND, move=Move(2, 1, 0, 10)), TOO_POOR], [1, 2]),
        ("stale", [FIRST, SECOND, watched(9, AFTER_FIRST)], [1, 2]),
        ("stale", [FIRST, *map(watched, (3, 4, 5), (AFTER_FIRST, OPENING, AFTER_FIRST))], [1]),
        ("taken back", [replace(FIRST, outcome="unknown"), read(3, 4, AFTER_FIRST)], []),
        ("taken back", [FIRST, read(3, 4, AFTER_FIRST._replace(gold=OPENING.gold))], [1]),
        ("taken back", [FIRST, watched(3, AFTER_FIRST._replace(last_move=2))], [1]),
    ],
)
def test_an_impossible_history_is_found(kind, calls, ledger):
    assert kinds(calls, ledger) == {kind}


def test_members_must_have_one_hash():
    assert kinds([FIRST], [1], {"a": "1", "b": "1", "c": "2"}) == {"diverged"}


@pytest.mark.parametrize("seed", range(20))
def test_whatever_one_world_shows_passes_until_a_move_is_taken_out(seed):
    rng = random.Random(seed)
    state, calls, ledger = OPENING, [], []
    for time in range(1, 200):
        call = Call("a", time - rng.expovariate(0.3), time + rng.expovariate(0.3))
        move = Move(time, *rng.sample(range(4), 2), rng.randint(1, 80))
        if rng.random() < 0.4:
            call.seen = state
        elif state.gold[move.payer] < move.amount:
            call.move, call.outcome, call.error = move, "refused", "out_of_bounds"
        else:
            call.move, state = move, after(state, move)
            ledger.append(time)
        calls.append(call)
    assert kinds(calls, ledger) == set()
    ledger.remove(rng.choice(ledger))
    assert "lost" in kinds(calls, ledger)


def test_an_outage_is_the_longest_wait_for_an_acknowledged_move():
    calls = [FIRST, SECOND, TOO_POOR, read(5, 7, AFTER_BOTH)]
    assert (outage(calls, 1.5, 5), outage(calls, 0, 9), outage([], 1, 4)) == (2, 5, 3)
