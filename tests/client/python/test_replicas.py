"""What the conformance suite leaves out: the past, the log and statistics; and ecsctl."""

import contextlib
import json
import subprocess

import pytest

import ecsd
from daemons import ROOT, WAIT, Relay, program, replica_of, until


@pytest.fixture
def link(daemon, cleanup):
    return cleanup.enter_context(contextlib.closing(Relay(daemon)))


@pytest.fixture
def replica(link, cleanup):
    return cleanup.enter_context(replica_of(link))


def ecsctl(server, *arguments):
    """Its status, and the error that it printed."""
    command = [program("ecsctl"), "--server", server.address, "--json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=WAIT)
    return done.returncode, done.returncode and json.loads(done.stderr.splitlines()[-1])


def replication_of(server):
    return json.loads(server.ctl("stats"))["replication"]


def test_the_past_and_a_backup_have_what_was_waited_for(world, replica, connect, tmp_path):
    reader = connect(replica)
    hero = world.spawn(Label="new")
    reader.wait_for(str(world.position))
    assert [event.sequence for event in reader.history(hero)][-1] == world.position.sequence
    with reader.at(world.position.sequence) as past:
        assert past.get(hero)["Label"] == "new"
    assert reader.backup(tmp_path / "copy").sequence == world.position.sequence


def test_a_search_waits_for_another_replica_to_have_what_the_client_saw(
    daemon, world, link, replica, connect, cleanup
):
    ahead = cleanup.enter_context(replica_of(daemon))
    front = cleanup.enter_context(contextlib.closing(Relay(ahead)))
    reader = connect(front)
    link.flowing.clear()
    hero = world.spawn(Label="new")
    reader.wait_for(world.position)

    def flow_once_greeted(_):
        replica.ctl("hash")
        link.flowing.set()

    front.lead_to(replica)
    front.on_request = flow_once_greeted
    assert [event.sequence for event in reader.history(hero)][-1] == world.position.sequence


def test_a_sampled_value_is_there_after_a_wait_if_it_was_journaled(
    daemon, world, replica, connect, tmp_path
):
    schema = tmp_path / "heat.fbs"
    schema.write_text('include "ecsd.fbs"; struct Heat (ecsd_sampled: "1m") { degrees: int; }')
    daemon.ctl("define", schema)
    stove = world.spawn(Heat={"degrees": 1})
    with world.journal_all():
        world.set(stove, Heat={"degrees": 2})
    reader = connect(replica)
    reader.wait_for(world.position)
    assert reader.get(stove)["Heat"]["degrees"] == 2


def test_a_position_that_has_been_seen_costs_no_request(world, replica, connect):
    reader = connect(replica)
    world.spawn()
    reader.wait_for(world.position)
    before = reader.stats()["requests"]
    reader.wait_for(world.position)
    assert reader.stats()["requests"] == before + 1


def test_a_followed_log_starts_again_when_the_replica_does(replica, connect):
    reader = connect(replica)
    with reader.follow_log(level="error", tail=0) as log:
        for _ in range(5):
            reader.write_log("old", level="error")
            assert log.poll(WAIT).text == "old"
        replica.restart()
        connect(replica).write_log("new", level="error")
        assert log.poll(WAIT).text == "new"


def test_a_mark_that_is_retried_on_a_replica_is_in_doubt(relay, replica, connect):
    writer = connect(relay)
    relay.lose, relay.on_loss = "reply", lambda: relay.lead_to(replica)
    with pytest.raises(ecsd.OutcomeUnknownError):
        writer.mark("raid")


def test_statistics_give_the_role_as_ecsctl_does(daemon, world, link, replica, connect):
    until(lambda: not replication_of(daemon)["replicas"][0]["lag_records"])
    for server in daemon, replica:
        own, printed = connect(server).stats()["replication"], replication_of(server)
        assert own.keys() == printed.keys()
        assert (own["role"], own["replicas"]) == (printed["role"], printed["replicas"])
    assert replication_of(daemon)["replicas"][0]["sequence"] == world.position.sequence
    expected = {"role": "replica", "leader": link.address, "connected": True, "problem": ""}
    assert replication_of(replica).items() >= expected.items()


def test_every_write_of_ecsctl_is_told_where_the_leader_is(daemon, link, replica, tmp_path):
    daemon.ctl("spawn", "--name", "hero", "Label=a", "Position", "TrailList=[{}]")
    replica.ctl("position", "--wait-for", daemon.ctl("position").strip())
    lines, sheet = tmp_path / "more.jsonl", tmp_path / "more.csv"
    lines.write_text('{"name": "scout", "components": {"Label": "b"}}')
    sheet.write_text("name,Label\nhero,b\n")
    for words in [
        ["define", ROOT / "samples/game.fbs"],
        ["undefine", "Label"],
        ["spawn"],
        ["set", "hero", "Position.x=1"],
        ["set", "--with", "Label", "Label=b"],
        ["update", "hero", "Position.x += 1"],
        ["remove", "hero", "Label"],
        ["rename", "hero", "other"],
        ["despawn", "hero", "--skip"],
        ["pop", "hero", "TrailList"],
        ["ttl", "hero", "1h"],
        ["import", lines],
        ["import", "--upsert", sheet],
        ["import", "--upsert", "--dry-run", sheet],
        ["mark", "raid"],
        ["restore", "hero", "--at", "0s"],
    ]:
        status, error = ecsctl(replica, *words)
        assert (status, error["error"], error["leader"]) == (1, "not_leader", link.address), words
        assert link.address in error["message"]


def test_ecsctl_waits_for_a_position_or_says_why_not(daemon, link, cleanup):
    replica = cleanup.enter_context(replica_of(link, "--max-lag-wait", "1ms"))
    link.flowing.clear()
    daemon.ctl("spawn", "--name", "hero")
    wait = ["--wait-for", daemon.ctl("position").strip()]
    assert ecsctl(replica, "get", "hero")[1]["error"] == "unknown_name"
    status, error = ecsctl(replica, *wait, "get", "hero", "--at", "0s")
    assert (status, error["error"]) == (1, "behind")
    link.flowing.set()
    until(lambda: ecsctl(replica, *wait, "position")[0] == 0)
    for words in ["get", "hero"], ["get", "hero", "--at", "0s"], ["history", "hero"]:
        assert "hero" in replica.ctl(*wait, *words)
    status, error = ecsctl(replica, "--wait-for", "812", "get", "hero")
    assert status == 2
    assert error["message"].startswith("--wait-for takes a position")


def test_ping_and_the_metrics_tell_whether_a_replica_follows(tmp_path, start):
    leader = start("--data", tmp_path / "world", listen=f'unix:{tmp_path.parent}/a"\\b')
    with replica_of(leader) as replica:
        assert json.loads(replica.ctl("ping"))["leader"] == leader.address
        assert "leader" not in json.loads(leader.ctl("ping"))
        label = json.dumps(leader.address)
        own = replica.ctl("metrics").splitlines()
        assert f'ecsd_replication_info{{role="replica",leader={label}}} 1' in own
        assert "ecsd_replication_following 1" in own
        leaders = leader.ctl("metrics")
        assert "\necsd_replicas 1\n" in leaders
        assert '\necsd_replica_lag_records{connection="' in leaders
        assert "ecsd_replication_following" not in leaders

        leader.stop()
        until(lambda: ecsctl(replica, "ping")[0])
        status, error = ecsctl(replica, "ping")
        assert (status, error["error"], error["leader"]) == (1, "behind", leader.address)
        own = replica.ctl("metrics").splitlines()
        assert {"ecsd_replication_following 0", "ecsd_replication_leader_connected 0"} <= set(own)
        assert "ecsd_replication_lag_seconds 0" not in own

        leader.start()
        until(lambda: not ecsctl(replica, "ping")[0])
