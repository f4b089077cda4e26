"""Where release 1.0 and today's build are. `./dev test releases` makes both."""

import os
import subprocess
from pathlib import Path

from daemons import ROOT, program

_FOLDER = Path(os.environ.get("ECSD_EARLIER_DIR") or ROOT / "build/releases/1.0").resolve()
OLD_SOURCE = _FOLDER / "src"
OLD = _FOLDER / "build/bin"
NEW = program("ecsd").parent


def succeed(*command, cwd=None, **variables):
    """The standard output of a command that must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout
