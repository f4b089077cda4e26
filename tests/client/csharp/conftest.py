"""Packs the client, and builds programs with that package in a folder outside the checkout."""

import os
import shutil
import subprocess

import pytest

import conformance
import manual
from daemons import ROOT, Daemon, program

pytest_plugins = ["suite_fixtures"]

DOTNET = ROOT / "scripts/dotnet.sh"
PROGRAMS = ROOT / "scripts/programs.proj"


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A folder with the package, and with the programs in `bin`."""
    folder = tmp_path_factory.mktemp("csharp")
    assert not folder.is_relative_to(ROOT)

    def dotnet(*arguments):
        environment = os.environ | {"NUGET_PACKAGES": str(folder / "packages")}
        subprocess.run([DOTNET, *arguments], cwd=folder, env=environment, check=True)

    dotnet("pack", ROOT / "client/csharp/Ecsd", "-o", ".", "--artifacts-path", "library")
    shutil.copytree(ROOT / "tests/client/csharp/Driver", folder / "Driver")
    shutil.copytree(ROOT / "client/csharp/Trails", folder / "Trails")
    (folder / "Driver/Manual.cs").write_text(manual.source(), encoding="utf-8")
    properties = {
        "Folder": folder,
        "Sources": folder,
        "Programs": "Driver,Trails",
        "Checkout": ROOT,
    }
    dotnet(
        "msbuild",
        "-restore",
        PROGRAMS,
        *(f'-p:{name}="{value}"' for name, value in properties.items()),
    )
    return folder


@pytest.fixture(scope="session")
def command(built):
    return lambda name: [DOTNET, built / f"bin/{name}.dll"]


@pytest.fixture(scope="session")
def driver(command):
    with conformance.Driver(command("Driver"), env={"PATH": os.environ["PATH"]}) as driver:
        yield driver


@pytest.fixture
def start(tmp_path, cleanup):
    def start(*flags):
        daemon = Daemon(f"unix:{tmp_path}/socket", *flags)
        cleanup.callback(daemon.stop)
        return daemon

    return start


@pytest.fixture
def check(driver, tmp_path):
    """Runs a static method of the driver that takes a `Stage`, and returns what it printed."""

    def check(name, daemon, **more):
        kind, _, method = name.rpartition(".")
        call = {"call": "check", "type": kind, "method": method, "folder": str(tmp_path)}
        call |= {"address": daemon.address, "direct": daemon.address, "pid": daemon.process.pid}
        answer = driver.call(call | {"ecsctl": str(program("ecsctl"))} | more)
        assert "error" not in answer, answer["message"]
        return answer["printed"]

    return check
