"""Everything here uses the package as it is installed in `project`."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import conformance
from daemons import ROOT, WAIT, Daemon, program, replica_of, with_replica

HERE = Path(__file__).parent
PACKAGE = ROOT / "client/typescript"


@pytest.fixture(scope="module")
def driver(project):
    with conformance.Driver(["node", shutil.copy(HERE / "driver.js", project)]) as driver:
        yield driver


@pytest.mark.parametrize("scheme", ["", "ws:"])
@pytest.mark.parametrize("scenario", conformance.SCENARIOS, ids=str)
def test_the_client_conforms(scenario, scheme, driver):
    conformance.play(scenario, driver, scheme)


@pytest.mark.parametrize("file", sorted(HERE.glob("*.test.js")), ids=lambda path: path.name)
def test_in_javascript(file, project):
    (project / "ecsd.js").write_text('export * from "ecsd";')
    environment = os.environ | {"ECSD_NPM_PROJECT": str(project)}
    subprocess.run(["node", "--test-reporter=spec", file], env=environment, check=True, timeout=300)


def test_the_manual_passes_the_type_checker_and_prints_what_it_says(project, tmp_path):
    page = (ROOT / "docs/reference/typescript-client.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"^```ts\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    runnable = with_replica(code, "process.env.REPLICA")
    declared = "declare const process: { env: { REPLICA: string } };\n"
    (project / "manual.ts").write_text(declared + runnable, encoding="utf-8")
    shutil.copy(HERE / "mistakes.ts", project)
    tsc = [PACKAGE / "node_modules/.bin/tsc", "--strict", "--skipDefaultLibCheck"]
    flags = ["--module", "nodenext", "--target", "es2022", "--lib", "es2022,dom"]
    subprocess.run([*tsc, *flags, "manual.ts", "mistakes.ts"], cwd=project, check=True)

    daemon = Daemon(f"unix:{tmp_path}/socket", "--data", tmp_path / "world")
    try:
        daemon.ctl("define", ROOT / "samples/trails.fbs")
        environment = {"PATH": os.environ["PATH"], "ECSD_SERVER": daemon.address}
        with replica_of(daemon) as replica:
            environment["REPLICA"] = replica.address
            printed = subprocess.check_output(
                ["node", project / "manual.js"], env=environment, text=True, timeout=WAIT
            )
    finally:
        daemon.stop()
    shown = re.findall(r"console\.log\(.*; // (.*)", code)
    assert printed.splitlines() == shown
    assert shown


def test_the_package_has_the_daemons_version(project):
    version = json.loads((project / "node_modules/ecsd/package.json").read_text())["version"]
    printed = subprocess.check_output([program("ecsd"), "--version"], text=True)
    assert printed.split()[1] == version
