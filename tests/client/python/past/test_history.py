import errno
import json
from datetime import UTC, datetime, timedelta

import pytest

import ecsd
from ecsd import schema


def test_a_backup_replays_to_marks_steps_and_times(world, start, connect, tmp_path):
    hero = world.spawn(Health=(9, 9))
    calm = world.mark("calm")
    with world.batch(note="poison ☠") as batch:
        batch.set(hero, Health={"hp": 1})
    assert abs(calm.time - datetime.now(UTC)) < timedelta(minutes=5)

    past = connect(start("replay", tmp_path / "world", "--serve"))
    assert past.features >= {"replay"}
    assert past.seek("calm").sequence == calm.sequence == past.position.sequence
    assert past.get(hero)["Health"]["hp"] == 9
    moment = past.step()
    assert (moment.client, moment.note) == ("python", "poison ☠")
    (ours,) = (each for each in world.stats()["clients"] if each["name"] == "python")
    assert (moment.client_id, calm.client_id) == (ours["id"], "")
    assert "Health" in " ".join(moment.commands)
    assert (past.read_only, world.read_only) == (True, False)
    past.seek(0)
    assert past.count() == 0
    assert past.seek(moment.time).sequence == moment.sequence
    with pytest.raises(ecsd.ReadOnlyError):
        past.spawn()

    assert world.snapshot().sequence == world.backup(tmp_path / "copy").sequence == moment.sequence
    assert connect(start("--data", tmp_path / "copy")).hash() == world.hash()
    with pytest.raises(FileExistsError):
        world.backup(tmp_path / "copy")


def test_a_backup_is_private(world, tmp_path):
    files = world.backup(tmp_path / "copy").files
    assert sorted(files) == sorted((tmp_path / "copy").iterdir())
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}
    assert (tmp_path / "copy").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("exists", [False, True])
def test_a_backup_that_fails_leaves_nothing(world, daemon, tmp_path, monkeypatch, exists):
    copy = tmp_path / "copy"
    if exists:
        copy.mkdir()

    def fail_at_the_second_file(descriptor):
        if len(list(copy.iterdir())) > 1:
            raise OSError("the disk has failed")

    monkeypatch.setattr("os.fsync", fail_at_the_second_file)
    with pytest.raises(OSError, match="the disk has failed"):
        world.backup(copy)
    assert list(tmp_path.glob("copy/*")) == []
    assert copy.exists() == exists


@pytest.mark.parametrize("code", [None, errno.ENOTSUP, errno.EIO])
def test_a_backup_on_macos_flushes_the_drive_if_it_can(world, tmp_path, monkeypatch, code):
    asked = []

    def control(descriptor, command):
        asked.append(command)
        if code:
            raise OSError(code, "no flush")

    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr("fcntl.fcntl", control)
    monkeypatch.setattr("sys.platform", "darwin")
    if code == errno.EIO:
        with pytest.raises(OSError, match="no flush"):
            world.backup(tmp_path / "copy")
    else:
        assert len(world.backup(tmp_path / "copy").files) < asked.count(51)


def keys_of(value):
    if isinstance(value, dict):
        return {key: keys_of(inner) for key, inner in value.items()}
    return keys_of(value[0]) if isinstance(value, list) and value else None


def test_statistics_have_the_keys_that_ecsctl_prints(world, daemon, start, connect):
    world.define(schema.struct("Login", {"id": schema.field("u8", unique=True)}))
    world.spawn("Health", "Enemy")
    calm = world.mark("calm")
    ours, theirs = world.stats(), json.loads(daemon.ctl("stats", "--json"))
    assert keys_of(ours) == keys_of(theirs)
    for key in ["version", "world", "sequence", "entities", "tables", "components"]:
        assert ours[key] == theirs[key]
    assert (world.server_version, world.id) == (theirs["version"], theirs["world"])
    assert ours["history"]["marks"][0]["time"] == calm.time
    assert 0 < ours["latency_ns"]["p50"] < ours["latency_ns"]["max"]
    assert connect(start("--memory")).stats()["history"] is None


def test_the_log_is_followed_across_a_restart(world, daemon):
    world.write_log("quiet", "info")
    world.write_log("first ☃", "error")
    (line,) = world.read_log(level="error")
    assert (line.text, line.level, line.missed) == ("first ☃", "error", 0)
    assert world.read_log(first=line.number) == world.read_log(tail=1) == [line]
    with world.follow_log(level="error") as log:
        world.write_log("second", "error")
        assert [next(log).text, log.poll(30).text, log.poll()] == ["first ☃", "second", None]
        daemon.restart(gently=True)
        world.write_log("third", "error")
        assert log.poll(30).text == "third"


def test_overwritten_lines_are_counted(start, connect):
    world = connect(start("--memory", "--log-lines", "10", "--log-rate", "1000000"))
    assert sum(world.write_log(f"line {i}") is True for i in range(30)) > 10
    first, *_ = world.read_log(first=1)
    assert first.missed == first.number - 1 > 0
    assert connect(start("--memory", "--log-rate", "0")).write_log("suppressed") is False
