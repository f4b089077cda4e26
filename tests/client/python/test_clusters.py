"""What the conformance suite leaves out of a cluster: feeds, the past, and ecsctl's commands."""

import contextlib
import json
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import ecsd
from daemons import WAIT, Daemon, Relay, program, until
from members import Members


@pytest.fixture(scope="module")
def shared_members(tmp_path_factory):
    with contextlib.ExitStack() as cleanup:
        yield Members(cleanup, tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def members(shared_members):
    shared_members.mend()
    return shared_members


def addresses_of(members):
    return ",".join(each.advertised for each in members.all)


def test_feeds_and_the_past_outlast_a_frozen_leader(members, cleanup):
    world = cleanup.enter_context(ecsd.connect(addresses_of(members)))
    start = str(world.position)
    feed = cleanup.enter_context(world.feed())
    command = [program("ecsctl"), "--server", addresses_of(members), "journal", "--follow"]
    journal = subprocess.Popen([*command, "--from", start], stdout=subprocess.PIPE, text=True)
    cleanup.enter_context(journal)
    cleanup.callback(journal.kill)

    def await_in_both(sequence):
        while feed.poll(WAIT).sequence != sequence:
            pass
        while int(json.loads(journal.stdout.readline()).get("sequence", 0)) != sequence:
            pass

    world.spawn()
    first = world.position.sequence
    await_in_both(first)

    members.leader.pause()
    cleanup.callback(members.leader.process.send_signal, signal.SIGCONT)
    world.spawn()
    await_in_both(first + 1)
    with world.at(first) as past:
        assert past.count() == world.count() - 1
    assert int(members.ctl("query", "--count", "--at", first)) == world.count() - 1


def test_each_member_has_its_own_health_statistics_and_log(members):
    leader, follower = members.leader, members.followers[0]
    for member, role in [(leader, "leader"), (follower, "follower")]:
        ping = json.loads(members.ctl("ping", on=member))
        assert (ping["role"], ping["leader"]) == (role, leader.advertised)
        assert json.loads(members.ctl("stats", on=member))["cluster"]["role"] == role
        assert member.advertised in members.ctl("log", on=member)
        metrics = members.ctl("metrics", on=member)
        assert f'role="{role}",leader="{leader.advertised}"' in metrics
        assert metrics.count("\necsd_cluster_member_in_sync{") == 3
        assert metrics.count("\necsd_cluster_member_lag_records{") == (3 if member is leader else 0)

    assert json.loads(members.ctl("ping"))["role"] == "leader"
    cluster = json.loads(members.ctl("cluster", on=follower))
    with ecsd.connect(follower.advertised) as world:
        assert world.stats()["cluster"].keys() == cluster.keys()
        assert world.stats()["cluster"]["role"] == cluster["role"] == "leader"


def relay_to_leader(members, cleanup):
    relay = Relay(members.leader, members.leader.listeners.index(members.leader.advertised))
    cleanup.callback(relay.close)
    return relay


def ctl_through(relay, *arguments):
    return subprocess.check_output([program("ecsctl"), "--server", relay.address, *arguments])


def in_python(relay, work):
    with ecsd.connect(relay.address) as world:
        return work(world)


def cross_a_handover(members, cleanup, call):
    """Holds back the request that `call` sends until a handover is over. Gives the farewell."""
    relay, said = relay_to_leader(members, cleanup), []

    def hold_after_welcome(data):
        if not said:
            relay.flowing.clear()
        said.append(data)
        return data

    relay.rewrite_reply = hold_after_welcome
    with ThreadPoolExecutor() as pool:
        called = pool.submit(call, relay)
        until(lambda: said)
        members.ctl("handover")
        relay.flowing.set()
        called.result(WAIT)
    members.mend()
    return said[-1]


@pytest.mark.parametrize("client", ["python", "ecsctl"])
def test_an_unmark_and_a_search_go_on_at_the_successor(members, cleanup, client):
    def unmark(relay):
        if client == "python":
            return in_python(relay, lambda world: world.unmark(client))
        return ctl_through(relay, "unmark", client)

    def search(relay):
        if client == "python":
            return in_python(relay, lambda world: list(world.history(client)))
        return ctl_through(relay, "history", client).splitlines()

    members.ctl("spawn", "--name", client)
    members.ctl("mark", client)
    farewell = cross_a_handover(members, cleanup, unmark)
    marks = json.loads(members.ctl("stats"))["history"]["marks"]
    assert client not in [each["label"] for each in marks]

    relay, connections = relay_to_leader(members, cleanup), []
    whole = search(relay)
    relay.on_connect = lambda: connections.append(True)

    def end_the_search_after_its_welcome(data):
        if len(connections) != 2:
            return data
        connections.append(True)
        return data[: 4 + int.from_bytes(data[:4], "little")] + farewell

    relay.rewrite_reply = end_the_search_after_its_welcome
    assert len(search(relay)) == len(whole) > 0
    assert len(connections) >= 3


def test_a_backup_starts_again_when_its_connection_is_lost(members, cleanup, tmp_path):
    relay, requests = relay_to_leader(members, cleanup), []

    def lose_the_first_piece(server):
        requests.append(server)
        if len(requests) == 3:
            relay.lose = "reply"

    relay.on_request = lose_the_first_piece
    ctl_through(relay, "backup", tmp_path / "copy")
    assert relay.losses == 1
    replayed = subprocess.check_output([program("ecsd"), "replay", tmp_path / "copy", "--verify"])
    assert members.ctl("hash").strip() in replayed.decode()


def test_a_handover_goes_to_the_member_that_is_named(members):
    term = json.loads(members.ctl("cluster"))["term"]
    successor = members.followers[1].advertised
    assert members.run("handover", "nobody").returncode == 2
    typed = f"ecsctl --server {successor} handover "
    offers = subprocess.check_output([program("ecsctl"), "__complete", typed, ""], text=True)
    (start_of_id,) = [line.split()[0] for line in offers.splitlines() if line.endswith(successor)]

    succession = json.loads(members.ctl("handover", start_of_id))

    assert (succession["leader"], succession["term"]) == (successor, term + 1)
    assert json.loads(members.ctl("cluster"))["leader"] == successor


def test_a_lone_leader_refuses_writes_and_a_lost_record_needs_the_flag(members, cleanup):
    leader = members.leader
    assert members.run("recover", on=leader).returncode == 2
    world = cleanup.enter_context(ecsd.connect(addresses_of(members)))
    count = world.count()
    for follower in members.followers:
        follower.stop()
    until(lambda: members.run("cluster").returncode == 1)
    with pytest.raises(ecsd.TooFewCopiesError):
        world.spawn()

    leader.stop()
    members.etcd.kill()
    for node in members.etcd.nodes:
        shutil.rmtree(node.data)
    members.etcd.start()
    for member in members.all:
        member.start()
    until(lambda: "must be recovered" in members.run("cluster").stderr)
    assert json.loads(members.run("cluster").stdout)["leader"] == ""
    assert members.run("ping", on=leader).returncode == 1
    with pytest.raises(ecsd.ConnectionLostError, match="no leader was reached.*must be recovered"):
        ecsd.connect(addresses_of(members), reconnect_timeout=0.1)

    assert members.run("recover", "--allow-loss").returncode == 2
    asked = members.run("recover", on=leader)
    assert asked.returncode == 1 and json.loads(asked.stdout)["report"]
    assert members.run("cluster").returncode == 1
    assert json.loads(members.ctl("recover", "--allow-loss", on=leader))["recovered"]
    assert world.count() == count


def test_a_list_may_have_blanks_and_a_path_commas_but_not_some_tls(tmp_path, cleanup):
    daemon = Daemon(f"unix:{tmp_path}/a,b", "--memory")
    cleanup.callback(daemon.stop)

    def ping(address):
        command = [program("ecsctl"), "--server", address, "ping"]
        return subprocess.run(command, capture_output=True, check=False).returncode

    for address in daemon.address, f"unix:{tmp_path}/none , {daemon.address}":
        ecsd.connect(address).close()
        assert ping(address) == 0
    mixed = f"tls:localhost:1,{daemon.address}"
    with pytest.raises(ValueError, match="mixes"):
        ecsd.connect(mixed)
    assert ping(mixed) == 2
    assert "in no cluster" in subprocess.getoutput(
        f"{program('ecsctl')} --server {daemon.address} cluster"
    )
