"""Runs a real cluster under faults, and fails if any result is lost, doubled or stale."""

import argparse
import collections
import contextlib
import dataclasses
import json
import random
import shutil
import signal
import statistics
import sys
import tempfile
import time
import traceback
from pathlib import Path
from typing import NamedTuple

import history
from bank import PATIENCE, Bank
from cluster import MEMBERS, NODES, Cluster
from faults import IN_NAMESPACES, ON_LOOPBACK, Scene
from history import Finding
from network import Loopback, Namespaces, enter_namespaces

SHOWN_FINDINGS = 20
# About as long as a failover takes.
LULL_SECONDS = 2.2


class Episode(NamedTuple):
    name: str
    start: float
    end: float


class Round:
    def __init__(self, cluster, bank, seed):
        self.cluster, self.bank = cluster, bank
        self.episodes = []
        self._rng = random.Random(seed)

    def wait_for(self, what, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.bank.findings.extend(self.cluster.deaths())
            if time.monotonic() > deadline:
                raise TimeoutError(
                    f"waited {PATIENCE} s for {what}; etcd has {self.cluster.keys()}"
                )
            time.sleep(0.2)
        return result

    def wait_for_a_move(self, what):
        since = time.monotonic()
        self.wait_for(what, lambda: self.bank.last_served > since)

    def wait_until_whole(self):
        self.wait_for("every member to be in sync", self.cluster.record_if_whole)
        self.wait_for_a_move("a move on a whole cluster")
        return self.wait_for("every member to stay in sync", self.cluster.record_if_whole)

    def run(self, faults, count, only):
        """Every kind of fault has its turn before any has another."""
        record, due = self.wait_until_whole(), []
        joiners = [fault for fault in faults if fault.can_join]
        kinds = [fault for fault in faults if only in fault.name]
        for number in range(1, count + 1):
            due = due or self._rng.sample(kinds, len(kinds))
            chosen = [due.pop()]
            if joiners and not chosen[0].can_join and self._rng.random() < 0.3:
                chosen.append(self._rng.choice(joiners))
            record = self.play(number, chosen, record)

    def play(self, number, faults, record):
        scenes = [self.cast(record) for _ in faults]
        # A brief fault may be mended at any point of a failover.
        is_brief = self._rng.random() < 0.25
        seconds = self._rng.uniform(0, 3.5 if is_brief or len(faults) > 1 else 1)
        stagger = self._rng.uniform(0, 3)
        # A move that waits on an old leader holds up its reads, and so would hide a stale one.
        has_lull = self._rng.random() < 0.3
        name = " + ".join(map(name_of, faults, scenes))
        name += ", briefly" * is_brief + ", in a lull" * has_lull
        victims = [s.victim.name for f, s in zip(faults, scenes, strict=True) if f.has_victim]
        clock = time.strftime("%H:%M:%S", time.gmtime())
        print(f"{number:3} {clock} term {record['term']}: {name}", *victims, sep="; ", flush=True)

        if has_lull:
            self.bank.lull_end = time.monotonic() + LULL_SECONDS
            time.sleep(0.2)
        start = max(time.monotonic(), self.bank.lull_end)
        with contextlib.ExitStack() as harm:
            for place, (fault, scene) in enumerate(zip(faults, scenes, strict=True)):
                time.sleep(place * stagger)
                harm.enter_context(fault.context(scene))
            if not is_brief:
                time.sleep(faults[0].least_seconds)
                if len(faults) == 1 and faults[0].is_survivable:
                    self.wait_for_a_move(f"a move during {name}")
            time.sleep(seconds)
        record = self.wait_until_whole()
        kind = "two at once" if len(faults) > 1 else "brief ones" if is_brief else name
        self.episodes.append(Episode("after a lull" if has_lull else kind, start, time.monotonic()))
        return record

    def cast(self, record):
        """The seed chooses roles, since which member leads differs from run to run."""
        leader = record["leader"]["address"]
        members = sorted(self.cluster.members, key=lambda member: member.address != leader)
        victim = members.pop(self._rng.choice([0, 0, 0, 0, 1, 2]))
        node = self._rng.choice(self.cluster.etcd.nodes)
        return Scene(self.cluster, self.bank, record, victim, self._rng.choice(members), node)

    def audit(self):
        ledger, live_hash = self.bank.close()
        # A member that was in sync then has all that the audit saw.
        self.wait_for("every member to be in sync at the end", self.cluster.record_if_whole)
        self.bank.findings.extend(self.cluster.deaths())
        for member in self.cluster.members:
            member.kill()
        hashes = {member.name: member.replayed_hash() for member in self.cluster.members}
        return ledger, hashes | {"the leader, live": live_hash}


def name_of(fault, scene):
    if not fault.has_victim:
        return fault.name
    leads = scene.victim.address == scene.record["leader"]["address"]
    return f"{'leader' if leads else 'follower'}: {fault.name}"


def report(episodes, calls):
    outages, failures = collections.defaultdict(list), collections.Counter()
    patient = [call for call in calls if call.client.startswith(("mover", "reader"))]
    failed = [call for call in patient if call.error not in ("", "out_of_bounds")]
    for name, start, end in episodes:
        outages[name].append(history.outage(calls, start, end))
        failures[name] += sum(start < call.end < end for call in failed)
    print(f"\n{'Seconds with no move':40} times  median  longest  failed calls")
    for name, times in sorted(outages.items()):
        middle = statistics.median(times)
        print(f"{name:40} {len(times):5} {middle:7.1f} {max(times):8.1f} {failures[name]:13}")
    for kind, group in (
        ("Moves", [c for c in calls if c.move]),
        ("Looks", [c for c in calls if not c.move]),
    ):
        outcomes = collections.Counter(call.error or call.outcome for call in group)
        print(f"{kind}:", ", ".join(f"{n} {outcome}" for outcome, n in outcomes.most_common()))


def keep_evidence(folder, cluster, calls, ledger):
    with (folder / "calls.jsonl").open("w") as file:
        file.writelines(json.dumps(dataclasses.asdict(call)) + "\n" for call in calls)
    (folder / "ledger.json").write_text(json.dumps(ledger))
    for member in cluster.members:
        member.kill()
        if member.data.exists():
            shutil.copytree(member.data, folder / f"{member.name}-data")
    print(f"The logs, the calls and the members' directories are in {folder}")


def play_round(cleanup, folder, arguments):
    if arguments.loopback:
        cluster, faults = Cluster(cleanup, folder, Loopback(cleanup), NODES[:1]), ON_LOOPBACK
    else:
        network = Namespaces(cleanup, [*MEMBERS, *NODES])
        cluster, faults = Cluster(cleanup, folder, network, NODES), IN_NAMESPACES
    bank = Bank(cluster.addresses, cluster.token, arguments.seed)
    cleanup.callback(bank.stop)
    round_, ledger, findings = Round(cluster, bank, arguments.seed), None, []
    try:
        bank.open()
        round_.run(faults, arguments.faults, arguments.only)
        ledger, hashes = round_.audit()
        findings += history.check(bank.calls, ledger, hashes)
    except TimeoutError as error:
        findings.append(Finding("stuck", str(error)))
    except KeyboardInterrupt:
        findings.append(Finding("interrupted", "the history has not been checked"))
    except Exception:
        findings.append(Finding("failed", traceback.format_exc()))
    findings += bank.findings
    report(round_.episodes, bank.calls)
    for kind, text in findings[:SHOWN_FINDINGS]:
        print(f"FOUND, {kind}: {text}")
    if findings:
        print("Findings:", dict(collections.Counter(kind for kind, _ in findings)))
    if findings or arguments.keep:
        keep_evidence(folder, cluster, list(bank.calls), ledger)
    return not findings


def main():
    parser = argparse.ArgumentParser(prog="./dev chaos", description=__doc__)
    parser.add_argument("--faults", type=int, default=32, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--only", default="", metavar="WORD", help="faults with this in their name")
    parser.add_argument(
        "--loopback",
        action="store_true",
        help="use no namespaces, and so no partitions or full disks",
    )
    parser.add_argument("--keep", action="store_true", help="keep the logs even if it passes")
    arguments = parser.parse_args()
    faults = ON_LOOPBACK if arguments.loopback else IN_NAMESPACES
    if not any(arguments.only in fault.name for fault in faults):
        parser.error("the faults are: " + "; ".join(fault.name for fault in faults))
    if not arguments.loopback:
        enter_namespaces()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    folder = Path(tempfile.mkdtemp(prefix="ecsd-chaos-"))
    print(f"Seed {arguments.seed}, in {folder}", flush=True)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(lambda: [shutil.rmtree(folder / n, ignore_errors=True) for n in NODES])
        has_passed = play_round(cleanup, folder, arguments)
    if has_passed:
        print(f"Nothing was lost, doubled or stale under {arguments.faults} faults.")
    if has_passed and not arguments.keep:
        shutil.rmtree(folder)
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
