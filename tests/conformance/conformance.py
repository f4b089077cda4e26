"""Plays the scenarios through a client's driver. README.md describes both."""

import contextlib
import json
import queue
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from cluster_stage import ClusterStage
from daemons import WAIT
from expectations import Variables, WatchCopy, entity_order
from stage import Stage

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Scenario:
    name: str
    steps: list

    def __str__(self):
        return self.name


SCENARIOS = [
    Scenario(f"{path.stem}: {name}", steps)
    for path in sorted(HERE.glob("scenarios/*.yaml"))
    for name, steps in yaml.load(path.read_bytes(), yaml.CSafeLoader).items()
]


class Driver(contextlib.AbstractContextManager):
    """One process serves many scenarios. If it hangs or dies, the next call starts another."""

    def __init__(self, command, **options):
        self._start = lambda: subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self._process = None

    def __exit__(self, *exception):
        if self._process:
            self._process.stdin.close()
            try:
                assert self._process.wait(WAIT) == 0
            finally:
                self._process.kill()

    def call(self, request):
        if not self._process:
            self._process, self._lines = self._start(), queue.Queue()
            threading.Thread(
                target=_pass_on, args=[self._process, self._lines], daemon=True
            ).start()
        try:
            self._process.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._lines.get(timeout=WAIT))
        except (OSError, ValueError, queue.Empty) as error:
            self._process.kill()
            self._process = None
            raise AssertionError(f"the driver did not answer {request}") from error


def _pass_on(process, lines):
    with process.stdout:
        for line in process.stdout:
            lines.put(line)
    lines.put(b"")


def play(scenario, driver, scheme=""):
    steps = scenario.steps
    if "schemes" in steps[0]:
        if scheme not in steps[0]["schemes"]:
            pytest.skip("it is for other kinds of address")
        steps = steps[1:]
    with (ClusterStage if scenario.name.startswith("cluster:") else Stage)(scheme) as stage:
        player = Player(stage, driver)
        for number, step in enumerate([{"connect": {}}, *steps]):
            try:
                player.take(step)
            except AssertionError as error:
                error.add_note(f"in step {number}: {step}")
                raise
        stage.check_faults()


def as_request(call, arguments):
    if "calls" in arguments:
        inner = [as_request(*next(iter(each.items()))) for each in arguments["calls"]]
        arguments = arguments | {"calls": inner}
    return {"call": call, **arguments}


class Player:
    def __init__(self, stage, driver):
        self._stage = stage
        self._driver = driver
        self._variables = Variables()
        self._copies = {}

    def take(self, step):
        expected = step.get("expect", {})
        ((kind, arguments),) = [each for each in step.items() if each[0] != "expect"]
        result = self._run(kind, self._variables.fill(arguments))
        assert ("error" in result) == ("error" in expected), result
        assert self._variables.match(expected, result), f"{result} is not {expected}"

    def _run(self, kind, arguments):
        match kind:
            case "fault":
                self._stage.inject(arguments)
                return {}
            case "ecsctl":
                return {"lines": self._stage.ecsctl(*arguments)}
            case "replica":
                return {"leader": self._stage.start_replica(**arguments)}
            case "shows":
                return self._shows(**arguments)
            case "token":
                return self._run("connect", {"token": self._stage.add_token(arguments)})
            case "next_log_line" if "until" in arguments:
                while (line := self._run(kind, {})).get("text") not in (None, arguments["until"]):
                    pass
                return line
            case "connect":
                if names := arguments.pop("addresses", None):
                    arguments["address"] = ",".join(map(self._stage.address_of, names))
                arguments = self._stage.how_to_connect() | arguments
        return self._driver.call(as_request(kind, arguments))

    def _shows(self, id, rows):
        copy = self._copies.setdefault(id, WatchCopy())
        while True:
            update = self._driver.call({"call": "poll", "id": id})
            if "error" in update:
                return update
            copy.apply(update)
            if self._variables.match({"rows": sorted(rows, key=entity_order)}, copy.shown()):
                return copy.take_report()
