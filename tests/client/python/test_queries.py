"""Order, aggregates and handles, as a user meets them: in the client, and then in the debugger."""

import json
import math
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest

import ecsd
from daemons import program
from ecsd import Filter, Handle


def debugger(daemon, command, *arguments):
    directory = daemon.flags[daemon.flags.index("--data") + 1]
    line = [program("ecsd"), command, directory, *map(str, arguments), "--json"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0 or not done.stdout, done.stderr
    return [json.loads(each) for each in done.stdout.splitlines()]


def test_ordered_rows_stay_in_order_across_archetypes_and_frames(world):
    count = 60_000
    hp = np.random.default_rng(1).permutation(count)
    crowd = world.spawn_many(count, Health={"hp": hp // 2, "max": hp % 2})
    world.set(crowd[::3], "Enemy", Label="third")
    expected = crowd[np.argsort(-hp)]
    for options in {}, {"optional": "Label"}, {"others": True, "names": True}:
        rows = world.query(
            "Health", order_by=["Health.hp desc", "Health.max desc"], explain=True, **options
        )
        assert (rows.handles == expected).all()
        assert (rows["Health"]["hp"] == np.arange(count)[::-1] // 2).all()
        assert rows.explanation.matched == count
    page = world.query(
        order_by="Health.hp * $sign, -Health.max", params={"sign": -1}, offset=5, limit=3
    )
    assert (page.handles == expected[5:8]).all()


def test_an_error_in_a_list_of_terms_has_the_number_of_its_term(world):
    with pytest.raises(ecsd.InvalidExpressionError, match="line 2"):
        world.query(order_by=["Health.hp", "Health.hq"])
    with pytest.raises(ecsd.InvalidExpressionError, match="line 3"):
        world.aggregate("count()", "sum(Health.hp)", "total(Health.hp)")
    with pytest.raises(TypeError, match="order_by takes a str or a list"):
        world.query(order_by={"Health.hp", "Health.max"})


def test_paging_by_entity_sees_each_once_while_the_loop_adds_a_tag(world):
    crowd = world.spawn_many(10, "Health")
    seen, last = [], None
    while page := world.query(
        "Health", where="@entity > $last", params={"last": last}, order_by="@entity", limit=3
    ):
        world.set(page, "Static")
        seen += page.handles.tolist()
        last = page.handles[-1]
    assert seen == crowd.tolist()


def test_orphans_are_found_even_if_the_slot_of_their_owner_is_used_again(world):
    kept, lost = world.spawn(), world.spawn()
    items = world.spawn_many(3, Target={"entity": [kept, lost, None]})
    world.despawn(lost)
    world.spawn_many(5)
    orphans = world.query("Target", where="not alive(Target.entity)", order_by="@entity")
    assert orphans.handles.tolist() == items[1:].tolist()


@pytest.fixture
def guilds(world):
    guild = world.spawn(name="guild")
    world.spawn_many(2, "Player", Target={"entity": guild}, Health={"hp": [10, 30]}, Label="é")
    world.spawn("Player", "Target", Allegiance={"faction": "Raiders"})
    world.spawn("Player", Health={"hp": 0}, Label="")
    return guild


def test_groups_give_arrays_dicts_and_a_frame_in_which_absent_is_not_zero(world, guilds):
    groups = world.aggregate(
        "count() as n",
        "min(Health.hp) as least",
        "avg(Health.hp)",
        "max(Label) as label",
        "max(Allegiance.faction) as side",
        by="Target.entity as guild",
        components="Player",
    )
    groups = pickle.loads(pickle.dumps(groups))
    assert list(groups) == [
        {"guild": None, "n": 1, "side": "Raiders"},
        {"guild": guilds, "n": 2, "least": 10, "avg(Health.hp)": 20, "label": "é"},
        {"n": 1, "least": 0, "avg(Health.hp)": 0, "label": ""},
    ]
    assert groups.columns == ["guild", "n", "least", "avg(Health.hp)", "label", "side"]
    assert (len(groups), "n" in groups, groups.explanation) == (3, True, None)
    assert (type(groups["n"]), groups["n"].dtype) == (np.ndarray, np.uint32)
    assert groups["least"].tolist() == [None, 10, 0]
    assert groups["label"].tolist() == [None, "é", ""]
    assert math.isnan(np.asarray(groups["avg(Health.hp)"])[0])
    assert groups.has("guild").tolist() == [True, True, False]
    assert Handle.of(groups["guild"][1]) == guilds
    assert world.get(groups["guild"][1]).name == "guild"
    assert (groups["guild"] == guilds).tolist() == [False, True, None]
    assert world.count(where="Target.entity == $g", params={"g": groups["guild"][1]}) == 2
    with pytest.raises(ValueError, match="missing or masked"):
        Handle.of(groups["guild"][2])
    with pytest.raises(ValueError, match="missing or masked"):
        world.spawn_many(3, Health={"hp": groups["least"]})
    with pytest.raises(KeyError, match="least"):
        groups["lest"]

    frame = groups.to_pandas()
    assert frame["least"].tolist() == [pd.NA, 10, 0]
    assert frame["guild.generation"].tolist() == [0, 1, pd.NA]
    assert frame["label"].isna().tolist() == [True, False, False]
    assert frame["side"].dropna().tolist() == ["Raiders"]


def test_aggregates_take_filters_and_give_a_group_for_nothing_only_without_keys(world, guilds):
    hurt = Filter("Player", where="Health.hp < $most", params={"most": 20})
    with world.batch() as batch:
        batch.spawn("Player", "Static", Health={"hp": 1})
        total = batch.aggregate(
            hurt, "sum(Health.hp + $more) as hp", without="Static", params={"more": 100}
        )
    assert list(total.result()) == [{"hp": 210}]
    assert list(world.aggregate("count()", "max(Label)", components="Enemy")) == [{"count()": 0}]
    none = world.aggregate("count()", by=["Label", "Allegiance.faction"], components="Enemy")
    assert (list(none), len(none["Label"]), none.to_pandas().shape) == ([], 0, (0, 3))


def test_groups_that_come_in_many_parts_are_joined(world):
    count = 40_000
    labels = [f"{n:020}" for n in range(count)]
    crowd = world.spawn_many(count, Label=labels)
    world.set(crowd[:-1], Health={"hp": np.arange(count - 1), "max": 0})
    groups = world.aggregate("max(Health.hp) as hp", by="Label", explain=True)
    assert groups["Label"].tolist() == labels
    assert groups["hp"].tolist() == [*range(count - 1), None]
    assert groups.explanation.matched == count


def test_an_explanation_counts_the_rows_that_were_visited(world, guilds):
    hurt = {"where": "Health.hp < $most", "params": {"most": 20}}
    assert world.query("Health", **hurt).explanation is None
    explanation = world.query("Health", **hurt, explain=True).explanation
    assert (explanation.visited, explanation.matched) == (3, 2)
    assert explanation.steps[0] in str(explanation)


def test_an_aggregate_is_retried_and_fails_as_a_read(daemon, relay, connect):
    world = connect(relay, reconnect_timeout=0.2)
    world.spawn("Player")
    relay.lose = "reply"
    assert (list(world.aggregate("count() as n")), relay.losses) == ([{"n": 1}], 1)
    daemon.stop()
    with pytest.raises(ecsd.ConnectionLostError):
        world.aggregate("count()")


def test_the_history_of_a_victim_names_who_struck_through_a_handle(daemon, world, connect):
    hero = world.spawn(name="hero", Health={"hp": 100, "max": 100})
    world.spawn_many(3, "Enemy", Target={"entity": hero}, Burning={"damage_per_second": [1, 2, 4]})
    strike = "Target.entity->Health.hp -= Burning.damage_per_second * $seconds"
    assert (
        connect(daemon, name="combat").update(Filter("Enemy"), strike, params={"seconds": 10}).count
        == 3
    )
    assert world.get(hero)["Health"]["hp"] == 30

    before = world.hash()
    daemon.restart()
    assert world.hash() == before
    blow = debugger(daemon, "history", "hero")[-1]
    assert (blow["client"], blow["old"]["hp"], blow["new"]["hp"]) == ("combat", 100, 30)


def test_the_journal_shows_the_parameters_of_an_update(daemon, world):
    world.spawn(Health=(1, 8), Label="ada")
    moving = Filter(where="Label in $labels", params={"labels": ["ada", 'b"ob']})
    world.update(moving, "Health.hp += Health.max * $dt", params={"dt": 0.25})
    line = debugger(daemon, "journal")[-1]
    assert (line["where"], line["assignments"]) == (moving.where, "Health.hp += Health.max * $dt")
    assert line["params"] == {"labels": ["ada", 'b"ob'], "dt": 0.25}


def test_find_takes_parameters_and_sees_through_handles_and_times_to_live(daemon, world):
    hero = world.spawn(name="hero", Health={"hp": 100, "max": 100})
    squire = world.spawn(Target={"entity": hero}, Label='x" or Label != "x')
    moments = {}
    for name, change in {
        "spawned": lambda: None,
        "hurt": lambda: world.set(hero, Health={"hp": 5}),
        "mortal": lambda: world.set_ttl(squire, 5000),
        "doomed": lambda: world.set_ttl(squire, 500),
        "orphaned": lambda: world.despawn(hero),
    }.items():
        change()
        moments[name] = world.position.sequence

    for moment, where, parameter in [
        ("spawned", "Label == $x", 'x=x" or Label != "x'),
        ("hurt", "Target.entity->Health.hp < $x", "x=10"),
        ("hurt", "Target and $x->Health.hp < 10", "x=hero"),
        ("doomed", "@ttl < $x", "x=1000"),
        ("orphaned", "Target and not alive(Target.entity)", "x=0"),
    ]:
        found = debugger(daemon, "find", "--where", where, "--param", parameter)
        assert [(each["sequence"], each["entity"]) for each in found] == [
            (moments[moment], str(squire))
        ], where
    assert debugger(daemon, "find", "--where", "Label == $x", "--param", "x=x") == []


def test_a_watch_follows_a_filter_that_reads_through_a_handle(world):
    hero = world.spawn("Position", "Player")
    near, far = map(Handle.of, world.spawn_many(2, Position={"x": [5, 50]}))
    where = "distance(Position, $me->Position) < $radius"
    watch = world.watch(
        "Position", without="Player", where=where, params={"me": hero, "radius": 10}
    )
    mirror = set()

    def becomes(*expected):
        while mirror != set(expected):
            update = watch.poll(30)
            if update.reset:
                mirror.clear()
            mirror.difference_update(entity.handle for entity in update.unmatched)
            mirror.update(entity.handle for entity in update.added)

    becomes(near)
    world.set(hero, Position={"x": 45})
    becomes(far)
    world.update(near, "Position = $me->Position", params={"me": hero})
    becomes(near, far)
    world.despawn(hero)
    becomes()
