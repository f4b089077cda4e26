import numpy as np
import pytest

import ecsd
from ecsd import schema

pandas = pytest.importorskip("pandas")


def test_rows_go_to_pandas_with_absent_values_missing(world):
    a = world.spawn("Enemy", name="a", Account={"id": 2**64 - 1}, Label="hi", Inventory=[1, 2])
    b = world.spawn(Allegiance={"faction": "Raiders"}, Resistances={"percent": [1, 2, 3, 4]})
    rows = world.get_many([a, b], others=True, names=True)
    assert rows.has("Account").tolist() == [True, False]
    frame = rows.to_pandas()
    assert frame["entity.slot"].tolist() == [a.slot, b.slot]
    assert frame["Enemy"].tolist() == [True, False]
    assert frame["Inventory"][0].tolist() == [1, 2]
    for column, row, value in [
        ("entity.name", 0, "a"),
        ("Account.id", 0, 2**64 - 1),
        ("Label", 0, "hi"),
        ("Allegiance.faction", 1, "Raiders"),
        ("Resistances.percent[2]", 1, 3),
    ]:
        assert frame[column][row] == value
        assert pandas.isna(frame[column][1 - row])
    world.set(rows.handles[:1], Account={"id": frame["Account.id"][:1] - 1})
    assert world.get(a)["Account"]["id"] == 2**64 - 2


def test_writing_back_an_optional_column_gives_nobody_the_component(world):
    crowd = world.spawn_many(3, "Enemy")
    values = {"Position": (1, 2, 3), "Health": (4, 5), "Allegiance": ("Raiders", True)}
    world.set(crowd[::2], values, Label="hi", Inventory=[1], Quest={"reward": 1})
    before = world.hash()
    rows = world.get_many(crowd, others=True)
    frame = rows.to_pandas().drop(columns=["entity.slot", "entity.generation", "Enemy"])
    position = {axis: frame["Position." + axis] for axis in "xyz"}
    for values in [{"Position": position}, *({name: frame[name]} for name in frame)]:
        with pytest.raises(ValueError, match="1 of 3 values are missing.*first at index 1"):
            world.set(rows, values)
    known = frame.dropna()
    world.set(rows.handles[known.index], {name: known[name] for name in known})
    assert world.hash() == before


def with_library(name, make):
    return lambda items: make(pytest.importorskip(name), items)


CONTAINERS = {
    "series": lambda items: pandas.Series(items, dtype="Float32"),
    "integers": lambda items: pandas.Series(items, dtype="Int64"),
    "array": lambda items: pandas.array(items, dtype="Float64"),
    "index": lambda items: pandas.Index(items, dtype="Float64"),
    "objects": lambda items: pandas.Series(items, dtype=object),
    # Every version of pandas gives NumPy a NaN for the gaps of these two.
    "categories": lambda items: pandas.Series(items, dtype="category"),
    "sparse": lambda items: pandas.Series(items, dtype="Sparse[float]"),
    "masked": lambda items: np.ma.masked_invalid(np.array(items, float)),
    "arrow": with_library("pyarrow", lambda arrow, items: arrow.chunked_array([items])),
    "polars": with_library("polars", lambda polars, items: polars.Series(items)),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_gap_is_refused_wherever_numbers_are_taken(world, container):
    world.define(schema.collection("Depths", "f4"), schema.struct("Pair", {"of": ("f4", 2)}))
    pair = world.spawn_many(2, "Position", Depths=[0])
    writes = [
        lambda numbers: world.set(pair, Position={"x": numbers, "y": 0, "z": 0}),
        lambda numbers: world.set(pair, {"Position.y": numbers}),
        lambda numbers: world.set(pair, Pair={"of": [numbers, numbers]}),
        lambda numbers: world.spawn_many(2, Velocity={"x": numbers}),
        lambda numbers: world.set(pair, Depths=ecsd.Ragged(numbers, [0, 1, 2])),
        lambda numbers: world.push(pair, "Depths", numbers),
        lambda numbers: world.push_each(pair, "Depths", numbers),
        lambda numbers: world.set_at(pair, "Depths", 0, numbers),
    ]
    before = world.hash()
    for write in [*writes, lambda numbers: world.set_ttl(pair, numbers)]:
        with pytest.raises(ValueError, match="1 of 2 values are missing.*first at index 1"):
            write(CONTAINERS[container]([1.0, None]))
    assert world.hash() == before
    for write in writes:
        write(CONTAINERS[container]([1.0, 2.0]))
    assert world.get(pair[1]) == {
        "Position": {"x": 2, "y": 2, "z": 0},
        "Pair": {"of": [1, 2]},
        "Depths": [2, 1, 2, 2],
    }


def test_a_frame_fills_a_fixed_array_exactly_or_is_refused(world):
    world.define(schema.struct("Ids", {"of": ("u8", 2)}), schema.struct("Pair", {"of": ("f4", 2)}))
    frame = pandas.DataFrame({"a": np.array([2**64 - 1], "u8"), "b": [1.0]})
    (hero,) = world.spawn_many(1, Ids={"of": frame})
    assert world.get(hero) == {"Ids": {"of": [2**64 - 1, 1]}}
    with pytest.raises(ValueError, match="missing"):
        world.set(hero, Pair={"of": frame.assign(b=pandas.array([None], dtype="Float32"))})


def test_a_stored_nan_is_a_value_and_not_a_gap(world):
    crowd = [world.spawn(Position=(np.nan, 0, 0)), world.spawn()]
    column = world.get_many(crowd, optional="Position").to_pandas()["Position.x"]
    assert column.isna().tolist() == [False, True]
    for nan in column[:1], pandas.Series([np.nan]):
        world.set(crowd[0], Position=(0, 0, 0))
        world.set(crowd[:1], Position={"x": nan})
        assert np.isnan(world.get(crowd[0])["Position"]["x"])


@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
def test_a_series_gives_text_names_enums_and_targets(world, dtype):
    def series(*items):
        return pandas.Series(items, index=[7, 3], dtype=dtype)

    crowd = world.spawn_many(2, names=series("a", "b"), Label=series("x", "naïve"))
    world.set(
        series("b", "a"),
        Allegiance={"faction": series("Raiders", "Wildlife"), "hostile": False},
        Target={"entity": series("a", str(ecsd.Handle.of(crowd[1])))},
    )
    assert world.get("b") == {
        "Label": "naïve",
        "Allegiance": {"faction": "Raiders", "hostile": False},
        "Target": {"entity": ecsd.Handle.of(crowd[0])},
    }
    with pytest.raises(ValueError, match="game.Label: 1 of 2 values are missing"):
        world.set(crowd, Label=series("x", None))
    world.rename(crowd, series(None, "c"))
    assert world.get_many(crowd, names=True).names == ["", "c"]
