"""A real daemon on a data directory, as an operator sees it."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import time

import ecsd
from daemons import program

PATIENCE = 120


class Served:
    """`under` is a command to run the daemon with. A daemon that refuses to start is no error."""

    def __init__(self, stem, data, flags, under):
        self.address = f"unix:{stem}.socket"
        self._log = stem.with_suffix(".log")
        command = [*under, program("ecsd"), "--data", data, "--listen", self.address, *flags]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True
            )
        with self.process.stdout:
            self.has_started = self.process.stdout.readline().startswith("listening on ")

    @functools.cached_property
    def world(self):
        assert self.has_started, self.log()
        return ecsd.connect(self.address, reconnect_timeout=0, timeout=PATIENCE)

    def log(self):
        return self._log.read_text()

    def ctl(self, *arguments):
        command = [program("ecsctl"), "--server", self.address, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def history(self):
        return json.loads(self.ctl("stats", "--json").stdout)["history"]

    def refusal(self):
        """Waits for the daemon to give up by itself, and gives its log."""
        assert self.process.wait(PATIENCE) != 0
        return self.log()

    def send(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def stop(self):
        self.send(signal.SIGTERM)
        assert self.process.wait(PATIENCE) == 0, self.log()

    def kill(self):
        if "world" in vars(self):
            self.world.close()
        if self.process.poll() is None:
            self.send(signal.SIGKILL)
            self.process.wait()


def wait_until(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}
