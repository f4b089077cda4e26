"""Tests that test_python.py runs under Wine. `ECSD_SERVER` has a daemon with the sample schema."""

import contextlib
import multiprocessing
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecsd

WAIT = 30


def until(condition):
    deadline = time.monotonic() + WAIT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.fixture
def world():
    assert sys.platform == "win32"
    with ecsd.connect(timeout=WAIT) as world:
        world.despawn(ecsd.Filter())
        yield world


@pytest.fixture
def threads():
    with ThreadPoolExecutor() as pool:
        yield pool


@contextlib.contextmanager
def ctrl_c(when):
    """As the console does it: another thread notes the signal, and no system call is ended."""

    def press():
        until(when)
        # So that the wait has begun.
        time.sleep(0.05)
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press).start()
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        yield
    assert time.monotonic() - start < WAIT, "the wait ran to its end"


def stall(world):
    """Its next request is never sent, and so never answered."""
    world._session.connection.send = lambda *_: None


def test_a_unix_address_is_refused_clearly():
    with pytest.raises(ValueError, match="Python lacks on Windows; give HOST:PORT"):
        ecsd.connect("unix:/run/ecsd.sock")


def test_an_idle_connection_is_probed(world):
    raw = world._session.connection._socket._raw
    assert raw.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)


def test_columns_of_many_frames_go_both_ways(world):
    numbers = np.arange(200_000)
    handles = world.spawn_many(len(numbers), Position={"x": numbers}, Velocity={"y": -numbers})
    rows = world.get_many(handles, "Position", "Velocity")
    assert (rows["Position"]["x"] == numbers).all() and (rows["Velocity"]["y"] == -numbers).all()


def test_ctrl_c_ends_the_wait_for_a_reply(world):
    stall(world)
    with ctrl_c(lambda: world._session._talking):
        world.ping()
    assert world.count() == 0


def test_ctrl_c_ends_the_wait_for_a_watch_or_a_feed(world):
    with world.watch("Health") as watch, world.feed() as feed:
        watch.poll(WAIT)
        with ctrl_c(lambda: world._session._turns._sleepers):
            watch.poll(WAIT)
        with ctrl_c(feed._lock.locked):
            feed.poll(WAIT)
        hero = world.spawn("Health")
        assert watch.poll(WAIT).added.handles == hero
        assert feed.poll(WAIT).entity == hero


def test_ctrl_c_ends_the_wait_for_a_turn_and_closing_ends_a_request(world, threads):
    stall(world)
    stuck = threads.submit(world.spawn)
    until(lambda: world._session._talking)
    with ctrl_c(lambda: True):
        world.ping()
    world.close()
    assert isinstance(stuck.exception(WAIT / 2), ecsd.OutcomeUnknownError)


def test_a_thread_waits_for_a_watch_while_another_makes_requests(world, threads):
    hero, watch = world.spawn("Health"), world.watch("Health")
    watch.poll(WAIT)
    for hp in range(1, 20):
        update = threads.submit(next, watch)
        world.set(hero, Health={"hp": hp})
        assert update.result(WAIT).changed[0]["Health"]["hp"].tolist() == [hp]
    rest = threads.submit(list, watch)
    until(lambda: world._session._turns._sleepers)
    watch.close()
    assert rest.result(WAIT) == []


def test_a_process_with_many_sockets_can_connect():
    with contextlib.ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(socket.socket())
        with ecsd.connect() as world:
            assert world._session.connection.fileno() > 1024
            world.ping()


def test_another_process_takes_a_world(world):
    hero = world.spawn(Label="Zoë")
    with multiprocessing.Pool(1) as pool:
        assert pool.apply(ecsd.World.get, (world, hero)) == {"Label": "Zoë"}


def test_a_backup_has_its_bytes_as_they_are(world, tmp_path):
    world.spawn(Label="one\ntwo\r\n\x1a")
    backup = world.backup(tmp_path / "Zoë's copy")
    assert any(b"one\ntwo\r\n\x1a" in file.read_bytes() for file in backup.files)
