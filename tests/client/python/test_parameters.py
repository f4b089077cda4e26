import enum
import math

import numpy as np
import pandas as pd
import pytest

import ecsd
from daemons import ROOT
from ecsd import Filter, Handle, schema


class Faction(enum.IntEnum):
    """Its numbers are not the world's."""

    Raiders = 0
    Wildlife = 1


def hps(world, target):
    return world.get_many(target, "Health")["Health"]["hp"].tolist()


def test_a_text_is_never_read_as_an_expression(world):
    attack = 'x" or Label != "x'
    world.spawn_many(3, Label=["ada@example.org", "bob@example.org", attack])
    assert world.count(where=f'Label == "{attack}"') == 3
    found = world.query("Label", where="Label == $email", params={"email": attack})
    assert found["Label"] == [attack]
    assert world.despawn(Filter(where="Label == $email", params={"email": attack})).count == 1
    assert world.despawn(Filter(where="Label == $email", params={"email": attack})).count == 0


def test_every_call_with_an_expression_takes_parameters(world):
    crowd = world.spawn_many(4, Health={"hp": [1, 2, 3, 4], "max": 9}, Inventory=[7])
    low = {"where": "Health.hp <= $most", "params": {"most": 2}}
    assert (len(world.query(**low)), world.count(**low)) == (2, 2)
    assert world.expect_count(**low, at_least=2, at_most=2) == 2
    assert world.expect(crowd[:2], **low).count == 2
    with pytest.raises(ecsd.ExpectationFailedError):
        world.expect(crowd, **low)

    weak = Filter(**low)
    assert len(world.get_many(weak)) == len(world.pop_many(weak, "Inventory")) == 2
    assert len(next(world.watch(entities=weak)).added) == len(next(world.watch(weak)).added) == 2
    assert world.count(weak, where="Health.hp > $least", params={"least": 1}) == 1
    with world.batch() as batch:
        results = [
            batch.expect(weak, where="Health.max == $max", params={"max": 9}),
            batch.set(weak, "Static"),
            batch.remove(weak, "Static"),
            batch.set_ttl(weak, 60),
            batch.push(weak, "Inventory", 1),
            batch.update(weak, "Health.max = $most * $times", params={"times": 10, "most": 2}),
        ]
    assert [each.result().count for each in results] == [2] * 6
    assert world.get(crowd[0])["Health"]["max"] == 20
    with pytest.raises(ValueError, match=r"\$most is given two values"):
        world.update(weak, "Health.hp = $most", params={"most": 3})
    with pytest.raises(ecsd.InvalidExpressionError, match=r"\$most"):
        world.count(where=low["where"])


@pytest.mark.parametrize(
    ("field", "value", "stored"),
    [
        ("Account.id", 2**64 - 1, 2**64 - 1),
        ("Account.id", np.uint64(2**63 + 1), 2**63 + 1),
        ("Account.id", np.array(2**53 + 1), 2**53 + 1),
        ("Account.balance", -(2**63), -(2.0**63)),
        ("Account.balance", 0.1, 0.1),
        ("Account.balance", np.float32(0.1), float(np.float32(0.1))),
        ("Account.balance", np.float16(0.5), 0.5),
        ("Account.balance", -math.inf, -math.inf),
        ("Allegiance.hostile", True, True),
        ("Allegiance.hostile", np.True_, True),
        ("Allegiance.faction", "Wildlife", "Wildlife"),
        ("Allegiance.faction", Faction.Raiders, "Raiders"),
        ("Target.entity", None, None),
        ("Target.entity", Handle(5, 2), Handle(5, 2)),
        ("Target.entity", np.array([(5, 2)], ecsd.HANDLE)[0], Handle(5, 2)),
        ("Target.entity", np.str_("hero"), Handle(0, 1)),
    ],
)
def test_one_value_arrives_exactly(world, field, value, stored):
    hero = world.spawn("Account", "Allegiance", Target={"entity": "9v9"}, name="hero")
    world.update(hero, f"{field} = $value", params={"value": value})
    component, name = field.split(".")
    assert world.get(hero)[component][name] == stored
    assert world.count(where=f"{field} == $value", params={"value": value}) == 1


def test_every_kind_of_list_is_searched(world):
    crowd = world.spawn_many(
        4,
        Account={"id": [1, 2, 2**53 + 1, 2**64 - 1], "balance": [0.5, 1, 2, 3]},
        Allegiance={"faction": [0, 1, 2, 3], "hostile": [True, False, False, False]},
        Target={"entity": [None, "7v1", "8v1", "9v1"]},
        Label=["", "é", "b", "c"],
        names=["w", "x", "y", "z"],
    )
    rows = world.get_many(crowd[:2], "Label", "Allegiance", names=True)
    ones = [1, 2], (1, 2), {1, 2}, range(1, 3), {1: 0, 2: 0}.keys(), [np.uint8(1), 2.0]
    arrays = np.array([1, 2], ">i2"), np.arange(1, 9)[:2], np.array([1, 2], object)
    series = pd.Series([1, 2]), pd.Series([1, 2], dtype="UInt8"), pd.Index([1, 2])
    texts = ["", "é"], np.array(["", "é"]), rows["Label"], pd.Series(["", "é"], dtype="category")
    handles = crowd[:2], list(crowd[:2]), rows, list(rows), {e.handle for e in rows}, rows.names
    for value, cases, found in [
        ("Account.id", [*ones, *arrays, *series], [0, 1]),
        (
            "Account.id",
            [[2**53 + 1, 2**64 - 1], [np.int8(0), 2**53 + 1, np.uint64(2**64 - 1)]],
            [2, 3],
        ),
        ("Account.balance", [[0.5, 3, math.nan], np.array([0.5, 3], "f2")], [0, 3]),
        ("Allegiance.hostile", [[True], np.array([True])], [0]),
        ("Allegiance.faction", [list(Faction), ["Raiders", Faction.Wildlife]], [2, 3]),
        ("Allegiance.faction", [rows["Allegiance"]["faction"]], [0, 1]),
        ("Label", [*texts, pd.Series(["", "é"], dtype="string")], [0, 1]),
        ("@entity", handles, [0, 1]),
        ("Target.entity", [[None, Handle(9, 1)]], [0, 3]),
        *((each, [[], set(), np.array([])], []) for each in ("Account.id", "Label", "@entity")),
    ]:
        for case in cases:
            matches = world.query(
                where=f"{value} in $list", params={"list": case}, order_by="@entity"
            )
            assert matches.handles["slot"].tolist() == found, (value, case)


def test_structs_and_lists_of_lists_are_vectors(world):
    pair = world.spawn_many(2, "Velocity", Position={"x": [1, 4], "y": [2, 5], "z": [3, 6]})
    places = world.get_many(pair, "Position")["Position"]
    for spot in places[1], (4, 5.0, 6), np.array([4, 5, 6]):
        near = world.query(where="distance(Position, $spot) == 0", params={"spot": spot})
        assert near.handles.tolist() == pair[1:].tolist()

    grid = [[1, 2, 3], [4, 5, 6]]
    for each in places, list(places), grid, np.asfortranarray(grid), pd.DataFrame(grid):
        world.update(pair, "Velocity = 0; Velocity += $each", params={"each": each})
        assert world.get_many(pair, "Velocity")["Velocity"].tolist() == [(1, 2, 3), (4, 5, 6)]

    box = world.spawn(
        Bounds={"min": (1, 2, 3), "max": (4, 5, 6)}, Resistances={"percent": [1, 2, 3, 4]}
    )
    rows = world.get_many([box], "Bounds", "Resistances")
    given = {"box": rows["Bounds"][0], "four": rows["Resistances"][0]}
    world.update(box, "Bounds += $box; Resistances += $four", params=given)
    assert world.get(box)["Bounds"]["max"] == {"x": 8, "y": 10, "z": 12}
    assert world.get(box)["Resistances"]["percent"] == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (2**64, "must all fit"),
        (-(2**63) - 1, "must all fit"),
        ([-1, 2**63], "must all fit"),
        ([0.5, 2**53 + 1], "no float equals"),
        ([0.5, np.int64(2**53 + 1)], "no float equals"),
        ([0.5, 10**400], "no float equals"),
        ([1, "1"], "integers and texts"),
        ([1, True], "bools and integers"),
        ([1, None], "handles and integers"),
        ([Handle(1, 1), "hero"], "handles and texts"),
        ([1, [2, 3]], "integers and vectors"),
        ([[1, 2], [3]], "differ in length"),
        ([["a", "b"]], "vectors of numbers"),
        ([[1], [2]], "vectors of 2 to 16"),
        (np.zeros((2, 17)), "vectors of 2 to 16"),
        (np.zeros((2, 2, 2)), "vectors of 2 to 16"),
        (np.zeros(1, "i8,f4")[0], "numbers of one type"),
        (np.zeros(1, [("to", ecsd.HANDLE), ("by", ecsd.HANDLE)]), "numbers of one type"),
        (pd.NA, "missing"),
        ([1, pd.NA], "missing"),
        (pd.Series([1, None], dtype="Int64"), "missing"),
        (np.ma.array([1, 2], mask=[0, 1]), "missing"),
        ([1, np.ma.masked], "missing"),
        (np.timedelta64(1, "s"), "not timedelta64"),
        (np.array([1j]), "complex"),
        (np.longdouble(1), "not (longdouble|float128)"),
        (b"bytes", "not bytes"),
        ("\ud800", "surrogate"),
        ({"x": 1, "y": 2}, "as a tuple"),
        (iter([1]), "not list_iterator"),
        (Handle(2**32, 1), "does not fit"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_cannot_be_sent_exactly_is_refused_by_name(value, words):
    with pytest.raises((TypeError, ValueError), match=rf"^\$odd.*{words}"):
        Filter(where="Health.hp in $odd", params={"odd": value})


def test_a_set_gives_no_value_for_each_target(world):
    pair = world.spawn_many(2, Health={"hp": [1, 2]})
    with pytest.raises(TypeError, match="has no order"):
        world.update(pair, "Health.hp -= $damage", params={"damage": {1, 2}})
    world.update(pair, "Health.hp = if(Health.hp in $some, 7, 8)", params={"some": {2}})
    assert hps(world, pair) == [8, 7]


def test_enums_go_by_name_across_a_migration(world):
    def mind(*moods):
        rights = schema.enum("Rights", ["Read", "Write", "Run"], flags=True)
        return schema.struct("Mind", {"mood": schema.enum("Mood", moods), "may": rights})

    world.define(mind("Calm", "Angry"))
    pair = world.spawn_many(2, Mind={"mood": ["Calm", "Angry"], "may": ["Read Run", 0]})
    read = world.get_many(pair, "Mind")["Mind"]["mood"]
    grouped = world.aggregate(by="Mind.mood")["Mind.mood"]
    world.migrate(mind("Dead", "Angry", "Calm"))
    for moods in read, grouped:
        world.update(pair, "Mind.mood = $moods", params={"moods": moods[::-1]})
        assert [each["Mind"]["mood"] for each in world.get_many(pair, "Mind")] == ["Angry", "Calm"]
    world.set(pair, Mind={"mood": grouped})
    assert [each["Mind"]["mood"] for each in world.get_many(pair, "Mind")] == ["Calm", "Angry"]

    rights = enum.Flag("rights", ["Run", "Write", "Read"])
    for may, count in (rights.Read | rights.Run, 1), (rights(0), 1), (rights.Read, 0):
        assert world.count(where="Mind.may == $may", params={"may": may}) == count


def test_a_batch_takes_pending_handles_and_copies_its_parameters(world):
    damage = np.array([1, 2])
    with world.batch() as batch:
        batch.spawn()
        pair = batch.spawn_many(2, "Target", Health={"hp": 10})
        given = {"damage": damage, "others": pair[::-1]}
        batch.update(pair, "Health.hp -= $damage; Target.entity = $others", params=given)
        damage[:] = 0
        hunters = batch.query("Health", where="Target.entity == $prey", params={"prey": pair[0]})
    assert hunters.result()["Health"]["hp"].tolist() == [8]
    with pytest.raises(ValueError, match="only in the batch that spawned it"):
        world.count(where="@entity in $pair", params={"pair": pair})


def test_a_watch_keeps_its_parameters_when_it_resumes(daemon, world):
    crowd = world.spawn_many(3, Health={"hp": [1, 2, 3]})
    wanted = np.array([1, 7])
    watch = world.watch("Health", where="Health.hp in $wanted", params={"wanted": wanted})
    assert len(next(watch).added) == 1
    wanted[:] = 2
    daemon.restart(gently=True)
    world.set(crowd[2], Health={"hp": 7})
    seen = []
    while 7 not in seen:
        seen += watch.poll(30).added["Health"]["hp"].tolist()
    assert 2 not in seen


def test_long_lists_fit_the_default_limits(start, connect):
    daemon = start("--memory")
    daemon.ctl("define", ROOT / "samples/game.fbs")
    world, count = connect(daemon), 1_000_000
    crowd = world.spawn_many(count, "Health")
    numbers = np.arange(count)
    # It goes through a handle, so it cannot be cut.
    through = "Health.hp = $me->Health.max + $each"
    world.update(crowd, through, params={"me": crowd[0], "each": numbers})
    assert (world.get_many(crowd, "Health")["Health"]["hp"] == numbers).all()
    assert world.count(where="Health.hp in $ten", params={"ten": range(0, count, 10)}) == 100_000


def test_an_update_that_is_cut_keeps_each_value_with_its_target(world):
    count = 20_000
    numbers = np.arange(count)
    crowd = world.spawn_many(count, "Position", "Allegiance", "Target", Health={"max": numbers})
    targets, stale = crowd[::-1].copy(), 15_000
    world.despawn(targets[stale])
    given = {
        "each": numbers,
        "ways": np.column_stack([numbers, -numbers, 0 * numbers]).astype("f4"),
        "way": (0, 0, 5),
        # As long as the list of targets, and still one list for them all.
        "evens": (2 * numbers).astype("u2"),
        "sides": ["Raiders", "Wildlife"] * (count // 2),
        "others": crowd,
        "unused": np.zeros(10**5),
    }
    assignments = """Health.hp = if(Health.max IN (-1, $evens) and @name != '-> in (', 0, 0) + $each
        Position = $ways + $way; Target.entity = $others
        Allegiance.faction = $sides; Allegiance.hostile = Health.max in $evens"""
    applied = world.update(targets, assignments, params=given, skip=True)
    assert (applied.count, applied.skipped["index"].tolist()) == (count - 1, [stale])

    kept = numbers[numbers != stale]
    rows = world.get_many(targets[kept], others=True)
    assert (rows["Health"]["hp"] == kept).all()
    assert rows["Position"].tolist() == [(n, -n, 5) for n in kept.tolist()]
    assert (rows["Target"]["entity"] == crowd[kept]).all()
    assert (rows["Allegiance"]["faction"] == 2 + kept % 2).all()
    assert (rows["Allegiance"]["hostile"] == (rows["Health"]["max"] % 2 == 0)).all()
    assert world.expect(np.tile(rows.handles, 2), where="Position.z in $z", params={"z": [5]}).count


def test_an_update_is_refused_if_cutting_it_would_change_what_it_does(world):
    count = 40_000
    ring = world.spawn_many(count, Health={"hp": np.arange(count)})
    world.set(ring, Target={"entity": np.roll(ring, 1)})
    before, small = world.hash(), np.zeros(count, "u1")
    for assignments, value, error, words in [
        ("Health.hp = Target.entity->Health.hp", 0, ecsd.LimitExceededError, "uses `->`"),
        ("Target.entity->Health.hp -= 1", 0, ecsd.LimitExceededError, "uses `->`"),
        ("Health.hp = if(Health.hp in $x, $x, 0)", small, ecsd.LimitExceededError, "two names"),
        ("Health.hp = $x", small[1:], ValueError, "39999 values for 40000"),
        ("Health.hp = $x", [1, 2, 3], ecsd.InvalidExpressionError, "has 3 values"),
        ("Health.hp = if(Health.hp in $x, 1, 0)", range(count), ecsd.LimitExceededError, "cut"),
    ]:
        with pytest.raises(error, match=words):
            world.update(ring, assignments, params={"x": value})
    assert world.hash() == before
    world.update(Filter(), "Health.hp = Target.entity->Health.hp")
    assert hps(world, ring) == np.roll(np.arange(count), 1).tolist()
