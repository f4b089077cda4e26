"""Members are upgraded in turn, so today's must work beside those of an earlier release."""

import json
import re
import shutil
import socket

import pytest

import wire
from daemons import WAIT, until
from etcds import Etcd
from recorded_cluster import etcdctl, statistics
from recordings import RECORDINGS, comparable, json_lines, member_of, run, serving

WITH_CLUSTERS = [folder for folder in RECORDINGS if (folder / "cluster").exists()]


@pytest.fixture(params=WITH_CLUSTERS, ids=lambda folder: folder.name)
def recording(request):
    return request.param


@pytest.fixture
def entries(recording):
    return json.loads((recording / "cluster/etcd.json").read_text())


@pytest.fixture
def record(entries):
    return json.loads(entries["/ecsd/golden/record"])


@pytest.fixture
def join(recording, entries, record, cleanup, tmp_path):
    """Starts a member of the recorded cluster, whose leader says what it once did."""

    def join(directory, name):
        leader = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        leader.settimeout(WAIT)
        address = f"127.0.0.1:{leader.getsockname()[1]}"
        etcd = Etcd(cleanup, tmp_path)
        for key, value in entries.items():
            # This etcd has not reached the revisions that those members have seen.
            fresh = re.sub(r'"revision":\d+', '"revision":0', value)
            etcdctl(etcd, "put", key, fresh.replace(record["leader"]["address"], address))
        member = member_of(cleanup, etcd, directory)
        ((_, _, said),) = wire.read_turns(recording / "cluster" / f"{name}.jsonl")
        cleanup.enter_context(leader.accept()[0]).sendall(said)
        return member

    return join


def content(directory):
    with serving(directory, "replay") as daemon:
        daemon.ctl("seek", "led")
        entities = comparable(json_lines(daemon.ctl("export")))
    return entities, run("ecsd", "replay", directory, "--verify").splitlines()[-1]


def test_a_newcomer_reads_a_recorded_cluster_and_follows_its_leader(
    recording, record, join, tmp_path
):
    member = join(tmp_path / "member", "join")
    until(lambda: statistics(member)["replication"]["hash_checks"])
    cluster = statistics(member)["cluster"]
    member.stop(gently=True)

    assert cluster["term"] == record["term"]
    roles = {each["id"]: each["role"] for each in cluster["members"] if each["in_sync"]}
    expected = {seat["id"]: "follower" for seat in record["in_sync"]}
    assert roles == expected | {record["leader"]["id"]: "leader"}
    assert content(tmp_path / "member") == content(recording / "member")


def test_a_member_cuts_its_journal_for_a_recorded_leader(recording, join, tmp_path):
    twin = shutil.copytree(recording / "fork", tmp_path / "twin")
    join(twin, "cut")
    until(lambda: list(twin.glob("cut-*")))
