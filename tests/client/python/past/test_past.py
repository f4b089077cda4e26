import pickle
import warnings
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

import ecsd
from daemons import prune, until
from ecsd import schema


def test_each_form_of_a_moment_leads_to_its_world(world):
    hero = world.spawn(name="hero", Health=(9, 9))
    calm = world.mark("calm")
    world.set(hero, Health={"hp": 1})
    elsewhere = calm.time.astimezone(timezone(timedelta(hours=-7, seconds=1)))
    for moment in calm, "calm", calm.sequence, np.uint64(calm.sequence), calm.time, elsewhere:
        with world.at(moment) as past:
            assert past.get("hero")["Health"]["hp"] == 9
            assert past.moment.sequence == past.position.sequence == calm.sequence
    for ago, count in (timedelta(), 1), ("0s", 1), (timedelta(days=1.5), 0), ("1h", 0):
        with world.at(ago) as past:
            assert past.count() == count
    assert world.get(hero)["Health"]["hp"] == 1


def test_the_past_has_the_schema_of_its_time_and_cannot_be_changed(world):
    world.spawn_many(3, Health={"hp": [1, 2, 3], "max": 3})
    before, digest = world.mark("before"), world.hash()
    world.migrate(schema.struct("game.Health", {"hp": "f8"}), allow_loss=True)
    with world.at(before) as past:
        assert (past.read_only, past.hash(), past.samples_gone) == (True, digest, False)
        assert past.describe("Health").dtype.names == ("hp", "max")
        assert past.query("Health", order_by="Health.hp desc")["Health"]["hp"].tolist() == [3, 2, 1]
        assert list(past.aggregate("sum(Health.max) as most")) == [{"most": 9}]
        with pytest.raises(ecsd.ReadOnlyError, match="the past cannot be changed"):
            past.spawn()
        with pytest.raises(ecsd.ReadOnlyError, match="stays at its moment"):
            past.step(-1)
        assert past.count() == 3
    with pytest.raises(ecsd.ConnectionLostError, match="closed"):
        past.count()
    until(lambda: world.stats()["readers"] == 0)


def test_a_past_world_stays_at_its_moment(world, daemon):
    world.spawn()
    world.mark("then")
    with world.at("then") as labelled, world.at("0s") as timed:
        world.spawn()
        world.unmark("then")
        world.mark("then")
        daemon.restart()
        with pickle.loads(pickle.dumps(timed)) as copied:
            assert [each.count() for each in (labelled, timed, copied, world)] == [1, 1, 1, 2]
            assert copied.moment.sequence == labelled.moment.sequence


def test_what_is_no_moment_is_refused(world):
    for moment, error, words in [
        (datetime(2026, 1, 1), ValueError, "no time zone"),
        (timedelta(seconds=-1), ValueError, "how long ago"),
        ("", ValueError, "empty"),
        (1.5, TypeError, "sequence number"),
        (None, TypeError, "sequence number"),
        (True, TypeError, "sequence number"),
        ("nowhere", ecsd.InvalidArgumentError, "nowhere"),
        (10**6, ecsd.InvalidArgumentError, "1000000"),
        ("x" * 5000, ecsd.LimitExceededError, "at most 4096"),
    ]:
        with pytest.raises(error, match=words):
            world.at(moment)


@pytest.mark.parametrize("daemon_flags", [["--retain-bytes", "256KiB"]])
def test_only_a_kept_mark_outlives_pruning_and_only_until_it_is_dropped(world):
    world.spawn()
    lost = world.position.sequence
    world.spawn()
    kept = world.mark("kept", keep=True)
    prune(world, kept.sequence)
    with pytest.raises(ecsd.HistoryLostError):
        world.at(lost)
    with world.at("kept") as past:
        assert past.count() == 2
    assert world.unmark("KEPT").sequence == kept.sequence
    assert world.stats()["history"]["marks"] == []
    with pytest.raises(ecsd.UnknownNameError, match="kept"):
        world.unmark("kept")


def test_an_unmark_whose_reply_is_lost_is_not_taken_for_a_refusal(relay, connect):
    world = connect(relay)
    world.mark("calm")
    relay.lose = "reply"
    with pytest.raises(ecsd.OutcomeUnknownError):
        world.unmark("calm")


@pytest.mark.parametrize("daemon_flags", [["--retain-sample-bytes", "256KiB"]])
def test_a_moment_whose_samples_are_gone_comes_with_a_warning(world):
    world.define(schema.struct("Spot", {"x": "f8"}, sampled="1h"))
    crowd = world.spawn_many(20_000, "Spot")
    world.set(crowd, Spot=(1,))
    early = world.mark("early")
    random = np.random.default_rng(1)

    def is_gone():
        world.set(crowd, Spot={"x": random.random(len(crowd))})
        world.snapshot()
        with warnings.catch_warnings(action="ignore"), world.at(early) as past:
            return past.samples_gone

    with world.at(early) as past:
        assert past.count(where="Spot.x == 1") == len(crowd)
    until(is_gone)
    with pytest.warns(ecsd.HistoryWarning, match="sampled values are older") as caught:
        world.at(early).close()
    assert caught[0].filename == __file__


def test_the_past_needs_a_journal_and_the_main_token(start, connect, tmp_path):
    for name in "main", "read":
        (tmp_path / name).write_text(name * 8)
        (tmp_path / name).chmod(0o600)
    tokens = "--token-file", tmp_path / "main", "--read-token-file", tmp_path / "read"
    guarded = start("--data", tmp_path / "guarded", *tokens)
    for world, error in [
        (connect(guarded, token="read" * 8), (ecsd.AccessDeniedError, ecsd.ReadOnlyError)),
        (connect(start("--memory")), ecsd.UnsupportedFeatureError),
    ]:
        for ask in world.journal, world.feed, lambda world=world: world.at(0):
            with pytest.raises(error):
                ask()
    assert connect(guarded, token="main" * 8).at(0).count() == 0
