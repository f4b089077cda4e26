"""The old clients with today's daemon, and the old manuals with today's clients."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from daemons import ROOT, Daemon
from recordings import ANY_PORT, kept
from releases import NEW, OLD, OLD_SOURCE, succeed

# These print times and sizes, so only their statuses are compared.
MEASURING = re.compile(r"ecsctl (stats|metrics|log|ping|backup)|ecsd (replay .*--verify|repair)")
VARYING_KEYS = {"time", "client_id", "address", "connection", "ttl", "position", "commands"}
SAMPLE_WORLD = ["ecsctl define game.fbs", "ecsctl import village.jsonl"]
MANUAL = """
#include <algorithm>
#include <bit>
#include <iostream>
#include <map>

#include <trails_generated.h>
#include <ecsd/client.hpp>

{declarations}
int main() {{
    auto world = ecsd::connect().value();
    using namespace game;
    {statements}
    return world.get<Health>("hero").value().hp() == 7 ? 0 : 1;
}}
"""


def blocks(page, language):
    text = (OLD_SOURCE / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```(?:{language})\n(.*?)^```$", text)


def commands_of(page):
    for block in blocks(page, "sh|console"):
        if block.startswith("$ "):
            yield from re.findall(r"(?m)^\$ (.*)", block)
        else:
            yield from [block] if block.startswith("for ") else block.splitlines()


def steady(line):
    if not line.startswith("{"):
        return line
    return {key: value for key, value in json.loads(line).items() if key not in VARYING_KEYS}


def transcript(commands, programs, folder):
    """Runs them as a script would, and gives each one's status and lines."""
    shutil.copytree(OLD_SOURCE / "samples", folder)
    with contextlib.ExitStack() as cleanup:

        def start(*flags):
            daemon = Daemon(ANY_PORT, *flags)
            cleanup.callback(daemon.stop)
            return daemon.address

        environment = {"PATH": f"{programs}:{os.defpath}"}
        environment["ECSD_SERVER"] = start("--data", folder / "world")
        results = []
        for command in commands:
            if " --serve " in command:
                environment["PAST"] = start("replay", folder / "world", *command.split()[3:6])
            elif not command.endswith("&"):
                script = ["bash", "-c", command.replace("127.0.0.1:7344", "$PAST")]
                done = subprocess.run(
                    script, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
                )
                lines = [] if MEASURING.match(command) else done.stdout.splitlines()
                results.append((command, done.returncode, [steady(line) for line in lines]))
        return results


@pytest.mark.parametrize("page", ["cli.md", "debugging.md", "updates.md"])
def test_the_documented_commands_give_the_same_with_any_pair_of_programs(page, use, tmp_path):
    commands = [*(SAMPLE_WORLD if page == "updates.md" else []), *commands_of(page)]
    then = transcript(commands, use(ecsd=OLD, ecsctl=OLD), tmp_path / "then")
    assert sum(status == 0 for _, status, _ in then) > 0.9 * len(then)
    for number, (ecsd, ecsctl) in enumerate([(NEW, OLD), (NEW, NEW), (OLD, NEW)]):
        now = transcript(commands, use(ecsd, ecsctl), tmp_path / str(number))
        for ours, (command, *result) in zip(now, then, strict=True):
            assert kept(list(ours[1:]), result) == result, f"{command}, by {ecsctl} at {ecsd}"


def test_the_old_python_client_passes_its_tests_with_todays_daemon(use):
    use(ecsd=NEW, ecsctl=OLD)
    succeed(sys.executable, "-B", "-m", "pytest", "-q", cwd=OLD_SOURCE / "tests/client/python")


@pytest.fixture(params=[OLD, NEW], ids=["old daemon", "new daemon"])
def daemon(request, use, tmp_path, cleanup):
    use(ecsd=request.param, ecsctl=NEW)
    daemon = Daemon(ANY_PORT, "--data", tmp_path / "world")
    cleanup.callback(daemon.stop)
    daemon.ctl("define", OLD_SOURCE / "samples/trails.fbs")
    return daemon


def test_the_old_python_manual_runs_with_todays_package(daemon, tmp_path):
    code = "\n".join(blocks("python-client.md", "python"))
    variables = {"ECSD_SERVER": daemon.address, "PYTHONPATH": ROOT / "client/python"}
    printed = succeed(
        sys.executable, "-B", "-W", "error:::ecsd", "-c", code, cwd=tmp_path, **variables
    )
    assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """The old docs' CMake project, with the manual as a second program, on today's library."""
    folder = shutil.copytree(OLD_SOURCE / "samples", tmp_path_factory.mktemp("cpp") / "game")
    prefix = folder.parent / "installed"
    succeed("cmake", "--install", NEW.parent, "--prefix", prefix, "--component", "development")

    pieces = blocks("cpp-client.md", "cpp")
    outside = [piece for piece in pieces if piece.startswith("// At namespace scope")]
    inside = [f"{{\n{piece}}}\n" for piece in pieces if piece not in outside]
    manual = MANUAL.format(declarations="".join(outside), statements="".join(inside))
    (folder / "manual.cpp").write_text(manual)
    (folder / "main.cpp").write_text(*blocks("../README.md", "cpp"))
    (project,) = blocks("operations.md", "cmake")
    program = project[project.index("add_executable") :]
    project = project.replace("set(schemas ", "set(schemas ${PROJECT_SOURCE_DIR}/trails.fbs ")
    project += program.replace("(game ", "(manual ").replace("main.cpp", "manual.cpp")
    (folder / "CMakeLists.txt").write_text(project)
    succeed("cmake", "-G", "Ninja", "-B", "build", f"-Decsd_ROOT={prefix}", cwd=folder)
    succeed("cmake", "--build", "build", cwd=folder)
    return folder / "build"


def test_the_old_cpp_manual_and_readme_run_with_todays_library(game, daemon):
    succeed(game / "manual", ECSD_SERVER=daemon.address)
    succeed(game / "game", ECSD_SERVER=daemon.address)
    assert daemon.ctl("query", "--count", "--where", "Position.z == 2").strip() == "100000"
