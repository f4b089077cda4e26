from datetime import UTC, datetime, timedelta

import pytest

import ecsd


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
    assert "Health" in " ".join(moment.commands)
    assert (past.read_only, world.read_only) == (True, False)
    past.seek(0)
    assert past.count() == 0
    assert past.seek(moment.time).sequence == moment.sequence
    with pytest.raises(ecsd.ReadOnlyError):
        past.spawn()

    assert world.snapshot().sequence == world.backup(tmp_path / "copy") == moment.sequence
    assert connect(start("--data", tmp_path / "copy")).hash() == world.hash()
    with pytest.raises(FileExistsError):
        world.backup(tmp_path / "copy")
    stats = world.stats()
    assert (stats["entities"], stats["history"]["marks"][0]["label"]) == (1, "calm")
    assert 0 < stats["memory_bytes"] < stats["memory_limit_bytes"]
    assert stats["latency"]["p999_ns"] > 0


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
    assert sum(world.write_log(f"line {i}") for i in range(30)) > 10
    first, *_ = world.read_log(first=1)
    assert first.missed == first.number - 1 > 0
