import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from container import AS_PID_1, IS_ROOT, Container
from dockerfile import DEFAULT_TARGET, ROOT, STAGES

BUILD = Path(os.environ.get("ECSD_BUILD_DIR") or ROOT / "build/release").resolve()

# The image's user must be able to enter what these tests make.
os.umask(0o022)


def pytest_terminal_summary(terminalreporter):
    user = "the image's user" if IS_ROOT else "the current user, since only root can be the image's"
    terminalreporter.write_line(f"programs ran as {user}, {'as' if AS_PID_1 else 'not as'} PID 1")


@pytest.fixture(scope="session")
def build_root(tmp_path_factory):
    """What the build stage installs, taken from the build that is being tested."""
    root = tmp_path_factory.mktemp("build")
    for _, _, _, *flags in STAGES["build"].commands("cmake", "--install"):
        flags = [f"{root}{flag}" if flag.startswith("/") else flag for flag in flags]
        subprocess.run(["cmake", "--install", BUILD, *flags], check=True)
    return root


@pytest.fixture
def create(build_root):
    """Makes a container of a target. It is killed and removed after the test."""
    with contextlib.ExitStack() as stack:

        def make(target):
            root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ecsd-")))
            root.chmod(0o755)
            container = Container(target, root, build_root)
            stack.callback(container.kill)
            return container

        yield make


@pytest.fixture
def daemon(create):
    return create(DEFAULT_TARGET)
