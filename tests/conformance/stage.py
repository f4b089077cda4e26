"""The daemon that a scenario is played against, and the faults that it can meet."""

import contextlib
import json
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from daemons import Daemon, Relay

SCHEMA = Path(__file__).with_name("suite.fbs")


class Stage(contextlib.ExitStack):
    def __init__(self, scheme):
        super().__init__()
        self._scheme = scheme
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._certificate = self._folder / "cert.pem" if scheme in ("tls:", "wss:") else None
        self._token = secrets.token_hex(16)
        (self._folder / "token").write_text(self._token)
        (self._folder / "access").touch(0o600)
        self._losses_due = 0
        self._replies_lost_early = 0

    def __enter__(self):
        flags = ["--data", self._folder / "world", "--token-file", self._folder / "token"]
        flags += ["--max-frame-bytes", "256KiB", "--listen", f"{self._scheme}127.0.0.1:0"]
        flags += ["--access", self._folder / "access"]
        if self._certificate:
            flags += self._make_certificate()
        self._daemon = Daemon(f"unix:{self._folder}/socket", *flags)
        self.callback(self._daemon.stop)
        self._relay = self.enter_context(contextlib.closing(Relay(self._daemon, listener=0)))
        self.ecsctl("define", SCHEMA)
        return self

    def how_to_connect(self):
        how = {
            "address": self._scheme + self._relay.address,
            "name": "driver",
            "token": self._token,
        }
        return how | ({"tls_ca": str(self._certificate)} if self._certificate else {})

    def ecsctl(self, *arguments):
        printed = self._daemon.ctl("--token-file", self._folder / "token", "--json", *arguments)
        return [json.loads(line) if line[0] == "{" else line for line in printed.splitlines()]

    def add_token(self, flags):
        (token,) = self.ecsctl("token", "add", self._folder / "access", "limited", *flags)
        self._daemon.restart()
        return token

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
            case _:
                raise ValueError(f"there is no fault {fault}")

    def check_faults(self):
        """A fault that missed its mark would let any client pass."""
        assert self._relay.losses == self._losses_due
        assert not self._relay.cuts
        assert not self._replies_lost_early, "the lost reply was not that of a write"

    def _lose(self, what, then):
        self._losses_due += 1
        self._relay.on_loss, self._relay.lose = then, what

    def _lose_reply(self, then):
        before = self.ecsctl("hash")

        def on_loss():
            self._replies_lost_early += self.ecsctl("hash") == before
            then()

        self._lose("reply", on_loss)

    def _make_certificate(self):
        key = self._folder / "key.pem"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 1"
        names = "-subj /CN=ecsd -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", key, "-out", self._certificate]
        subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
        return ["--tls-cert", self._certificate, "--tls-key", key]
