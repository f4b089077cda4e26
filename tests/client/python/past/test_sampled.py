import threading
from datetime import timedelta

import pytest

import ecsd
from ecsd import schema

FIELDS = {"x": "f4"}


@pytest.mark.parametrize("given", ["1m 30.5s", "90500MS", 90.5, timedelta(seconds=90.5)])
def test_an_interval_is_kept_and_shown(world, daemon, start, connect, given):
    declared = schema.struct("Spot", FIELDS, sampled=given)
    (described,) = world.define(declared).components
    assert described == declared
    assert described.sampled == timedelta(seconds=90.5)
    assert 'ecsd_sampled: "90.5s"' in daemon.ctl("describe", "--fbs", "Spot")
    assert connect(start("--memory")).define(described).components == (declared,)


@pytest.mark.parametrize("given", ["1", "", "soon", "1s 1h", "-1s", 0, -1, float("inf"), True, []])
def test_what_is_no_interval_is_refused(given):
    with pytest.raises((ValueError, TypeError), match="sampled"):
        schema.struct("Spot", FIELDS, sampled=given)


def test_sampling_ends_only_when_that_is_asked_for(world, daemon, connect):
    world.define(schema.struct("Spot", FIELDS, sampled="1s"))
    other = connect(daemon)
    wider = {"x": "f4", "y": "f4"}
    world.define(schema.struct("Spot", FIELDS))
    world.migrate(schema.struct("Spot", wider), drop_rules=True)
    assert other.describe("Spot").sampled == timedelta(seconds=1)
    world.migrate(schema.struct("Spot", wider, sampled="2s"))
    assert other.describe("Spot").sampled == timedelta(seconds=2)
    world.migrate(schema.struct("Spot", wider, sampled=False))
    assert other.describe("Spot").sampled is None


def test_a_crash_loses_only_the_sampled_writes_that_were_not_journaled(world, daemon):
    world.define(schema.struct("Spot", FIELDS, sampled="1h"))
    names = ["before", "batch", "block", "batch in block", "other thread", "after"]
    world.spawn_many(len(names), "Spot", names=names)
    world.set("before", Spot=(1,))
    with world.batch(journal_all=True) as batch:
        batch.set("batch", Spot=(1,))
    with pytest.raises(ZeroDivisionError), world.journal_all():
        world.update("block", "Spot.x += 1")
        with world.batch() as batch:
            batch.set("batch in block", Spot=(1,))
        thread = threading.Thread(target=lambda: world.set("other thread", Spot=(1,)))
        thread.start()
        thread.join()
        raise ZeroDivisionError
    world.set("after", Spot=(1,))
    assert world.count(where="Spot.x == 1") == len(names)
    daemon.restart()
    kept = world.query(where="Spot.x == 1", names=True).names
    assert sorted(kept) == ["batch", "batch in block", "block"]


def test_statistics_say_what_the_journal_is_spent_on(daemon, connect):
    hoarder = connect(daemon, name="hoarder")
    hoarder.spawn(Inventory=range(5000))
    history = hoarder.stats()["history"]
    assert history["components"][0]["name"] == "game.Inventory"
    assert history["clients"][0]["name"] == "hoarder"
    assert history["clients"][0]["bytes"] >= 20_000
    assert history["retain_age_s"] > 0
    assert isinstance(history["advice"], str)


def test_the_server_refuses_to_sample_a_relation(world):
    owner = {"by": schema.field(ecsd.HANDLE, relation="clear")}
    with pytest.raises(ecsd.InvalidArgumentError, match="ecsd_sampled"):
        world.define(schema.struct("Owned", owner, sampled="1s"))
