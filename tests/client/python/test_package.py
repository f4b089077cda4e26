import ast
import os
import shutil
import subprocess
import sys

import pytest

import ecsd
from daemons import ROOT

PACKAGE = ROOT / "client/python"


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_generated_code_is_current(tmp_path):
    if not shutil.which("flatc") or run("flatc", "--version").split()[-1] != "2.0.8":
        pytest.skip("the committed code is that of flatc 2.0.8")
    run("flatc", "--python", "--gen-onefile", "-o", tmp_path, ROOT / "schema/protocol.fbs")
    name = "protocol_generated.py"
    current = (tmp_path / name).read_bytes() == (PACKAGE / "ecsd/_generated" / name).read_bytes()
    assert current, "run flatc as docs/reference/python-client.md says"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_package_runs_the_benchmark_loop(source, world, daemon, tmp_path):
    repository, site = tmp_path / "repository", tmp_path / "site"
    litter = shutil.ignore_patterns("build", "*.egg-info", "__pycache__", ".*")
    shutil.copytree(PACKAGE, repository / "client/python", ignore=litter)
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--no-cache-dir"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    if source == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, repository / "client/python")
        (requirement,) = tmp_path.glob(f"ecsd-{ecsd.__version__}-py3-none-any.whl")
    else:
        git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add the package"]):
            run(*git, *command)
        requirement = f"git+{repository.as_uri()}#subdirectory=client/python"
    run(*pip, "install", *offline, "--no-compile", "--target", site, requirement)
    assert (site / "ecsd/py.typed").exists()

    hero = world.spawn("Position", Velocity={"x": 60})
    script = ROOT / "tests/bench/language_scenarios/python_loop.py"
    loop = [sys.executable, script, daemon.address, "2", "0.5"]
    output = run(*loop, env=os.environ | {"PYTHONPATH": str(site)})
    assert [float(line) > 0 for line in output.splitlines()] == [True, True]
    assert world.get(hero)["Position"]["x"] == 60


def test_the_manual_runs_and_prints_what_it_says(follow_manual):
    pytest.importorskip("pandas")
    follow_manual("python-client.md", replica=True)


def test_imports_point_one_way():
    layers = ["_generated", "_protocol", "_data", "_tables", "_transport", "_results", "_commands"]
    layers += ["schema", "events", "_past", "_world", "__init__"]
    for file in (PACKAGE / "ecsd").rglob("*.py"):
        parts = file.relative_to(PACKAGE / "ecsd").with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [each.name for each in node.names]:
                    assert layers.index(name.split(".")[0]) < layers.index(parts[0]), (file, name)
