"""What the conformance suite leaves out. Most of it is written in C#, in Driver/Checks."""

import contextlib
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from daemons import Relay, program

HERE = Path(__file__).parent
CHECKS = [
    f"Driver.{path.stem}.{method}"
    for path in sorted(HERE.glob("Driver/Checks/*.cs"))
    for method in re.findall(r"public static async Task (\w+)\(Stage", path.read_text("utf-8"))
]


def defined(daemon):
    daemon.ctl("define", HERE / "checks.fbs")
    return daemon


@pytest.mark.parametrize("name", CHECKS)
def test_a_check(name, start, check):
    daemon = start("--memory", "--max-frame-bytes", "256KiB", "--log-lines", "100000")
    print(check(name, defined(daemon)))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("name", "spacing"),
    [("Mirrors.FollowRandomChangesAsync", 40_000), ("Faults.WriteFromManyThreadsAsync", 4_000)],
)
def test_a_connection_that_keeps_being_cut(name, spacing, seed, start, check, cleanup):
    daemon = defined(start("--memory"))
    relay = cleanup.enter_context(contextlib.closing(Relay(daemon)))
    choice = random.Random(seed)
    relay.cuts = [2000] + [choice.randrange(1, spacing) for _ in range(999)]
    check(f"Driver.{name}", daemon, address=relay.address, seed=seed)
    assert len(relay.cuts) < 990


def test_a_limited_token(start, check, tmp_path):
    def add(*flags):
        command = [program("ecsctl"), "token", "add", tmp_path / "access", *flags]
        return subprocess.check_output(command, text=True).strip()

    owner = add("owner", "--write", "all", "--may", "all")
    healer = add("healer", "--read", "Position,Health", "--write", "Health")
    wide = add("wide", "--read", ",".join(f"Component{i}" for i in range(100)))
    (tmp_path / "token").write_text(owner)
    daemon = start("--memory", "--access", tmp_path / "access")
    for command in (
        ["define", HERE / "checks.fbs"],
        ["spawn", "--name=hero", "Position.x=1", "Label=a"],
    ):
        daemon.ctl("--token-file", tmp_path / "token", *command)
    check("Driver.Requests.UseALimitedTokenAsync", daemon, token=healer)
    check("Driver.Requests.UseATokenOfManyComponentsAsync", daemon, token=wide)


def test_a_client_does_not_carry_on_without_changes_that_it_saw(start, driver, tmp_path):
    data, copy = tmp_path / "data", tmp_path / "copy"
    daemon = start("--data", data)
    daemon.stop(gently=True)
    shutil.copytree(data, copy)
    daemon.start()
    driver.call({"call": "connect", "address": daemon.address})
    assert "entity" in driver.call({"call": "spawn", "values": {}})
    daemon.stop()
    shutil.rmtree(data)
    copy.rename(data)
    daemon.start()
    assert [driver.call({"call": "count"}).get("error") for _ in range(2)] == ["history_lost"] * 2
