import json

import numpy as np
import pytest

import ecsd
from daemons import ROOT
from ecsd import schema

QUEST = {
    "title": "naïve",
    "reward": 0,
    "mood": "Calm",
    "done": True,
    "weight": 0.0,
    "mark": {"seen": True, "owner": {"slot": 1, "generation": 2}},
    "steps": [{"text": "a", "next": {"text": ""}}],
    "words": ["x", ""],
    "moods": ["Angry", "Calm"],
    "blob": b"\x00\xff",
    "prize_type": "Mark",
    "prize": {"seen": False, "owner": {"slot": 3, "generation": 4}},
    "prizes_type": ["Note", "NONE", "Step"],
    "prizes": ["gold", None, {"text": "b"}],
    "inner": {"reward": 10, "mood": "Angry", "done": False, "words": []},
}


def test_documents_agree_with_ecsctl_in_both_directions(world, daemon):
    daemon.ctl("define", ROOT / "tests/schema/sample_document.fbs")
    as_json = QUEST | {"blob": [0, 255]}
    ours = world.spawn({"sample.Quest": QUEST})
    assert json.loads(daemon.ctl("get", ours))["components"]["sample.Quest"] == as_json
    theirs = daemon.ctl("spawn", "sample.Quest=" + json.dumps(as_json)).strip()
    assert world.get(theirs) == {"sample.Quest": QUEST}
    assert world.get(world.spawn("game.Quest")) == {"Quest": {"reward": 10}}
    endless = {"text": ""}
    endless["next"] = endless
    for value, message in [
        ({"old": 1}, "has no field 'old'"),
        ({"steps": [{"txt": ""}]}, r"sample.Quest.steps\[0\] has no field 'txt'"),
        ({"reward": 2**31}, "sample.Quest.reward: 2147483648 does not fit"),
        ({"reward": None}, "takes a number"),
        ({"words": "abc"}, "takes a list"),
        ({"prize": "gold"}, "needs prize_type"),
        ({"prize_type": "Gem", "prize": {}}, "its members: Step, Mark, Note"),
        ({"steps": [endless]}, "more than 64 deep"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            world.set(ours, {"sample.Quest": value})


def test_descriptions_define_the_same_in_another_world(world, daemon, start, connect):
    daemon.ctl("define", ROOT / "tests/schema/sample_document.fbs")
    other = connect(start("--memory"))
    assert other.define(*world.components()).count == len(world.components())
    assert other.hash() == world.hash()


def test_declarations_match_those_of_a_schema_file(world):
    axes = np.dtype([(axis, ">f4") for axis in "xyz"])
    position = schema.struct("game.Position", axes, sampled="1s")
    faction = schema.enum("game.Faction", ["Neutral", "Villagers", "Raiders", "Wildlife"])
    same = [
        position,
        schema.struct("game.Account", [("level", "u1"), ("id", "u8"), ("balance", float)]),
        schema.struct("game.Allegiance", {"faction": faction, "hostile": bool}),
        schema.struct("game.Bounds", {"min": position, "max": position}),
        schema.struct("game.Resistances", [("percent", "u1", 4)]),
        schema.struct("game.Target", {"entity": ecsd.HANDLE}),
        schema.tag("game.Selected", sparse=True),
        schema.text("game.Label"),
        schema.collection("game.TrailFixedRing", position, "fixed_ring", 32, field="points"),
    ]
    defined = world.define(*same)
    assert (defined.count, list(defined.components)) == (0, same)
    assert defined.components[0].short_name == "Position"
    assert [world.describe(each.name) for each in same] == same
    with pytest.raises(ecsd.DefinitionConflictError):
        world.define(schema.struct("game.Health", {"hp": "i2"}))
    for fields in [{"x": "f2"}, {"x": "U3"}, {"x": ("u1", (2, 2))}, {"x": None}, "f4"]:
        with pytest.raises(TypeError):
            schema.struct("Bad", fields)


def test_flags_nested_arrays_and_templates(world):
    access = schema.enum("Access", ["Read", "Write"], "u8", flags=True)
    links = schema.struct("Links", {"to": ([("who", ecsd.HANDLE), ("n", "u1")], 2), "may": access})
    base = schema.template("Base", "Enemy", Health=(10, 10), Label="base", Links={"may": "Read"})
    boss = schema.template("Boss", extends="Base", Health={"max": 500}, Inventory=[1])
    assert isinstance(access, schema.Enum) and isinstance(boss, schema.Template)
    assert world.define(boss, base, links).count == 3
    with world.batch() as batch:
        first = batch.spawn("Health", template="Boss")
        batch.set(first, {"Links.to[1].who": first, "Links.may": "read|Write"})
    first = batch.resolve(first)
    assert world.get(first) == {
        "Enemy": True,
        "Health": {"hp": 10, "max": 500},
        "Label": "base",
        "Inventory": [1],
        "Links": {"to": [{"who": None, "n": 0}, {"who": first, "n": 0}], "may": "Read Write"},
    }
    assert world.get(world.spawn(world.get(first))) == world.get(first)


def test_old_values_are_never_written_in_a_new_layout(world, daemon, connect):
    hero = world.spawn(Health=(1, 2))
    old = world.query("Health")
    other = connect(daemon)
    other.migrate(schema.struct("game.Health", {"max": "i4", "hp": "i4"}))
    with pytest.raises(ecsd.SchemaChangedError):
        world.set(old, Health=old["Health"])
    world.set(old, Health=old["Health"])
    assert world.get(hero) == {"Health": {"hp": 1, "max": 2}}

    fields = {"life": schema.field("i4", was="hp"), "armour": schema.field("u1", init=3)}
    health = schema.struct("game.Health", fields)
    tried = other.migrate(health, dry_run=True)
    assert [c.first_lossy_entity for c in tried.plan if c.lossy_entities] == [hero]
    assert (tried.count, tried.components) == (len(tried.plan), ())
    with pytest.raises(ecsd.DataLossError):
        other.migrate(health)
    migrated = other.migrate(health, undefine="Burning", allow_loss=True)
    assert (migrated.count, migrated.components) == (tried.count + 1, (other.describe("Health"),))
    assert world.query("Health")["Health"].tolist() == [(1, 3)]
    with pytest.raises(ValueError, match="has no field 'hp'"):
        world.set(old, Health=old["Health"])
    with pytest.raises(ecsd.UnknownComponentError):
        world.count("Burning")


def test_what_others_define_later_is_found(world, daemon, connect):
    def mood(*names):
        return schema.struct("Mood", {"is": schema.enum("Moods", names)})

    world.define(mood("Calm"))
    hero = world.spawn("Mood")
    other = connect(daemon)
    other.define(mood("Calm", "Angry"))
    other.set(hero, Mood={"is": "Angry"})
    assert world.get(hero, "Mood") == {"Mood": {"is": "Angry"}}
    other.define(mood("Calm", "Angry", "Sad"))
    world.set(hero, Mood={"is": "Sad"})
    other.define(schema.tag("New"))
    other.set(hero, "New")
    assert world.get(hero) == {"Mood": {"is": "Sad"}, "New": True}


def test_a_renamed_enum_value_keeps_its_holders(world):
    def role(*names, **hints):
        return schema.struct("t.Role", {"job": schema.enum("t.Job", names, **hints)})

    world.define(role("Idle", "Miner"))
    miner = world.spawn(Role={"job": "Miner"})
    with pytest.raises(ecsd.DataLossError, match="Miner -> Digger"):
        world.migrate(role("Idle", "Digger"))
    with pytest.raises(ValueError, match="does not declare"):
        role("Idle", "Digger", renamed={"Digger": "Miner"})
    world.migrate(role("Idle", "Cook", "Digger", renamed={"Miner": "Digger"}))
    assert world.get(miner)["Role"] == {"job": "Digger"}
