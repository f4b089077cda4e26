import itertools
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import ecsd
from daemons import WAIT, in_child, prune, until
from ecsd import events


def take(feed, count):
    return [feed.poll(WAIT) for _ in range(count)]


def test_a_slow_reader_sees_every_expiry(world):
    with world.feed() as feed:
        sparks = []
        for number in range(200):
            sparks.append(world.spawn("Burning", ttl=0.001 * (1 + number % 5)))
        until(lambda: not world.count())
        seen = take(feed, 3 * 200)
        assert feed.poll() is None
    expired = [each.entity for each in seen if isinstance(each, events.Despawn) and each.expired]
    assert sorted(expired) == sorted(sparks)
    assert len(expired) == 200


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_cuts_and_restarts_leave_each_change_once(world, daemon, relay, connect, seed):
    pick, seen = random.Random(seed), []
    first = world.position.sequence + 1
    world.spawn()
    feed = connect(relay).feed(since=first)
    for turn in range(8):
        # Several messages, so that a cut may fall within the request.
        with world.batch() as batch:
            for _ in range(pick.randint(1, 4)):
                batch.spawn(Inventory=range(turn, turn + pick.choice([1, 20_000])))
        if pick.random() < 0.5:
            world.mark(f"turn{turn}")
        if turn % 4 == 3:
            daemon.restart(gently=pick.random() < 0.5)
        relay.cuts += [pick.choice([pick.randint(1, 900), pick.randint(1, 200_000)])]
        seen += take(feed, pick.randint(0, 1))
    world.spawn(name="last")
    while not isinstance(seen and seen[-1], events.Rename):
        seen += take(feed, 1)
        assert seen[-1]

    def content(event):
        return vars(event) | {"position": None}

    assert list(map(content, seen)) == list(map(content, world.journal(since=first)))
    assert feed.position == seen[-1].position == world.position


def test_a_request_is_given_out_only_whole_and_a_mark_only_once(world, relay, connect):
    feed = connect(relay).feed()
    world.mark("calm")
    assert feed.poll(WAIT).label == "calm"
    relay.cuts = [300_000]
    with world.batch() as batch:
        for number in range(8):
            batch.spawn(Inventory=[number] * 20_000)
    assert [each.values["Inventory"][0] for each in take(feed, 8)] == list(range(8))
    assert (relay.cuts, feed.poll()) == ([], None)


def test_a_saved_position_resumes_after_the_last_whole_request(world, daemon, connect):
    with world.feed(component="Health") as feed:
        start = feed.position
        world.spawn_many(2, Health=[(1, 9), (2, 9)])
        world.spawn("Static")
        world.spawn_many(2, Health=[(3, 9), (4, 9)])
        one = feed.poll(WAIT)
        assert (one.position, feed.position) == (None, start)
        two, _ = take(feed, 2)
        saved = str(feed.position)
        assert two.position.sequence <= feed.position.sequence < world.position.sequence
    daemon.restart()
    for position, expected in (saved, [3, 4]), (start, [1, 2, 3, 4]):
        with connect(daemon).feed(resume=position, component="Health") as feed:
            assert [each.values["Health"]["hp"] for each in take(feed, len(expected))] == expected
            assert feed.poll() is None


@pytest.mark.parametrize("daemon_flags", [["--retain-bytes", "256KiB"]])
def test_a_reader_that_has_fallen_behind_pruning_is_told(world):
    position = world.position
    prune(world, position.sequence)
    feed = world.feed(resume=position)
    for _ in range(2):
        with pytest.raises(ecsd.HistoryLostError, match="pruned"):
            next(feed)
    assert feed.position == position


def test_a_feed_does_not_carry_on_in_another_history(world, daemon, tmp_path):
    daemon.stop(gently=True)
    shutil.copytree(tmp_path / "world", tmp_path / "earlier")
    daemon.start()
    feed = world.feed()
    world.spawn()
    assert feed.poll(WAIT).kind == "spawn"
    daemon.stop()
    daemon.start("--data", tmp_path / "earlier")
    with pytest.raises(ecsd.HistoryLostError):
        next(feed)


def test_a_feed_whose_server_stays_away_raises_and_can_go_on_later(daemon, connect):
    world = connect(daemon, reconnect_timeout=0.05)
    feed = world.feed(component="Static")
    daemon.stop()
    with pytest.raises(ecsd.ConnectionLostError, match="cannot reconnect"):
        next(feed)
    daemon.start()
    wall = connect(daemon).spawn("Static")
    assert feed.poll(WAIT).entity == wall


def test_closing_ends_the_wait_of_another_thread(world):
    feed = world.feed()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(list, feed)
        until(lambda: feed._lock.locked() and world.stats()["feeds"] == 1)
        feed.close()
        assert waiting.result(WAIT) == []
    until(lambda: world.stats()["feeds"] == 0)


def test_a_feed_goes_on_in_both_processes_after_a_fork(world):
    feed = world.feed()
    handles = [world.spawn(), world.spawn()]

    def read():
        assert [each.entity for each in itertools.islice(feed, 2)] == handles
        feed.close()

    in_child(read)
    read()
