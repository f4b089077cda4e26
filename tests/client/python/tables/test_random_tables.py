"""Tables of random worlds. `ECSD_SEEDS=17` runs one seed, and `ECSD_SEEDS=1-500` many."""

import json
import os
import random

import numpy as np
import pytest

import ecsd
from random_worlds import DOCUMENT, RandomWorld

BOUNDS = os.environ.get("ECSD_SEEDS", "1-8").split("-")
SEEDS = range(int(BOUNDS[0]), int(BOUNDS[-1]) + 1)


@pytest.fixture(params=SEEDS)
def made(request, start, connect, tmp_path):
    daemon = start("--memory")
    (tmp_path / "tree.fbs").write_text(DOCUMENT)
    daemon.ctl("define", tmp_path / "tree.fbs")
    return RandomWorld(random.Random(request.param), connect(daemon))


def read(made, handles):
    return made.world.get_many(handles, optional=list(made.makers), names=True, ttls=True)


def exactly(value):
    """Tells NaN from None, and 0.0 from -0.0, 0 and False."""
    return json.dumps(value, sort_keys=True, default=repr)


def in_arrow(value, dtype):
    """What `to_pylist` should give for what `get` gave. Only enums are both numbers and labels."""
    if isinstance(value, dict):
        return {name: in_arrow(inner, dtype.field(name).type) for name, inner in value.items()}
    if isinstance(value, list):
        return [in_arrow(item, dtype.value_type) for item in value]
    if isinstance(value, ecsd.Handle):
        return value.generation << 32 | value.slot
    return str(value) if str(dtype).startswith("dictionary") else value


def spread(name, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from spread(f"{name}.{key}", inner)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from spread(f"{name}[{index}]", item)
    else:
        yield name, value


def in_json(value):
    return json.loads(json.dumps(value, default=lambda v: list(v) if type(v) is bytes else str(v)))


def test_an_arrow_table_has_what_get_gives(made):
    pytest.importorskip("pyarrow")
    handles = made.populate(made.rng.choice([1, 9, 40]))
    table = read(made, handles).to_arrow()
    table.validate(full=True)
    components = [made.world.describe(name) for name in made.makers]
    for handle, row in zip(handles, table.to_pylist(), strict=True):
        entity = made.world.get(handle)
        assert ecsd.Handle.from_number(row.pop("entity")) == handle
        assert (row.pop("name"), row.pop("ttl") is None) == (entity.name, entity.ttl is None)
        expected = dict.fromkeys(row)
        for component in components:
            name = heading = component.short_name
            if component.kind != "value" and not name.startswith(("C", "Tree")):
                heading = component.name if "." in component.name else "." + name
            if f"has({name})" in row:
                expected[f"has({name})"] = name in entity
            if component.kind == "tag":
                expected[heading] = name in entity
            elif name not in entity:
                continue
            elif component.kind == "document":
                expected[heading], row[heading] = in_json(entity[name]), json.loads(row[heading])
            else:
                is_struct = component.kind == "value"
                if component.collection == "array_ring":
                    expected[f"capacity({heading})"] = component.capacity
                cells = spread(name, entity[name]) if is_struct else [(heading, entity[name])]
                expected |= {key: in_arrow(cell, table[key].type) for key, cell in cells}
        assert exactly(row) == exactly(expected)


def through_pandas(rows, order, _):
    pytest.importorskip("pandas")
    return rows.to_pandas().iloc[order]


def through_parquet(rows, order, folder):
    parquet = pytest.importorskip("pyarrow.parquet")
    parquet.write_table(rows.to_arrow().take(order), folder / "rows.parquet", row_group_size=7)
    return parquet.read_table(folder / "rows.parquet")


@pytest.mark.parametrize("carry", [through_pandas, through_parquet])
def test_a_table_written_back_changes_nothing_and_undoes_other_writes(made, carry, tmp_path):
    world, rng = made.world, made.rng
    handles = made.populate(rng.choice([1, 9, 40]))
    order = rng.sample(range(len(handles)), rng.randint(1, len(handles)))
    table, before = carry(read(made, handles), order, tmp_path), world.hash()
    assert world.set(table).count == len(order)
    assert world.hash() == before

    for row in order:
        entity = world.get(handles[row])
        for name, make in made.makers.items():
            if name in entity and rng.random() < 0.5:
                world.remove(handles[row], name)
            elif name in entity or world.describe(name).kind == "tag":
                world.set(handles[row], {name: make()})
        if entity.name:
            world.rename(handles[row], None)
    world.set(table)
    assert world.hash() == before


def test_a_data_frame_spawns_copies(made):
    pytest.importorskip("pandas")
    world, handles = made.world, made.populate(made.rng.choice([1, 9, 40]))
    frame = read(made, handles).to_pandas().drop(columns=["entity.slot", "entity.generation"])
    originals = [world.get(handle) for handle in handles]
    world.despawn(handles)
    for original, handle in zip(originals, world.spawn_many(frame), strict=True):
        copy = world.get(handle)
        assert exactly(copy) == exactly(original)
        assert copy.name == original.name
        assert np.isclose(copy.ttl or 0, original.ttl or 0, atol=600)
