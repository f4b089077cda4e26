import dataclasses
import itertools
import json
import random
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

import ecsd
from daemons import in_child, program, prune, until
from ecsd import events, schema

pytestmark = pytest.mark.filterwarnings("error::ecsd.HistoryWarning")

# JSON wraps these in a table of one field.
WRAPPERS = {"game.Label": "text", "game.Inventory": "items"}
DEFAULTS = {"count": 1, "kept": False, "expired": False, "undefined": False, "connection": 0}


def written(value, component=None):
    """As the programs write it."""
    if isinstance(value, ecsd.Entity):
        names = {key: key if key.startswith("game.") else "game." + key for key in value}
        return {names[key]: written(inner, names[key]) for key, inner in value.items()}
    if component and value is True:
        return {}
    if component in WRAPPERS and value is not None:
        return {WRAPPERS[component]: value}
    if isinstance(value, dict):
        return {key: written(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [written(each) for each in value]
    return str(value) if isinstance(value, ecsd.Handle) else value


def content_of_event(event):
    line = {each.name: getattr(event, each.name) for each in dataclasses.fields(event)}
    whole = None if line.get("field") else line.get("component")
    line = {
        key: written(value, whole if key in ("old", "new", "value") else None)
        for key, value in line.items()
    }
    if isinstance(event, events.Definition):
        described = line.pop("description")
        line |= {"component_kind": described.kind, "sparse": described.sparse}
        line["ecsd_sampled"] = described.sampled and f"{described.sampled.total_seconds():g}s"
    if isinstance(event, events.Update):
        line["with"] = line.pop("components")
    if isinstance(event, events.Value) and not event.component:
        line["components"] = line.pop("value")
    return significant(line)


def content_of_line(line):
    for key in "fields", "collection", "capacity", "extends":
        line.pop(key, None)
    if "time" in line:
        line["time"] = datetime.fromisoformat(line["time"])
    for key in ("ttl", "old", "new") if line["kind"] == "set_ttl" else ("ttl",):
        if line.get(key):
            line[key] = float(line[key].removesuffix("s"))
    return significant(line)


def significant(line):
    return {k: v for k, v in line.items() if v not in (None, "", []) and DEFAULTS.get(k) != v}


def live_through(world, seed):
    """Every kind of event, with a seeded part of ordinary play."""
    inside = {"of": schema.field(ecsd.HANDLE, relation="despawn")}
    world.define(
        schema.struct("game.Inside", inside),
        schema.struct("game.Spot", {"at": ("i2", 2), "size": {"w": "u1"}}, sampled="1h"),
        schema.tag("game.Doomed"),
    )
    hero = world.spawn("Player", "Doomed", "Spot", name="hero", Health=(9, 9), Inventory=[1])
    chest = world.spawn(name="chest", Quest={"title": "☃", "steps": ["a", "b"]}, ttl=3600)
    crowd = world.spawn_many(
        3, Health={"hp": [1, 2, 3], "max": 5}, Label=["a", "", "ü"], Inside={"of": chest}
    )
    world.mark("born")
    pick = random.Random(seed)
    moves = [
        lambda n: world.set(hero, Health={"hp": n}, Label=f"level {n}"),
        lambda n: world.set(crowd, {"Health.hp": [n, 0, -n]}, Inventory=[[n], [], [1, n]]),
        lambda n: world.set(hero, Allegiance=("Raiders", n % 2), Target=(pick.choice(crowd),)),
        lambda n: world.set(hero, Target=(None,), Quest={"reward": n}),
        lambda n: world.remove(hero, "Label", "Target"),
        lambda n: world.update(hero, "Health.max += $n", params={"n": float(n)}),
        lambda n: world.update(
            ecsd.Filter(
                "Health",
                without="Static",
                where="not (Label in $texts) or Label == $text or @entity in $some",
                params={"texts": ["a", "☃"], "text": "b", "some": [hero, None]},
            ),
            "Health.hp -= 1",
        ),
        lambda n: world.set_ttl([hero, chest], [3600 + n, None]),
        lambda n: world.push(hero, "Inventory", [n, n + 1], keep=pick.choice([None, 3])),
        lambda n: world.push_each(crowd, "Inventory", [[n], [], [2, 3]]),
        lambda n: (world.insert(hero, "Inventory", -1, n), world.erase_value(hero, "Inventory", n)),
        lambda n: (world.push(hero, "Inventory", [n]), world.pop(hero, "Inventory", newest=n % 2)),
        lambda n: (world.insert(hero, "Inventory", 0, 0), world.set_at(hero, "Inventory", 0, n)),
        lambda n: (world.push(hero, "Inventory", [n, n]), world.erase_at(hero, "Inventory", 1)),
        lambda n: (world.push(hero, "Inventory", [n, n]), world.trim(hero, "Inventory", 1)),
        lambda n: (world.set(hero, Spot={"at": [n, -n]}), world.snapshot()),
    ]
    for number, move in enumerate(pick.sample(moves * 2, 2 * len(moves)), 10):
        move(number)
    with world.batch(note="journaled ☠", journal_all=True) as batch:
        batch.set(hero, {"Spot.at[1]": 7, "Spot.size.w": 2})
        batch.rename([hero, chest], ["Ada", "box"])
    world.mark("whole", keep=True)
    world.despawn(chest)
    world.restore(chest, "whole")
    world.unmark("whole")
    life = {"points": schema.field("f8", was="hp"), "max": "i4"}
    world.migrate(
        schema.struct("game.Life", life, was="game.Health"), undefine="Doomed", allow_loss=True
    )
    world.set_ttl(hero, 0.001)
    until(lambda: not world.count("Player"))
    return hero, ecsd.Handle.of(crowd[0])


@pytest.mark.parametrize("seed", [1, 2])
def test_events_say_what_the_debugger_prints_from_the_directory(world, tmp_path, seed):
    hero, item = live_through(world, seed)
    end, kinds = world.position.sequence, set()
    weak = ecsd.Filter(where="Health.hp < $least", params={"least": 0})
    for search, command, *arguments in [
        (world.history("hero"), "history", "hero"),
        (world.history(item), "history", item),
        (world.history("chest"), "history", "chest"),
        (world.history(hero, "Inventory", tail=4), "history", hero, "Inventory", "--tail", 4),
        (world.history(hero, "Spot.at", limit=3), "history", hero, "Spot.at", "--limit", 3),
        (world.history(hero, "Health.hp"), "history", hero, "Health.hp"),
        (world.history(hero, every="1h"), "history", hero, "--every", "1h"),
        (world.journal(), "journal"),
        (world.journal(entity=hero, since="born"), "journal", "--entity", hero, "--since", "born"),
        (world.journal(component="Label", until=20), "journal", "--component=Label", "--until=20"),
        (world.journal(client="ecsd"), "journal", "--client", "ecsd"),
        (world.diff("born", end - 2), "diff", "born", end - 2),
        (world.diff(end, 0), "diff", end, 0),
        (world.find(weak, without="Player"), "find", "--where=Health.hp < 0", "--without=Player"),
        (world.find("Label", entity=item, since=9), "find", item, "--with=Label", "--since=9"),
    ]:
        command = [program("ecsd"), command, tmp_path / "world", *map(str, arguments), "--json"]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
        theirs = [content_of_line(json.loads(line)) for line in lines]
        assert theirs, command
        for event, line in zip(search, theirs, strict=True):
            assert content_of_event(event) == line, command
        kinds |= {line["kind"] for line in theirs}
    assert len(kinds) == 28


def test_values_are_those_of_get(world):
    hero = world.spawn("Player", name="hero", Allegiance=("Raiders", True), Quest={}, Label="Ada")
    world.set(hero, Target=(hero,), Inventory=[1, 2], TrailArrayRing=[(1, 2, 3)])
    whole = world.get(hero)
    world.despawn(hero)
    *_, last = world.history(whole)
    assert (last.kind, last.old, last.new) == ("despawn", whole, None)
    assert (last.old.handle, last.old.name, last.old["game.label"]) == (hero, "hero", "Ada")
    assert next(world.find("Static"), None) is None


def test_a_field_over_time_is_a_data_frame(world):
    pandas = pytest.importorskip("pandas")
    hero = world.spawn("Player", Health=(9, 9), Allegiance=("Raiders", True), Label="Ada")
    world.set(hero, Health={"hp": 5})
    world.remove(hero, "Health")
    world.set(hero, Health=(2, 9))
    life = {"points": schema.field("f4", was="hp"), "max": "i4"}
    world.migrate(schema.struct("game.Health", life))
    world.set(hero, Health={"points": 0.5})
    times = sorted({each.time for each in world.history(hero)})
    step = max(min(b - a for a, b in itertools.pairwise(times)), timedelta(0, 0, 1))

    frame = world.history(hero, "Health.hp", every=step).to_pandas()
    assert list(frame) == ["sequence", "entity.slot", "entity.generation", "Health.hp"]
    assert (frame.index[0], frame.index[1], frame.index[-1]) == (
        times[0],
        times[0] + step,
        times[-1],
    )
    values = frame.drop_duplicates("sequence")["Health.hp"]
    assert [None if each is pandas.NA else each for each in values] == [9, 5, None, 2, 2, 0.5]

    then = times[1]
    with world.at(then) as past:
        expected = past.get_many(hero, others=True).to_pandas()
    whole = world.history(hero, since=then, until=then, every="10s").to_pandas()
    whole = whole.drop(columns="sequence")
    pandas.testing.assert_frame_equal(whole.reset_index(drop=True), expected, check_like=True)
    assert world.history(hero, "Static", every="1h").to_pandas()["Static"].isna().all()
    assert world.history(hero, "Health.max", until=1, every="1h").to_pandas().empty


def test_only_a_data_frame_needs_pandas(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    steps = world.history(world.spawn(Health=(9, 9)), "Health.hp", every=1)
    with pytest.raises(ImportError, match="pandas"):
        steps.to_pandas()
    assert [each.value for each in steps] == [9]


@pytest.fixture
def long_journal(world):
    """Far more than a socket holds, so that its reader cannot finish by itself."""
    for _ in range(4):
        world.spawn_many(2, Inventory=[[1] * 30_000, [2] * 30_000])
        world.spawn_many(200_000, "Position")


@pytest.mark.usefixtures("long_journal")
def test_leaving_the_loop_cancels_the_search(world):
    for _ in world.journal():
        assert world.stats()["readers"] == 1
        break
    until(lambda: world.stats()["readers"] == 0)
    with world.journal() as search:
        in_child(search.close)
        assert next(search).kind == "start"
        assert world.stats()["readers"] == 1
    until(lambda: world.stats()["readers"] == 0)
    assert list(search) == []


@pytest.mark.usefixtures("long_journal")
def test_a_search_that_is_cut_short_does_not_seem_complete(relay, connect):
    search = connect(relay).journal(component="Inventory")
    relay.cuts = [1000]
    for _ in range(2):
        with pytest.raises(ecsd.ConnectionLostError, match="cut short"):
            list(search)


@pytest.mark.parametrize("daemon_flags", [["--retain-bytes", "256KiB"]])
def test_a_range_that_is_partly_pruned_comes_with_a_warning(world):
    hero = world.spawn("Health")
    prune(world, world.position.sequence)
    world.set(hero, Health={"hp": 1})
    with pytest.warns(ecsd.HistoryWarning, match="pruned") as caught:
        assert [each.new["hp"] for each in world.history(hero)] == [1]
    assert caught[0].filename == __file__
    with pytest.warns(ecsd.HistoryWarning, match="pruned") as caught:
        assert list(world.find("Static")) == []
    assert len(caught) == 1


def test_bad_questions_are_refused(world):
    hero = world.spawn("Health")
    for ask, error, words in [
        (lambda: world.history([hero]), TypeError, "one handle or name"),
        (lambda: world.history(hero, 5), TypeError, "component takes a str"),
        (lambda: world.history(hero, limit=0), ValueError, "1 or more"),
        (lambda: world.history(hero, every="0s"), ValueError, "every"),
        (lambda: world.history(hero, limit=1, tail=1), ecsd.InvalidArgumentError, "only one"),
        (lambda: world.history("nobody"), ecsd.UnknownNameError, "nobody"),
        (lambda: world.history(hero, "Helth"), ecsd.UnknownComponentError, "Helth"),
        (lambda: world.diff(None, 1), TypeError, "sequence number"),
        (lambda: world.find(where="Health.hp <"), ecsd.InvalidExpressionError, "column 12"),
        (lambda: world.find("Helth"), ecsd.UnknownComponentError, "Helth"),
        (lambda: world.history(hero).to_pandas(), ValueError, "to_arrow"),
        (lambda: world.find(where="1 in $x", params={"x": range(999)}), ecsd.Error, "at most"),
        (lambda: world.feed(since=1, resume=world.position), ValueError, "not both"),
    ]:
        with pytest.raises(error, match=words):
            list(ask())
    world.close()
    with pytest.raises(ecsd.ConnectionLostError, match="closed"):
        world.journal()
