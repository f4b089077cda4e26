"""The default image's entry point, environment and health check."""

import errno
import os
import secrets
import signal
import time
from pathlib import Path

import pytest

from container import AS_PID_1, IS_ROOT, PATIENCE_SECONDS
from dockerfile import ROOT

TOKEN = secrets.token_hex(16)


def test_a_world_outlives_its_container(daemon):
    daemon.serve(ECSD_TOKEN=TOKEN)
    assert daemon.is_healthy()
    (daemon.root / "run/game.fbs").write_text((ROOT / "samples/game.fbs").read_text())
    daemon.output_of("ecsctl", "define", "/run/game.fbs")
    daemon.output_of("ecsctl", "import", "-", stdin=(ROOT / "samples/village.jsonl").read_text())
    world = daemon.output_of("ecsctl", "export")
    assert "raider chief" in world
    assert daemon.stop() == 0
    assert "stopping on SIGTERM" in daemon.process.stderr.read()
    assert not daemon.is_healthy()

    daemon.restart_afresh()
    daemon.serve(ECSD_TOKEN=TOKEN)
    assert daemon.output_of("ecsctl", "export") == world
    # This kills it first, which leaves its socket behind.
    daemon.serve(ECSD_TOKEN=TOKEN)
    assert daemon.is_healthy()
    assert daemon.output_of("ecsctl", "export") == world


def test_the_first_process_is_the_daemon_and_is_not_root(daemon):
    daemon.serve(ECSD_TOKEN=TOKEN)
    process = Path(f"/proc/{daemon.pid()}")
    assert (process / "comm").read_text() == "ecsd\n"
    assert TOKEN not in (process / "cmdline").read_text() + (process / "environ").read_text()
    assert daemon.stage.user == "7340:7340"
    assert (daemon.root / "data/world").stat().st_uid == (7340 if IS_ROOT else os.geteuid())


def test_the_exposed_port_is_open_beyond_loopback_to_those_with_the_token(daemon):
    [exposed] = daemon.stage.ports
    assert daemon.stage.environment["ECSD_LISTEN"] == f"0.0.0.0:{exposed}"
    ping = "ecsctl", "--server", f"127.0.0.1:{daemon.serve(ECSD_TOKEN=TOKEN)}", "ping"
    assert daemon.execute(*ping).returncode == 0
    assert daemon.execute(*ping, ECSD_TOKEN="").returncode == 1


def test_without_a_token_it_says_what_to_type(daemon):
    for arguments, advice in ([], "docker run -e ECSD_TOKEN"), (["--memory"], "openssl rand"):
        done = daemon.execute(*daemon.stage.entry_point, *arguments)
        assert done.returncode == 2
        assert advice in done.stderr
    assert list((daemon.root / "data").iterdir()) == []
    # The way out that it names gets as far as ecsd, which a bad setting then stops.
    done = daemon.execute(*daemon.stage.entry_point, ECSD_INSECURE="1", ECSD_SYNC="soon")
    assert done.stderr.startswith("ecsd: ECSD_SYNC")


TLS = {"ECSD_TLS_CERT": "/data/cert.pem", "ECSD_TLS_KEY": "/data/key.pem"}


@pytest.mark.parametrize(
    ("arguments", "variables"),
    [
        ([], {"ECSD_TOKEN_FILE": "/run/secrets/token"}),
        ([], {"ECSD_LISTEN": "127.0.0.1:0"}),
        ([], {"ECSD_TOKEN": TOKEN, "ECSD_LISTEN": "tls:0.0.0.0:0", **TLS}),
        (["--listen", "127.0.0.1:0", "--memory"], {"ECSD_TOKEN": TOKEN}),
        (["--listen=127.0.0.1:0", "--listen=127.0.0.1:0"], {"ECSD_TOKEN": TOKEN}),
    ],
)
def test_the_health_check_follows_the_settings(daemon, arguments, variables):
    (daemon.root / "run/secrets/token").write_text(TOKEN + "\n")
    if "ECSD_TLS_CERT" in variables:
        flags = "-x509 -newkey ed25519 -noenc -subj /CN=ecsd -keyout key.pem -out cert.pem"
        daemon.output_of("sh", "-c", f"openssl req {flags}")
    daemon.serve(*arguments, **variables)
    assert daemon.is_healthy()
    assert daemon.stop() == 0


@pytest.mark.parametrize(
    ("arguments", "variables", "hosts"),
    [
        ([], {}, ["0.0.0.0"]),
        ([], {"ECSD_LISTEN": " 127.0.0.2:0, 127.0.0.3:0\r"}, ["127.0.0.2", "127.0.0.3"]),
        (["--listen", "127.0.0.2:0"], {}, ["127.0.0.2"]),
    ],
)
def test_a_replay_is_served_on_the_addresses_of_its_container(daemon, arguments, variables, hosts):
    daemon.serve(ECSD_TOKEN=TOKEN)
    daemon.output_of("ecsctl", "spawn")
    assert daemon.stop() == 0

    daemon.start("replay", "world", "--serve", *arguments, ECSD_TOKEN=TOKEN, **variables)
    lines = (line for line in daemon.process.stdout if line.startswith("listening on "))
    for host in hosts:
        assert next(lines).startswith(f"listening on {host}:")
    assert next(lines).startswith("listening on unix:")
    assert daemon.is_healthy()
    daemon.output_of("ecsctl", "seek", "0")
    assert daemon.stop() == 0


def test_a_replay_that_is_not_served_is_given_no_address(daemon):
    daemon.serve(ECSD_TOKEN=TOKEN)
    assert "sequence 0 " in daemon.output_of(*daemon.stage.entry_point, "replay", "world")


def test_a_health_check_that_cannot_read_its_token_is_only_unhealthy(daemon):
    token = daemon.root / "run/secrets/token"
    token.write_text(TOKEN)
    daemon.serve(ECSD_TOKEN_FILE="/run/secrets/token")
    token.unlink()
    assert daemon.execute("ecsctl", "ping").returncode == 2
    assert not daemon.is_healthy()


def test_named_tokens_are_enough_to_start_and_to_be_healthy(daemon):
    (daemon.root / "run/secrets/access").touch()
    daemon.serve(ECSD_ACCESS="/run/secrets/access")
    assert daemon.is_healthy()
    assert daemon.execute("ecsctl", "ping").returncode == 1


def test_a_daemon_that_does_not_answer_is_unhealthy_within_the_time_allowed(daemon):
    daemon.serve(ECSD_TOKEN=TOKEN)
    os.kill(daemon.pid(), signal.SIGSTOP)
    assert not daemon.is_healthy()
    # `ping` waits up to 3 s to connect, and as long for each of its two replies.
    assert int(daemon.stage.health_options["--timeout"].removesuffix("s")) > 9
    assert int(daemon.stage.health_options["--start-period"].removesuffix("m")) >= 10


def open_once_it_has_a_reader(pipe):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")
        except OSError as error:
            if error.errno != errno.ENXIO or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


@pytest.mark.skipif(not AS_PID_1, reason="this user cannot make a PID namespace")
def test_pid_1_stops_on_sigterm_before_it_serves(daemon):
    # A pipe for a token file holds it in its start for as long as any recovery could.
    pipe = daemon.root / "run/secrets/token"
    os.mkfifo(pipe)
    daemon.start(ECSD_TOKEN_FILE="/run/secrets/token")
    with open_once_it_has_a_reader(pipe):
        assert daemon.stop() == 128 + signal.SIGTERM
