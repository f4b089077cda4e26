import contextlib
import re

import pytest

import wire
from daemons import ROOT
from meaning import Meaning
from recordings import RECORDINGS, serving_conversation
from schema_text import declarations

CONVERSATIONS = [path for folder in RECORDINGS for path in sorted(folder.glob("wire/*.jsonl"))]


@pytest.mark.parametrize("path", CONVERSATIONS, ids=lambda path: f"{path.parts[-3]}-{path.stem}")
def test_recorded_requests_get_replies_that_mean_the_same(path, cleanup):
    recording, how = path.parents[1], path.stem.split("-")[0]
    schema = recording / "protocol.fbs"
    daemon = cleanup.enter_context(serving_conversation(recording, path.stem))
    link = cleanup.enter_context(contextlib.closing(wire.Link(schema, daemon.address)))
    then, now = Meaning(is_replay=how == "replay"), Meaning(is_replay=how == "replay")
    for about, client, server in wire.read_turns(path):
        sent, recorded = wire.messages(schema, client), wire.messages(schema, server)
        _, received = link.exchange(client, len(recorded))
        assert now.of(sent, received) == then.of(sent, recorded), about


def members_in(value):
    """Each key of some JSON, with its value if that is text."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key, item if isinstance(item, str) else None
            yield from members_in(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from members_in(item)


def test_the_conversations_use_every_kind_and_field_name_of_the_protocol():
    used = set()
    for path in CONVERSATIONS:
        stream = b"".join(client + server for _, client, server in wire.read_turns(path))
        for frame in wire.split(stream):
            kind, body = wire.decode(path.parents[1] / "protocol.fbs", frame)
            used.update(members_in({"body_type": kind, "body": body}))

    schema = declarations((ROOT / "schema/protocol.fbs").read_text())
    holders = {
        "Body": "body_type",
        "Action": "action_type",
        "Target": "target_type",
        "Detail": "detail_type",
        "Output": "output_type",
        "WatchEvent": "event",
        "ComponentKind": "kind",
        "TableFieldKind": "kind",
        "CollectionKind": "collection",
        "FieldType": "type",
    }
    assert {name for name, (keyword, _) in schema.items() if keyword == "union"} <= holders.keys()
    assert {
        (key, each) for name, key in holders.items() for each in schema[name][1]
    } - used == set()
    tables = [members for keyword, members in schema.values() if keyword == "table"]
    fields = {re.match(r"\w+", member)[0] for members in tables for member in members}
    assert fields - {key for key, _ in used} == set()
