import json
import re
import shutil
import struct

import pytest

import wire
from daemons import ROOT
from recorded_cluster import stream_in
from recordings import RECORDINGS, comparable, expected, json_lines, kept, run, serving
from stored_operations import kinds_of, nodes_of
from stored_records import framed, records

UNREADABLE, CHANGE = 0, 1
# A request that writes only sampled values has no operation.
END_OF_LIST = 0


def pinned(recording, key):
    return json.loads((recording / "expected/index.json").read_text())[key]


@pytest.mark.parametrize("name", ["world", "fork", "backup"])
def test_a_directory_verifies_and_is_served_with_its_content(recording, name):
    ending = pinned(recording, "endings")[name]
    assert run("ecsd", "replay", recording / name, "--verify").splitlines()[-1] == ending
    with serving(recording / name) as daemon:
        assert daemon.ctl("hash").strip() == ending.split()[-1]
        then = comparable(expected(recording, f"export-{name}"))
        assert kept(comparable(json_lines(daemon.ctl("export"))), then) == then
        then = expected(recording, f"describe-{name}")
        assert kept(json_lines(daemon.ctl("describe")), then) == then
        # It can still be written to, and no handle is issued again.
        journal = expected(recording, "journal") if name == "world" else []
        assert not {line.get("entity") for line in journal} & set(
            daemon.ctl("spawn", "--count", 100).split()
        )


def test_the_journal_alone_leads_to_the_same_world(recording, tmp_path):
    copy = tmp_path / "world"
    shutil.copytree(
        recording / "world", copy, ignore=shutil.ignore_patterns("snapshot-*", "kept-*")
    )
    with serving(copy) as daemon:
        assert daemon.ctl("hash").strip() == pinned(recording, "endings")["world"].split()[-1]


def test_every_moment_has_its_hash(recording):
    for moment, ending in pinned(recording, "moments").items():
        start = [] if moment[0].isalpha() else ["--since", 0]
        lines = run("ecsd", "replay", recording / "world", *start, "--until", moment).splitlines()
        assert lines[-1] == ending


def test_the_debugger_still_prints_each_key_and_value(recording):
    for name, (command, *arguments) in pinned(recording, "listings").items():
        now = json_lines(run("ecsd", command, recording / "world", *arguments, "--json"))
        then = expected(recording, name)
        for line in now + then:
            # These are phrases for a person.
            if "changes" in line:
                line["changes"] = bool(line["changes"])
        assert kept(now, then) == then, name


def first_operation(change):
    has_token = change.startswith(b"\xff" * 4)
    offset = 8 + struct.unpack_from("<I", change, 4)[0] if has_token else 0
    # The rest of the origin is three texts, the first two followed by 16 bytes.
    for gap in 16, 16, 0:
        offset += 4 + struct.unpack_from("<I", change, offset)[0] + gap
    return change[offset:]


def members_of(enum, header):
    source = re.sub(r"//.*", "", (ROOT / header).read_text())
    body = re.search(rf"enum class {enum} :[^{{]*\{{([^}}]*)\}}", source)[1]
    members, number = {}, 0
    for name, given in re.findall(r"(\w+)(?: = (\d+))?,", body):
        members[name] = number = int(given or number + 1)
    return members


def recorded_records():
    return [
        each for folder in RECORDINGS for path in folder.glob("world/*") for each in records(path)
    ]


def clusters_records():
    found = []
    for folder in RECORDINGS:
        for path in folder.glob("member/ecsd.member"):
            found += framed(path.read_bytes())
        for path in folder.glob("cluster/*.jsonl"):
            ((_, *sides),) = wire.read_turns(path)
            found += [each for side in sides for each in stream_in(folder / "protocol.fbs", side)]
    return found


def test_the_directories_and_streams_have_every_kind_of_record_and_operation():
    found = recorded_records()
    kinds = {kind for kind, _ in found + clusters_records()}
    named = members_of("RecordKind", "server/journal/files/format.hpp")
    assert kinds == set(named.values()) - {UNREADABLE}
    starts = [kinds_of(first_operation(payload)) for kind, payload in found if kind == CHANGE]
    operations = members_of("Kind", "server/records/operation.hpp")
    # A revive follows its spawns, so only the listing shows it.
    firsts = {kind for start in starts for kind in start}
    assert firsts == {END_OF_LIST, *operations.values()} - {operations["revive"]}
    in_cascades = {operations[name] for name in ("despawn", "remove", "set", "edit")}
    assert {start[-1] for start in starts if len(start) > 1} == in_cascades

    lines = [line for folder in RECORDINGS for line in expected(folder, "journal")]
    edits = {"push", "oldest", "newest", "trim", "set_at", "insert", "erase_at", "erase_value"}
    assert edits | {"revive"} <= {line.get("end", line["kind"]) for line in lines}


def test_the_stored_updates_have_every_kind_of_node_that_a_journal_keeps():
    changes = [payload for kind, payload in recorded_records() if kind == CHANGE]
    nodes = [node for change in changes for node in nodes_of(first_operation(change))]
    # These belong to reads, or make the journal keep an update as values.
    never_stored = {
        "Op": """per_target alive add_to subtract_from under candidates nearest
            ascending descending group count sum least greatest average""",
        "Type": "",
        "Source": "document entity name ttl",
    }
    for place, (enum, names) in enumerate(never_stored.items()):
        used = {node[place] for node in nodes}
        members = members_of(enum, "schema/expressions/expression.hpp")
        assert {name for name in members if members[name] not in used} == set(names.split())
