"""A directory of format version 1, once today's server has written to it."""

import shutil
import struct
from pathlib import Path

import pytest

from daemons import Daemon, until
from recordings import ANY_PORT, KEEP_HISTORY, json_lines, run, serving

VERSION_1 = Path(__file__).parent / "1.0/world"


def version_of(path):
    return struct.unpack_from("<I", path.read_bytes(), 8)[0]


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def despawns(directory, *command):
    """The entities that went, each with whether it expired."""
    name, *arguments = command
    lines = json_lines(run("ecsd", name, directory, *arguments, "--json"))
    return [(line["entity"], "expired" in line) for line in lines if line["kind"] == "despawn"]


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "world")


def test_reading_a_directory_does_not_raise_it(old):
    run("ecsd", "replay", old, "--verify")
    run("ecsd", "journal", old)
    assert contents(old) == contents(VERSION_1)


def test_the_first_writable_start_raises_the_manifest_and_rewrites_no_history(old):
    Daemon(ANY_PORT, "--data", old, *KEEP_HISTORY).stop()
    before, after = contents(VERSION_1), contents(old)
    assert {version_of(path) for path in VERSION_1.iterdir()} == {1}
    assert version_of(old / "world") == 2
    assert [name for name in before if before[name] != after[name]] == ["world"]


def test_a_directory_of_both_versions_and_its_backup_keep_all_their_history(old, tmp_path, cleanup):
    earlier = despawns(old, "journal")
    assert {has_expired for _, has_expired in earlier} == {False, True}

    daemon = Daemon(ANY_PORT, "--data", old, *KEEP_HISTORY)
    cleanup.callback(daemon.stop)
    removed = daemon.ctl("spawn").strip()
    daemon.ctl("despawn", "--note", "expired", removed)
    expired = daemon.ctl("spawn", "--ttl", "1ms").strip()
    until(lambda: (expired, True) in despawns(old, "journal"))
    backup = tmp_path / "backup"
    daemon.ctl("backup", backup)
    state = daemon.ctl("hash").strip()
    daemon.stop()

    for directory in old, backup:
        assert {version_of(path) for path in directory.glob("journal-*")} == {1, 2}
        assert despawns(directory, "journal") == [*earlier, (removed, False), (expired, True)]
        assert despawns(directory, "history", removed) == [(removed, False)]
        assert despawns(directory, "history", expired) == [(expired, True)]
        assert run("ecsd", "replay", directory, "--verify").split()[-1] == state
        with serving(directory) as restarted:
            assert restarted.ctl("hash").strip() == state
