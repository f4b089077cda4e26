"""A real etcd, on free loopback ports unless it is told where."""

import json
import os
import shutil
import socket
import subprocess
import time

from daemons import ROOT

PATIENCE = 120


def tool(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:{ROOT}/build/tools/bin")
    assert found, f"there is no {name} on the path; ./dev setup fetches it"
    return found


def reserve_port(cleanup):
    """A loopback address that the system gives to nobody else until `cleanup` closes.

    A server can listen on it, and again after a restart.
    """
    holder = cleanup.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return f"127.0.0.1:{holder.getsockname()[1]}"


class Node:
    """One of etcd's processes. `under` is a command to run it with."""

    def __init__(self, folder, name, clients, peers, under=()):
        self.name = name
        self.url = f"http://{clients}"
        self.peer_url = f"http://{peers}"
        self.data = folder / name
        self.log = folder / f"{name}.log"
        self.under = under
        self.flags = []
        self.process = None

    def start(self):
        command = [
            *self.under,
            tool("etcd"),
            f"--name={self.name}",
            f"--data-dir={self.data}",
            f"--listen-client-urls={self.url}",
            f"--advertise-client-urls={self.url}",
            f"--listen-peer-urls={self.peer_url}",
            f"--initial-advertise-peer-urls={self.peer_url}",
            *self.flags,
        ]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, env={"PATH": os.environ["PATH"]}, stdout=log, stderr=log
            )

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        ask = [*self.under, "curl", "-s", "--noproxy", "*", "-m", "5", f"{self.url}/health"]
        answer = subprocess.run(ask, stdout=subprocess.PIPE, check=False).stdout
        return bool(answer) and json.loads(answer)["health"] == "true"


class Etcd:
    """Ready when it has been made, and killed when `cleanup` closes. `urls` is for `--etcd`.

    It has one node unless it is given `nodes`, and etcd's default timing unless it is given flags.
    """

    def __init__(self, cleanup, folder, *flags, nodes=()):
        self.nodes = nodes or [Node(folder, "etcd", reserve_port(cleanup), reserve_port(cleanup))]
        self.urls = ",".join(node.url for node in self.nodes)
        everyone = ",".join(f"{node.name}={node.peer_url}" for node in self.nodes)
        for node in self.nodes:
            node.flags = [f"--initial-cluster={everyone}", *flags]
            cleanup.callback(node.kill)
        self.start()

    def start(self):
        for node in self.nodes:
            node.start()
        deadline = time.monotonic() + PATIENCE
        while not all(node.is_healthy() for node in self.nodes):
            assert time.monotonic() < deadline, self.nodes[0].log.read_text()
            time.sleep(0.1)

    def kill(self):
        for node in self.nodes:
            node.kill()
