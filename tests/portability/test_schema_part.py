"""The client is built from the folders of schema/ that it uses, and from nothing else."""

import re

from daemons import ROOT

SCHEMA = ROOT / "schema"
[LISTED] = re.findall(
    r"set\(ecsd_client_schema ([a-z ]+)\)", (SCHEMA / "CMakeLists.txt").read_text()
)
BUILT = {file for folder in LISTED.split() for file in (SCHEMA / folder).glob("*.[ch]pp")}


def reached_from(files):
    """Through includes, and from each header to the source of the same name."""
    reached, waiting = set(), list(files)
    while waiting:
        for name in re.findall(r'#include "(.*)"', waiting.pop().read_text()):
            for file in SCHEMA / name, (SCHEMA / name).with_suffix(".cpp"):
                if file.exists() and file not in reached:
                    reached.add(file)
                    waiting.append(file)
    return reached


def used():
    # A source with no header of its own holds part of a public header, or of a neighbour's.
    parts = {file for file in BUILT if not file.with_suffix(".hpp").exists()}
    return parts | reached_from([*parts, *(ROOT / "client/cpp").rglob("*.[ch]pp")])


def test_the_client_includes_nothing_from_another_folder():
    assert used() - BUILT == set()


def test_its_folders_compile_nothing_that_only_the_programs_use():
    assert {file for file in BUILT - used() if file.suffix == ".cpp"} == set()
