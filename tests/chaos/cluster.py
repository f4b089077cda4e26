"""Three daemons, and the etcd that they share."""

import base64
import contextlib
import json
import os
import secrets
import subprocess
import urllib.request

from daemons import program
from etcds import Etcd, Node
from history import Finding

MEMBERS = ["member-1", "member-2", "member-3"]
NODES = ["etcd-1", "etcd-2", "etcd-3"]
# Small, so that snapshots are taken, and a member that has been away finds its place pruned.
FLAGS = ["--snapshot-bytes", "256KiB", "--retain-bytes", "2MiB"]


class Member:
    def __init__(self, name, folder, network, flags, variables):
        self.name = name
        self.address = network.address(name)
        self.disk = folder / name
        self.data = self.disk / "world"
        self.log = folder / f"{name}.log"
        self.process = None
        network.make_disk(self.disk)
        own = ["--data", self.data, "--listen", self.address]
        self._command = [*network.under(name), program("ecsd"), *own, *flags]
        self._variables = variables

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=self._variables, stdout=log, stderr=log
            )

    def kill(self):
        if process := self.process:
            self.process = None
            process.kill()
            process.wait()

    def replayed_hash(self):
        command = [program("ecsd"), "replay", self.data, "--verify"]
        replay = subprocess.run(command, capture_output=True, text=True, check=False)
        return replay.stdout.split()[-1] if replay.returncode == 0 else replay.stderr


class Cluster:
    """What it knows of the members, it reads in etcd."""

    def __init__(self, cleanup, folder, network, node_names, flags=FLAGS):
        self.network = network
        self.token = secrets.token_hex(16)
        nodes = [
            Node(folder, name, network.address(name), network.address(name), network.under(name))
            for name in node_names
        ]
        self.etcd = Etcd(cleanup, folder, nodes=nodes)
        flags = ["--etcd", self.etcd.urls, "--cluster", "chaos", *flags]
        self._variables = {"PATH": os.environ["PATH"], "ECSD_TOKEN": self.token}
        self.members = [Member(name, folder, network, flags, self._variables) for name in MEMBERS]
        self.addresses = [member.address for member in self.members]
        # The ids of disks that have been wiped.
        self.lost_ids = set()
        for member in self.members:
            cleanup.callback(member.kill)
            member.start()

    def ctl(self, *arguments, member=None):
        server = member.address if member else ",".join(self.addresses)
        command = [program("ecsctl"), "--server", server, *arguments]
        return subprocess.run(
            command, env=self._variables, capture_output=True, text=True, check=False
        )

    def keys(self):
        """By the end of their names. There are none while etcd does not answer."""
        start, end = (base64.b64encode(key).decode() for key in (b"/ecsd/chaos/", b"/ecsd/chaos0"))
        request = json.dumps({"key": start, "range_end": end}).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for node in self.etcd.nodes:
            with (
                contextlib.suppress(OSError),
                opener.open(f"{node.url}/v3/kv/range", request, 2) as reply,
            ):
                pairs = [
                    [base64.b64decode(pair[part]).decode() for part in ("key", "value")]
                    for pair in json.load(reply).get("kvs", [])
                ]
                return {key.removeprefix("/ecsd/chaos/"): value for key, value in pairs}
        return {}

    def record_if_whole(self):
        """The record, if there is a leader, and each member runs and is in sync."""
        keys = self.keys()
        if "leader" not in keys or "record" not in keys:
            return None
        record = json.loads(keys["record"])
        present = [json.loads(keys[key]) for key in keys if key.startswith("members/")]
        active = {each["id"] for each in present if each["activity"] != "waiting"} - self.lost_ids
        in_sync = {seat["id"] for seat in record["in_sync"]}
        return record if len(in_sync) == len(self.members) and in_sync == active else None

    def deaths(self):
        """Starts again each member that has ended by itself."""
        for member in self.members:
            if member.process and (status := member.process.poll()) is not None:
                yield Finding("died", f"{member.name} ended with status {status}; see {member.log}")
                member.start()
