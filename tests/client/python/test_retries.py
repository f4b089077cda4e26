import shutil
import socket

import numpy as np
import pytest

import ecsd
from ecsd import schema


@pytest.mark.parametrize("lost", ["request", "reply"])
@pytest.mark.parametrize("restart", [False, True])
def test_a_request_is_applied_exactly_once(daemon, relay, connect, lost, restart):
    world = connect(relay)
    hero = world.spawn(Inventory=[1, 2, 3], Position=(0, 0, 0))
    relay.on_loss = (lambda: daemon.restart(gently=True)) if restart else lambda: None
    with world.batch() as batch:
        crowd = batch.spawn_many(30_000, Position={"x": np.arange(30_000), "y": 0, "z": 0})
        popped = batch.pop(hero, "Inventory")
        counted = batch.count()
        relay.lose = lost
    # The position that a recalled reply left must be good for the next loss.
    relay.on_loss, relay.lose = lambda: None, "reply"
    assert world.set(hero, "Static").count == 1
    assert relay.losses == 2
    assert popped.result() == [1]
    assert (world.count(), world.get(hero)["Inventory"]) == (30_001, [2, 3])
    assert world.get(batch.resolve(crowd)[-1])["Position"]["x"] == 29_999
    if lost == "request":
        assert counted.result() == 30_001
    else:
        with pytest.raises(ecsd.ResultLostError, match="the batch was applied") as error:
            counted.result()
        # A loop that tries again after a lost connection must not run this batch twice.
        assert not isinstance(error.value, ecsd.ConnectionLostError)
        assert error.value.code == "result_lost"


def test_a_change_of_schema_whose_reply_is_lost_keeps_its_count(relay, connect):
    world = connect(relay)
    relay.lose = "reply"
    defined = world.define(schema.struct("Size", {"kg": "f4"}))
    assert (defined.count, defined.components) == (1, (world.describe("Size"),))
    relay.lose = "reply"
    migrated = world.migrate(schema.struct("Size", {"kg": "f8"}))
    assert (migrated.count, migrated.components) == (1, (world.describe("Size"),))
    assert relay.losses == 2


def test_a_server_that_stays_away_leaves_a_write_unknown(daemon, connect):
    world = connect(daemon, reconnect_timeout=0.05)
    daemon.stop()
    with pytest.raises(ecsd.OutcomeUnknownError):
        world.spawn()
    with pytest.raises(ecsd.ConnectionLostError):
        world.spawn()
    with pytest.raises(ecsd.ConnectionLostError, match="cannot connect") as error:
        connect(daemon)
    assert error.value.code == "no_connection"
    daemon.start()
    assert world.count() == 0


def test_a_silent_server_times_out(daemon, connect):
    world = connect(daemon, timeout=0.5, reconnect_timeout=0)
    daemon.pause()
    with pytest.raises(ecsd.ConnectionLostError, match="silent"):
        world.ping()


def test_a_slow_read_is_sent_once_and_a_slow_write_at_most_twice(relay, connect):
    world = connect(relay, timeout=1, reconnect_timeout=3600)
    hero = world.spawn("Health")
    relay.delays = 4
    with pytest.raises(ecsd.ConnectionLostError, match="silent for 1 s.*longer timeout"):
        world.count()
    assert relay.delays == 3
    with pytest.raises(ecsd.OutcomeUnknownError, match="silent"):
        world.update(hero, "Health.hp += 1")
    assert relay.delays == 1
    assert world.update(hero, "Health.hp += 10").count == 1
    assert (relay.delays, world.get(hero)["Health"]["hp"]) == (0, 11)


def test_a_read_is_sent_again_after_a_lost_connection(relay, connect):
    world = connect(relay)
    relay.lose = "reply"
    assert (world.count(), relay.losses) == (0, 1)


@pytest.mark.parametrize(("timeout", "seconds"), [(60, 60), (3, 4), (1e6, 4 * 32767)])
def test_an_idle_connection_is_probed_within_the_timeout(relay, connect, timeout, seconds):
    raw = connect(relay, timeout=timeout)._session.connection._socket._raw
    options = [socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT]
    idle, interval, probes = (raw.getsockopt(socket.IPPROTO_TCP, each) for each in options)
    assert raw.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert idle + interval * probes == seconds


def test_a_client_does_not_carry_on_in_another_world_or_history(daemon, connect, tmp_path):
    world = connect(daemon)
    flags = daemon.flags
    daemon.stop(gently=True)
    shutil.copytree(tmp_path / "world", tmp_path / "earlier")
    daemon.start()
    world.spawn()
    other = connect(daemon)
    daemon.stop(gently=True)
    daemon.start("--data", tmp_path / "earlier")
    with pytest.raises(ecsd.HistoryLostError):
        world.spawn()
    daemon.stop()
    daemon.start("--memory")
    with pytest.raises(ecsd.WrongWorldError):
        other.spawn()
    daemon.stop()
    daemon.start(*flags)
    with pytest.raises(ecsd.HistoryLostError):
        world.spawn()


def test_bad_addresses_and_closed_worlds_are_refused(world):
    for address in ["", "localhost", "localhost:0", "localhost:65536", "::1:7340", "unix:"]:
        with pytest.raises(ValueError, match="is not HOST:PORT"):
            ecsd.connect(address)
    world.close()
    with pytest.raises(ecsd.ConnectionLostError, match="closed"):
        world.ping()
