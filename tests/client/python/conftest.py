import contextlib
import itertools
import re
import tempfile

import pytest

import ecsd
from daemons import ROOT, Daemon, Relay, replica_of, with_replica

pytest_plugins = ["suite_fixtures"]


@pytest.fixture
def start(cleanup):
    """Starts an empty daemon with these flags."""
    # A socket's path must be shorter than pytest's own may be.
    directory = cleanup.enter_context(tempfile.TemporaryDirectory())
    numbers = itertools.count()

    def start(*flags, listen=None):
        daemon = Daemon(listen or f"unix:{directory}/{next(numbers)}", *flags)
        cleanup.callback(daemon.stop)
        return daemon

    return start


@pytest.fixture
def connect(cleanup):
    return lambda server, **options: cleanup.enter_context(ecsd.connect(server.address, **options))


@pytest.fixture
def daemon_flags():
    """More for `daemon`. A test gives its own with `parametrize`."""
    return []


@pytest.fixture
def daemon(start, tmp_path, daemon_flags):
    """Has the sample schema, a journal, and the smallest frames."""
    daemon = start("--data", tmp_path / "world", "--max-frame-bytes", "256KiB", *daemon_flags)
    daemon.ctl("define", ROOT / "samples/trails.fbs")
    return daemon


@pytest.fixture
def world(daemon, connect):
    return connect(daemon)


@pytest.fixture
def relay(daemon, cleanup):
    return cleanup.enter_context(contextlib.closing(Relay(daemon)))


@pytest.fixture
def follow_manual(daemon, monkeypatch, tmp_path, capsys, cleanup):
    """Runs the code of a reference page, which must print what its comments say."""
    monkeypatch.setenv("ECSD_SERVER", daemon.address)
    monkeypatch.chdir(tmp_path)

    def follow(name, replica=False):
        page = (ROOT / "docs/reference" / name).read_text()
        code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
        if replica:
            code = with_replica(code, repr(cleanup.enter_context(replica_of(daemon)).address))
        exec(compile(code, name, "exec"), {})
        promised = re.findall(r"print\(.*\)  # (.*)", code)
        assert promised
        assert capsys.readouterr().out.splitlines() == promised

    return follow
