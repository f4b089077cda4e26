import json

import pytest

import ecsd
from ecsd import schema


@pytest.fixture
def robbed(world):
    """A hero died after a thief took the sword, and the friend whom the hero followed is gone."""
    world.define(schema.struct("Inside", {"of": schema.field(ecsd.HANDLE, relation="despawn")}))
    thief, friend = world.spawn(name="thief"), world.spawn()
    hero = world.spawn(name="hero", Health=(9, 9), Target=(friend,))
    sword = world.spawn(name="sword", Inside=(hero,))
    world.spawn(name="bread", Inside=(hero,))
    world.mark("calm")
    world.set(sword, Inside=(thief,))
    world.despawn([hero, friend])
    return hero, sword, thief, friend


def test_a_dry_run_reports_what_ecsctl_does_and_changes_nothing(world, daemon, robbed):
    hero, sword, thief, friend = robbed
    digest = world.hash()
    report = world.restore("hero", at="calm", dry_run=True)
    assert (report.dry_run, report.count, report.handle) == (True, 2, None)
    assert world.hash() == digest
    by_name = {each.name: each for each in report.entities}
    assert (by_name["hero"].outcome, by_name["hero"].past) == ("revived", hero)
    assert (by_name["sword"].outcome, by_name["sword"].present) == ("elsewhere", sword)
    assert by_name["sword"].holders == (ecsd.Holder(entity=thief, name="thief"),)
    (remark,) = report.remarks
    assert (remark.kind, remark.entity, remark.other) == ("dead_link", hero, friend)
    theirs = json.loads(daemon.ctl("restore", "hero", "--at", "calm", "--dry-run", "--json"))
    assert [each.outcome for each in report.entities] == [e["outcome"] for e in theirs["entities"]]
    assert (report.sequence, remark.text) == (theirs["sequence"], theirs["remarks"][0]["text"])


def test_an_item_is_taken_back_only_when_that_is_asked_for(world, robbed):
    hero, sword, thief, _ = robbed
    back = world.restore(hero, "calm", note="ticket 7").handle
    assert world.get(back) == {"Health": {"hp": 9, "max": 9}, "Target": {"entity": None}}
    assert world.get("bread")["Inside"]["of"] == back != hero
    assert world.get(sword)["Inside"]["of"] == thief
    *_, revival = world.history(hero)
    assert (revival.kind, revival.entity, revival.note) == ("revive", back, "ticket 7")

    report = world.restore(str(hero), "calm", take_back=True)
    (taken,) = (each for each in report.entities if each.taken_back)
    assert (taken.present, taken.outcome, taken.changed) == (sword, "reverted", ("Inside",))
    assert world.get(sword)["Inside"]["of"] == report.handle == back


@pytest.mark.parametrize("lost", ["request", "reply"])
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.usefixtures("robbed")
def test_a_restore_is_applied_once_and_keeps_its_report(daemon, relay, connect, lost, restart):
    world = connect(relay)
    before = world.position.sequence
    relay.on_loss = daemon.restart if restart else lambda: None
    relay.lose = lost
    report = world.restore("hero", "calm")
    assert (relay.losses, report.count, report.entities[0].outcome) == (1, 2, "revived")
    assert (world.get("hero").handle, world.count()) == (report.handle, 4)
    assert world.position.sequence == before + 1


@pytest.mark.usefixtures("robbed")
def test_only_a_real_restore_can_have_an_unknown_outcome(daemon, connect):
    first, second = (connect(daemon, reconnect_timeout=0) for _ in range(2))
    daemon.stop()
    with pytest.raises(ecsd.ConnectionLostError):
        first.restore("hero", "calm", dry_run=True)
    with pytest.raises(ecsd.OutcomeUnknownError):
        second.restore("hero", "calm")


def test_what_cannot_be_restored_is_refused(world, robbed):
    with world.batch() as batch:
        pending = batch.spawn()
    digest = world.hash()
    for entity, moment, error in [
        ("nobody", "calm", ecsd.UnknownNameError),
        (robbed[0], "0s", ecsd.StaleHandleError),
        (robbed[0], "storm", ecsd.InvalidArgumentError),
        (robbed, "calm", TypeError),
        (pending, "calm", ValueError),
    ]:
        with pytest.raises(error):
            world.restore(entity, moment)
    assert world.hash() == digest
