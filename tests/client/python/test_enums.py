"""A value of an enum keeps its name through migrations, or its write is refused."""

import copy
import io
import pickle
import random

import numpy as np
import pytest

import ecsd
from daemons import ROOT
from ecsd import schema

OLD, NEW = ["Calm", "Angry", "Dead"], ["Calm", "Dead", "Angry"]


def minds(names, enum="Mood", **options):
    mood = schema.enum(enum, names, **options)
    return [
        schema.struct("Mind", {"mood": mood, "age": "u1"}),
        schema.struct("Crew", {"of": ({"mood": mood}, 2), "boss": ecsd.HANDLE}),
        schema.collection("Moods", mood),
    ]


@pytest.fixture
def other(daemon, connect):
    other = connect(daemon)
    other.define(*minds(OLD))
    return other


@pytest.fixture
def crowd(other):
    crew = {"of": [{"mood": "Angry"}, {"mood": "Calm"}]}
    return other.spawn_many(3, Mind={"mood": OLD}, Crew=crew, Moods=["Angry", "Dead"])


def retried(write):
    try:
        write()
    except ecsd.SchemaChangedError:
        write()


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return np.load(io.BytesIO(file.getvalue()))


KEPT = {
    "whole": lambda rows: {name: rows[name] for name in ("Mind", "Crew", "Moods")},
    "copy": lambda rows: {"Mind": rows["Mind"].copy(), "Moods": copy.deepcopy(rows)["Moods"]},
    "selection": lambda rows: {"Mind": rows["Mind"][[0, 1, 2]]},
    "field": lambda rows: {"Mind.mood": rows["Mind"]["mood"], "Crew.of": rows["Crew"]["of"]},
    "items": lambda rows: {"Mind": list(rows["Mind"]), "Moods": list(rows["Moods"])},
    "dicts": lambda rows: {"Mind": [entity["Mind"] for entity in rows]},
    "pickled rows": lambda rows: KEPT["whole"](pickle.loads(pickle.dumps(rows))),
}
BARE = {
    "tuples": lambda minds: {"Mind": minds.tolist()},
    "numbers": lambda minds: {"Mind.mood": list(minds["mood"])},
    "cast": lambda minds: {"Mind.mood": minds["mood"].astype(int)},
    "pickled array": lambda minds: {"Mind": pickle.loads(pickle.dumps(minds))},
    "file": lambda minds: {"Mind": saved(minds)},
}


@pytest.mark.parametrize("way", KEPT)
@pytest.mark.parametrize("enum", ["Mood", "Temper"])
def test_rows_from_before_a_renumbering_are_written_by_name(world, other, crowd, way, enum):
    values = KEPT[way](world.get_many(crowd, "Mind", "Crew", "Moods"))
    other.migrate(*minds(NEW, enum))
    before = other.hash()
    with pytest.raises(ecsd.SchemaChangedError):
        world.set(crowd, values)
    world.set(crowd, values)
    assert other.hash() == before
    assert [entity["Mind"]["mood"] for entity in world.get_many(crowd, "Mind")] == OLD


def test_old_rows_keep_their_names_in_another_client_and_after_ones_own_migration(
    world, crowd, daemon, connect
):
    rows = world.get_many(crowd, "Mind", "Moods")
    world.migrate(*minds(NEW))
    for client in world, connect(daemon):
        hero = client.spawn(Mind=rows["Mind"][1])
        client.push(hero, "Moods", rows["Moods"][0])
        assert client.get(hero) == {"Mind": {"mood": "Angry", "age": 0}, "Moods": ["Angry", "Dead"]}


@pytest.mark.parametrize("way", BARE)
def test_numbers_taken_out_of_old_rows_stay_refused(world, other, crowd, way):
    values = BARE[way](world.get_many(crowd, "Mind")["Mind"])
    other.migrate(*minds(NEW))
    before = other.hash()
    for _ in range(2):
        with pytest.raises(ecsd.SchemaChangedError, match="1 was Angry but is Dead"):
            retried(lambda: world.set(crowd, values))
        # Having looked again does not make them new.
        assert world.get_many(crowd, "Mind")["Mind"]["mood"].tolist() == [0, 2, 1]
    assert other.hash() == before


def test_a_program_that_writes_numbers_is_stopped_only_where_they_changed(world, other, crowd):
    world.set(crowd[0], Mind={"mood": 1})
    other.migrate(*minds(NEW))
    world.migrate(schema.struct("Unrelated", {"x": "u1"}))
    with pytest.raises(ecsd.SchemaChangedError, match="Mind.mood: Mood has been renumbered"):
        world.set(crowd[0], Mind={"mood": 1})
    world.set(crowd, Mind={"mood": [0, "Angry", "Dead"]})
    world.migrate(*minds(["Angry", "Dead", "Calm"]))
    world.set(crowd[0], Mind={"mood": 1})
    assert [entity["Mind"]["mood"] for entity in world.query("Mind")] == ["Dead", "Angry", "Dead"]


def test_new_numbers_are_written_in_an_array_that_is_read_again(world, other, crowd):
    world.get_many(crowd, "Mind")["Mind"]
    other.migrate(*minds(NEW))
    fresh = world.get_many(crowd, "Mind")["Mind"]
    fresh["mood"] = [1, 2, 2]
    world.set(crowd, Mind=fresh)
    assert [entity["Mind"]["mood"] for entity in world.query("Mind")] == ["Dead", "Angry", "Angry"]


def test_a_value_whose_name_is_gone_stays_refused(world, other, crowd):
    old = world.get_many(crowd, "Mind")["Mind"]
    other.migrate(*minds(["Calm", "Dead"]), allow_loss=True)
    with pytest.raises(ecsd.SchemaChangedError, match="holds 'Angry' of an earlier Mood"):
        retried(lambda: world.set(crowd, Mind=old))
    world.set(crowd[::2], Mind=old[::2])
    assert world.get(crowd[2])["Mind"]["mood"] == "Dead"


def test_an_enum_that_only_gains_values_refuses_nothing(world, other, crowd):
    numbers = world.get_many(crowd, "Mind")["Mind"].tolist()
    other.define(*minds([*OLD, "Sad"]))
    world.describe("Mind")
    world.set(crowd, Mind=[*numbers[1:], (3, 0)])
    assert [entity["Mind"]["mood"] for entity in world.query("Mind")] == ["Angry", "Dead", "Sad"]


def test_documents_and_templates_that_were_read_keep_their_names(world, daemon, crowd, tmp_path):
    source = (ROOT / "tests/schema/sample_document.fbs").read_text()
    daemon.ctl("define", ROOT / "tests/schema/sample_document.fbs")
    values = {"sample.Quest": {"moods": ["Angry"]}, "Mind": {"mood": "Angry"}, "Moods": ["Dead"]}
    world.define(schema.template("Brute", values))
    brute = world.describe("Brute")
    hero = world.spawn(template="Brute")
    before, rows = world.get(hero), world.get_many(hero, "sample.Quest")
    (tmp_path / "new.fbs").write_text(source.replace("Angry = 2", "Angry = 1, Dead = 2"))
    daemon.ctl("define", "--migrate", tmp_path / "new.fbs")
    world.migrate(*minds(NEW))
    world.set(hero, {"sample.Quest": rows["sample.Quest"]})
    world.define(brute)
    assert world.get(hero) == world.get(world.spawn(template="Brute")) == before


@pytest.mark.parametrize("flags", [False, True])
@pytest.mark.parametrize("seed", [1, 2])
def test_rows_of_any_age_restore_the_names_that_they_were_read_with(
    world, daemon, connect, seed, flags
):
    rng, names, other = random.Random(seed), list("ABCDE"), connect(daemon)

    def renumber():
        rng.shuffle(names)
        other.migrate(*minds(names, dtype=rng.choice(["u1", "u1", "u4"]), flags=flags))

    def moods():
        return [set(entity["Mind"]["mood"].split()) for entity in other.get_many(crowd, "Mind")]

    renumber()
    crowd, history = other.spawn_many(8, "Mind"), []
    for _ in range(15):
        chosen = [set(rng.sample(names, rng.randint(1, 3) if flags else 1)) for _ in crowd]
        other.set(crowd, Mind={"mood": [" ".join(each) for each in chosen]})
        history.append((world.get_many(crowd, "Mind")["Mind"], chosen))
        renumber()
        array, expected = rng.choice(history)
        retried(lambda array=array: world.set(crowd, Mind=array))
        assert moods() == expected


def test_rows_keep_their_names_in_a_world_whose_enum_has_grown_differently(start, connect):
    first, second = (connect(start("--memory")) for _ in range(2))
    for world, gained in (first, ["Sad", "Glad"]), (second, ["Glad", "Sad"]):
        world.define(*minds(OLD))
        world.define(*minds(OLD + gained))
    first.spawn(Mind={"mood": "Sad"})
    hero = second.spawn(Mind=first.query("Mind")["Mind"])
    assert second.get(hero)["Mind"]["mood"] == "Sad"
