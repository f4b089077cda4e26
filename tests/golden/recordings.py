"""Where the recordings are, how their worlds are opened, and how JSON is compared with theirs."""

import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from daemons import Daemon, program, until
from etcds import Etcd

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/protocol.fbs"))

READ_TOKEN = "the-token-that-only-reads"
WARDEN_TOKEN = "the-token-of-the-warden"
ANY_PORT = "127.0.0.1:0"
# That of a member which is alone, so nobody dials it.
ADVERTISED = "unix:/nonexistent/golden"
# A recording is older than the history that a daemon keeps by default.
KEEP_HISTORY = ["--retain-age", "36500d"]


def run(name, *arguments):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def kept(now, then):
    """`now` without the keys that it has gained."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: kept(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [kept(*pair) for pair in zip(now, then, strict=True)]
    return now


def expected(recording, name):
    return json_lines((recording / "expected" / f"{name}.jsonl").read_text())


def comparable(entities):
    """Rows have no promised order, and a time to live runs."""
    rows = [row | {"ttl": "ttl" in row} for row in entities]
    return sorted(rows, key=lambda row: row["entity"])


def started(cleanup, *flags):
    daemon = Daemon(ANY_PORT, *flags)
    cleanup.callback(daemon.stop)
    return daemon


def member_of(cleanup, etcd, directory, *flags):
    cluster = ["--etcd", etcd.urls, "--cluster", "golden", "--min-copies", "1"]
    return started(cleanup, "--data", directory, *KEEP_HISTORY, *cluster, *flags)


def is_serving(daemon):
    command = [program("ecsctl"), "--server", daemon.address, "hash"]
    return subprocess.run(command, check=False, capture_output=True).returncode == 0


@contextlib.contextmanager
def serving(directory, how="live"):
    """A daemon on a copy of a data directory.

    It is "live", "guarded" by tokens, a "replay", a live daemon's "replica", the "founder" of a
    cluster, or a member that has "lost" its cluster's record.
    """
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        copy = shutil.copytree(directory, folder / "data")
        flags = ["--data", copy, *KEEP_HISTORY]
        if how == "replay":
            flags = ["replay", copy, "--serve"]
        if how == "guarded":
            (folder / "main").write_text("the-token-that-does-all")
            (folder / "read").write_text(READ_TOKEN)
            flags += ["--token-file", folder / "main", "--read-token-file", folder / "read"]
            if (access := directory.parent / "access").exists():
                flags += ["--access", access]
        if how == "replica":
            leader = started(cleanup, *flags)
            flags = ["--data", folder / "replica", *KEEP_HISTORY, "--follow", leader.address]
        if how in ("founder", "lost"):
            daemon = member_of(cleanup, Etcd(cleanup, folder), copy, "--advertise", ADVERTISED)
            until(lambda: how == "lost" or is_serving(daemon))
        else:
            daemon = started(cleanup, *flags)
        yield daemon


def serving_conversation(recording, name):
    how = name.split("-")[0]
    return serving(recording / ("member" if how == "lost" else "world"), how)
