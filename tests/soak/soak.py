"""Runs a daemon under a steady mixed load, and fails unless what it uses levels off."""

import argparse
import contextlib
import itertools
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import verdict
from daemons import ROOT, Daemon, program
from game import Game
from probe import Probe
from visitors import Visitors, connect

# Small, so that what is bounded fills up early. Receipts and kept watches get an eighth of memory.
FLAGS = [
    *("--sync", "interval"),
    *("--snapshot-bytes", "256KiB"),
    *("--retain-bytes", "4MiB"),
    *("--max-memory", "32MiB"),
    *("--log-lines", "1000"),
]
CORES = 0.5
SAMPLE_SECONDS = 2
LEAST_SAMPLES = 25
# So that the shortest run does every job, and prunes, however slow the machine is.
LEAST_ROUNDS = 3


def in_rounds(jobs, rng):
    """Each round has a new order. A job that runs 1/4 times is in the first of every four."""
    for number in itertools.count():
        due = [
            job
            for job, times in jobs.items()
            for _ in range(math.ceil(number * times), math.ceil((number + 1) * times))
        ]
        yield from rng.permutation(due)


class Load:
    """Runs the jobs, and rests so as to take `CORES` with the daemon."""

    def __init__(self, jobs, rng, daemon_seconds):
        self.jobs_per_round = sum(jobs.values())
        self._jobs = in_rounds(jobs, rng)
        self._daemon_seconds = daemon_seconds
        self._start = time.monotonic()
        self._seconds_before = self._cpu_seconds()

    def run(self, until, least_jobs):
        while least_jobs > 0 or time.monotonic() < until:
            next(self._jobs)()
            least_jobs -= 1
            due = self._start + (self._cpu_seconds() - self._seconds_before) / CORES
            time.sleep(max(min(due, until) - time.monotonic(), 0))

    def cores(self):
        return (self._cpu_seconds() - self._seconds_before) / (time.monotonic() - self._start)

    def _cpu_seconds(self):
        return time.process_time() + self._daemon_seconds()


def take_samples(load, probe, world, seconds):
    count = max(round(seconds / SAMPLE_SECONDS), LEAST_SAMPLES)
    least_jobs = math.ceil(LEAST_ROUNDS * load.jobs_per_round / count)
    start, samples = time.monotonic(), []
    for number in range(1, count + 1):
        load.run(start + seconds * number / count, least_jobs)
        samples.append(probe.sample(world.stats()))
    return samples


def check_history(samples, snapshots_seen, snapshots_asked):
    middle, last = (samples[i]["oldest_sequence"] for i in (len(samples) // 2, -1))
    print(f"Saw {snapshots_seen} snapshots, and asked for {snapshots_asked}.")
    print(f"History started at sequence {middle} half-way, and at {last} in the end.")
    if snapshots_seen <= snapshots_asked:
        yield "the daemon took no snapshot by itself"
    if last <= middle:
        yield "nothing was pruned in the second half"


def check_replay(daemon, directory, world):
    live_hash = world.hash()
    live = f"sequence {world.position.sequence} hash {live_hash}"
    daemon.stop(gently=True)
    if daemon.process.returncode:
        yield f"the daemon stopped with status {daemon.process.returncode}"
    command = [program("ecsd"), "replay", directory, "--verify"]
    replay = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if replay.returncode or not replay.stdout.endswith(live + "\n"):
        yield f"the live world had {live}, but replay says:\n{replay.stdout}"
    else:
        print(f"Replay verifies, and gives the live {live}.")


def soak(folder, seconds, thresholds):
    """Returns what is wrong."""
    directory, rng = folder / "world", np.random.default_rng(1)
    with contextlib.ExitStack() as cleanup:
        log = cleanup.enter_context((folder / "log").open("wb"))
        daemon = Daemon("127.0.0.1:0", "--data", directory, *FLAGS, log=log)
        cleanup.callback(daemon.stop)
        daemon.ctl("define", ROOT / "samples/trails.fbs")
        world = cleanup.enter_context(connect(daemon.address, "game"))
        game = Game(world, rng, folder / "backup")
        probe = Probe(daemon.process.pid, directory)
        with contextlib.closing(Visitors(daemon.address, rng)) as visitors:
            load = Load(game.jobs() | visitors.jobs(), rng, probe.cpu_seconds)
            samples = take_samples(load, probe, world, seconds)
        print(verdict.table(samples), end="\n\n")
        stats = world.stats()
        print(
            f"{stats['requests']} requests, {stats['refused']} refused, {load.cores():.2f} cores."
        )
        game.freeze()
        return [
            *check_history(samples, len(probe.snapshots_seen), game.snapshots_asked),
            *check_replay(daemon, directory, world),
            *(f"still rising: {label}" for label in verdict.rising(samples) if thresholds),
        ]


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, metavar="N", help="default: 10")
    parser.add_argument("--no-thresholds", action="store_true", help="let the series rise")
    arguments = parser.parse_args()
    if not 0 < arguments.minutes < math.inf:
        parser.error("--minutes takes a number above 0")
    print(f"Soaking for {arguments.minutes:g} min.", flush=True)
    with tempfile.TemporaryDirectory(prefix="ecsd-soak-") as folder:
        try:
            faults = soak(Path(folder), arguments.minutes * 60, not arguments.no_thresholds)
        except Exception:
            ending = Path(folder, "log").read_text().splitlines()[-10:]
            print("The daemon's log ends:", *ending, sep="\n", file=sys.stderr)
            raise
    print(*[f"FAILED: {fault}" for fault in faults] or ["Passed."], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
