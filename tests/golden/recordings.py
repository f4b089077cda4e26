"""Where the recordings are, how their worlds are opened, and how JSON is compared with theirs."""

import contextlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from daemons import Daemon, program

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/protocol.fbs"))

READ_TOKEN = "the-token-that-only-reads"
WARDEN_TOKEN = "the-token-of-the-warden"
ANY_PORT = "127.0.0.1:0"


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


@contextlib.contextmanager
def serving(directory, how="live"):
    """A daemon on a copy of a data directory: "live", "guarded" by tokens, or as a "replay"."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy = shutil.copytree(directory, folder / "data")
        # A recording is older than the history that a daemon keeps by default.
        flags = ["--data", copy, "--retain-age", "36500d"]
        if how == "replay":
            flags = ["replay", copy, "--serve"]
        if how == "guarded":
            (folder / "main").write_text("the-token-that-does-all")
            (folder / "read").write_text(READ_TOKEN)
            flags += ["--token-file", folder / "main", "--read-token-file", folder / "read"]
            if (access := directory.parent / "access").exists():
                flags += ["--access", access]
        daemon = Daemon(ANY_PORT, *flags)
        try:
            yield daemon
        finally:
            daemon.stop()
