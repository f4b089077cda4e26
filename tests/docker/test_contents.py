"""What goes into the images, and what their build needs."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dockerfile import ROOT, STAGES

TARGETS = "ecsd", "inspector", "trails"


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done
    return done.stdout


def programs_in(container):
    files = (container.root / "usr/local/bin").iterdir()
    programs = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    assert programs
    return programs


def with_dependencies(packages):
    """A dependency that has alternatives is not certain to be installed, so it is left out."""
    found, new = set(), set(packages)
    while new:
        found |= new
        listed = output_of("dpkg-query", "-W", "-f", "${Pre-Depends},${Depends},", *new).split(",")
        new = {re.split("[ :]", item.strip())[0] for item in listed if "|" not in item}
        new -= {"", *found}
    return found


def is_debian_12():
    system = platform.freedesktop_os_release()
    return (system["ID"], system.get("VERSION_ID")) == ("debian", "12")


@pytest.mark.skipif(not is_debian_12(), reason="the packages have Debian 12's names")
@pytest.mark.parametrize("target", TARGETS)
def test_the_runtime_packages_have_every_shared_library(create, target):
    files = output_of("dpkg-query", "-L", *with_dependencies(STAGES[target].packages()))
    provided = {Path(line).name for line in files.splitlines()}
    for program in programs_in(create(target)):
        needed = set(re.findall(r"(\S+) =>", output_of("ldd", program)))
        assert "libc.so.6" in needed
        assert needed - provided == set(), program.name


@pytest.mark.parametrize("target", TARGETS)
def test_clients_have_authorities_to_trust(target):
    assert "ca-certificates" in STAGES[target].packages()


@pytest.mark.parametrize("target", TARGETS)
def test_the_programs_are_stripped(create, target):
    for program in programs_in(create(target)):
        assert ".symtab" not in output_of("readelf", "--sections", program)


def test_the_build_stage_installs_what_dev_does_but_for_the_tests():
    script = 'root=. && . scripts/requirements.sh && need_packages() { echo "$@"; } && "$0"'
    packages = output_of("bash", "-c", script, "need_for_building", cwd=ROOT).split()
    assert STAGES["build"].packages() == set(packages) - {"catch2"}


def test_the_build_context_is_enough_for_the_build_stage(tmp_path):
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    everything, *exceptions = [line for line in lines if not line.startswith("#")]
    assert everything == "*"
    left_out = {ROOT / line for line in exceptions if not line.startswith("!")}

    def ignore(folder, names):
        return [name for name in names if Path(folder, name) in left_out]

    for name in (line[1:] for line in exceptions if line.startswith("!")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, tmp_path / name, ignore=ignore)
        else:
            shutil.copy(ROOT / name, tmp_path / name)
    for stage in STAGES.values():
        for _, *sources, _ in stage.commands("COPY"):
            assert sources[0] == "--from=build" or all((tmp_path / s).exists() for s in sources)

    build = STAGES["build"]
    [configure], [compiling] = (
        build.commands("cmake", "--preset"),
        build.commands("cmake", "--build"),
    )
    output_of(*configure, "-DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON", cwd=tmp_path)
    tree, targets = compiling[2], compiling[compiling.index("--target") + 1 :]
    assert {step[2] for step in build.commands("cmake", "--install")} == {tree}
    # It fails on a target or an input that is missing, and lists the rest.
    inputs = output_of("ninja", "-C", tree, "-t", "inputs", *targets, cwd=tmp_path).split("\n")
    assert [name for name in inputs if name.startswith("/") and not Path(name).exists()] == []
