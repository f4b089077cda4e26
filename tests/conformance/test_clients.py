"""The Python and C++ clients. The others play the scenarios from their installed packages."""

import sys

import pytest

import conformance
from daemons import ROOT, program

COMMANDS = {
    "python": [sys.executable, "-B", conformance.HERE / "drivers/driver.py"],
    "cpp": [program("ecsd_conformance_driver")],
}


@pytest.fixture(scope="module", params=COMMANDS)
def driver(request):
    environment = {"PYTHONPATH": str(ROOT / "client/python")}
    with conformance.Driver(COMMANDS[request.param], env=environment) as driver:
        yield driver


@pytest.mark.parametrize("scheme", ["", "tls:"])
@pytest.mark.parametrize("scenario", conformance.SCENARIOS, ids=str)
def test_the_client_conforms(scenario, scheme, driver):
    conformance.play(scenario, driver, scheme)
