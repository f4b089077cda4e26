"""Founds a cluster on the fork, and keeps what its members store and say to each other."""

import base64
import contextlib
import json
import select
import shutil
import socket
import tempfile
import threading
from pathlib import Path

import wire
from daemons import until
from etcds import Etcd
from recorded_cluster import etcdctl, statistics
from recordings import is_serving, member_of


class Tap:
    """Stands in front of a leader. Each of `links` has what a follower sent, and what it got."""

    def __init__(self, cleanup):
        self.leader = None
        self.links = []
        self._listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                follower, _ = self._listener.accept()
                self.links.append(link := (bytearray(), bytearray()))
                threading.Thread(target=self._carry, args=[follower, link], daemon=True).start()

    def _carry(self, follower, link):
        host, port = self.leader.address.split(":")
        with follower, socket.create_connection((host, int(port))) as leader:
            ends = [follower, leader]
            with contextlib.suppress(OSError):
                while data := (source := select.select(ends, [], [])[0][0]).recv(2**20):
                    link[ends.index(source)].extend(data)
                    ends[1 - ends.index(source)].sendall(data)


def entries_of(etcd):
    entries = json.loads(etcdctl(etcd, "get", "--prefix", "/", "--write-out=json"))["kvs"]
    texts = [[base64.b64decode(entry[k]).decode() for k in ("key", "value")] for entry in entries]
    return dict(texts)


def record_cluster(folder):
    (folder / "cluster").mkdir()
    with contextlib.ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        etcd, tap = Etcd(cleanup, scratch), Tap(cleanup)

        def start(directory, *flags):
            return member_of(cleanup, etcd, directory, *flags)

        def keep(name, link):
            wire.write_turns(folder / "cluster" / f"{name}.jsonl", [(name, *map(bytes, link))])

        founder = shutil.copytree(folder / "fork", scratch / "founder")
        leader = tap.leader = start(founder, "--advertise", tap.address)
        until(lambda: is_serving(leader))
        leader.ctl("set", "hero", "Drift={}")
        leader.ctl("update", "hero", "Drift.x += 1; Health.hp -= 1")
        leader.ctl("mark", "led", "--keep")

        newcomer = start(folder / "member")
        until(lambda: statistics(newcomer)["replication"]["hash_checks"])
        until(lambda: [m["in_sync"] for m in statistics(newcomer)["cluster"]["members"]] == [1, 1])
        (folder / "cluster/etcd.json").write_text(json.dumps(entries_of(etcd), indent=2) + "\n")
        until((folder / "member/kept-led").exists)
        newcomer.stop(gently=True)
        (link,) = tap.links
        keep("join", link)

        # Its own start has given it a record that the leader lacks.
        twin = shutil.copytree(folder / "fork", scratch / "twin")
        cutter = start(twin)
        until(lambda: list(twin.glob("cut-*")))
        cutter.stop()
        keep("cut", tap.links[1])

        # It has to fetch the snapshot that it lacks.
        bereft = shutil.copytree(folder / "member", scratch / "bereft")
        (bereft / "kept-led").unlink()
        start(bereft)
        until((bereft / "kept-led").exists)
        keep("fetch", tap.links[-1])
    (folder / "member/ecsd.spare").unlink()
