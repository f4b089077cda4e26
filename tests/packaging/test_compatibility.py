"""The release build and the sanitizers' build, which has another compiler and other libraries."""

import json

import pytest

from programs import BUILD, ROOT, SECOND_BUILD, Programs, json_lines

FIRST, SECOND = Programs(BUILD), Programs(SECOND_BUILD)
SAMPLES = ROOT / "samples"
DOCUMENTS = ROOT / "tests/schema/schema_file/schemas/rich.fbs"
TRAILS = ["TrailQueue", "TrailFixedRing", "TrailFixedList", "TrailList", "TrailArrayRing"]
TREE = {
    "name": "oak",
    "ratio": 1e-7,
    "wide": {"ends": [{"x": 0.1, "y": -2}, {}], "mode": "Read Top", "on": True},
    "things_type": ["Spot", "Word", "Tree"],
    "things": [{"x": 7.038531e-26}, "鍛冶屋", {"name": "sapling"}],
    "longs": ["-9223372036854775808"],
    "inner": {"weight": "NaN"},
}
# The last makes a NaN of two NaNs, where compilers differ.
UPDATES = [
    ("Position,Velocity", "Position.x += Velocity.x * 0.016 + Position.z / 3"),
    ("Health", "Health.hp = min(Health.hp + 5, Health.max)"),
    ("NoiseOffset", "NoiseOffset.value = NoiseOffset.value + -NoiseOffset.value"),
]


def play(client, daemon, folder):
    """Writes every kind of component, before and after a snapshot, and then migrates."""

    def ecsctl(*arguments):
        return client.ecsctl(daemon, *arguments)

    ecsctl("define", SAMPLES / "trails.fbs", DOCUMENTS)
    ecsctl("import", SAMPLES / "village.jsonl")
    trails = [f'{trail}=[{{"x":0.1}},{{"y":-0.0}}]' for trail in TRAILS]
    ecsctl("set", "hero", "Label=Zoë", "Inventory=[3,7]", f"Tree={json.dumps(TREE)}", *trails)
    ecsctl("spawn", "--template", "ListCharacter", "--count", 300, "NoiseOffset.value=NaN")
    ecsctl("snapshot")
    pushes = [f'{trail}+={{"z":2.5}}' for trail in TRAILS]
    ecsctl("set", "hero", "Inventory-=3", 'Quest={"title":"Rats","steps":["find"]}', *pushes)
    ecsctl("despawn", "barn")
    for components, assignment in UPDATES:
        assert json_lines(ecsctl("update", "--with", components, assignment))[0]["updated"] > 0
    game = (SAMPLES / "game.fbs").read_text()
    (folder / "game.fbs").write_text(game.replace("hp: int;", "hp: long; armor: short (init: 5);"))
    ecsctl("define", "--migrate", folder / "game.fbs")
    # `replay --verify` must reproduce this from the records above.
    ecsctl("snapshot")
    ecsctl("set", "hero", "Health.armor=6")


def view(client, daemon):
    described, exported = client.ecsctl(daemon, "describe"), client.ecsctl(daemon, "export")
    return client.ecsctl(daemon, "hash").strip(), described, sorted(exported.splitlines())


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    """For each build, the directory that its daemon wrote for the other's ecsctl, and its view."""
    written = {}
    for server, client in (FIRST, SECOND), (SECOND, FIRST):
        folder = tmp_path_factory.mktemp("world")
        with server.serving("--data", folder / "data") as daemon:
            play(client, daemon, folder)
            written[server] = folder / "data", view(client, daemon)
    return written


def test_each_ecsctl_makes_the_same_world_in_the_other_daemon(worlds):
    (_, first), (_, second) = worlds.values()
    assert first == second
    entities = json_lines("\n".join(first[2]))
    [hero] = [entity["components"] for entity in entities if entity.get("name") == "hero"]
    assert len(entities) == 307
    assert hero["game.Health"] == {"hp": "92", "armor": 6, "max": 100}
    assert hero["rich.world.Tree"]["things"][1] == "鍛冶屋"
    assert [len(hero[f"game.{trail}"]["points"]) for trail in TRAILS] == [3] * len(TRAILS)


@pytest.mark.parametrize(
    ("writer", "reader"), [(FIRST, SECOND), (SECOND, FIRST)], ids=["release", "sanitizers"]
)
def test_the_other_build_replays_serves_and_continues_a_directory(writer, reader, worlds):
    data, seen = worlds[writer]
    assert reader.ecsd("replay", data, "--verify").split()[-1] == seen[0]
    assert reader.ecsd("replay", data, "--since", 0).split()[-1] == seen[0]
    with reader.serving("--data", data) as daemon:
        assert view(reader, daemon) == seen
        reader.ecsctl(daemon, "spawn", "--template", "QueueCharacter")
        later = reader.ecsctl(daemon, "hash").strip()
        daemon.stop()
    assert later != seen[0]
    assert writer.ecsd("replay", data, "--verify").split()[-1] == later
