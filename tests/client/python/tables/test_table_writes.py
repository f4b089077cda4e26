import io

import numpy as np
import pytest

import ecsd
from ecsd import schema

pandas = pytest.importorskip("pandas")

TOP = 2**64 - 1


@pytest.fixture
def frame(world):
    world.spawn("Player", name="a", ttl=1000, Health=(1, 9), Account={"id": TOP}, Label="A")
    world.spawn(name="b", Health=(2, 9), Allegiance=("Raiders", True), Inventory=[1])
    world.spawn("Player", name="c", Health=(3, 9), Position=(1, 2, 3), Target=("a",))
    return world.get_many(["a", "b", "c"], others=True, names=True, ttls=True).to_pandas()


def test_edits_reach_their_entities_after_sorting_and_filtering(world, frame):
    frame["Health.hp"] *= 10
    frame["Account.id"] -= 1
    frame.loc[1, "Allegiance.faction"] = "Wildlife"
    frame.loc[1, ["Position.x", "Position.y", "Position.z"]] = 7
    frame.loc[0, ["Player", "entity.name"]] = [False, "z"]
    edited = frame[frame["Health.hp"] < 30].sort_values("Health.hp", ascending=False)
    sequence = world.position.sequence
    assert world.set(edited.reset_index(drop=True)).count == 2
    assert world.position.sequence == sequence + 1
    assert world.get("z") == {
        "Health": {"hp": 10, "max": 9},
        "Account": {"level": 0, "id": TOP - 1, "balance": 0},
        "Label": "A",
    }
    assert world.get("b") == {
        "Health": {"hp": 20, "max": 9},
        "Allegiance": {"faction": "Wildlife", "hostile": True},
        "Position": {"x": 7, "y": 7, "z": 7},
        "Inventory": [1],
    }
    assert world.get("c")["Health"]["hp"] == 3


def test_rows_may_go_by_name_or_by_the_index_and_a_missing_cell_writes_nothing(world, frame):
    changes = {"Health.hp": pandas.array([5, None], "Int64"), "health.MAX": [6, 7]}
    world.set(pandas.DataFrame(changes, pandas.Index(["b", "a"], name="name")))
    world.set(frame.set_index(["entity.slot", "entity.generation"])[["Position.x"]] + 1)
    rows = world.get_many(["a", "b", "c"], "Health", optional="Position")
    assert rows["Health"].tolist() == [(1, 7), (5, 6), (3, 9)]
    assert rows.has("Position").tolist() == [False, False, True]
    assert world.get("c")["Position"] == {"x": 2, "y": 2, "z": 3}


def test_a_missing_handle_is_kept_and_zero_clears_it(world):
    world.define(schema.struct("Buff", {"on": ecsd.HANDLE, "speed": "f4"}))
    hero = world.spawn(name="hero")
    pair = world.spawn_many(2, Buff=(hero, 1), names=["a", "b"])
    handles = pandas.array([None, 0], "UInt64")
    world.set(pandas.DataFrame({"name": ["a", "b"], "Buff.on": handles, "Buff.speed": 2}))
    buffs = [each["Buff"] for each in world.get_many(pair, "Buff")]
    assert buffs == [{"on": hero, "speed": 2}, {"on": None, "speed": 2}]


def test_floats_that_pandas_filled_with_nan_give_nobody_the_component(world, frame):
    before = world.hash()
    world.set(frame.astype({f"Position.{axis}": "float64" for axis in "xyz"}))
    assert world.hash() == before


def test_a_sheet_that_pandas_has_read_is_spawned(world):
    sheet = """\
name,template,ttl,Label,Wanderer,Prefab.id,Health.hp,Health.max,Allegiance.faction,Position.y,Target.entity,Inventory,Quest
ada,Character,60,Ada,False,,5,9,villagers,,bob,"[1,2]",
bob,,,,True,,,,,2.5,ada,,"{""reward"":1}"
,Character,,,,8,,,,1,,[],
"""
    ada, bob, third = map(world.get, world.spawn_many(pandas.read_csv(io.StringIO(sheet))))
    character = world.get(world.spawn(template="Character"))
    assert ada == {key: value for key, value in character.items() if key != "Wanderer"} | {
        "Label": "Ada",
        "Health": {"hp": 5, "max": 9},
        "Allegiance": {"faction": "Villagers", "hostile": False},
        "Target": {"entity": bob.handle},
        "Inventory": [1, 2],
    }
    assert bob == {
        "Wanderer": True,
        "Position": {"x": 0, "y": 2.5, "z": 0},
        "Target": {"entity": ada.handle},
        "Quest": {"reward": 1},
    }
    given = {"Prefab": {"id": 8}, "Position": {"x": 0, "y": 1, "z": 0}, "Inventory": []}
    assert third == character | given
    assert [each.name for each in (ada, bob, third)] == ["ada", "bob", None]
    assert [each.ttl for each in (ada, bob)] == [pytest.approx(60, abs=30), None]


def test_cells_may_hold_python_values(world):
    hero = world.spawn()
    columns = {"TrailList": [[(1, 2, 3)], None], "Quest": [None, {}], "Target.entity": [hero, None]}
    first, second = map(
        world.get, world.spawn_many(pandas.DataFrame(columns), template="Character")
    )
    assert (first["TrailList"], first["Target"]) == ([{"x": 1, "y": 2, "z": 3}], {"entity": hero})
    assert set(second) - set(first) == {"Quest"}
    assert second["Prefab"] == {"id": 7}


@pytest.mark.parametrize(
    ("column", "cells", "words"),
    [
        ("Health.hp", [1, 2.5, 3], "row 1, column Health.hp: 2.5 is not a whole number"),
        ("Health.hp", [1, 2, 2**31], "row 2, column Health.hp: 2147483648 does not fit int32"),
        ("Health.hp", [1, np.nan, 3], "row 1, column Health.hp: NaN is not a whole number"),
        ("Health.hp", [1, np.inf, 3], "row 1, column Health.hp: inf is not a whole number"),
        ("Health.hp", [1, "2", 3], "row 1, column Health.hp takes a number, not '2'"),
        ("Health.hp", [1, [2], 3], "row 1, column Health.hp takes one value"),
        ("Health.hp", np.array([1, 2, 2**24 + 1], "f4"), "row 2, column Health.hp: .* lost digits"),
        ("Account.id", [1, 2.0**53, 3], "row 1, column Account.id: .* lost digits"),
        ("Account.id", np.array([1, 2, 1e18], object), "row 2, column Account.id: .* lost digits"),
        ("Position.x", [1, 2, 1e39], "row 2, column Position.x: .* too large"),
        ("Allegiance.faction", [None, "Raiders", "Elves"], "row 2, column .* no value 'Elves'"),
        ("Player", [True, 2, False], "row 1, column Player: 2 does not fit bool"),
        ("Label", ["a", 5, None], "row 1, column Label takes a str, not 5"),
        ("Label", np.array(["a", "\ud800", "c"], object), "row 1, column Label: .* valid Unicode"),
        ("Inventory", [[1], [2, -3], None], "row 1, column Inventory: -3 does not fit"),
        ("Inventory", [None, 5, None], "row 1, column Inventory takes a list"),
        ("Inventory", [None, None, "[1,"], "row 2, column Inventory: the text is not JSON"),
        ("TrailFixedList", [None, [(1, 2, 3)] * 33, None], "row 1, column .* at most 32"),
        ("has(Target)", [True] * 3, "needs the values of game.Target"),
        ("has(Label)", [True] * 3, "Label is not a struct"),
        ("capacity(Inventory)", [1, 2, 3], "Inventory is not an array ring"),
        ("Quest", [None, {"prize": 1}, None], "row 1, column Quest has no field 'prize'"),
        ("Target.entity", [0, 0, 12], "row 2, column Target.entity: 12 is not a handle's number"),
        ("Target.entity.slot", [0, 0, 0], "column Target.entity.slot: a handle takes one column"),
        ("Helth", [1, 2, 3], "column Helth: .* did you mean Health"),
        ("Health.mana", [1, 2, 3], "column Health.mana: game.Health has no field 'mana'"),
        ("Bounds.min", [1, 2, 3], "column Bounds.min: .* each field, as game.Bounds.min.x"),
        ("game.Health.max", [1, 2, 3], "the columns Health.max and game.Health.max mean the same"),
    ],
)
def test_what_would_not_survive_is_refused_with_its_place(world, column, cells, words):
    world.spawn_many(3, "Health", names=["a", "b", "c"])
    table = pandas.DataFrame({"name": ["a", "b", "c"], "Health.max": 5, "Enemy": True})
    table[column] = pandas.Series(cells, dtype=getattr(cells, "dtype", None))
    before = world.hash()
    for write in world.set, lambda table: world.spawn_many(table.drop(columns="name")):
        with pytest.raises((ValueError, TypeError, ecsd.UnknownComponentError), match=words):
            write(table)
    assert world.hash() == before


def test_lost_digits_are_told_before_the_advice_that_would_hide_them(world, frame):
    floats = frame.astype({"Account.level": "float64", "Account.id": "float64"})
    with pytest.raises(ValueError, match="row 0, column Account.id: .* lost digits"):
        world.set(floats)


def test_a_row_must_be_of_just_one_entity(world, frame):
    before = world.hash()
    added = pandas.concat([frame[["entity.slot", "entity.generation"]], frame[["Player"]][:1]])
    for write, words in [
        (lambda: world.set(frame.iloc[[0, 2, 2]]), r"row 2, .*: row 1 \(index 2\) is of the same"),
        (lambda: world.set(frame[["entity.name"]].iloc[[0, 0]]), "is of the same entity"),
        (lambda: world.set(added), r"row 3 \(index 0\), column entity.slot is missing"),
        (lambda: world.set(frame[["Health.hp"]]), "does not say whose"),
        (lambda: world.set(frame.drop(columns="entity.generation")), "`.generation`"),
        (lambda: world.set(frame.assign(template="Character")), "only for `spawn_many`"),
        (lambda: world.set(frame, Label="x"), "a table is no target"),
        (lambda: world.spawn_many(frame), "column entity.slot: a new entity gets a new handle"),
        (lambda: world.spawn_many(frame[["Label"]], "Enemy"), "as its columns"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            write()
    assert world.hash() == before


def test_part_of_a_collection_is_not_written_over_the_whole(world):
    hero = world.spawn(Inventory=[1, 2, 3])
    part = world.query("Inventory", ranges={"Inventory": slice(-1, None)}).to_pandas()
    assert part["len(Inventory)"].tolist() == [3]
    with pytest.raises(ValueError, match="Inventory was read with `ranges`"):
        world.set(part)
    assert world.get(hero)["Inventory"] == [1, 2, 3]


def test_a_stale_row_refuses_the_table_or_is_skipped(world, frame):
    world.despawn("c")
    heir = world.spawn(Health=(0, 0))
    frame["Health.hp"] += 10
    before = world.hash()
    with pytest.raises(ecsd.StaleHandleError):
        world.set(frame)
    assert world.hash() == before
    applied = world.set(frame.iloc[[1, 2, 0]], skip=True)
    assert (applied.count, applied.skipped["index"].tolist()) == (2, [1])
    assert [world.get(each)["Health"]["hp"] for each in ("a", "b", heir)] == [11, 12, 0]


@pytest.mark.parametrize("key", [["entity.name"], ["entity.slot", "entity.generation"]])
def test_skip_never_writes_half_a_row(world, frame, key):
    world.despawn("c")
    table = frame[[*key, "Health.hp"]].assign(Enemy=True)
    assert world.set(table, skip=True).skipped["index"].tolist() == [2]
    world.remove("b", "Health", "Enemy")
    assert world.set(table.assign(Enemy=None), skip=True).count == 1
    before = world.hash()
    with pytest.raises(ecsd.ExpectationFailedError, match="Health"):
        world.set(table.assign(Enemy=[True, True, False], Player=False), skip=True)
    assert world.hash() == before


def test_a_ttl_shortens_a_life_and_is_counted_where_it_would_lengthen_one(world, frame):
    world.set_ttl("c", 1000)
    frame["entity.ttl"] = [5000, 500, 200]
    assert world.set(frame).ttls_kept == 1
    assert world.get_many(["a", "b", "c"], ttls=True).ttls == pytest.approx(
        [1000, 500, 200], abs=90
    )
    table = pandas.DataFrame({"name": ["gone", "a", "b", "c"], "ttl": [1, np.inf, None, 100]})
    applied = world.set(table, skip=True)
    assert (applied.count, applied.ttls_kept) == (3, 1)
    assert world.get_many(["a", "b", "c"], ttls=True).ttls == pytest.approx(
        [1000, 500, 100], abs=90
    )
    with world.batch() as batch:
        new = batch.spawn_many(1, names=["d"])
        batch.set(pandas.DataFrame({"entity": new.view("u8"), "ttl": 300}))
    assert world.get("d").ttl == pytest.approx(300, abs=90)


def test_in_a_batch_a_table_is_one_command_and_a_refused_one_leaves_nothing(world, frame):
    new = pandas.DataFrame({"name": ["d", "e"], "Label": ["D", None], "Target.entity": [None, "x"]})
    with world.batch() as batch:
        batch.spawn(name="first")
        with pytest.raises(ecsd.UnknownNameError):
            batch.spawn_many(new)
        pair = batch.spawn_many(new.assign(**{"Target.entity": ["first", "d"]}))
        batch.set(pair[1], Label="E")
        applied = batch.set(frame.assign(Enemy=True))
    assert applied.result().count == world.count("Enemy") == 3
    assert list(world.get_many(batch.resolve(pair), others=True)) == [
        {"Label": "D", "Target": {"entity": world.get("first").handle}},
        {"Label": "E", "Target": {"entity": world.get("d").handle}},
    ]
    assert world.count() == 6

    with pytest.raises(ecsd.UnknownNameError) as refusal, world.batch() as batch:
        batch.set(frame)
        batch.set(frame[:0])
        batch.despawn("nobody")
    assert refusal.value.command == 2


def test_a_table_larger_than_a_frame_is_written_whole(world):
    count = 30_000
    labels = [None if i % 3 else str(i) for i in range(count)]
    handles = world.spawn_many(pandas.DataFrame({"Account.id": np.arange(count), "Label": labels}))
    frame = world.get_many(handles, others=True).to_pandas()
    frame["Account.id"] += 1
    world.set(frame[::-1])
    rows = world.get_many(handles, others=True)
    assert (rows["Account"]["id"] == np.arange(count) + 1).all()
    assert rows["Label"] == [label or "" for label in labels]


def test_enums_are_written_by_name_after_a_migration(world):
    world.define(schema.struct("Mind", {"mood": schema.enum("Mood", ["Calm", "Angry"])}))
    wolf = world.spawn(Mind={"mood": "Angry"})
    frame = world.query("Mind").to_pandas()
    world.migrate(schema.struct("Mind", {"mood": schema.enum("Mood", ["Calm", "Dead", "Angry"])}))
    world.set(wolf, Mind={"mood": "Calm"})
    world.set(frame)
    assert world.get(wolf)["Mind"] == {"mood": "Angry"}


def test_a_ring_keeps_its_own_length(world):
    world.spawn(TrailArrayRing={"points": [(1, 2, 3)] * 70, "capacity": 80})
    before = world.hash()
    frame = world.query("TrailArrayRing").to_pandas()
    world.set(frame)
    world.set(frame.drop(columns="capacity(TrailArrayRing)"))
    assert world.hash() == before
    copy = world.spawn_many(frame.drop(columns=["entity.slot", "entity.generation"]))
    rings = world.get_many(copy, "TrailArrayRing")["TrailArrayRing"]
    assert (rings.lengths.tolist(), rings.capacities.tolist()) == ([70], [80])


def test_two_columns_of_one_name_are_refused(world):
    world.define(schema.struct("entity", {"slot": "u1"}))
    world.spawn({"entity": (200,)})
    with pytest.raises(ValueError, match="two columns would be called entity.slot"):
        world.query("entity").to_pandas()
