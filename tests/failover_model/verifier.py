"""Compiles the model once, and runs searches with any of its settings."""

import dataclasses
import re
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent
MEMORY_MIB = 5800
DEPTH = 1000


def declared(kind):
    """The names in one typedef of settings.pml."""
    text = (FOLDER / "settings.pml").read_text()
    body = re.search(rf"typedef {kind} {{(.*?)}}", text, re.DOTALL)[1]
    return re.findall(r"byte (\w+)", body)


NAMES = {
    "rule": declared("Rules"),
    "check": declared("Checks"),
    "goal": declared("Goals"),
    "bound": declared("Bounds"),
}
VARIABLES = {name: f"{group}.{name}" for group, names in NAMES.items() for name in names}


@dataclasses.dataclass
class Outcome:
    found: str | None  # The broken property or the goal. With None, the search was exhaustive.
    states: int
    seconds: float
    trail: str


class Verifier:
    def __init__(self, directory, optimisation="-O1"):
        self.directory = directory
        read = " ".join(
            f'if (getenv("{name}")) {variable} = atoi(getenv("{name}"));'
            for name, variable in VARIABLES.items()
        )
        (directory / "model.pml").write_text(
            f'#define READ_SETTINGS {read}\n#include "{FOLDER / "cluster.pml"}"\n'
        )
        flags = ["-DSAFETY", "-DNOREDUCE", "-DNOFAIR", "-DNOCOMP", f"-DMEMLIM={MEMORY_MIB}"]
        self._run(["spin", "-a", "model.pml"]).check_returncode()
        self._run(["gcc", "-w", optimisation, *flags, "-o", "pan", "pan.c"]).check_returncode()

    def _run(self, command, **options):
        options.setdefault("timeout", 300)
        done = subprocess.run(
            command, cwd=self.directory, capture_output=True, text=True, **options
        )
        if done.returncode != 0:
            print(done.stdout, done.stderr)
        return done

    def search(self, settings, table_bits=21, timeout=120):
        """Raises an error unless it finds what it was set to, or visits every state."""
        if unknown := settings.keys() - VARIABLES.keys():
            raise ValueError(f"settings.pml has no {', '.join(sorted(unknown))}")
        environment = {name: str(int(value)) for name, value in settings.items()}
        command = ["./pan", "-n", "-E", f"-m{DEPTH}", f"-w{table_bits}"]
        report = self._run(command, env=environment, timeout=timeout).stdout

        found = re.search(r"assertion violated +!\((?:check|goal)\.(\w+)\)", report)
        cut_short = re.search("Search not completed|depth too small|out of memory|MEMLIM", report)
        if not found and (cut_short or "errors: 0" not in report):
            raise RuntimeError(f"the search did not finish:\n{report}")
        return Outcome(
            found=found[1] if found else None,
            states=int(float(re.search(r"(\S+) states, stored", report)[1])),
            seconds=float(re.search(r"elapsed time (\S+)", report)[1]),
            trail=self._trail(environment) if found else "",
        )

    def _trail(self, environment):
        return self._run(["./pan", "-S", "-n"], env=environment).stdout.partition("pan:")[0]
