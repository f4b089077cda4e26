"""The guide to clusters, typed into one shell, since it has jobs and variables."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
from pathlib import Path

from etcds import PATIENCE, reserve_port, tool
from reader import BIN, Reader, masked
from test_commands import CLUSTER_GUIDE, SAMPLE_WORLD

PROMPT = "<ready>\n"
SHOWN_PORTS = "7340", "7351", "7352", "7353", "2379"


class Operator(Reader):
    def __init__(self, cleanup, folder):
        super().__init__(folder)
        self._addresses = {f"127.0.0.1:{port}": reserve_port(cleanup) for port in SHOWN_PORTS}
        daemon, *_, etcd = self._addresses.values()
        peers = f"http://{reserve_port(cleanup)}"
        variables = {
            "PATH": f"{BIN}:{Path(tool('etcd')).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            # In place of the defaults.
            "ECSD_LISTEN": daemon,
            "ECSD_SERVER": daemon,
            "ETCDCTL_ENDPOINTS": etcd,
            "ETCDCTL_COMMAND_TIMEOUT": f"{PATIENCE}s",
            "ETCD_LISTEN_PEER_URLS": peers,
            "ETCD_INITIAL_ADVERTISE_PEER_URLS": peers,
            "ETCD_INITIAL_CLUSTER": f"default={peers}",
        }
        self._screen, terminal = pty.openpty()
        cleanup.callback(os.close, self._screen)
        self._shell = subprocess.Popen(
            "bash",
            cwd=self.folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        os.close(terminal)
        cleanup.enter_context(self._shell)
        cleanup.callback(os.killpg, self._shell.pid, signal.SIGKILL)

    def type(self, command):
        for shown, reserved in self._addresses.items():
            command = command.replace(shown, reserved)
        self._shell.stdin.write(f"{{ {command}\n}} < /dev/null; echo '{PROMPT.strip()}'\n".encode())
        self._shell.stdin.flush()
        awaited = [PROMPT, *["listening on .*\n"] * command.startswith("ecsd ")]
        printed = ""
        while not all(re.search(pattern, printed) for pattern in awaited):
            assert select.select([self._screen], [], [], PATIENCE)[0], f"{command}: {printed}"
            printed += os.read(self._screen, 4096).decode().replace("\r", "")
        return printed.replace(PROMPT, "")


def gist(text):
    """Without the members' ids and their order. On a busy machine, any of them may be leading."""
    text = re.sub(r"(?<=term )\d+|\b[0-9a-f]{8}\b", "N", masked(text))
    return sorted(line.split() for line in text.splitlines())


def test_the_guide_to_clusters(tmp_path):
    with contextlib.ExitStack() as cleanup:
        operator = Operator(cleanup, tmp_path)
        for page in SAMPLE_WORLD, CLUSTER_GUIDE:
            for command, shown, printed in operator.follow(page):
                assert gist(printed) == gist(shown), f"{command}\n{printed}"
