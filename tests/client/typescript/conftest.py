import json
import shutil
import subprocess

import pytest

from daemons import ROOT

PACKAGE = ROOT / "client/typescript"


def npm(folder, *words):
    command = ["npm", *words, "--offline", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(command, cwd=folder, check=True)


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A user's project, outside the checkout, with the packed package installed in it."""
    # A copy is built, since the linter may be reading the checkout's.
    source = tmp_path_factory.mktemp("source")
    package = source / "client/typescript"
    made = shutil.ignore_patterns("node_modules", "dist", "wire.ts")
    shutil.copytree(PACKAGE, package, ignore=made)
    (source / "schema").symlink_to(ROOT / "schema")
    (package / "node_modules").symlink_to(PACKAGE / "node_modules")
    folder = tmp_path_factory.mktemp("project")
    npm(package, "pack", "--pack-destination", folder)

    # Local copies stand in for the registry, but only of what the package says that it needs.
    needs = json.loads((PACKAGE / "package.json").read_text())["dependencies"]
    packages = [*folder.glob("ecsd-*.tgz"), *(PACKAGE / "node_modules" / name for name in needs)]
    (folder / "package.json").write_text('{"type": "module"}')
    npm(folder, "install", "--install-links", "--ignore-scripts", *packages)
    return folder
