import subprocess

import pytest

from daemons import ROOT
from recordings import RECORDINGS
from schema_text import breaks, declarations

PROTOCOL = ROOT / "schema/protocol.fbs"


@pytest.mark.parametrize("name", ["protocol.fbs", "ecsd.fbs"])
def test_a_schema_has_only_been_appended_to(recording, name):
    old, new = recording / name, ROOT / "schema" / name
    subprocess.run(["flatc", "--no-warnings", "--conform", old, new], check=True)
    assert breaks(old.read_text(), new.read_text()) == []


@pytest.mark.parametrize(
    ("before", "after", "broken"),
    [
        ("table Taken { id: uint; updates: uint;", "{} more: bool;", []),
        ("Expired, Unmatched", "{}, Moved", []),
        ("struct Id { high: ulong; low: ulong;", "{} more: ulong;", ["Id"]),
        ("struct Id", "{} (force_align: 16)", ["Id"]),
        ("table Unwatch { id: uint;", "{} why: string (required);", ["Unwatch"]),
        ("table Unwatch { id: uint;", "table Unwatch {{", ["Unwatch"]),
        ("table Unwatch { id: uint;", "table Unwatch {{ watch: uint;", ["Unwatch"]),
        ("Expired, Unmatched", "Expired", ["WatchEvent"]),
        ('"ECSD"', '"ECS2"', ['file_identifier "ECSD"']),
    ],
)
def test_the_changes_that_flatc_lets_pass_are_found(before, after, broken):
    old = (RECORDINGS[0] / "protocol.fbs").read_text()
    assert old.count(before) == 1
    assert breaks(old, old.replace(before, after.format(before))) == broken


def test_no_type_hides_one_that_generated_rust_needs():
    prelude = {"Result", "Option", "Box", "Vec", "String", "Default"}
    assert not prelude & declarations(PROTOCOL.read_text()).keys()
