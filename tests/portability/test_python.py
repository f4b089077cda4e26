"""The Python client on conda-forge's Python for Windows, under Wine, against the Linux daemon."""

import subprocess

import pytest

import conformance
from daemons import ROOT, Daemon
from systems import ENVIRONMENT, HERE, run

PREFIX = ROOT / "build/conda/windows-python"
# Under Wine 8, Python does not start if its errors go to a file, as pytest's do.
COMMAND = ["bash", "-c", 'exec wine "$@" 2> >(cat >&2)', "-", PREFIX / "python.exe"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    # For another system, micromamba puts packages of pure Python where Linux has them.
    pure = PREFIX / "lib/python3.11/site-packages"
    environment = ENVIRONMENT | {
        "LC_ALL": "C.UTF-8",
        "WINEPATH": str(PREFIX / "Library/bin"),
        "PYTHONPATH": f"{ROOT / 'client/python'};{pure}",
        "PYTHONPYCACHEPREFIX": str(tmp_path_factory.mktemp("bytecode")),
        # NumPy needs functions that Wine 8's own C runtime lacks.
        "WINEDLLOVERRIDES": ENVIRONMENT["WINEDLLOVERRIDES"] + ";ucrtbase=n,b",
    }
    key = r"HKCU\Software\Wine\AppDefaults\python.exe"
    run("wine", "reg", "add", key, "/v", "Version", "/d", "win10", "/f", env=environment)
    return environment


@pytest.fixture(scope="module")
def driver(environment):
    command = [*COMMAND, conformance.HERE / "drivers/driver.py"]
    with conformance.Driver(command, env=environment) as driver:
        yield driver


@pytest.mark.parametrize("scenario", conformance.SCENARIOS, ids=str)
def test_the_client_conforms(scenario, driver):
    conformance.play(scenario, driver, "tls:" if scenario.name.startswith("retries") else "")


def test_what_differs_on_windows(environment, tmp_path):
    daemon = Daemon("127.0.0.1:0", "--data", tmp_path / "world", "--max-frame-bytes", "256KiB")
    try:
        daemon.ctl("define", ROOT / "samples/trails.fbs")
        options = "-q", "--noconftest", "-p", "no:cacheprovider", "-c", "nul"
        command = [*COMMAND, "-m", "pytest", *options, "on_windows.py"]
        environment = environment | {"ECSD_SERVER": daemon.address}
        run(*command, env=environment, cwd=HERE / "python", stdin=subprocess.DEVNULL)
    finally:
        daemon.stop()
