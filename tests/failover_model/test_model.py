"""The protocol keeps its promises, can do its work, and needs each of its rules."""

import pytest

from searches import GOALS, RECORD_LOST, SMALL, SPARE_RULES, WITHOUT, faults, only, without
from verifier import NAMES, Verifier


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    return Verifier(tmp_path_factory.mktemp("verifier"))


@pytest.mark.parametrize("name", SMALL)
def test_every_property_holds(verifier, name):
    outcome = verifier.search(SMALL[name])
    assert outcome.found is None, outcome.trail


@pytest.mark.parametrize("goal", NAMES["goal"])
def test_the_cluster_can_do_its_work(verifier, goal):
    assert verifier.search(GOALS[goal] | {goal: True}).found == goal


@pytest.mark.parametrize("rule", [rule for rule in NAMES["rule"] if rule not in SPARE_RULES])
def test_a_property_breaks_without_the_rule(verifier, rule):
    assert verifier.search(without(rule)).found == WITHOUT[rule][0]


def test_every_property_is_seen_to_break():
    assert {broken for broken, _ in WITHOUT.values()} == set(NAMES["check"])


def test_two_empty_members_found_a_new_world_if_the_record_is_lost(verifier):
    """The limit that README.md states. The old world's directories must stay as they are."""
    bounds = faults(1, "wipe") | {"start": RECORD_LOST}
    assert verifier.search(bounds | only("new_world_is_served")).found == "new_world_is_served"
    assert verifier.search(bounds | only("world_replaced")).found is None
