import json
import subprocess
import sys
from datetime import UTC

import numpy as np
import pytest

import ecsd
from daemons import ROOT
from ecsd import schema

TOP = 2**64 - 1


@pytest.fixture
def pa():
    return pytest.importorskip("pyarrow")


@pytest.fixture
def village(world):
    """Each of its components is missing from one entity at least."""
    hero = world.spawn(
        "Player",
        name="hero",
        ttl=1000,
        Account={"level": 255, "id": TOP, "balance": 0.1},
        Allegiance=("Raiders", True),
        Resistances={"percent": [1, 2, 3, 4]},
        Label="Zoë",
        Inventory=[3, 7],
        TrailList=[(1, 2, 3)],
        Quest={"title": "Go", "steps": ["on"]},
        Target=(None,),
    )
    wolf = world.spawn(
        Account={"id": TOP - 1}, Target=(hero,), Allegiance=("Neutral", False), Label=""
    )
    return world.get_many([hero, wolf, world.spawn()], others=True, names=True, ttls=True)


def test_every_column_has_its_true_type_and_nulls(pa, village):
    table = village.to_arrow()
    table.validate(full=True)
    hero = ecsd.Handle.of(village.handles[0]).number
    point = pa.struct([(axis, pa.float32()) for axis in "xyz"])
    for name, kind, values in [
        ("name", pa.string(), ["hero", None, None]),
        ("Player", pa.bool_(), [True, False, False]),
        ("Account.level", pa.uint8(), [255, 0, None]),
        ("Account.id", pa.uint64(), [TOP, TOP - 1, None]),
        ("Account.balance", pa.float64(), [0.1, 0, None]),
        (
            "Allegiance.faction",
            pa.dictionary(pa.int32(), pa.string()),
            ["Raiders", "Neutral", None],
        ),
        ("Allegiance.hostile", pa.bool_(), [True, False, None]),
        ("Resistances.percent[3]", pa.uint8(), [4, None, None]),
        ("Label", pa.string(), ["Zoë", "", None]),
        ("Inventory", pa.list_(pa.uint32()), [[3, 7], None, None]),
        ("TrailList", pa.list_(point), [[{"x": 1, "y": 2, "z": 3}], None, None]),
        ("Quest", pa.string(), ['{"title":"Go","reward":10,"steps":["on"]}', None, None]),
        ("Target.entity", pa.uint64(), [None, hero, None]),
        ("has(Target)", pa.bool_(), [True, True, False]),
    ]:
        assert (table[name].type, table[name].to_pylist()) == (kind, values), name
    assert table["entity"][0].as_py() == hero
    assert table["ttl"].to_pylist() == [pytest.approx(1000, abs=100), None, None]
    names = table["Allegiance.faction"].chunk(0).dictionary.to_pylist()
    assert names == ["Neutral", "Villagers", "Raiders", "Wildlife"]


def test_a_table_with_no_rows_has_the_same_types(pa, world, village):
    nothing = world.query(optional=village.components, names=True, ttls=True, limit=0).to_arrow()
    assert len(nothing) == 0
    assert set(nothing.schema) == set(village.to_arrow().schema)
    assert world.set(nothing).count == 0
    assert len(world.spawn_many(nothing.drop_columns("entity"))) == 0


def test_a_struct_of_null_handles_is_written_and_copied(pa, world):
    hero = world.spawn(Target=(None,))
    table = world.get_many([hero, world.spawn()], optional="Target").to_arrow()
    world.set(hero, Target=(hero,))
    world.set(table)
    assert world.get(hero) == {"Target": {"entity": None}}
    copies = world.spawn_many(table.drop_columns("entity"))
    assert list(map(world.get, copies)) == [{"Target": {"entity": None}}, {}]


def test_changing_the_rows_leaves_the_table_alone(pa, world):
    world.spawn(Prefab=(1,), Inventory=[2])
    rows = world.query("Prefab", "Inventory")
    table = rows.to_arrow()
    before = table.to_pylist()
    for array in rows.handles["slot"], rows["Prefab"]["id"], rows["Inventory"].values:
        array += 1
    assert table.to_pylist() == before


def test_columns_past_arrows_small_offsets_take_its_large_types(pa, village, monkeypatch):
    small = village.to_arrow()
    monkeypatch.setattr("ecsd._tables.arrow.MAX_SMALL_OFFSET", 1)
    large = village.to_arrow()
    assert large["Label"].type == pa.large_string()
    assert large["Inventory"].type == pa.large_list(pa.uint32())
    assert large.to_pylist() == small.to_pylist()


def test_the_columns_are_named_as_in_csv(pa, world, daemon, village):
    world.define(schema.text("Name"), schema.tag("zoo.Ttl"))
    world.set("hero", "Ttl", Name="Ada")
    header = daemon.ctl("query", "--format", "csv").splitlines()[0]
    table = world.query(others=True, names=True, ttls=True).to_arrow()
    assert set(table.column_names) - {"has(Target)"} == {
        name.strip('"') for name in header.split(",")
    }


def test_duckdb_sums_joins_and_writes_back(pa, world, village):
    duckdb = pytest.importorskip("duckdb")
    sql = duckdb.connect().register("things", village.to_arrow()).sql
    assert sql('SELECT sum("Account.id") FROM things').fetchall() == [(2 * TOP - 1,)]
    joined = 'SELECT b.name FROM things a JOIN things b ON a."Target.entity" = b.entity'
    assert sql(joined).fetchall() == [("hero",)]
    nested = "SELECT Inventory[2], TrailList[1].z, Quest->>'$.steps[0]' FROM things WHERE Player"
    assert sql(nested).fetchall() == [(7, 3, "on")]

    before = world.hash()
    world.set(sql("FROM things ORDER BY entity DESC"))
    assert world.hash() == before
    world.set(sql('SELECT entity, "Account.id"::HUGEINT - 2 AS "Account.id" FROM things'))
    world.set(sql("SELECT 'hero' AS name, 1.5 * 3 AS \"Account.balance\""))
    assert world.get("hero")["Account"] == {"level": 255, "id": TOP - 2, "balance": 4.5}


def test_polars_takes_a_table_and_gives_one_back(pa, world, village):
    polars = pytest.importorskip("polars")
    frame = polars.from_arrow(village.to_arrow())
    assert frame["Account.id"].to_list() == [TOP, TOP - 1, None]
    assert frame.schema["Allegiance.faction"] == polars.Categorical
    assert frame["TrailList"][0].to_list() == [{"x": 1, "y": 2, "z": 3}]

    before = world.hash()
    world.set(frame.reverse())
    assert world.hash() == before
    world.set(frame.with_columns(polars.col("Label").str.to_uppercase()))
    assert world.get("hero")["Label"] == "ZOË"


def test_parquet_keeps_every_type(pa, village, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(village.to_arrow(), tmp_path / "village.parquet")
    table = parquet.read_table(tmp_path / "village.parquet")
    assert table.schema.types == village.to_arrow().schema.types
    assert table.to_pylist() == village.to_arrow().to_pylist()


def test_a_new_table_may_have_structs_and_a_bad_element_is_placed(pa, world):
    table = pa.table({"Health": [{"hp": 1, "max": 2}, None], "Inventory": [[1], [2, 3]]})
    assert list(world.get_many(world.spawn_many(table), others=True)) == [
        {"Health": {"hp": 1, "max": 2}, "Inventory": [1]},
        {"Inventory": [2, 3]},
    ]
    for column, words in [
        ({"Inventory": [[1, 2], None, [], [3, -4]]}, "row 3, column Inventory: -4 does not fit"),
        ({"Inventory": [[1, 2], [None]]}, "row 1, column Inventory: an element is missing"),
        ({"TrailList": [[{"x": 1, "y": 2}]]}, "column TrailList: its elements lack z"),
        ({"Health.hp": [[1]]}, "row 0, column Health.hp holds lists"),
    ]:
        with pytest.raises((ValueError, TypeError), match=words):
            world.spawn_many(pa.table(column))
    assert world.count() == 2


def test_groups_become_a_table(pa, world, village):
    keys = ["Allegiance.faction as side", "Target.entity as foe", "Label as label"]
    table = world.aggregate("count() as n", "max(Account.id) as id", by=keys).to_arrow()
    hero = ecsd.Handle.of(village.handles[0]).number
    assert table.to_pydict() == {
        "side": ["Neutral", "Raiders", None],
        "foe": [hero, None, None],
        "label": ["", "Zoë", None],
        "n": [1, 1, 1],
        "id": [TOP - 1, TOP, None],
    }
    assert table["id"].type == pa.uint64()


def test_a_history_has_a_row_for_each_change(pa, world, daemon):
    hero = world.spawn(name="hero", Account={"id": TOP}, Allegiance=("Raiders", True))
    with world.batch(note="loot") as batch:
        batch.set(hero, "Player", Account={"id": 5})
        batch.push(hero, "Inventory", [3, 7])
    world.remove(hero, "Player")
    world.set_ttl(hero, 100)
    table = world.history(hero).to_arrow()
    table.validate(full=True)
    assert table["time"].type == pa.timestamp("us", "UTC")
    assert [each.astimezone(UTC) for each in table["time"].to_pylist()] == [
        event.time for event in world.history(hero)
    ]
    assert set(table["entity"].to_pylist()) == {hero.number}
    shown = ["kind", "note", "Account.id", "Allegiance.faction", "Player", "Inventory", "added"]
    assert sorted(
        json.dumps(list(row.values())) for row in table.select(shown).to_pylist()
    ) == sorted(
        json.dumps(row)
        for row in [
            ["spawn", None, TOP, "Raiders", False, None, None],
            ["rename", None, None, None, None, None, None],
            ["add", "loot", None, None, True, None, None],
            ["set", "loot", 5, None, None, None, None],
            ["add", "loot", None, None, None, [], None],
            ["push", "loot", None, None, None, None, "[3,7]"],
            ["remove", None, None, None, False, None, None],
            ["set_ttl", None, None, None, None, None, None],
        ]
    )
    assert table["ttl"][-1].as_py() == 100
    header = daemon.ctl("history", "hero", "--format", "csv").splitlines()[0]
    assert set(table.column_names) == {name.strip('"') for name in header.split(",")}


def test_a_history_follows_a_field_through_migrations(pa, world):
    hero = world.spawn(Health=(9, 9), Account={"id": TOP})
    world.migrate(schema.struct("game.Health", {"hp": "f8", "max": "i4"}))
    world.set(hero, Health={"hp": 0.5})
    world.remove(hero, "Health")
    points = world.history(hero, "Health.hp").to_arrow()["Health.hp"]
    assert (points.type, points.to_pylist()) == (pa.float64(), [9, 9, 0.5, None])

    world.migrate(schema.struct("game.Account", {"id": "i1"}), allow_loss=True)
    world.set(hero, Account={"id": -1})
    ids = world.history(hero, "Account.id").to_arrow()["Account.id"].to_pylist()
    assert (ids[0], ids[-1]) == (str(TOP), "-1")


def test_steps_of_time_become_a_table(pa, world):
    hero = world.spawn("Player", Health=(9, 9))
    world.set(hero, Health={"hp": 5})
    history = world.history(hero, "Health.hp", every="1h")
    table = history.to_arrow()
    assert table.column_names[:2] == ["sequence", "time"]
    assert (table["Health.hp"].type, table["Health.hp"].to_pylist()) == (pa.int32(), [9, 5])
    with pytest.raises(RuntimeError, match="closed"):
        history.to_arrow()
    assert world.history(hero, "Label").to_arrow()["Label"].to_pylist() == [None]


def test_the_manual_runs_and_prints_what_it_says(follow_manual):
    for package in "pyarrow", "duckdb", "polars", "pandas":
        pytest.importorskip(package)
    follow_manual("python-tables.md")


def test_only_an_arrow_table_needs_pyarrow(world, monkeypatch):
    code = "import sys, ecsd; assert not {'pyarrow', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-B", "-c", code], cwd=ROOT / "client/python", check=True)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    hero = world.spawn("Health")
    for result in world.query("Health"), world.aggregate("count()"), world.history(hero):
        with pytest.raises(ImportError, match="pip install pyarrow"):
            result.to_arrow()


def test_a_handle_is_one_number():
    handle = ecsd.Handle(12, 3)
    assert ecsd.Handle.from_number(np.uint64(handle.number)) == handle
    assert handle.number == 3 * 2**32 + 12
    with pytest.raises(ValueError, match="not a handle's number"):
        ecsd.Handle.from_number(-1)
