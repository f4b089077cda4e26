"""The real run is `./dev chaos`. This is one of each fault that loopback allows."""

import os
import subprocess
import sys
from pathlib import Path

from daemons import ROOT
from faults import ON_LOOPBACK


def test_a_short_round_finds_nothing():
    command = [sys.executable, "-B", Path(__file__).with_name("chaos.py")]
    modules = {"PYTHONPATH": f"{ROOT}/client/python:{ROOT}/tests/client/python"}
    flags = ["--loopback", "--faults", str(len(ON_LOOPBACK))]
    subprocess.run([*command, *flags], env=os.environ | modules, check=True)
