"""What the old programs say of a directory that they wrote, today's must say too."""

import json
import random
import shutil
import sys

import pytest

from daemons import Daemon, until
from recordings import ANY_PORT, KEEP_HISTORY, comparable, json_lines, kept, run, serving
from releases import NEW, OLD, OLD_SOURCE, succeed

# The release's own recorder uses every kind of component, operation and record.
RECORD = """
import pathlib, shutil, sys, types
package = sys.modules["recorder"] = types.ModuleType("recorder")
package.__path__ = ["tests/golden/recorder"]
from recorder.directories import record_directories
shutil.copy("schema/protocol.fbs", sys.argv[1])
record_directories(pathlib.Path(sys.argv[1]))
"""
SEARCHES = [
    ["journal"],
    ["journal", "--entity", "hero", "--component", "Queue"],
    ["journal", "--client", "system 1", "--since", "round1"],
    *(["history", name] for name in ["hero", "chief", "spark", "2v1", "unit 0 7", "unit 1 0"]),
    ["history", "unit 0 8", "Health", "--since", "round1"],
    ["find", "--where", "Health.hp < 80 and not Enemy"],
    ["find", "--since", "round1", "--with", "Rank", "--where", "Queue contains 1002"],
]
DIFFS = [(0, "save"), ("calm", "round1"), ("round2", "round0")]
MOMENTS = [0, 5, "calm", "save", 30, "round0", "round1", "round2"]


def play_a_round(daemon, number, folder):
    """Fills a journal file that is large enough to be compressed."""
    choices = random.Random(number)
    names = [f"unit {number} {index}" for index in range(400)]
    with (folder / "units.jsonl").open("w") as units:
        for name in names:
            values = {"Label": choices.randbytes(60).hex(), "Link": {"to": choices.choice(names)}}
            values |= {"Queue": [choices.randrange(99)], "Rank": {"side": "Green"}}
            template = choices.choice(["Unit", "Boss"])
            print(
                json.dumps({"name": name, "template": template, "components": values}), file=units
            )
    daemon.ctl("import", folder / "units.jsonl")
    for step in range(12):
        name = choices.choice(["hero", "unit 0 7", "unit 0 8", names[0]])
        command = choices.choice(
            [
                ["update", "--with", "Enemy", f"Health.hp += {step}; Position.x -= Health.hp / 3"],
                ["update", name, "Health.hp = max(Health.hp - 7, 1); Position.y += 0.1"],
                ["set", name, f"Health.max={step}", f"Burning.rate={step}.5", "--skip"],
                ["push", "--keep", 4, name, "Queue", step],
                ["ttl", names[20 + step], "3650d"],
                ["despawn", names[40 + step]],
            ]
        )
        daemon.ctl("--as", f"system {step % 3}", "--note", f"step {step}", *command)
    daemon.ctl("push", names[0], "Queue", 1000 + number)
    daemon.ctl("mark", f"round{number}", *(["--keep"] if number == 1 else []))


def write_directories(folder):
    folder.mkdir()
    path = "client/python:tests/client/python:tests/golden"
    succeed(sys.executable, "-B", "-c", RECORD, folder, cwd=OLD_SOURCE, PYTHONPATH=path)
    shutil.rmtree(folder / "backup")
    for number in range(3):
        daemon = Daemon(ANY_PORT, "--data", folder / "world")
        try:
            play_a_round(daemon, number, folder)
            # The searches end at the mark, so this keeps them from showing a later start.
            daemon.ctl("spawn")
            if number == 1:
                daemon.ctl("snapshot")
                daemon.ctl("backup", folder / "backup")
        finally:
            daemon.stop(gently=number == 0)


def listing(printed):
    lines = json_lines(printed)
    for line in lines:
        # These are phrases for a person.
        line.pop("changes", None)
    return lines


def past_of(read):
    """`read` runs a command of the debugger."""
    past = {str(search): listing(read(*search, "--until", "round2")) for search in SEARCHES}
    return past | {str(pair): listing(read("diff", *pair)) for pair in DIFFS}


def from_files(directory):
    return lambda command, *arguments: run("ecsd", command, directory, *arguments, "--json")


def hashes_of(directory):
    return [run("ecsd", "replay", directory, "--until", each).split()[-1] for each in MOMENTS]


def present_of(daemon):
    rows, described = json_lines(daemon.ctl("export")), json_lines(daemon.ctl("describe"))
    return {"hash": daemon.ctl("hash"), "rows": comparable(rows), "components": described}


def assert_same(now, then):
    for key in then:
        assert then[key], key
        assert kept(now[key], then[key]) == then[key], key


def sizes_of_segments(directory):
    return {path.name: path.stat().st_size for path in directory.glob("journal-*")}


def test_a_world_keeps_its_hash_and_its_history(use, tmp_path, cleanup):
    use(ecsd=OLD, ecsctl=OLD)
    write_directories(tmp_path / "old")
    world = tmp_path / "old/world"
    presents = {}
    for name in "world", "backup", "fork":
        with serving(tmp_path / "old" / name) as daemon:
            presents[name] = present_of(daemon)
    past, hashes = past_of(from_files(world)), hashes_of(world)
    large = {name: size for name, size in sizes_of_segments(world).items() if size > 64 * 1024}
    assert len(large) >= 3

    def check_files(directory):
        assert_same(past_of(from_files(directory)), past)
        assert hashes_of(directory) == hashes
        return run("ecsd", "replay", directory, "--verify").split()[-1]

    use(ecsd=NEW, ecsctl=NEW)
    assert check_files(world) == presents["world"]["hash"].strip()
    for name in "backup", "fork":
        with serving(tmp_path / "old" / name) as daemon:
            assert_same(present_of(daemon), presents[name])

    daemon = Daemon(ANY_PORT, "--data", world, *KEEP_HISTORY)
    cleanup.callback(daemon.stop)
    assert_same(present_of(daemon), presents["world"])
    assert_same(past_of(daemon.ctl), past)

    play_a_round(daemon, 3, tmp_path)
    daemon.restart()
    until(lambda: all(sizes_of_segments(world)[name] < 0.8 * size for name, size in large.items()))
    daemon.ctl("backup", tmp_path / "later")
    assert_same(past_of(daemon.ctl), past)
    assert check_files(world) == check_files(tmp_path / "later") == daemon.ctl("hash").strip()

    daemon.stop()
    before = {path.name: path.read_bytes() for path in world.iterdir()}
    with pytest.raises(AssertionError, match="is in format 2"):
        succeed(OLD / "ecsd", "--data", world, "--listen", ANY_PORT)
    assert {path.name: path.read_bytes() for path in world.iterdir()} == before
