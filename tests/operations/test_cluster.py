"""Real members on a real etcd. tests/server/cluster has the rules, and tests/chaos the faults."""

import concurrent.futures
import json
import re
import shutil
import signal
import subprocess

import pytest

import ecsd
from daemons import WAIT, Daemon, program, until
from etcds import Etcd

TOKEN = "0123456789abcdef0123456789abcdef"
IN_CLUSTER = ["--etcd", "http://127.0.0.1:1", "--cluster", "realm"]


def refusal_to_start(folder, *flags):
    command = [program("ecsd"), *flags, "--listen", f"unix:{folder}/refused.sock"]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=WAIT)
    return done.returncode, done.stderr


class Cluster:
    """Its members bring the main token to each other."""

    def __init__(self, cleanup, folder):
        self.cleanup = cleanup
        self.folder = folder
        self.etcd = Etcd(cleanup, folder)
        self.members = {}
        (folder / "token").write_text(TOKEN)

    def flags(self, name):
        return ["--data", self.folder / name, "--token-file", self.folder / "token"]

    def run(self, name, *flags):
        path = self.folder / f"{name}.log"
        log = self.cleanup.enter_context(path.open("a"))
        daemon = Daemon(f"unix:{self.folder}/{name}.socket", *self.flags(name), *flags, log=log)
        # pytest shows it if the test fails.
        self.cleanup.callback(lambda: print(name, path.read_text()))
        self.cleanup.callback(daemon.stop)
        return daemon

    def start(self, *names, flags=()):
        flags = ["--etcd", self.etcd.urls, "--cluster", "realm", *flags]
        for name in names:
            self.members[name] = self.run(name, *flags)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def connect(self, daemon):
        return self.cleanup.enter_context(ecsd.connect(daemon.address, token=TOKEN))

    def status(self):
        """As its leader has it, or None while no leader takes writes."""
        addresses = ",".join(member.address for member in self.members.values())
        token = ["--token-file", self.folder / "token"]
        command = [program("ecsctl"), "--server", addresses, *token, "cluster"]
        done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=WAIT)
        return json.loads(done.stdout) if done.returncode == 0 else None

    def leader(self, in_sync):
        """Its name and a client, once so many members are in sync and connected."""
        found = []

        def is_found():
            status = self.status() or {"leader": None, "members": []}
            copies = sum(each["in_sync"] and each["connected"] for each in status["members"])
            if in_sync in (None, copies):
                found.extend(n for n, m in self.members.items() if m.address == status["leader"])
            return found

        until(is_found)
        return found[0], self.connect(self.members[found[0]])

    def kill(self, name, gently=False):
        self.members.pop(name).stop(gently)


@pytest.fixture
def cluster(cleanup, folder):
    return Cluster(cleanup, folder)


def test_a_world_founds_a_cluster_and_outlives_each_of_its_leaders(cluster):
    alone = cluster.run("a")
    world = cluster.connect(alone)
    spawned = [world.spawn()]
    alone.stop(gently=True)

    cluster.start("b", "c", "a")
    first, world = cluster.leader(in_sync=3)
    assert first == "a"
    addresses = ",".join(member.address for member in cluster.members.values())
    replica = cluster.run(
        "r", "--follow", addresses, "--follow-token-file", cluster.folder / "token"
    )
    spawned.append(world.spawn())

    cluster.kill(first)
    second, world = cluster.leader(in_sync=None)
    spawned.append(world.spawn())
    cluster.start(first)
    cluster.leader(in_sync=3)

    stopped = cluster.members[second].process
    cluster.kill(second, gently=True)
    assert stopped.returncode == 0
    assert "handing over" in (cluster.folder / f"{second}.log").read_text()
    _, world = cluster.leader(in_sync=None)
    spawned.append(world.spawn())

    assert len(set(spawned)) == world.count() == 4
    reader = cluster.connect(replica)
    reader.wait_for(world.position)
    assert reader.count() == 4
    with world.at(2) as past:
        assert past.count() == 2
    world.backup(cluster.folder / "backup")
    assert cluster.connect(cluster.run("backup")).count() == 4


def test_a_members_directory_is_not_served_alone_and_its_copy_is_a_newcomer(cluster):
    cluster.run("a").stop(gently=True)
    cluster.start("a", "b")
    _, world = cluster.leader(in_sync=2)
    world.spawn()
    cluster.kill("b", gently=True)

    status, said = refusal_to_start(cluster.folder, *cluster.flags("b"))
    assert (status, "needs --etcd and --cluster" in said) == (1, True)

    shutil.copytree(cluster.folder / "b", cluster.folder / "copy")
    cluster.start("b", "copy")
    cluster.leader(in_sync=3)
    assert "is a copy" in (cluster.folder / "copy.log").read_text()
    assert "is a copy" not in (cluster.folder / "b.log").read_text()


def test_clients_cannot_crowd_out_a_member(cluster):
    cluster.start("a", "b", flags=["--max-connections", "4"])
    name, world = cluster.leader(in_sync=2)
    (other,) = cluster.members.keys() - {name}
    cluster.kill(other)
    until(lambda: "writes are refused" in cluster.log(name))
    with pytest.raises(ecsd.Error, match="--max-connections"):
        for _ in range(4):
            cluster.connect(cluster.members[name])
    cluster.start(other)
    until(lambda: cluster.log(name).count("takes writes") == 2)
    world.spawn()


def test_a_directory_that_is_put_back_in_place_is_a_new_member(cluster):
    cluster.start("a", "b")
    name, _ = cluster.leader(in_sync=2)
    (other,) = cluster.members.keys() - {name}
    directory, copy = cluster.folder / other, cluster.folder / "copy"
    cluster.kill(other, gently=True)
    shutil.copytree(directory, copy)
    cluster.start(other)
    cluster.kill(other)
    assert len(set(re.findall(r"this is member (\w+)", cluster.log(other)))) == 1
    shutil.copytree(copy, directory, dirs_exist_ok=True)
    cluster.start(other)
    until(lambda: "is a copy, so it joins as a new member" in cluster.log(other))


def test_a_volume_that_is_put_back_waits_for_a_member_that_has_more(cluster):
    cluster.run("a").stop(gently=True)
    cluster.start("a", "b")
    _, world = cluster.leader(in_sync=2)
    directory, volume = cluster.folder / "b", cluster.folder / "volume"
    shutil.copytree(directory, volume, ignore=shutil.ignore_patterns("ecsd.member"))
    world.spawn()
    cluster.kill("a")
    cluster.kill("b")
    # A snapshot of a volume keeps the member's own file as it is, down to its inode.
    (directory / "ecsd.member").rename(volume / "ecsd.member")
    shutil.rmtree(directory)
    volume.rename(directory)

    cluster.start("b", "c")
    until(lambda: "does not take over" in cluster.log("b"))
    cluster.start("a")
    _, world = cluster.leader(in_sync=3)
    assert world.count() == 1


def test_each_member_keeps_a_kept_mark_until_it_is_dropped(cluster):
    cluster.start("a", "b", "c")
    name, world = cluster.leader(in_sync=3)
    world.spawn()
    world.mark("save", keep=True)
    world.spawn()
    files = [cluster.folder / each / "kept-save" for each in cluster.members]
    until(lambda: all(file.exists() for file in files))
    cluster.kill(name, gently=True)
    cluster.start(name)
    _, world = cluster.leader(in_sync=None)
    assert [(m["sequence"], m["kept"]) for m in world.stats()["history"]["marks"]] == [(1, True)]
    world.unmark("save")
    until(lambda: not any(file.exists() for file in files))


def hold_snapshot(cluster, name, world):
    """Stops the followers, and asks for a kept mark, whose snapshot then waits for its commit."""
    followers = [daemon for each, daemon in cluster.members.items() if each != name]
    for follower in followers:
        follower.pause()
    asker = cluster.cleanup.enter_context(concurrent.futures.ThreadPoolExecutor())
    marked = asker.submit(world.mark, "save", keep=True)
    until((cluster.folder / name / "unfinished-kept-save").exists)
    return followers, marked


def test_a_leader_stops_cleanly_while_a_snapshot_waits_for_its_commit(cluster):
    cluster.start("a", "b")
    name, _ = cluster.leader(in_sync=2)
    leader = cluster.members[name]
    with ecsd.connect(leader.address, token=TOKEN, reconnect_timeout=0) as world:
        _, marked = hold_snapshot(cluster, name, world)
        cluster.kill(name, gently=True)
        assert isinstance(marked.exception(WAIT), ecsd.OutcomeUnknownError)
    assert leader.process.returncode == 0


def sends_clients_away(daemon):
    try:
        with ecsd.connect(daemon.address, token=TOKEN, timeout=0.1, reconnect_timeout=0):
            return False
    except ecsd.Error as error:
        return "handing over" in str(error) or "does not lead" in str(error)


def test_a_handover_waits_for_a_snapshot_that_is_owed(cluster):
    cluster.start("a", "b")
    name, world = cluster.leader(in_sync=2)
    (follower,), marked = hold_snapshot(cluster, name, world)
    cluster.members[name].process.terminate()
    until(lambda: sends_clients_away(cluster.members[name]))
    follower.process.send_signal(signal.SIGCONT)
    marked.result(WAIT)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--cluster", "realm"], "there is no --etcd"),
        (IN_CLUSTER[:2], "needs --cluster"),
        ([*IN_CLUSTER[:3], "a/b"], "letters, digits"),
        ([*IN_CLUSTER, "--sync", "never"], "--sync always"),
        ([*IN_CLUSTER, "--follow", "127.0.0.1:1"], "excludes"),
        ([*IN_CLUSTER, "--advertise", "0.0.0.0:7340"], "nobody could connect"),
        ([*IN_CLUSTER, "--min-copies", "0"], "from 1 to 16"),
    ],
)
def test_flags_that_no_member_could_run_with_are_refused(folder, flags, words):
    status, said = refusal_to_start(folder, "--data", folder / "world", *flags)
    assert (status, words in said) == (2, True)
    assert not (folder / "world").exists()
