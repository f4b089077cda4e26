"""Writing back the column of a component that some rows lack."""

import copy
import pickle

import numpy as np
import pytest

import ecsd

VALUES = {
    "Health": {"hp": 3, "max": 9},
    "Resistances": {"percent": [1, 2, 3, 4]},
    "Allegiance": {"faction": "Raiders", "hostile": True},
    "Target": {"entity": None},
    "Enemy": True,
    "Label": "né",
    "Inventory": [4, 5],
    "TrailArrayRing": {"points": [(1, 2, 3)], "capacity": 7},
    "Quest": {"title": "Rats"},
}
REFUSAL = "read from entities that had none"


@pytest.fixture
def rows(world):
    """The first and third have nothing."""
    crowd = [world.spawn(), world.spawn(VALUES), world.spawn(), world.spawn(VALUES)]
    return world.get_many(crowd, optional=list(VALUES))


@pytest.mark.parametrize("name", VALUES)
def test_a_round_trip_gives_no_entity_a_component(world, rows, name):
    before, column, has = world.hash(), rows[name], rows.has(name)
    for same in column, column[:], copy.copy(column), pickle.loads(pickle.dumps(column)):
        with pytest.raises(ValueError, match=f"{name}: 2 .*{REFUSAL}, the first at index 0"):
            world.set(rows, {name: same})
    with pytest.raises(ValueError, match=REFUSAL):
        world.spawn_many(4, {name: pickle.loads(pickle.dumps(rows))[name]})
    with pytest.raises(ValueError, match="the first at index 1"):
        world.set(rows.handles[[3, 2]], {name: column[np.array([3, 2])]})
    assert world.hash() == before

    world.remove(rows, name)
    world.set(rows.handles[has], {name: column[has]})
    assert world.hash() == before


def test_what_is_computed_from_a_column_is_not_written_back_either(world, rows):
    health = rows["Health"]
    health["hp"] += 1
    for values in [
        {"Health": health},
        {"Health": health[["hp", "max"]]},
        {"Health": {"hp": np.minimum(2 * health["hp"], 5), "max": 9}},
        {"Health": (1, health["max"].astype(float))},
        {"Resistances": {"percent": rows["Resistances"]["percent"] + np.arange(4)}},
    ]:
        with pytest.raises(ValueError, match=REFUSAL):
            world.set(rows, values)
    with pytest.raises(ValueError, match=REFUSAL):
        world.push_each(rows, "Inventory", rows["Inventory"])
    assert world.count("Health") == 2


def test_a_watch_does_not_bring_back_a_component_that_was_removed(world, rows):
    with world.watch(optional="Health") as watch:
        next(watch)
        world.remove(rows.handles[1], "Health")
        (changed,) = next(watch).changed
    with pytest.raises(ValueError, match=REFUSAL):
        world.set(changed, Health=changed["Health"])


def test_rows_that_lack_a_component_still_read_and_compute_as_zeros(world, rows):
    hp = rows["Health"]["hp"]
    assert (hp.tolist(), hp.sum(), hp.mean(), hp @ hp) == ([0, 3, 0, 3], 6, 1.5, 18)
    assert (type(hp.max()), repr(hp + 1)) == (np.int32, "array([1, 4, 1, 4], dtype=int32)")
    assert np.subtract.outer(hp, hp[:3]).shape == (4, 3)
    assert list(rows["Label"]) == ["", "né", "", "né"]
    assert ecsd.Handle.of(rows["Target"]["entity"][0]) == ecsd.Handle(0, 0)
    world.set(rows, Position=(hp + 1, 0, 0))
    assert world.get_many(rows, "Position")["Position"]["x"].tolist() == [1, 4, 1, 4]


def test_a_plain_copy_gives_every_row_the_component(world, rows):
    world.set(rows, Health=np.asarray(rows["Health"]), Label=list(rows["Label"]))
    assert world.count("Health", "Label") == 4
