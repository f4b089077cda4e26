"""Each fault is a context, which does its harm on entry and mends it on exit."""

import contextlib
import errno
import os
import shutil
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bank import PATIENCE, Bank
from cluster import MEMBERS, NODES, Cluster, Member
from etcds import Node
from history import Finding
from network import CLIENTS

HANDOVER_TRIES = 10


@dataclass
class Scene:
    cluster: Cluster
    bank: Bank
    record: dict
    victim: Member
    # Another member, and one of etcd's nodes.
    other: Member
    node: Node


@contextlib.contextmanager
def killed(*victims):
    for victim in victims:
        victim.kill()
    yield
    for victim in victims:
        victim.start()


@contextlib.contextmanager
def paused(victim):
    victim.process.send_signal(signal.SIGSTOP)
    yield
    victim.process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def terminated(scene):
    process, scene.victim.process = scene.victim.process, None
    process.terminate()
    try:
        if status := process.wait(PATIENCE):
            scene.bank.findings.append(Finding("died", f"SIGTERM gave the status {status}"))
    finally:
        process.kill()
    yield
    scene.victim.start()


@contextlib.contextmanager
def wiped(scene):
    seats = [seat for seat in scene.record["in_sync"] if seat["address"] == scene.victim.address]
    with killed(scene.victim):
        scene.cluster.lost_ids.update(seat["id"] for seat in seats)
        shutil.rmtree(scene.victim.data)
        yield


@contextlib.contextmanager
def handed_over(scene):
    is_leader = scene.victim.address == scene.record["leader"]["address"]
    # On a busy machine, the successor may be out of sync for a moment.
    for _ in range(HANDOVER_TRIES):
        done = scene.cluster.ctl("handover", *([] if is_leader else [scene.victim.address]))
        if done.returncode == 0:
            break
        print(f"    {done.stderr.strip()}")
        time.sleep(1)
    else:
        scene.bank.findings.append(Finding("failed", f"no handover: {done.stderr}"))
    yield


@contextlib.contextmanager
def filled(scene):
    """Another program takes all that the daemon frees, while large moves use up its reserve."""
    filler, is_over = scene.victim.disk / "filler", threading.Event()

    def fill():
        with filler.open("wb", buffering=0) as file:
            while not is_over.is_set():
                try:
                    os.write(file.fileno(), bytes(2**20))
                except OSError as error:
                    assert error.errno == errno.ENOSPC
                    is_over.wait(0.005)

    thread = threading.Thread(target=fill, daemon=True)
    thread.start()
    padding, scene.bank.padding = scene.bank.padding, 200_000
    yield
    scene.bank.padding = padding
    is_over.set()
    thread.join()
    filler.unlink()


@contextlib.contextmanager
def parted(scene, host, others, sends=False, hears=False):
    others = [other for other in others if other != host]
    links = [] if sends else [(host, other) for other in others]
    links += [] if hears else [(other, host) for other in others]
    for link in links:
        scene.cluster.network.cut(*link)
    yield
    for link in links:
        scene.cluster.network.mend(*link)


def cut_off(others, **ways):
    return lambda scene: parted(scene, scene.victim.name, others, **ways)


class Fault(NamedTuple):
    name: str
    context: Callable
    # Whether moves must be served again while it lasts.
    is_survivable: bool = True
    has_victim: bool = True
    # It may begin while a fault that is not of this sort lasts.
    can_join: bool = False
    least_seconds: float = 0


def partition(name, context, has_victim=True):
    """It outlasts a lease, even if a leader that has been cut off wrongly goes on serving."""
    return Fault(name, context, has_victim=has_victim, can_join=True, least_seconds=3)


ON_LOOPBACK = [
    Fault("kill -9", lambda scene: killed(scene.victim)),
    Fault("SIGSTOP", lambda scene: paused(scene.victim)),
    Fault("SIGTERM", terminated),
    Fault("wiped disk", wiped),
    Fault("handover", handed_over),
    Fault(
        "etcd down",
        lambda scene: killed(*scene.cluster.etcd.nodes),
        has_victim=False,
        least_seconds=3,
    ),
]

IN_NAMESPACES = [
    *ON_LOOPBACK,
    Fault(
        "kill -9 of all",
        lambda scene: killed(*scene.cluster.members),
        is_survivable=False,
        has_victim=False,
    ),
    Fault("full disk", filled, least_seconds=5),
    partition("cut from all", cut_off([*MEMBERS, *NODES, CLIENTS])),
    partition("cut from all but clients", cut_off([*MEMBERS, *NODES])),
    partition("cut from members", cut_off(MEMBERS)),
    partition("cut from etcd", cut_off(NODES)),
    partition("cut from one member", lambda scene: cut_off([scene.other.name])(scene)),
    partition("one-way: cannot send", cut_off([*MEMBERS, *NODES], hears=True)),
    partition("one-way: cannot hear", cut_off([*MEMBERS, *NODES], sends=True)),
    partition(
        "etcd node cut off",
        lambda scene: parted(scene, scene.node.name, [*MEMBERS, *NODES]),
        has_victim=False,
    ),
]
