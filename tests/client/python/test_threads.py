import gc
import inspect
import itertools
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import ecsd
from daemons import WAIT, until
from ecsd import schema


def is_asleep(owner):
    return bool(owner._session._turns._sleepers)


@pytest.fixture
def threads():
    """They change places far more often than usual."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    pool = ThreadPoolExecutor(8)
    yield pool
    pool.shutdown(wait=False)
    sys.setswitchinterval(usual)


def test_each_thread_gets_its_own_replies(world, threads):
    handles = world.spawn_many(200, Health={"hp": range(200)})

    def use(number):
        world.update(handles[number], "Health.max += 1")
        # This makes the others look the names up again.
        world.describe("Position")
        return world.get(handles[number], "Health")["Health"]

    got = list(threads.map(use, range(200), timeout=WAIT))
    assert got == [{"hp": number, "max": 1} for number in range(200)]


def test_a_reply_to_another_request_is_never_used(world):
    first, second = (world.spawn(Health=(hp, 9)) for hp in (1, 2))
    stray = ecsd._protocol.stencils.build_frame(ecsd._protocol.message.Table("Request", number=999))
    world._session.connection.send(stray, WAIT)
    with pytest.raises(ecsd.MalformedError, match="answered request 999"):
        world.get(first)
    assert world.get(second)["Health"]["hp"] == 2


def test_threads_wait_for_watches_and_the_log_while_others_make_requests(world, threads):
    hero = world.spawn("Health")
    watches = [world.watch("Health") for _ in range(3)]
    assert all(watch.poll(WAIT).reset for watch in watches)
    with world.follow_log(level="error") as log:
        for hp in range(1, 30):
            updates = [threads.submit(next, watch) for watch in watches]
            line = threads.submit(next, log)
            world.set(hero, Health={"hp": hp})
            world.write_log(f"hp is {hp}", "error")
            for update in updates:
                assert update.result(WAIT).changed[0]["Health"]["hp"].tolist() == [hp]
            assert line.result(WAIT).text == f"hp is {hp}"


def test_a_waiting_thread_gets_an_update_that_another_has_read(world, daemon, connect, threads):
    watch, other = world.watch("Health"), connect(daemon)
    watch.poll(WAIT)
    sleeper = threading.Event()
    sleep = ecsd._transport.turns.Sleeper.sleep

    def sleep_late(self, deadline):
        assert sleeper.wait(WAIT)
        sleep(self, deadline)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ecsd._transport.turns.Sleeper, "sleep", sleep_late)
        update = threads.submit(next, watch)
        until(lambda: is_asleep(world))
        other.spawn("Health")
        until(lambda: world.ping() or watch._updates)
        sleeper.set()
        assert len(update.result(WAIT).added) == 1


@pytest.mark.parametrize("closed", ["watch", "world", "log"])
def test_closing_ends_the_wait_of_another_thread(world, threads, closed):
    stream = world.follow_log(level="error") if closed == "log" else world.watch("Health")
    if closed != "log":
        stream.poll(WAIT)
    rest = threads.submit(list, stream)
    until(lambda: is_asleep(stream))
    (world if closed == "world" else stream).close()
    assert rest.result(WAIT) == []


def test_a_stuck_request_holds_up_neither_a_poll_nor_closing(daemon, connect, threads):
    world = connect(daemon, timeout=None)
    watch = world.watch("Health")
    watch.poll(WAIT)
    daemon.pause()
    stuck = threads.submit(world.spawn)
    until(lambda: world._session._talking)
    assert threads.submit(watch.poll, 0.01).result(WAIT) is None
    threads.submit(world.close).result(WAIT)
    assert isinstance(stuck.exception(WAIT), ecsd.OutcomeUnknownError)
    with pytest.raises(ecsd.ConnectionLostError, match="closed"):
        world.spawn()


def test_waiting_threads_share_one_search_for_the_server(daemon, connect, threads, monkeypatch):
    world = connect(daemon, reconnect_timeout=0)
    daemon.stop()
    tries, waiting = [], threading.Semaphore(0)
    take = world._session._turns.take

    def refuse(*_, **__):
        tries.append(all(waiting.acquire(timeout=WAIT) for _ in range(4)) if not tries else True)
        raise ConnectionRefusedError

    monkeypatch.setattr(world._session._turns, "take", lambda *a: waiting.release() or take(*a))
    monkeypatch.setattr(ecsd._transport.session, "greet", refuse)
    for ping in [threads.submit(world.ping) for _ in range(4)]:
        assert isinstance(ping.exception(WAIT), ecsd.ConnectionLostError)
    assert tries == [True]


def test_threads_fill_one_batch(world, threads):
    with world.batch() as batch:

        def add(number):
            crowd = batch.spawn_many(number % 3 + 1, Health=(number, 0))
            return crowd, batch.get(crowd[-1])

        added = list(threads.map(add, range(200), timeout=WAIT))
    for number, (crowd, read) in enumerate(added):
        assert read.result() == {"Health": {"hp": number, "max": 0}}
        assert read.result().handle == batch.resolve(crowd)[-1]


def test_threads_read_on_through_migrations(world, threads):
    world.define(schema.struct("Size", {"kg": "i4"}))
    hero = world.spawn(Size=(7,), Health=(1, 2))
    reads = [threads.submit(world.get, hero, "Health") for _ in range(200)]
    for width in ["i8", "f4", "u2"] * 3:
        world.migrate(schema.struct("Size", {"kg": width}))
        world.set(hero, Size=(7,))
    assert all(read.result(WAIT) == {"Health": {"hp": 1, "max": 2}} for read in reads)


def test_backups_at_the_same_time_do_not_mix(world, start, connect, tmp_path, monkeypatch):
    world.spawn("Health")
    before, fsync = world.hash(), os.fsync

    def back_up_meanwhile(descriptor):
        monkeypatch.setattr(os, "fsync", fsync)
        world.spawn_many(1000, "Position")
        world.snapshot()
        world.backup(tmp_path / "second")

    world.snapshot()
    monkeypatch.setattr(os, "fsync", back_up_meanwhile)
    world.backup(tmp_path / "first")
    assert connect(start("--data", tmp_path / "first")).hash() == before
    assert connect(start("--data", tmp_path / "second")).hash() == world.hash()


def interrupted(work, place):
    """Raises Ctrl-C at one of the places where Python runs handlers. False if `work` ends first."""
    places = itertools.count()

    def count(frame, event, _):
        is_ours = frame.f_globals["__name__"].startswith("ecsd._") and event in ("call", "c_return")
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
        if is_ours and not is_generator and next(places) == place:
            raise KeyboardInterrupt

    gc.disable()
    sys.setprofile(count)
    try:
        work()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
        gc.enable()
    return False


def test_a_world_works_after_ctrl_c_anywhere_in_a_request(start, connect, threads):
    world = connect(start("--memory"))
    world.define(schema.struct("Count", {"n": "i4"}))
    counter, other = world.spawn("Count"), world.spawn(Count=(-1,))
    count = 0
    for place in itertools.count():
        was_interrupted = interrupted(lambda: world.update(counter, "Count.n += 1"), place)
        rows = threads.submit(world.get_many, [other, counter], "Count").result(WAIT)
        before, (minus_one, count) = count, rows["Count"]["n"]
        assert minus_one == -1 and count - before in (0, 1)
        if not was_interrupted:
            break
    assert place > 100


def test_a_watch_misses_nothing_after_ctrl_c_while_an_update_is_awaited_or_decoded(
    start, connect, threads
):
    daemon = start("--memory")
    world, other = connect(daemon), connect(daemon)
    world.define(schema.tag("Seen"))
    watch = world.watch("Seen")
    watch.poll(WAIT)
    for place in itertools.count():
        newest = other.spawn("Seen")
        interrupted(lambda: watch.poll(WAIT), place)
        # From here on the update is the caller's, and so is the interruption.
        if watch._position == other.position:
            break
        assert newest in threads.submit(watch.poll, WAIT).result(WAIT).added.handles
    assert place > 100


def test_a_signal_handler_may_close_a_world_but_not_break_into_its_request(
    daemon, connect, threads, cleanup
):
    world = connect(daemon, timeout=None)
    daemon.pause()

    def handle(*_):
        with pytest.raises(RuntimeError, match="mid-request"):
            world.ping()
        world.close()

    def send():
        until(lambda: world._session._talking)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)

    cleanup.callback(signal.signal, signal.SIGUSR1, signal.signal(signal.SIGUSR1, handle))
    threads.submit(send)
    with pytest.raises(ecsd.ConnectionLostError, match="closed"):
        world.count()
