"""The real run is `./dev soak`. A few seconds show only that it still works."""

import os
import subprocess
import sys
from pathlib import Path

from daemons import ROOT


def test_a_short_run_ends_well():
    command = [sys.executable, "-B", Path(__file__).with_name("soak.py")]
    modules = {"PYTHONPATH": f"{ROOT}/client/python:{ROOT}/tests/client/python"}
    flags = ["--minutes", "0.05", "--no-thresholds"]
    subprocess.run([*command, *flags], env=os.environ | modules, check=True)
