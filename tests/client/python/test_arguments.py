"""Names in handle fields, finished FlatBuffers, and filters as arguments."""

import json
import subprocess

import numpy as np
import pytest

import ecsd
from daemons import ROOT, WAIT
from ecsd import Filter, Handle, schema

SAMPLE = ROOT / "tests/schema/sample_document.fbs"


@pytest.fixture
def party(daemon, tmp_path):
    """Defines the document `Party`, which holds handles, and returns its file."""
    file = tmp_path / "party.fbs"
    file.write_text(
        'include "ecsd.fbs"; table Party { leader: ecsd_types.Handle;'
        " members: [ecsd_types.Handle]; } root_type Party;"
    )
    daemon.ctl("define", file)
    return file


@pytest.fixture
def flatc(tmp_path):
    def build(file, value):
        (tmp_path / "value.json").write_text(json.dumps(value))
        command = ["flatc", "-b", "-I", ROOT / "schema", file, "value.json"]
        subprocess.run(command, check=True, cwd=tmp_path, stderr=subprocess.DEVNULL)
        return (tmp_path / "value.bin").read_bytes()

    return build


def test_a_name_stands_for_a_handle_in_any_field(world, party):
    world.define(schema.collection("Friends", ecsd.HANDLE))
    a, b = world.spawn(name="a"), world.spawn(name="naïve")
    hero = world.spawn(Target=("a",), Party={"leader": "naïve", "members": ["a", None, b]})
    world.push(hero, "Friends", np.array(["naïve", "a", str(b)]))
    world.erase_value(hero, "Friends", "naïve")
    assert world.get(hero) == {
        "Target": {"entity": a},
        "Party": {"leader": b, "members": [a, None, b]},
        "Friends": [a, b],
    }
    world.set([a, b], Target={"entity": ["naïve", "a"]})
    assert [entity["Target"]["entity"] for entity in world.get_many([a, b], "Target")] == [b, a]


def test_a_name_is_looked_up_anew_for_each_request_and_must_exist(world):
    hero, first = world.spawn(), world.spawn(name="foe")
    world.set(hero, Target={"entity": "foe"})
    world.despawn(first)
    before = world.hash()
    with pytest.raises(ecsd.UnknownNameError, match="foe"):
        world.set(hero, Target={"entity": "foe"}, skip=True)
    with pytest.raises(ValueError, match="game.Target.entity: '' is not a handle"):
        world.set(hero, Target={"entity": ""})
    with pytest.raises(ValueError, match="'foe' is not a handle"):
        world.define(schema.template("Hunter", Target={"entity": "foe"}))
    assert world.hash() == before
    second = world.spawn(name="foe")
    world.set(hero, Target={"entity": "foe"})
    assert world.get(hero)["Target"] == {"entity": second}


def test_a_name_that_a_request_gives_means_its_own_entity(world):
    old = world.spawn(name="boss")
    with world.batch() as batch:
        batch.spawn_many(2)
        early = batch.spawn(Target={"entity": "boss"})
        batch.despawn("boss")
        boss = batch.spawn(name="boss")
        pair = batch.spawn_many(2, names=["x", "y"], Target={"entity": ["y", "boss"]})
        batch.rename(early, "early")
        with pytest.raises(ValueError, match="renames an entity to 'early'"):
            batch.set(boss, Target={"entity": "early"})
    targets = [world.get(name)["Target"]["entity"] for name in ("early", "x", "y")]
    assert targets == [old, Handle.of(batch.resolve(pair)[1]), batch.resolve(boss)]


def test_a_document_takes_a_finished_flatbuffer(world, daemon, flatc):
    daemon.ctl("define", SAMPLE)
    mark = {"seen": True, "owner": {"slot": 1, "generation": 2}}
    value = {"title": "naïve", "steps": [{"text": "a"}], "weight": 1.5, "mark": mark}
    data = flatc(SAMPLE, value)

    def stored(*given):
        crowd = world.spawn_many(len(given), {"sample.Quest": list(given)})
        return list(world.get_many(crowd, "sample.Quest")["sample.Quest"])

    (expected,) = stored(value)
    assert stored(data, value, bytearray(data), memoryview(data)) == [expected] * 4
    assert world.get(world.spawn({"sample.Quest": data})) == {"sample.Quest": expected}
    # Each title moves the inner buffer, whose fields must stay aligned.
    nested = stored(*({"title": "x" * length, "inner": data} for length in range(0, 32, 4)))
    assert [each["inner"] for each in nested] == [expected] * 8

    before = world.hash()
    for bad in data[: len(data) // 2], b"junk", data.replace(b"QUST", b"ELSE"):
        with pytest.raises(ecsd.InvalidArgumentError, match="sample.Quest"):
            world.spawn({"sample.Quest": bad})
    with pytest.raises(TypeError, match="is text, and takes a str"):
        world.spawn(Label=data)
    assert world.hash() == before


def test_a_finished_flatbuffer_may_hold_a_pending_handle(world, party, flatc):
    with world.batch() as earlier:
        earlier.spawn()
    with world.batch() as batch:
        leader = batch.spawn()
        data = flatc(party, {"leader": {"slot": leader.slot, "generation": leader.generation}})
        batch.spawn(name="party", Party=data)
    assert world.get("party")["Party"] == {"leader": batch.resolve(leader)}
    with pytest.raises(ValueError, match="only in the batch that spawned it"):
        world.spawn(Party=data)
    with pytest.raises(ValueError, match="no FlatBuffer of Party"):
        world.spawn(Party=b"\xff\xff\xff\x7f" + data)


def test_reads_take_a_filter_alone_or_with_more_terms(world):
    crowd = world.spawn_many(6, "Enemy", Health={"hp": range(6)})
    world.spawn("Health")
    world.set(crowd[1], "Static")
    world.set(crowd[2], "Selected")
    chosen = Filter("Enemy", without="Static", where="Health.hp < 4 or Health.hp == 5")
    for parts, options, expected in [
        ([], {}, [0, 2, 3, 5]),
        (["Selected"], {}, [2]),
        (["Enemy", chosen], {}, [0, 2, 3, 5]),
        ([], {"without": "Selected", "where": "Health.hp == 0 or Health.hp == 4"}, [0]),
        ([Filter(where="Health.hp > 2")], {}, [3, 5]),
    ]:
        assert world.count(chosen, *parts, **options) == len(expected)
        assert world.set(Filter(chosen, *parts, **options), "Enemy").count == len(expected)
        assert world.expect_count(chosen, *parts, **options) == len(expected)
        world.expect(crowd[expected], chosen, *parts, **options)
        with world.watch(chosen, *parts, "Health", **options) as watch:
            for rows in watch.poll(WAIT).added, world.query(chosen, *parts, "Health", **options):
                assert sorted(rows["Health"]["hp"]) == expected
                assert rows["Enemy"].all()
    with pytest.raises(ecsd.ExpectationFailedError):
        world.expect(crowd[1], chosen)
    with pytest.raises(ValueError, match="but not both"):
        world.watch(chosen, entities=crowd)


def test_clear_empties_a_collection_and_keeps_it(world):
    crowd = world.spawn_many(3, Inventory=[1, 2], TrailFixedRing=[(1, 2, 3)])
    assert world.clear(crowd[:2], "Inventory").count == 2
    with world.batch() as batch:
        batch.clear(Filter("TrailFixedRing"), "TrailFixedRing")
    assert [list(entity.values()) for entity in world.query("Inventory", "TrailFixedRing")] == [
        [[], []],
        [[], []],
        [[1, 2], []],
    ]
    with pytest.raises(ValueError, match="not a collection"):
        world.clear(crowd, "Health")
    assert len(world.clear(world.spawn(), "Inventory", skip=True).skipped) == 1
