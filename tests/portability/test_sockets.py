"""What each system's file in client/cpp/system must get right."""

import os
import socket
from pathlib import Path

import pytest

from daemons import until
from probe import connect, probe
from tls_daemon import serve_with_tls


def port_of(address):
    return int(address.rpartition(":")[2])


def test_a_host_is_found_by_its_name(system, serve):
    assert connect(system, f"localhost:{port_of(serve().address)}") == "connected"


def test_a_refused_connection_says_where_and_why(system):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        reason = "Connection refused" + (" (Windows error 10061)" if system.is_windows else "")
        assert connect(system, address) == f"no_connection: cannot connect to {address}: {reason}"


@pytest.mark.parametrize("scheme", ["", "tls:"])
def test_a_server_that_never_greets_times_out(system, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"{scheme}127.0.0.1:{silent.getsockname()[1]}"
        assert connect(system, address, timeout_ms=50).startswith("timed_out: ")


def test_a_host_that_never_accepts_times_out(system):
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full:
        address = f"127.0.0.1:{full.getsockname()[1]}"
        with socket.create_connection(full.getsockname()):
            answer = connect(system, address, timeout_ms=50)
    assert answer.startswith(f"timed_out: cannot connect to {address}: ")


def test_writing_to_a_server_that_does_not_read_times_out(system, serve):
    daemon = serve()
    with probe(system, daemon.address, timeout_ms=1500) as ask:
        assert ask() == "connected"
        daemon.pause()
        assert ask("flood").startswith("timed_out: ")


def test_writing_to_a_server_that_has_gone_raises_no_signal(system, serve):
    daemon = serve()
    with probe(system, daemon.address) as ask:
        assert ask() == "connected"
        daemon.stop()
        assert ask("flood").startswith("no_connection: ")


def test_an_idle_connection_is_probed_after_a_quarter_of_the_timeout(system, serve):
    daemon = serve()

    def seconds_to_probe():
        for line in Path("/proc/net/tcp").read_text().splitlines():
            _, _, peer, _, _, timer, *_ = line.split()
            if peer.endswith(f":{port_of(daemon.address):04X}") and timer.startswith("02:"):
                return int(timer[3:], 16) / os.sysconf("SC_CLK_TCK")
        return 0

    with probe(system, daemon.address, timeout_ms=400_000) as ask:
        assert ask() == "connected"
        until(lambda: 60 < seconds_to_probe() <= 100)


def test_files_are_found_by_the_systems_own_paths(system, serve, tmp_path):
    folder = tmp_path / "José's game"
    folder.mkdir()
    token = folder / "token"
    token.write_bytes(b"\xef\xbb\xbfthe-token-from-notepad\r\n")
    daemon, certificate = serve_with_tls(serve, folder, "--token-file", token)
    files = {"ECSD_TLS_CA": system.path(certificate), "ECSD_TOKEN_FILE": system.path(token)}
    assert connect(system, daemon.address, **files) == "connected"

    token.unlink()
    assert connect(system, daemon.address, **files).endswith("No such file or directory")


def test_bounds_keep_every_digit(system, serve, tmp_path):
    daemon = serve()
    schema = tmp_path / "bounds.fbs"
    schema.write_text("""include "ecsd.fbs";
        struct Bounded (ecsd_sampled: "1.5s") {
            large: ulong (ecsd_max: "18446744073709551613");
            small: double (ecsd_min: "-0.1");
        }""")
    daemon.ctl("define", schema)
    with probe(system, daemon.address) as ask:
        assert ask() == "connected"
        assert ask("describe") == "ecsd_max=18446744073709551613 ecsd_min=-0.1"
