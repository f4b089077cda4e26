import copy
import gc
import multiprocessing
import pickle
import threading

import pytest

import ecsd
from daemons import WAIT, in_child, until

inherited = {}


def strike(world, handle):
    world = world or inherited["world"]
    world.update(handle, "Health.max += 1")
    return world.get(handle)


def connections(world):
    return [client["connection"] for client in world.stats()["clients"]]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_shares_a_world(world, monkeypatch, method):
    handles = world.spawn_many(200, "Allegiance", Health={"hp": range(200)})
    monkeypatch.setitem(inherited, "world", world)
    ours = connections(world)[-1]
    tasks = [(None if method == "fork" else world, ecsd.Handle.of(each)) for each in handles]
    with multiprocessing.get_context(method).Pool(4) as pool:
        got = pool.starmap_async(strike, tasks).get(4 * WAIT)
    assert [entity["Health"] for entity in got] == [{"hp": hp, "max": 1} for hp in range(200)]
    assert ours in connections(world)


def test_the_retries_of_a_parent_and_its_child_are_their_own(relay, connect):
    world = connect(relay)
    hero = world.spawn("Health")
    # The relay serves one connection at a time.
    world._session.drop()
    in_child(lambda: [world.update(hero, "Health.hp += 1") for _ in range(9)])
    world.ping()
    relay.lose = "request"
    world.update(hero, "Health.hp += 100")
    assert (relay.losses, world.get(hero)["Health"]["hp"]) == (1, 109)


def test_a_child_that_closes_everything_leaves_its_parent_connected(world):
    watch, log = world.watch("Health"), world.follow_log(level="error")
    watch.poll(WAIT)
    ours = connections(world)[-2:]
    in_child(lambda: [each.close() for each in (watch, log, world)])
    world.spawn("Health")
    assert len(watch.poll(WAIT).added) == 1
    assert connections(world)[-2:] == ours
    log.close()


def test_a_child_does_not_keep_its_parents_connection_open(world, daemon, connect):
    ours = connections(world)[-1]
    child = multiprocessing.get_context("fork").Process(target=threading.Event().wait)
    child.start()
    try:
        world.close()
        other = connect(daemon)
        until(lambda: ours not in connections(other))
    finally:
        child.kill()
        child.join()


def test_a_watch_goes_on_in_both_processes(world):
    watch = world.watch("Health")
    watch.poll(WAIT)

    def spawn_and_see():
        assert world.spawn("Health") in watch.poll(WAIT).added.handles

    in_child(spawn_and_see)
    assert len(watch.poll(WAIT).added) == 1
    spawn_and_see()


def test_a_child_is_not_held_up_by_its_parents_threads(world, cleanup):
    held, done = threading.Event(), threading.Event()

    def hold():
        with ecsd._data.handles.Spawns._lock:
            held.set()
            done.wait()

    threading.Thread(target=world._session.in_turn, args=[hold]).start()
    cleanup.callback(done.set)
    assert held.wait(WAIT)

    def spawn():
        with world.batch() as batch:
            batch.spawn()

    in_child(spawn)
    done.set()
    assert world.count() == 1


def test_a_batch_stays_in_its_process(world):
    def add():
        with pytest.raises(RuntimeError, match="only in the process"):
            batch.spawn()

    with world.batch() as batch:
        batch.spawn()
        in_child(add)
    assert world.count() == 1


@pytest.mark.parametrize("duplicate", [copy.copy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_connects_when_it_is_used_and_disconnects_when_it_is_let_go(world, duplicate):
    hero = world.spawn("Allegiance")
    until(lambda: len(connections(world)) == 1)
    other = duplicate(world)
    assert (other.id, other.position, len(connections(world))) == (world.id, world.position, 1)
    gc.disable()
    try:
        entity = other.get(hero)
        assert len(connections(world)) == 2
        del other
        until(lambda: len(connections(world)) == 1)
    finally:
        gc.enable()
    assert entity == world.get(hero)


def test_a_copy_does_not_carry_on_in_another_world(world, daemon):
    stored = pickle.dumps(world)
    daemon.stop()
    other = pickle.loads(stored)
    daemon.start("--memory")
    with pytest.raises(ecsd.WrongWorldError):
        other.spawn()
