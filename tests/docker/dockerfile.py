"""Reads docker/Dockerfile. What it does not know is an error, so nothing there goes unchecked."""

import copy
import json
import re
import shlex
import string
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Stage:
    """With all that it inherits."""

    # Each COPY, as ["COPY", ...], and each command of a RUN, in order.
    steps: list[list[str]] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    user: str = "0:0"
    directory: str = "/"
    volumes: list[str] = field(default_factory=list)
    ports: list[str] = field(default_factory=list)
    entry_point: list[str] = field(default_factory=list)
    health_check: list[str] = field(default_factory=list)
    health_options: dict[str, str] = field(default_factory=dict)

    def commands(self, *start):
        return [step for step in self.steps if tuple(step[: len(start)]) == start]

    def packages(self):
        words = [word for step in self.commands("apt-get", "install") for word in step[2:]]
        return {word for word in words if not word.startswith("-")}

    def add(self, instruction, text):
        match instruction:
            case "RUN":
                for command in text.replace("DEBIAN_FRONTEND=noninteractive", "").split("&&"):
                    self.steps.append(shlex.split(command))
            case "COPY":
                self.steps.append(["COPY", *text.split()])
            case "ENV":
                self.environment |= pairs(text)
            case "USER":
                self.user = text
            case "WORKDIR":
                self.directory = text
            case "VOLUME":
                self.volumes += text.split()
            case "EXPOSE":
                self.ports += text.split()
            case "ENTRYPOINT":
                # The other form, which is not JSON, would make a shell PID 1.
                self.entry_point = json.loads(text)
            case "HEALTHCHECK":
                options, command = text.split("CMD")
                self.health_options, self.health_check = pairs(options), json.loads(command)
            case _:
                raise ValueError(f"these tests do not know {instruction}")


def pairs(text):
    return dict(word.partition("=")[::2] for word in shlex.split(text))


def read_stages():
    text = (ROOT / "docker/Dockerfile").read_text()
    stages, arguments = {}, {}
    for line in re.sub(r"(?m)^\s*#.*\n", "", text).replace("\\\n", " ").splitlines():
        line = string.Template(line).safe_substitute(arguments)
        match line.split(maxsplit=1):
            case ["ARG", rest]:
                arguments |= pairs(rest)
            case ["FROM", rest]:
                parent, _, name = rest.split()
                stage = stages[name] = copy.deepcopy(stages.get(parent, Stage()))
            case [instruction, rest]:
                stage.add(instruction, rest)
    return stages


STAGES = read_stages()
# What `docker build` makes when it is given no target.
DEFAULT_TARGET = list(STAGES)[-1]
