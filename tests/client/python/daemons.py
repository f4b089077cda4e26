"""A real ecsd, and a relay in front of it that loses connections on request."""

import contextlib
import multiprocessing
import os
import select
import signal
import socket
import subprocess
import tempfile
import threading
import time
import weakref
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
WAIT = 30


def until(condition):
    deadline = time.monotonic() + WAIT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def in_child(work):
    """Fails unless it succeeds in a forked process."""
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(WAIT)
    child.kill()
    assert child.exitcode == 0


def program(name):
    return Path(os.environ.get("ECSD_BIN_DIR") or ROOT / "build/release/bin").resolve() / name


def prune(world, sequence):
    """Writes until a daemon with a small `--retain-bytes` has let go of this moment."""

    def is_gone():
        world.despawn(world.spawn(Label=os.urandom(50_000).hex()))
        world.snapshot()
        return world.stats()["history"]["oldest_sequence"] > sequence

    until(is_gone)


class Daemon:
    """Listens on a Unix socket, whose address nobody else can take during a restart."""

    def __init__(self, address, *flags, log=subprocess.DEVNULL):
        self.address = address
        self._log = log
        self.start(*flags)

    def start(self, *flags):
        self.flags = flags or self.flags
        command = [program("ecsd"), *self.flags, "--listen", self.address]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        lines = [self.process.stdout.readline() for _ in range(command.count("--listen"))]
        assert lines[-1].startswith("listening on "), f"{command} did not start"
        self.listeners = [line.removeprefix("listening on ").strip() for line in lines]
        self.address = self.listeners[-1]

    def stop(self, gently=False):
        (self.process.terminate if gently else self.process.kill)()
        self.process.wait()
        self.process.stdout.close()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def restart(self, gently=False):
        self.stop(gently)
        self.start()

    def ctl(self, *arguments):
        command = [program("ecsctl"), "--server", self.address, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextlib.contextmanager
def replica_of(leader, *flags):
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--data", f"{folder}/world", "--follow", leader.address, *flags]
        replica = Daemon(f"unix:{folder}/socket", *flags)
        try:
            yield replica
        finally:
            replica.stop()


def with_replica(code, expression):
    """A page's code, with this in the place of the address that it gives for a replica."""
    assert code.count('"replica.example:7340"') == 1
    return code.replace('"replica.example:7340"', expression)


class Relay:
    """Carries each connection in a thread of its own.

    `lose` is "request" to hang up on the next bytes from the client, or "reply" on the next from
    the server. `on_loss` runs just before the client learns of it. The replies to the next `delays`
    requests never come, as if the server were slow. Each number in `cuts` ends a connection after
    so many more bytes from the server. Nothing passes while `flowing` is clear. `on_connect` runs
    for each new client, and `on_request` gets the server's socket after each send to it.
    """

    def __init__(self, daemon, listener=-1):
        self.lose = None
        self.on_loss = lambda: None
        self.losses = 0
        self.delays = 0
        self.cuts = []
        self.flowing = threading.Event()
        self.flowing.set()
        self.on_connect = lambda: None
        self.on_request = lambda server: None
        self.rewrite_reply = lambda data: data
        self.lead_to(daemon, listener)
        self._clients = weakref.WeakSet()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._serve, daemon=True).start()

    def lead_to(self, daemon, listener=-1):
        """For later connections."""
        self._destination = lambda: daemon.listeners[listener]

    def close(self):
        self.flowing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def disconnect(self):
        for client in list(self._clients):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._clients.add(client)
                threading.Thread(target=self._connect, args=[client], daemon=True).start()

    def _connect(self, client):
        self.on_connect()
        scheme, _, place = self._destination().partition(":")
        family = socket.AF_UNIX if scheme == "unix" else socket.AF_INET
        with contextlib.suppress(OSError), client, socket.socket(family) as server:
            server.connect(place if scheme == "unix" else ("127.0.0.1", int(place.split(":")[-1])))
            self._carry(client, server)

    def _carry(self, client, server):
        is_greeted = False
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = source.recv(2**20)
            if not data:
                return
            self.flowing.wait()
            if self.lose == ("request" if source is client else "reply"):
                self.lose = None
                self.losses += 1
                self.on_loss()
                return
            if source is server and is_greeted and self.delays:
                self.delays -= 1
                while client.recv(2**20):
                    pass
                return
            if source is server and self.cuts:
                if len(data) >= self.cuts[0]:
                    client.sendall(data[: self.cuts.pop(0)])
                    return
                self.cuts[0] -= len(data)
            is_greeted |= source is server
            if source is client:
                server.sendall(data)
                self.on_request(server)
            else:
                client.sendall(self.rewrite_reply(data))
