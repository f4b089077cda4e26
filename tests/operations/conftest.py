import itertools
import subprocess
import tempfile
from pathlib import Path

import pytest

from served import Served

pytest_plugins = ["suite_fixtures"]


@pytest.fixture
def folder(cleanup):
    # A socket's path must be shorter than pytest's own may be.
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory())).resolve()


@pytest.fixture
def serve(cleanup, folder):
    """Starts a daemon on a data directory, and connects to it."""
    numbers = itertools.count()

    def serve(data, *flags, under=()):
        served = Served(folder / f"daemon-{next(numbers)}", data, flags, under)
        # pytest shows it if the test fails.
        cleanup.callback(lambda: print(served.log()))
        cleanup.callback(served.kill)
        return served

    return serve


@pytest.fixture
def mount(cleanup, folder):
    """Runs a command that mounts something at the path which is added to it."""

    def mount(name, *command):
        point = folder / name
        point.mkdir()
        done = subprocess.run([*command, point], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            pytest.skip(f"this user or kernel cannot mount it: {done.stderr}")
        cleanup.callback(subprocess.run, ["umount", "--lazy", point], check=True)
        return point

    return mount
