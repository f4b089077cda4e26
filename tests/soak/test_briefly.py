"""The real run is `./dev soak`. A few seconds show only that it still works."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from daemons import ROOT


@pytest.mark.parametrize("words", ["soak.py", "realm_soak.py --scale 0.05"])
def test_a_short_run_ends_well(words):
    script, *flags = words.split()
    command = [sys.executable, "-B", Path(__file__).with_name(script), *flags]
    modules = {"PYTHONPATH": f"{ROOT}/client/python:{ROOT}/tests/client/python:{ROOT}/tests/chaos"}
    brief = ["--minutes", "0.05", "--no-thresholds"]
    subprocess.run([*command, *brief], env=os.environ | modules, check=True)
