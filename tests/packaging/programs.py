"""Running the programs of one build or installation."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ECSD_BUILD_DIR") or ROOT / "build/release").resolve()
SECOND_BUILD = ROOT / "build/sanitizers"
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("ECSD_")}


def run(*command, cwd=None, **variables):
    """The standard output of a command that must succeed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextlib.contextmanager
def started(*command, **variables):
    """Gives the process and its first line of output, and kills it afterwards."""
    with subprocess.Popen(
        list(map(str, command)), env=ENVIRONMENT | variables, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


class Daemon:
    def __init__(self, process, address):
        self.process = process
        self.address = address

    def stop(self):
        self.process.terminate()
        assert self.process.wait(timeout=60) == 0


class Programs:
    def __init__(self, prefix):
        self.bin = prefix / "bin"

    def ecsd(self, *arguments):
        return run(self.bin / "ecsd", *arguments)

    def ecsctl(self, daemon, *arguments, **variables):
        return run(self.bin / "ecsctl", *arguments, ECSD_SERVER=daemon.address, **variables)

    @contextlib.contextmanager
    def serving(self, *flags, **variables):
        """A daemon that gets SIGKILL at the end, unless it was stopped before."""
        command = self.bin / "ecsd", *flags, "--listen", "127.0.0.1:0"
        with started(*command, **variables) as (process, line):
            assert line.startswith("listening on "), f"{command} did not start"
            yield Daemon(process, line.removeprefix("listening on "))


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def files_that_mention_the_checkout(folder):
    needle = bytes(ROOT) + b"/"
    return [name for name in files_under(folder) if needle in (folder / name).read_bytes()]
