import json
import pickle
import subprocess

import numpy as np
import pytest

import ecsd
from daemons import WAIT, program, until
from ecsd import schema


def handles(rows):
    return [entity.handle for entity in rows]


def test_a_watch_tells_what_was_added_changed_and_left(world):
    a, b, c, d = (world.spawn(Health=(hp, 9), Label="x") for hp in range(4))
    options = {"optional": "Label", "names": True, "last_values": True}
    with world.watch("Health", where="Health.hp < 9", **options) as watch:
        with world.batch() as batch:
            batch.despawn(a)
            batch.set(b, Health={"hp": 9})
            batch.remove(c, "Label")
            batch.rename(c, "c")
            e = batch.spawn("Health")
        first, second = next(watch), watch.poll(WAIT)
        assert (first.reset, sorted(handles(first.added))) == (True, [a, b, c, d])
        assert (second.reset, second.position) == (False, world.position)
        assert list(second.despawned) == [{"Health": {"hp": 0, "max": 9}, "Label": "x"}]
        assert (handles(second.unmatched), handles(second.added)) == ([b], [batch.resolve(e)])
        ((changed,),) = second.changed
        assert (changed.handle, changed.name, changed) == (c, "c", {"Label": None})
        assert watch.poll() is None
        world.set_ttl(d, 0)
        last = watch.poll(WAIT)
        assert (handles(last.expired), last.added["Health"].size) == ([d], 0)
    assert list(watch) == []
    assert world.stats()["watches"] == 0


def test_changes_merge_while_an_update_is_untaken(world):
    hero = world.spawn("Health")
    watch = world.watch("Health", entities=hero)
    for hp in range(1, 20):
        world.set(hero, Health={"hp": hp})
    assert watch.poll(WAIT).reset
    assert watch.poll(WAIT).changed[0]["Health"]["hp"].tolist() == [19]


def test_large_updates_do_not_block_a_large_request(world):
    count = 60_000
    position = np.zeros(count, world.describe("Position").dtype)
    crowd = world.spawn_many(count, Position=position)
    watches = [world.watch("Position") for _ in range(3)]
    position["x"] = np.arange(count)
    world.set(crowd, Position=position)
    for watch in watches:
        assert len(watch.poll(WAIT).added) == count
    for watch in watches[:2]:
        (changed,) = watch.poll(WAIT).changed
        assert (np.sort(changed["Position"]["x"]) == position["x"]).all()


def test_a_watch_resumes_after_a_lost_connection_and_resets_after_a_restart(daemon, relay, connect):
    world, other = connect(relay), connect(daemon)
    a, b = world.spawn("Health"), world.spawn("Health")
    watch = world.watch("Health", entities=[a, b])
    assert watch.poll(WAIT).reset
    relay.lose = "reply"
    other.despawn(a)
    update = watch.poll(WAIT)
    assert (relay.losses, update.reset, handles(update.despawned)) == (1, False, [a])
    daemon.restart(gently=True)
    other.set(b, Health={"hp": 5})
    update = watch.poll(WAIT)
    assert (update.reset, list(update.added)) == (True, [{"Health": {"hp": 5, "max": 0}}])


def test_a_poll_returns_while_the_server_is_away(daemon, connect):
    world = connect(daemon, reconnect_timeout=3600)
    watch = world.watch("Health")
    assert watch.poll(WAIT).reset
    daemon.stop(gently=True)
    assert [watch.poll(seconds) for seconds in (0, 0, 0.03, 0)] == [None] * 4
    daemon.start()
    connect(daemon).spawn("Health")
    until(lambda: (update := watch.poll(0)) and len(update.added) == 1)


def test_polls_give_up_on_a_server_that_stays_away(daemon, connect):
    watch = connect(daemon, reconnect_timeout=0.1).watch("Health")
    assert watch.poll(WAIT).reset
    daemon.stop(gently=True)
    with pytest.raises(ecsd.ConnectionLostError, match="cannot reconnect"):
        until(lambda: watch.poll(0))


def test_another_client_resumes_from_a_position(world, daemon, connect):
    world.spawn("Health")
    with ecsd.connect(daemon.address) as first:
        position = first.watch("Health").poll(WAIT).position
    while world.stats()["client_count"] > 1:
        world.ping()
    late = world.spawn("Health")
    update = world.watch("Health", resume=str(position)).poll(WAIT)
    assert (update.reset, handles(update.added)) == (False, [late])


def test_a_position_is_written_as_ecsctl_writes_it(world, daemon):
    world.spawn("Health")
    command = [program("ecsctl"), "--server", daemon.address, "watch", "--with", "Health"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as watcher:
        lines = map(json.loads, watcher.stdout)
        printed = next(line["position"] for line in lines if "position" in line)
        watcher.terminate()
    assert printed == str(world.position)
    assert ecsd.WorldPosition.of(printed.upper()) == world.position
    assert str(ecsd.WorldPosition(10, 10)) == "000000000000000a:10"
    assert pickle.loads(pickle.dumps(world.position)) == world.position
    for wrong in ["", "a:10", printed + " ", f"{1:016}:{2**64}", f"{1:016}:-1", (1, 2)]:
        with pytest.raises(ValueError, match="is not a position"):
            world.watch("Health", resume=wrong)
    with pytest.raises(TypeError):
        max(world.position, world.position)


def test_a_migration_resets_a_watch_or_ends_it(world, daemon, connect):
    world.spawn("Enemy", Health=(1, 2))
    kept, ended = world.watch("Health"), world.watch(where="Enemy")
    assert kept.poll(WAIT).reset and ended.poll(WAIT).reset
    wider = schema.struct("game.Health", {"max": "f8", "hp": "i8"})
    connect(daemon).migrate(wider, undefine="Enemy", allow_loss=True)
    update = kept.poll(WAIT)
    assert (update.reset, update.added["Health"].tolist()) == (True, [(2.0, 1)])
    with pytest.raises(ecsd.Error, match="Enemy"):
        ended.poll(WAIT)
    assert list(ended) == []
