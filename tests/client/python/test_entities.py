import json
import pickle
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest

import ecsd
from daemons import ROOT
from ecsd import schema
from ecsd._protocol.errors import read_error
from ecsd._protocol.wire import enum_names, wire


def test_every_way_to_look_in_an_entity_takes_every_spelling(world):
    entity = world.get(world.spawn(Health={"hp": 1, "max": 2}))
    for name in "Health", "game.Health", "health":
        assert name in entity
        assert entity.get(name) == entity[name] == {"hp": 1, "max": 2}
    for name in "game.Position", "nothing", 7:
        assert name not in entity
        assert entity.get(name, "absent") == "absent"


def test_plain_values_survive_and_ecsctl_sees_the_same(world, daemon):
    other = world.spawn()
    values = {
        "Allegiance": {"faction": "Raiders", "hostile": True},
        "Bounds": {"min": {"x": 1, "y": 2, "z": 3}, "max": {"x": 4, "y": 5, "z": 6.5}},
        "Resistances": {"percent": [1, 2, 3, 255]},
        "Account": {"level": 3, "id": 2**64 - 1, "balance": 0.1},
        "Target": {"entity": other},
        "Enemy": True,
        "Label": "naïve ☃",
        "Inventory": [3, 7],
    }
    hero = world.spawn(values, name="héro")
    entity = world.get("héro")
    assert entity == values
    assert (entity.handle, entity.name, entity.ttl) == (hero, "héro", None)
    assert world.get(str(hero), "game.Label")["game.Label"] == "naïve ☃"
    assert world.get(world.spawn(entity)) == values
    seen = json.loads(daemon.ctl("get", hero))["components"]
    assert seen["game.Account"] == {"level": 3, "id": str(2**64 - 1), "balance": 0.1}
    assert seen["game.Target"] == {"entity": str(other)}
    assert seen["game.Allegiance"] == values["Allegiance"]
    assert world.hash() == daemon.ctl("hash").strip()


def test_some_fields_leave_the_others_as_they_are(world):
    hero = world.spawn(
        "Resistances", Health={"max": 9}, Bounds={"min": (1, 2, 3), "max": (4, 5, 6)}
    )
    world.set(hero, {"game.Resistances.percent[2]": 7}, HEALTH={"HP": 5.0})
    world.set(hero, Bounds={"min": {"y": 0}, "max": (7, 8, 9)})
    assert world.get(hero) == {
        "Health": {"hp": 5, "max": 9},
        "Bounds": {"min": {"x": 1, "y": 0, "z": 3}, "max": {"x": 7, "y": 8, "z": 9}},
        "Resistances": {"percent": [0, 0, 7, 0]},
    }
    with pytest.raises(ecsd.MissingComponentError):
        world.set(hero, Position={"x": 1})


def test_bad_values_are_refused_by_place_and_change_nothing(world):
    hero = world.spawn("Health", "Account", "Position", "Allegiance", "Resistances")
    before = world.hash()
    for values, message in [
        (
            {"Health": {"hitpoints": 1}},
            r"game.Health has no field 'hitpoints' \(its fields: hp, max",
        ),
        ({"Health.hp": 1.5}, "game.Health.hp: 1.5 is not a whole number"),
        ({"Health.hp": float("nan")}, "not a whole number"),
        ({"Health.hp": 2**31}, "does not fit int32"),
        ({"Health.hp": np.array([0, 2**31])}, "does not fit int32"),
        ({"Health.hp": np.array([0, -(2.0**32)])}, "does not fit int32"),
        ({"Health.hp": np.array([0.5])}, "not a whole number"),
        ({"Health.hp": "5"}, "takes a number"),
        ({"Health.hp": None}, "takes a number"),
        ({"Health.hp": [1, 2]}, "2 values for 1 entities"),
        ({"Health": {"hp": 1, "HP": 2}}, "given twice"),
        ({"Health": {}}, "gives no field"),
        ({"Account.id": -1}, "does not fit uint64"),
        ({"Account.id": np.array([2.0**64])}, "does not fit uint64"),
        ({"Account.level": np.int8(-1)}, "does not fit uint8"),
        ({"Position.x": 1e39}, "too large for float32"),
        ({"Position": np.zeros((1, 3), "f4")}, "structured array with the fields x, y, z"),
        ({"Position": np.zeros(1, "f4,f4,f4")}, "has no field 'f0'"),
        ({"Position": (1, 2)}, "tuple has 2"),
        ({"Allegiance.faction": "Pirates"}, "its values: Neutral, Villagers"),
        ({"Allegiance.hostile": 2}, "does not fit bool"),
        ({"Resistances.percent": [1, 2]}, "takes 4 items, not 2"),
        ({"Resistances.percent[4]": 1}, "has no item 4"),
        ({"Target": {"entity": 7}}, "is not a handle"),
        ({"Target": {"entity": f"{2**32}v1"}}, "does not fit uint32"),
        ({"Enemy": False}, "is a tag"),
        ({"Enemy": np.ones(2, bool)}, "2 values for 1 entities"),
        ({"Label": 5}, "takes a str"),
        ({"Inventory": 5}, "takes a list"),
        ({"Inventory": [-1]}, "does not fit uint32"),
        ({"Character": True}, "is a template"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            world.set(hero, values)
    with pytest.raises(ecsd.UnknownComponentError, match="did you mean Position"):
        world.query("Postion")
    with pytest.raises(TypeError, match="a target is"):
        world.despawn(iter([hero]))
    with pytest.raises(ValueError, match="where takes an expression"):
        world.despawn(ecsd.Filter(where=""))
    assert world.hash() == before


def test_a_lower_case_keyword_is_never_a_component(world):
    world.define(schema.struct("parent", {"x": "i4"}))
    hero = world.spawn({"parent": {"x": 1}})
    for call in [
        lambda: world.spawn(parent={"x": 2}),
        lambda: world.spawn_many(2, parent={"x": 2}),
        lambda: world.set(hero, parent={"x": 2}),
        lambda: schema.template("Child", parent={"x": 2}),
    ]:
        with pytest.raises(TypeError, match="no option 'parent'"):
            call()
    assert list(world.query("parent")) == [{"parent": {"x": 1}}]
    world.set(hero, Parent={"x": 3})
    assert world.get(hero) == {"parent": {"x": 3}}


def test_handles_are_read_in_either_case_and_only_null_is_false(world):
    hero = world.spawn("Enemy")
    assert world.get(str(hero).upper()).handle == hero == ecsd.Handle.of(str(hero).upper())
    assert (hero.slot, bool(hero), bool(ecsd.Handle(0, 0))) == (0, True, False)


def test_each_error_code_has_its_own_class(world):
    def error_for(code):
        table = SimpleNamespace(Code=lambda: code, Message=bytes, Command=lambda: -1, Leader=bytes)
        return read_error(table)

    errors = [error_for(code) for code in enum_names(wire.ErrorCode)]
    assert len(set(map(type, errors))) == len(errors)
    documented = (ROOT / "docs/reference/protocol.md").read_text()
    for error in errors[1:]:
        assert getattr(ecsd, type(error).__name__).code == error.code
        assert f"`{error.code}`" in documented
    assert (type(error_for(60_000)), error_for(60_000).code) == (ecsd.Error, "60000")
    gone = world.spawn(name="gone")
    with pytest.raises(ecsd.NameTakenError):
        world.spawn(name="gone")
    world.despawn(gone)
    with pytest.raises(ecsd.StaleHandleError, match='despawned by "python"') as refusal:
        world.get(gone)
    stored = pickle.dumps((refusal.value, gone))
    assert b"ecsd._" not in stored
    error, handle = pickle.loads(stored)
    assert (error.code, error.command, handle) == ("stale_handle", 0, gone)
    with pytest.raises(ecsd.InvalidExpressionError):
        world.count(where="Health.hp <")


def test_names_removal_and_times_to_live(world):
    a, b = world.spawn("Enemy", name="a", ttl=100), world.spawn("Enemy", "Selected", name="b")
    world.rename([a, b], ["b", "a"])
    world.remove(["a", "b"], "Enemy")
    assert world.get("a") == {"Selected": True}
    assert 50 < world.get("b").ttl <= 100
    world.set_ttl([a, b], [None, timedelta(hours=1)])
    world.rename(a, None)
    world.expect_names([a, b], ["", "a"])
    with pytest.raises(ecsd.ExpectationFailedError):
        world.expect_names(b, None)
    rows = world.get_many([a, b], names=True, ttls=True)
    assert rows.names == ["", "a"]
    assert rows.ttls[0] == np.inf
    assert 3500 < rows.ttls[1] <= 3600
    with pytest.raises(ValueError, match="0 or more seconds"):
        world.set_ttl(a, -1e-6)
    world.set_ttl(b, 0)
    assert world.count() == 1


def test_a_batch_is_atomic_and_its_spawns_can_refer_to_each_other(world):
    speeds = np.array([1, 2], "f4")
    with world.batch() as batch:
        leader = batch.spawn("Enemy")
        pack = batch.spawn_many(2, Target={"entity": leader}, Velocity={"x": speeds})
        speeds[:] = 0
        batch.set(leader, Target={"entity": pack[1]})
        read = batch.get_many(pack, "Velocity")
        with pytest.raises(RuntimeError):
            read.result()
    assert read.result()["Velocity"]["x"].tolist() == [1, 2]
    real = batch.resolve(pack)
    assert world.get(real[0])["Target"] == {"entity": batch.resolve(leader)}
    assert world.get(batch.resolve(leader))["Target"] == {"entity": ecsd.Handle.of(real[1])}

    before = world.hash()
    with pytest.raises(ecsd.ExpectationFailedError) as refusal, world.batch() as batch:
        batch.spawn_many(30_000, Position=np.zeros(30_000, world.describe("Position").dtype))
        batch.expect(real, "Velocity", where="Velocity.x > 0")
        batch.expect_count("Enemy", at_most=0)
    assert refusal.value.command == 2
    with pytest.raises(ValueError, match="only in the batch that spawned"), world.batch() as batch:
        batch.spawn()
        batch.set(leader, "Static")
    with pytest.raises(RuntimeError, match="inside its `with` block"):
        batch.spawn()
    assert world.hash() == before


def test_every_kind_of_collection_takes_every_edit(world):
    for kind in ["Queue", "FixedRing", "FixedList", "List", "ArrayRing"]:
        trail = "Trail" + kind
        hero = world.spawn(template=kind + "Character")
        world.push(hero, trail, [{"x": x} for x in range(4)])
        world.push(hero, trail, {"x": range(4, 8)}, keep=7)
        world.push(hero, trail, (8, 0, 0))
        world.set_at(hero, trail, -2, {"x": 70})
        world.erase_at(hero, trail, 1)
        world.erase_value(hero, trail, {"x": 4})
        world.trim(hero, trail, 5)
        assert world.pop(hero, trail) == [{"x": 3, "y": 0, "z": 0}]
        assert world.pop(hero, trail, newest=True)[0]["x"] == 8
        assert [point["x"] for point in world.get(hero)[trail]] == [5, 6, 70]
        with pytest.raises(ecsd.NoElementError):
            world.pop(hero, trail, 4)
        with world.batch() as batch:
            batch.insert([hero, hero], trail, [1, -1], {"x": [50, 80]})
            batch.expect_values(hero, {trail: [{"x": x} for x in (5, 50, 6, 70, 80)]})
        with pytest.raises(ecsd.ExpectationFailedError):
            world.expect_values(hero, {trail: []})
        assert world.insert(hero, trail, 6, {"x": 0}, skip=True).count == 0
        for index in 1, -1:
            world.erase_at(hero, trail, index)
    with pytest.raises(ecsd.CollectionFullError):
        world.push(hero, "TrailFixedList", [{}] * 33)
    world.set(hero, TrailArrayRing={"points": [{"x": 1}, {"x": 2}, {"x": 3}], "capacity": 2})
    ring = world.get_many(hero, "TrailArrayRing")["TrailArrayRing"]
    assert (ring.capacities.tolist(), ring[0]["x"].tolist()) == ([2], [2, 3])
