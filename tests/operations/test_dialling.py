"""Where a replica or a member sends its token, and what cannot keep it from its leader."""

import json
import socket
import subprocess
import sys

import pytest

from daemons import WAIT, program, until
from etcds import Etcd, tool

TOKEN = "0123456789abcdef0123456789abcdef"
# Linux takes this for the machine itself, and yet it is not a loopback address.
BEYOND_LOOPBACK = "0.0.0.0"


@pytest.fixture
def stranger(cleanup):
    listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(WAIT)
    return listener


@pytest.fixture
def certificate(folder):
    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    command = ["openssl", *make.split(), "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem"


@pytest.fixture
def start(cleanup, folder, monkeypatch):
    """Starts a daemon that has a token to follow with, and gives its log."""
    monkeypatch.setenv("ECSD_FOLLOW_TOKEN", TOKEN)

    def start(*flags):
        log = folder / "log"
        with log.open("w") as file:
            command = [program("ecsd"), "--data", folder / "data", *flags]
            process = subprocess.Popen(command, stdout=file, stderr=file)
        cleanup.callback(process.wait)
        cleanup.callback(process.kill)
        return log

    return start


def check_what_is_sent(stranger, log, is_sent):
    if is_sent:
        with stranger.accept()[0] as connection:
            assert TOKEN.encode() in connection.recv(4096)
    else:
        until(lambda: "nothing was sent" in log.read_text())
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()


@pytest.mark.parametrize(
    ("has_ca", "host", "is_sent"),
    [(True, BEYOND_LOOPBACK, False), (True, "127.0.0.1", True), (False, BEYOND_LOOPBACK, True)],
)
def test_a_replica_that_trusts_an_authority_talks_in_clear_only_on_loopback(
    start, stranger, certificate, monkeypatch, has_ca, host, is_sent
):
    if has_ca:
        monkeypatch.setenv("ECSD_TLS_CA", str(certificate))
    log = start("--listen", "127.0.0.1:0", "--follow", f"{host}:{stranger.getsockname()[1]}")
    check_what_is_sent(stranger, log, is_sent)


@pytest.mark.parametrize(("host", "is_sent"), [(BEYOND_LOOPBACK, False), ("127.0.0.1", True)])
def test_a_member_with_tls_talks_in_clear_only_on_loopback(
    start, stranger, certificate, cleanup, folder, host, is_sent
):
    etcd = Etcd(cleanup, folder)
    leader = {"id": "1" * 32, "address": f"{host}:{stranger.getsockname()[1]}"}
    record = {"format": 1, "world": "2" * 32, "term": 1, "leader": leader, "in_sync": [leader]}
    record |= {"successor": "0" * 32, "recovery_term": 0, "may_have_lost_handles": False}
    record |= {"committed": 0}
    put = [tool("etcdctl"), "--endpoints", etcd.urls, "put", "/ecsd/realm/record"]
    subprocess.run([*put, json.dumps(record)], check=True, capture_output=True)
    log = start(
        *("--listen", "tls:127.0.0.1:0", "--tls-cert", certificate),
        *("--tls-key", folder / "key.pem", "--etcd", etcd.urls, "--cluster", "realm"),
    )
    check_what_is_sent(stranger, log, is_sent)


# It runs with a network of its own, whose name server takes questions and answers none.
WITH_SILENT_NAME_SERVER = """
import fcntl, os, socket, struct, subprocess, sys
subprocess.run(["mount", "--bind", sys.argv[1], "/etc/resolv.conf"], check=True)
name_server = socket.socket(type=socket.SOCK_DGRAM)
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(name_server, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
name_server.bind(("127.0.0.1", 53))
name_server.set_inheritable(True)
os.execvp(sys.argv[2], sys.argv[2:])
"""


def test_a_look_up_that_hangs_holds_up_neither_the_next_nor_a_stop(cleanup, folder):
    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:30 attempts:5\n")
    under = ["unshare", "--map-root-user", "--mount", "--net", sys.executable, "-c"]
    under += [WITH_SILENT_NAME_SERVER, folder / "resolv.conf"]
    if subprocess.run([*under, "true"], check=False).returncode != 0:
        pytest.skip("this needs a network namespace")

    def run(name, *flags, under):
        with (folder / f"{name}.log").open("w") as log:
            command = [*under, program("ecsd"), "--data", folder / name, *flags]
            process = subprocess.Popen(command, stdout=log, stderr=log)
        cleanup.callback(process.wait)
        cleanup.callback(process.kill)
        until(lambda: "listening on" in (folder / f"{name}.log").read_text())
        return process

    leader = run("leader", "--listen", "127.0.0.1:7000", under=under)
    beside = ["nsenter", f"--target={leader.pid}", "--user", "--mount", "--net"]
    flags = ["--listen", "127.0.0.1:0", "--follow", "dead.invalid:7000,127.0.0.1:7000"]
    replica = run("replica", *flags, under=[*beside, "--preserve-credentials"])
    replica.terminate()
    assert replica.wait(WAIT) == 0
