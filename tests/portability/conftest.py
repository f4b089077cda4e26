import pytest

import systems
from daemons import Daemon


@pytest.fixture(scope="session")
def windows():
    return systems.windows()


@pytest.fixture(scope="session")
def macos():
    return systems.macos()


@pytest.fixture(scope="session", params=["windows", "macos"])
def system(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def serve():
    started = []

    def serve(*flags, at="127.0.0.1:0"):
        started.append(Daemon(at, "--memory", *flags))
        return started[-1]

    yield serve
    for daemon in started:
        daemon.stop()
