"""Runs the realm's programs against the daemon or the cluster in ECSD_SERVER, until Ctrl-C."""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from populate import populate
from realm import Size

HERE = Path(__file__).resolve().parent
SCHEMA = HERE.parents[2] / "samples/realm.fbs"
# A connection may have 1,024 watches.
ACCOUNTS_PER_GATEWAY = 1000

Process = subprocess.Popen[str]


@contextlib.contextmanager
def running(command: Sequence[object], **options: Any) -> Iterator[Process]:
    """Ctrl-C does not reach it, so programs stop in the reverse of the order that they start in."""
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdin=subprocess.DEVNULL, text=True, process_group=0, **options
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def playing(programs: Path, size: Size, output: int | None = None) -> Iterator[list[Process]]:
    subprocess.run([programs / "ecsctl", "define", SCHEMA], stdout=subprocess.DEVNULL, check=True)
    populate(size)
    commands: list[list[object]] = [
        [programs / "realm_mover", size.edge],
        [sys.executable, "-B", HERE / "monsters.py", size.scale],
        [sys.executable, "-B", HERE / "bots.py", size.scale],
    ]
    for first in range(1, size.accounts + 1, ACCOUNTS_PER_GATEWAY):
        commands.append([programs / "realm_gateway", first, first + ACCOUNTS_PER_GATEWAY - 1])
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(running(command, stdout=output)) for command in commands]


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("programs", type=Path, help="the folder with ecsctl and realm_mover")
    parser.add_argument("--scale", type=float, default=1, help="1 is 20,000 monsters, 200 players")
    arguments = parser.parse_args()
    if not 0 < arguments.scale <= 100:
        parser.error("--scale takes a number above 0, and up to 100")
    return arguments


def stop_on_signals() -> None:
    """A second signal is ignored, so that it cannot cut the stopping short."""
    signals = signal.SIGINT, signal.SIGTERM, signal.SIGHUP

    def stop(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_IGN)
        sys.exit()

    for number in signals:
        signal.signal(number, stop)


def wait_for_a_failure() -> None:
    os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
    sys.exit("One of the realm's programs has ended, so the others stop too.")


if __name__ == "__main__":
    arguments = parse_arguments(argparse.ArgumentParser(description=__doc__))
    stop_on_signals()
    with playing(arguments.programs, Size(arguments.scale)):
        wait_for_a_failure()
