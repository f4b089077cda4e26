"""Plays the realm on a cluster with failovers, and fails unless what each member uses levels off.

A restart would hide a leak. So the members lead in turn, and only the last is ever killed.
"""

import argparse
import collections
import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import ecsd
import verdict
from cluster import NODES, Cluster
from daemons import ROOT, program
from etcds import PATIENCE
from network import Loopback
from probe import Probe

# Small, so that what is bounded fills up early.
FLAGS = [
    *("--snapshot-bytes", "256KiB"),
    *("--retain-bytes", "1MiB"),
    *("--retain-sample-bytes", "8MiB"),
    *("--log-lines", "100"),
]
ROUND_MINUTES = 2
SAMPLE_SECONDS = 2
LEAST_SAMPLES = 5
TOTALS = ["sum(Wallet.gold) as gold", "count(Item) as items", "sum(Score.xp) as xp"]


class FailedError(Exception):
    pass


class Soak:
    def __init__(self, cleanup, folder, scale):
        self.cluster = Cluster(cleanup, folder, Loopback(cleanup), NODES[:1], FLAGS)
        # By member and role, since a leader has clients and watches, and a follower has none.
        self.samples = collections.defaultdict(list)
        self.game = None
        self.wait_for("a whole cluster", self.cluster.record_if_whole)

        servers = ",".join(self.cluster.addresses)
        self.reports = folder / "game.out"
        command = [sys.executable, "-B", ROOT / "client/examples/realm/game.py"]
        self.game = subprocess.Popen(
            [*command, program("ecsd").parent, "--scale", str(scale)],
            env=os.environ | {"ECSD_SERVER": servers, "ECSD_TOKEN": self.cluster.token},
            stdout=cleanup.enter_context(self.reports.open("w")),
        )
        cleanup.callback(self.stop_game)
        self.world = cleanup.enter_context(ecsd.connect(servers, token=self.cluster.token))
        self.wait_for("the game", lambda: "bots:" in self.reports.read_text())
        self.first = self.totals()

    def stop_game(self):
        self.game.terminate()
        self.game.wait()

    def check_that_all_run(self):
        for death in self.cluster.deaths():
            raise FailedError(death.text)
        if self.game and self.game.poll() is not None:
            raise FailedError("the game has ended")

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.check_that_all_run()
            if time.monotonic() > deadline:
                raise FailedError(f"waited {PATIENCE} s for {what}")
            time.sleep(0.2)
        return result

    def totals(self):
        (totals,) = self.world.aggregate(*TOTALS)
        return totals

    def wait_until_it_plays(self):
        """Each program shows that it has found the leader."""
        xp = self.totals()["xp"]
        with self.reports.open() as reports:
            reports.seek(0, os.SEEK_END)
            silent = {"mover:", "gateway:", "bots:"}

            def have_all_reported():
                for words in map(str.split, reports.readlines()):
                    if "0" not in words[1:4]:
                        silent.discard(words[0])
                return not silent

            self.wait_for("the game to go on", have_all_reported)
        self.wait_for("a monster to strike", lambda: self.totals()["xp"] > xp)

    def hand_over_to(self, member):
        record = self.wait_for("a whole cluster", self.cluster.record_if_whole)
        if record["leader"]["address"] != member.address:
            handover = self.cluster.ctl("handover", member.address)
            if handover.returncode:
                raise FailedError(handover.stderr)
        self.wait_for("a whole cluster", self.cluster.record_if_whole)
        self.wait_until_it_plays()

    def sample(self, leader):
        self.check_that_all_run()
        for member in self.cluster.members:
            stats = json.loads(self.cluster.ctl("stats", member=member).stdout)
            role = "leading" if member is leader else "following"
            probe = Probe(member.process.pid, member.data)
            self.samples[member.name, role].append(probe.sample(stats))
        totals = self.totals()
        if any(totals[key] != self.first[key] for key in ("gold", "items")):
            raise FailedError(f"the realm began with {self.first}, and now has {totals}")

    def play_round(self, seconds):
        turn = seconds / len(self.cluster.members)
        count = max(round(turn / SAMPLE_SECONDS), LEAST_SAMPLES)
        for leader in self.cluster.members:
            end = time.monotonic() + turn
            self.hand_over_to(leader)
            for left in range(count, 0, -1):
                time.sleep(max(end - time.monotonic(), 0) / left)
                self.sample(leader)
        leader.kill()
        self.wait_until_it_plays()
        leader.start()

    def check_replays(self):
        self.wait_for("a whole cluster", self.cluster.record_if_whole)
        self.stop_game()
        live = self.world.hash()
        for member in self.cluster.members:
            member.kill()
        hashes = {member.name: member.replayed_hash() for member in self.cluster.members}
        if set(hashes.values()) == {live}:
            print(f"Every member's directory replays to the live hash, {live}.")
        else:
            yield f"the live hash was {live}, but the directories give {hashes}"


def soak(folder, minutes, scale, thresholds):
    """Returns what is wrong."""
    # Each fifth of the run has whole rounds, and so the same mix of roles.
    rounds = 5 * max(round(minutes / ROUND_MINUTES / 5), 1) if thresholds else 1
    with contextlib.ExitStack() as cleanup:
        run = Soak(cleanup, folder, scale)
        for number in range(1, rounds + 1):
            run.play_round(minutes * 60 / rounds)
            print(f"Round {number} of {rounds}: {run.totals()}", flush=True)
        faults = []
        for (name, role), samples in sorted(run.samples.items()):
            print(f"\n{name}, {role}", verdict.table(samples), sep="\n")
            rising = verdict.rising(samples) if thresholds else []
            faults += [f"still rising in {name}, {role}: {label}" for label in rising]
        print("\nGold and items were conserved. The leader was killed in each round.")
        return [*faults, *run.check_replays()]


def main():
    parser = argparse.ArgumentParser(prog="./dev soak realm", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, metavar="N", help="default: 30")
    parser.add_argument("--scale", type=float, default=1, metavar="N", help="the realm's size")
    parser.add_argument(
        "--no-thresholds", action="store_true", help="play one round, and let the series rise"
    )
    arguments = parser.parse_args()
    if not 0 < arguments.minutes < math.inf:
        parser.error("--minutes takes a number above 0")
    print(f"Soaking the realm for {arguments.minutes:g} min.", flush=True)
    with tempfile.TemporaryDirectory(prefix="ecsd-soak-") as name:
        folder = Path(name)
        try:
            faults = soak(folder, arguments.minutes, arguments.scale, not arguments.no_thresholds)
        except Exception:
            for log in sorted(folder.glob("member-*.log")):
                ending = log.read_text().splitlines()[-10:]
                print(f"{log.name} ends:", *ending, sep="\n", file=sys.stderr)
            raise
    print(*[f"FAILED: {fault}" for fault in faults] or ["Passed."], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
