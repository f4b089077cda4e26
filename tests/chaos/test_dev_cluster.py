"""The script behind `./dev cluster`."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from daemons import ROOT, program
from etcds import PATIENCE, reserve_port, tool


@pytest.fixture
def ports():
    with contextlib.ExitStack() as cleanup:
        yield [int(reserve_port(cleanup).split(":")[1]) for _ in range(5)]


@contextlib.contextmanager
def running(ports, scratch):
    variables = {
        "PATH": f"{Path(tool('etcd')).parent}:{os.environ['PATH']}",
        "TMPDIR": str(scratch),
        "CLUSTER_PORTS": " ".join(map(str, ports)),
        "ECSD_MEMORY": "1",
        "ETCD_DATA_DIR": "elsewhere",
    }
    # A test run may have been started with SIGINT ignored.
    command = ["env", "--default-signal", ROOT / "scripts/cluster.sh", program("ecsd").parent]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=variables, text=True, **pipes) as script:
        try:
            yield script
        finally:
            script.terminate()


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_it_serves_as_it_says_until_ctrl_c(ports, tmp_path):
    with running(ports, tmp_path) as script:
        printed = ""
        while "Ctrl-C" not in printed:
            line = script.stdout.readline()
            assert line, script.stderr.read()
            printed += line
        typed = re.search(r"(?m)^ +export .*\n +ecsctl .*", printed)[0]
        status = json.loads(subprocess.check_output(["sh", "-c", typed], env={}))
        assert status["takes_writes"]
        assert len(status["members"]) == 3

        os.kill(int(re.search(r"kill -STOP (\d+)", printed)[1]), signal.SIGSTOP)
        script.send_signal(signal.SIGINT)
        assert script.wait(PATIENCE) == 0
        assert script.stderr.read() == ""
    assert not any(map(is_open, ports))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("taken", [1, 3])
def test_a_port_that_is_taken_stops_it(ports, tmp_path, taken):
    with socket.create_server(("127.0.0.1", ports[taken])), running(ports, tmp_path) as script:
        assert script.wait(PATIENCE) == 1
        errors = script.stderr.read()
    assert "already in use" in errors
    assert "CLUSTER_PORTS" in errors
    assert not any(map(is_open, ports))
