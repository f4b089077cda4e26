"""A cluster that scenarios are played against in turn, and the faults that they can meet."""

import atexit
import contextlib
import functools
import json
import secrets
import tempfile
import threading
from pathlib import Path

from certificates import make_certificate
from daemons import Relay
from members import Members
from stage import SCHEMA

# Long enough for each client to ask the other members.
LONG_REQUEST_S = 1.8


@functools.cache
def _shared(scheme):
    """The members, and how a client is admitted."""
    cleanup = contextlib.ExitStack()
    atexit.register(cleanup.close)
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    how = {"name": "driver", "token": secrets.token_hex(16)}
    (folder / "token").write_text(how["token"])
    token = flags = ["--token-file", folder / "token"]
    if scheme in ("tls:", "wss:"):
        certificate = folder / "cert.pem"
        flags = [*token, "--tls-key", make_certificate(certificate), "--tls-cert", certificate]
        flags += ["--follow-tls-ca", certificate]
        how["tls_ca"] = str(certificate)
    members = Members(cleanup, folder, *flags, scheme=scheme, ctl_flags=token)
    members.ctl("define", SCHEMA)
    return members, how


class ClusterStage(contextlib.ExitStack):
    """The client reaches the leader through a relay, and the members reach each other directly."""

    def __init__(self, scheme):
        super().__init__()
        self._scheme = scheme
        self._members, self._how = _shared(scheme)
        self._losses_due = 0
        self._connections = 0
        self._is_path_kept = False

    def __enter__(self):
        self._members.mend()
        self.ecsctl("despawn", "--with", "Health")
        self._relay = self.enter_context(contextlib.closing(Relay(self._members.leader, 0)))
        self._relay.on_connect = self._count_connection
        return self

    def how_to_connect(self):
        return self._how | {"address": self.address_of("leader")}

    def address_of(self, name):
        if name == "leader":
            return self._scheme + self._relay.address
        return self._members.followers[["follower", "other_follower"].index(name)].listeners[0]

    def ecsctl(self, *arguments):
        printed = self._members.ctl("--json", *arguments)
        return [json.loads(line) if line[0] == "{" else line for line in printed.splitlines()]

    def inject(self, fault):
        match fault:
            case "hand_over":
                self._hand_over()
            case "hand_over_during_call":
                self._relay.on_request = self._hand_over
            case "lose_reply_and_kill":
                self._losses_due += 1
                self._relay.on_loss, self._relay.lose = self._members.leader.stop, "reply"
            case "silence_and_hand_over":
                self._relay.flowing.clear()
                self._hand_over()
            case "silence_and_hand_over_during_call":
                self._relay.on_request = lambda server: self.inject("silence_and_hand_over")
            case "take_long":
                self._relay.flowing.clear()
                threading.Timer(LONG_REQUEST_S, self._relay.flowing.set).start()
                self._connections, self._is_path_kept = 0, True
            case _:
                raise ValueError(f"there is no fault {fault}")

    def check_faults(self):
        assert self._relay.losses == self._losses_due
        if self._is_path_kept:
            assert self._connections == 0
            clients = self.ecsctl("stats")[0]["clients"]
            # One that had moved to the advertised address would have made only the last request.
            assert max(each["requests"] for each in clients if each["name"] == "driver") > 2

    def _count_connection(self):
        self._connections += 1

    def _hand_over(self, server=None):
        self._relay.on_request = lambda server: None
        self.ecsctl("handover")
