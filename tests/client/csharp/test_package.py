"""The package itself, its page and its example."""

import os
import re
import signal
import subprocess
import zipfile

import pytest

import ecsd
import manual
from daemons import ROOT, WAIT, program, replica_of

KINDS = ["Queue", "FixedRing", "FixedList", "List", "ArrayRing"]


def test_the_package_has_one_library_and_one_dependency(built):
    with zipfile.ZipFile(built / f"Ecsd.{ecsd.__version__}.nupkg") as package:
        libraries = {name for name in package.namelist() if name.startswith("lib/")}
        assert libraries == {"lib/netstandard2.1/Ecsd.dll", "lib/netstandard2.1/Ecsd.xml"}
        needs = re.findall(
            r'dependency id="(.*?)" version="(.*?)"', package.read("Ecsd.nuspec").decode()
        )
        assert needs == [("Google.FlatBuffers", "23.5.26")]
        library = package.read("lib/netstandard2.1/Ecsd.dll")
    # A library's metadata names all that it calls. IL2CPP can run none of these.
    assert b"FixedBufferAttribute" in library
    assert not re.findall(
        rb"Reflection\.Emit|Linq\.Expressions|MakeGeneric|Microsoft\.CSharp", library
    )


def test_the_page_prints_what_it_shows(start, check, tmp_path):
    daemon = start("--data", tmp_path / "world")
    daemon.ctl("define", ROOT / "samples/trails.fbs")
    with replica_of(daemon) as replica:
        printed = check("Manual.Page.RunAsync", daemon, replica=replica.address)
    assert printed.splitlines() == manual.PRINTED
    assert len(manual.PRINTED) == manual.PAGE.count("Console.WriteLine") > 0


def trails_in(daemon):
    with ecsd.connect(daemon.address) as world:
        return [
            [number for point in row[f"Trail{kind}"] for number in point.values()]
            for kind in KINDS
            for row in world.query(f"Trail{kind}", order_by="NoiseOffset.value")
        ]


def test_the_example_leaves_the_trails_that_the_cpp_example_does(start, command, monkeypatch):
    daemon = start("--memory")
    monkeypatch.setenv("ECSD_SERVER", daemon.address)
    example = [*command("Trails"), "130"]
    refused = subprocess.run(example, capture_output=True, text=True, check=False)
    assert refused.returncode == 1
    subprocess.run(
        [program("ecsctl"), *refused.stderr.split("run: ecsctl")[1].split()], cwd=ROOT, check=True
    )

    subprocess.run([program("ecsd_example_trails"), "--ticks=130", "--tick-rate=0"], check=True)
    expected = trails_in(daemon)
    assert sum(map(len, expected)) > 5000
    daemon.ctl("update", "--with", "NoiseOffset", "NoiseOffset.value = 0")
    assert subprocess.check_output(example, text=True) == "moving 500 characters\n130 ticks\n"
    assert trails_in(daemon) == [pytest.approx(trail, abs=1e-4) for trail in expected]

    with subprocess.Popen(command("Trails"), stdout=subprocess.PIPE, text=True) as endless:
        assert endless.stdout.readline() == "moving 500 characters\n"
        os.kill(endless.pid, signal.SIGINT)
        assert endless.wait(WAIT) == 0
