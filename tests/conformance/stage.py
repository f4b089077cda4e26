"""The daemons that a scenario is played against, and the faults that it can meet."""

import contextlib
import itertools
import json
import secrets
import select
import shutil
import signal
import socket
import tempfile
from pathlib import Path

from certificates import make_certificate
from daemons import Daemon, Relay, until
from decoys import Decoy
from etcds import reserve_port

SCHEMA = Path(__file__).with_name("suite.fbs")


class Stage(contextlib.ExitStack):
    def __init__(self, scheme):
        super().__init__()
        self._scheme = scheme
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._certificate = self._folder / "cert.pem" if scheme in ("tls:", "wss:") else None
        self._trusted = self._certificate
        self._traps = []
        self._token = secrets.token_hex(16)
        (self._folder / "token").write_text(self._token)
        (self._folder / "access").touch(0o600)
        self._losses_due = 0
        self._replies_lost_early = 0
        self._answered_without_waiting = False

    def __enter__(self):
        flags = ["--token-file", self._folder / "token"]
        flags += ["--max-frame-bytes", "256KiB", "--listen", f"{self._scheme}127.0.0.1:0"]
        flags += ["--access", self._folder / "access"]
        if self._certificate:
            self._key = make_certificate(self._certificate)
            flags += ["--tls-cert", self._certificate, "--tls-key", self._key]
        self._flags = flags
        self._daemon = self._start("world")
        self._relay = self.enter_context(contextlib.closing(Relay(self._daemon, listener=0)))
        self.ecsctl("define", SCHEMA)
        return self

    def how_to_connect(self):
        how = {"address": self.address_of("server"), "name": "driver", "token": self._token}
        return how | ({"tls_ca": str(self._trusted)} if self._certificate else {})

    def address_of(self, name):
        match name:
            case "server":
                return self._scheme + self._relay.address
            case "replica":
                return self._replica.listeners[0]
            case "dead":
                return self._scheme + reserve_port(self)
            case "silent":
                listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
                return f"{self._scheme}127.0.0.1:{listener.getsockname()[1]}"
        return self._hint_to(name.removeprefix("hint_to_"))

    def ecsctl(self, *arguments, on=None):
        daemon = on or self._daemon
        printed = daemon.ctl("--token-file", self._folder / "token", "--json", *arguments)
        return [json.loads(line) if line[0] == "{" else line for line in printed.splitlines()]

    def add_token(self, flags):
        (token,) = self.ecsctl("token", "add", self._folder / "access", "limited", *flags)
        self._daemon.restart()
        return token

    def start_replica(self, max_lag_wait="30s"):
        """Gives the address by which it knows its leader."""
        self._link = self.enter_context(contextlib.closing(Relay(self._daemon)))
        flags = ["--follow", self._link.address, "--follow-token-file", self._folder / "token"]
        self._replica = self._start("replica", *flags, "--max-lag-wait", max_lag_wait)
        return self._link.address

    def inject(self, fault):
        match fault:
            case "lose_request":
                self._lose("request", lambda: None)
            case "lose_reply":
                self._lose_reply(lambda: None)
            case "lose_reply_and_crash":
                self._lose_reply(self._daemon.restart)
            case "cut_reply":
                self._relay.cuts.append(100_000)
            case "disconnect":
                self._relay.disconnect()
            case "crash":
                self._daemon.restart()
            case "revoke":
                self.ecsctl("token", "remove", self._folder / "access", "limited")
                self._daemon.process.send_signal(signal.SIGHUP)
            case "replace_world":
                self._daemon.stop()
                shutil.rmtree(self._folder / "world")
                self._daemon.start()
            case "lose_any_reply":
                self._lose("reply", lambda: None)
            case "older_server":
                self._scheme, self._certificate = "", None
                self._relay.lead_to(self._daemon)
                self._relay.rewrite_reply = lambda data: data.replace(b"not_before", b"some_other")
            case "move":
                self._move()
                self._relay.disconnect()
            case "lose_reply_and_move":
                self._lose_reply(self._move)
            case "stall":
                self._await_replica()
                self._link.flowing.clear()
            case "flow":
                self._link.flowing.set()
                self._await_replica()
            case "flow_once_waiting":
                self._relay.on_request = self._let_waiting_request_through
            case "flow_at_second_attempt":
                attempts = itertools.count(1)
                self._relay.on_connect = lambda: next(attempts) == 2 and self._link.flowing.set()
            case _:
                raise ValueError(f"there is no fault {fault}")

    def check_faults(self):
        """A fault that missed its mark would let any client pass."""
        assert self._relay.losses == self._losses_due
        assert not self._relay.cuts
        assert not self._replies_lost_early, "the lost reply was not that of a write"
        assert not self._answered_without_waiting
        assert not any(any(trap.heard) for trap in self._traps), "the client followed a bad hint"

    def _start(self, name, *flags):
        flags = ["--data", self._folder / name, *self._flags, *flags]
        daemon = Daemon(f"unix:{self._folder}/{name}.sock", *flags)
        self.callback(daemon.stop)
        return daemon

    def _await_replica(self):
        # `--wait-for` would give up after `--max-lag-wait`, which some scenarios make short.
        position = self.ecsctl("position")
        until(lambda: self.ecsctl("position", on=self._replica) == position)

    def _move(self):
        if self._link.flowing.is_set():
            self._await_replica()
        self._relay.lead_to(self._replica, listener=0)

    def _let_waiting_request_through(self, server):
        self._relay.on_request = lambda server: None
        # The replica has one thread, so it has read the request by the time that it answers this.
        self.ecsctl("hash", on=self._replica)
        self._answered_without_waiting = bool(select.select([server], [], [], 0)[0])
        self._link.flowing.set()

    def _lose(self, what, then):
        self._losses_due += 1
        self._relay.on_loss, self._relay.lose = then, what

    def _lose_reply(self, then):
        before = self.ecsctl("hash")

        def on_loss():
            self._replies_lost_early += self.ecsctl("hash") == before
            then()

        self._lose("reply", on_loss)

    def _hint_to(self, target):
        tls = self._certificate and (self._certificate, self._key)
        decoy = self.enter_context(contextlib.closing(Decoy(self._hint_for(target), tls)))
        return f"{self._scheme}127.0.0.1:{decoy.port}"

    def _hint_for(self, target):
        def trap(**how):
            self._traps.append(self.enter_context(contextlib.closing(Decoy(**how))))
            return self._traps[-1]

        match target:
            case "server":
                return self.address_of("server")
            case "clear":
                return f"127.0.0.1:{trap().port}"
            case "remote":
                # It leads to this machine, though it is no address of loopback.
                return f"0.0.0.0:{trap().port}"
            case "unix":
                trap(path=(path := self._folder / f"trap{len(self._traps)}"))
                return f"unix:{path}"
            case "other_name":
                other = self._folder / "other.pem"
                key = make_certificate(other, "DNS:localhost")
                self._trusted = self._folder / "both.pem"
                self._trusted.write_text(self._certificate.read_text() + other.read_text())
                return f"tls:localhost:{trap(tls=(other, key)).port}"
        raise ValueError(f"there is no hint to {target}")
