import sys

import numpy as np
import pytest

import ecsd

# Enough for several frames in each direction.
MANY = 40_000


def test_the_loop_moves_all_but_the_static(world):
    handles = world.spawn_many(MANY, "Position", Velocity={"x": np.arange(MANY)})
    world.set(handles[::2], "Static")
    rows = world.query("Position", "Velocity", without=["Static"])
    rows["Position"]["x"] += rows["Velocity"]["x"] * 0.5
    assert world.set(rows.handles, Position=rows["Position"]).count == MANY // 2
    moved = world.get_many(handles, "Position")
    assert (moved.handles == handles).all()
    assert (moved["Position"]["x"] == np.arange(MANY) % 2 * np.arange(MANY) / 2).all()
    assert len(world.query("Position", offset=MANY - 3, limit=5)) == 3


def spawn_numbered(world, count, *parts):
    numbers = np.arange(count)
    return world.spawn_many(count, *parts, Position={"x": numbers}, Health={"max": numbers})


def test_frames_are_decoded_only_where_they_differ(world, monkeypatch):
    decoded, read = [], ecsd._data.parts.RowsLayout.read

    def read_part(layout, frame):
        part = read(layout, frame)
        decoded.append(len(part))
        return part

    count = 200_000
    numbers = np.arange(count)
    world.spawn_many(count, Position={"x": numbers}, Velocity={"x": -numbers})
    monkeypatch.setattr(ecsd._data.parts.RowsLayout, "read", read_part)
    ordered = world.query("Position")["Position"]["x"]
    assert np.array_equal(np.sort(ordered), numbers)
    assert sum(decoded) < count / 2

    # Each command then ends with a frame, and the next frame is as long but another command's.
    some = 3 * max(decoded)
    signs = [("Position", 1), ("Position", 1), ("Velocity", -1), ("Position", 1)]
    with world.batch() as batch:
        reads = [batch.query(name, limit=some) for name, _ in signs]
    for pending, (name, sign) in zip(reads, signs, strict=True):
        assert np.array_equal(pending.result()[name]["x"], sign * ordered[:some])


def test_large_reads_agree_with_a_model(world):
    random = np.random.default_rng(7)
    count = 60_000
    handles = spawn_numbered(world, count, "Enemy")
    world.set(handles[count // 2 :], Velocity=(1, 2, 3))
    for _ in range(4):
        picks = [random.permutation(count)[: random.integers(count)] for _ in range(2)]
        picks.append(np.arange(random.integers(count)))
        with world.batch() as batch:
            reads = [batch.get_many(handles[p], "Position", "Enemy", "Health") for p in picks[:2]]
            reads.append(
                batch.get_many(handles[picks[2]], "Position", "Health", optional="Velocity")
            )
        for pick, read in zip(picks, reads, strict=True):
            rows = read.result()
            assert (rows.handles == handles[pick]).all()
            assert (rows["Position"]["x"] == pick).all()
            assert (rows["Health"]["max"] == pick).all()
            assert rows.has("Health").all()
        assert (rows.has("Velocity") == (pick >= count // 2)).all()


def test_memory_is_used_again_only_when_no_view_of_it_is_left(world):
    def address_of(array):
        return array.__array_interface__["data"][0]

    count = 400_000
    spawn_numbered(world, count)
    kept = world.query("Position")["Position"]["x"][::-1]
    world.set(ecsd.Filter(), Position=(-1, -1, -1))
    places = set()
    for _ in range(5):
        rows = world.query("Position")
        assert (rows["Position"]["x"] == -1).all()
        places |= {address_of(rows.handles), address_of(rows["Position"])}
        del rows
    assert len(places) == 2
    assert (np.sort(kept) == np.arange(count)).all()


def test_updates_do_arithmetic_on_the_server(world, relay, connect):
    handles = spawn_numbered(world, MANY)
    world.despawn(handles[-2])
    outcome = world.update(handles, "Health.hp = Health.max * 2", skip=True)
    assert outcome.count == MANY - 1
    assert outcome.skipped.tolist() == [(handles[-2].item(), MANY - 2, "stale_handle")]
    assert world.count(where="Health.hp == 0") == 1
    with pytest.raises(ecsd.InvalidExpressionError):
        world.update(handles[0], "Health.hp +=")
    with pytest.raises(TypeError, match="assignments takes a str"):
        world.update(handles[0], 5)

    with connect(relay).batch() as batch:
        counter = batch.spawn(Health=(1, 0))
        batch.update(counter, "Health.hp += 10")
        low = batch.update(ecsd.Filter(where="Health.max < 2"), "Health.hp += 100")
        relay.lose = "reply"
    assert (relay.losses, low.result().count) == (1, 3)
    assert world.get(batch.resolve(counter))["Health"]["hp"] == 111


def lines_run_by(work):
    lines = 0

    def count_lines(*_):
        nonlocal lines
        lines += 1
        return count_lines

    previous = sys.gettrace()
    sys.settrace(count_lines)
    try:
        work()
    finally:
        sys.settrace(previous)
    return lines


def test_bulk_paths_run_no_python_for_each_entity(world):
    values = {"Health": (1, 2), "Label": "x", "Inventory": [1], "Quest": {"title": "t"}}

    def work():
        rows = world.query(*values, names=True)
        world.set(rows, {kind: rows[kind] for kind in values})
        world.push_each(rows, "Inventory", np.arange(len(rows)))

    world.spawn(values)
    for_one = lines_run_by(work)
    # These still fit one frame.
    more = 2_000
    world.spawn_many(more, values)
    assert abs(lines_run_by(work) - for_one) < more < for_one


def test_other_dtypes_are_converted_by_field_name(world):
    packed = np.array(
        [(0.5, 2**63, 1), (1.5, 7, 2)], [("balance", ">f4"), ("id", "u8"), ("level", "i8")]
    )
    handles = world.spawn_many(
        2, Account=packed, Allegiance={"faction": np.array(["Raiders", "Neutral"])}
    )
    world.set(handles[::-1], Account=packed[["level"]])
    rows = world.get_many(handles, "Account", "Allegiance")
    assert rows["Account"].tolist() == [(2, 2**63, 0.5), (1, 7, 1.5)]
    assert rows["Allegiance"]["faction"].tolist() == [2, 0]
    world.set(handles, Account=[{"id": 2**63 + 1}, {"id": 1.0}])
    assert world.get_many(handles, "Account")["Account"].tolist() == [
        (2, 2**63 + 1, 0.5),
        (1, 1, 1.5),
    ]
    world.set(ecsd.Filter("Account", where="Account.level == 1"), Account={"level": 9})
    assert world.count(where="Account.level == 9") == 1
    with pytest.raises(ValueError, match="one value for all"):
        world.set(ecsd.Filter("Account"), Account=packed)


def test_skips_names_and_varying_sizes_keep_their_places_across_frames(world):
    count = 12_000
    names = [f"entity number {i:020}" for i in range(count)]
    lengths = np.arange(count) % 20
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    items = ecsd.Ragged(np.arange(offsets[-1]), offsets)
    handles = world.spawn_many(count, names=names, Label=names, Inventory=items)
    world.rename(handles, names[::-1])
    world.despawn(handles[[5, count - 2]])
    outcome = world.set(handles, Label=names[::-1], skip=True)
    assert outcome.count == count - 2
    stale = [(handles[i].item(), i, ecsd.StaleHandleError.code) for i in (5, count - 2)]
    assert outcome.skipped.tolist() == stale
    rows = world.get_many(names[::-1], "Label", "Inventory", names=True, skip=True)
    assert rows.skipped.tolist() == [((0, 0), i, "unknown_name") for i in (5, count - 2)]
    assert rows.names == rows["Label"]
    assert (rows["Inventory"].lengths == np.delete(lengths, [5, count - 2])).all()
    assert (rows["Inventory"][-1] == items[-1]).all()


def test_a_large_despawn_may_name_an_entity_twice(world):
    handles = world.spawn_many(MANY // 2)
    assert world.despawn(np.tile(handles, 2)).count == MANY // 2


def test_a_value_larger_than_a_frame_is_refused_before_anything_is_sent(world):
    with pytest.raises(ecsd.LimitExceededError, match="--max-frame-bytes"):
        world.spawn_many(2, Label=["x", "x" * 300_000])
    assert world.count() == 0


def test_push_means_the_same_whatever_its_target(world):
    handles = world.spawn_many(2, Inventory=[])
    for target in handles, list(handles), ecsd.Filter("Inventory"):
        world.push(target, "Inventory", [5, 6], keep=2)
        assert world.get_many(handles, "Inventory")["Inventory"].values.tolist() == [5, 6, 5, 6]
    with pytest.raises(ValueError, match="push_each"):
        world.push(handles, "Inventory", [[1], [2]])


def test_a_handle_is_found_in_an_array_of_them(world):
    handles = world.spawn_many(3)
    second = ecsd.Handle.of(handles[1])
    assert (handles == second).tolist() == [False, True, False]
    assert second in handles
    assert ecsd.Handle(second.slot, 3) not in handles
    assert (second != handles).tolist() == [True, False, True]
    assert handles[1] == second != handles[0]
    objects = np.array([ecsd.Handle.of(item) for item in handles])
    assert (objects == second).tolist() == [False, True, False]
    assert {second: 1}[objects[1]] == 1


def test_collections_in_bulk(world):
    handles = world.spawn_many(3, Inventory=[[1], [], [2, 3]])
    world.push_each(handles, "Inventory", [4, 5, 6])
    world.push_each(handles, "Inventory", np.arange(6).reshape(3, 2))
    world.push(ecsd.Filter("Inventory"), "Inventory", [8, 9])
    world.trim(handles, "Inventory", [9, 9, 5])
    assert world.pop_many(handles, "Inventory")["Inventory"].values.tolist() == [1, 5, 6]
    ends = world.get_many(handles, "Inventory", ranges={"Inventory": slice(-3, -1)})["Inventory"]
    assert [each.tolist() for each in ends] == [[1, 8], [3, 8], [5, 8]]
    assert ends.sizes.tolist() == [5, 4, 4]
    with pytest.raises(ValueError, match="offsets must rise"):
        ecsd.Ragged([1, 2], [0, 3])


def test_no_rows_still_have_their_columns(world):
    rows = world.query("Position", "Inventory", optional="Label", names=True, ttls=True)
    assert (len(rows), len(rows["Inventory"]), rows["Position"]["x"].size) == (0, 0, 0)
    assert world.set(rows, Position=rows["Position"], Inventory=rows["Inventory"]).count == 0
    assert len(world.spawn_many(0, Position=[])) == 0
    assert world.despawn([]).count == 0
