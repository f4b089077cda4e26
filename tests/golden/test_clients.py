"""Today's clients against an earlier server's frames, and against a later one's."""

import collections
import contextlib
import json
import subprocess

import pytest

import ecsd
import wire
from daemons import program
from recorded_server import RecordedServer
from recordings import RECORDINGS, comparable, expected, json_lines, kept

WATCH = ["watch", "--with", "Health", "--updates", "1"]


def ctl(server, *arguments):
    command = [program("ecsctl"), "--server", server.address, "--json", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def use_from_python(server):
    with ecsd.connect(server.address) as world:
        digest, names = world.hash(), [each.name for each in world.components()]
        with world.watch("Health") as watch:
            return digest, names, len(next(watch).added)


def test_the_clients_read_what_a_recorded_server_sent(recording, cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(recording)))
    entities = comparable(expected(recording, "export-world"))
    components = expected(recording, "describe-world")
    hurt = [row for row in entities if row["components"].get("gold.Health", {}).get("hp", 50) < 50]

    assert kept(comparable(json_lines(ctl(server, "export").stdout)), entities) == entities
    assert kept(json_lines(ctl(server, "describe").stdout), components) == components
    assert json.loads(ctl(server, "stats").stdout)["entities"] == len(entities)
    events = json_lines(ctl(server, *WATCH).stdout)
    added = {line["entity"] for line in events if line["event"] == "added"}
    assert added == {row["entity"] for row in hurt}

    digest, described, count = use_from_python(server)
    assert digest == ctl(server, "hash").stdout.strip()
    assert (len(described), count) == (len(components), len(hurt))
    with ecsd.connect(server.address) as world:
        assert world.stats()["entities"] == len(entities)


def test_ecsctl_tells_what_a_server_of_the_first_release_would_ignore(cleanup, tmp_path):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    schema = tmp_path / "new.fbs"
    schema.write_text(
        """include "ecsd.fbs"; enum E : byte (ecsd_renamed: "A -> B") { B }
        struct S { e: E (key); } table T { v: [S]; }"""
    )
    defined = ctl(server, "define", "--dry-run", schema)
    assert defined.returncode == 0
    assert "too old to sort the keyed vectors of T" in defined.stderr
    migrated = ctl(server, "define", "--migrate", "--allow-loss", schema)
    assert migrated.returncode == 1
    assert "too old to rename" in migrated.stderr


@pytest.mark.parametrize(
    "declaration",
    ["struct S { n: int (ecsd_unique); }", 'struct S (ecsd_sampled: "1s") { n: int; }'],
)
def test_ecsctl_defines_nothing_that_the_first_release_would_drop(declaration, cleanup, tmp_path):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    schema = tmp_path / "new.fbs"
    schema.write_text(f'include "ecsd.fbs"; {declaration}')
    for flags in [], ["--migrate"], ["--dry-run"]:
        done = ctl(server, "define", *flags, schema)
        assert (done.returncode, "too old to" in done.stderr) == (1, True)


def test_python_sends_no_rename_that_a_server_of_the_first_release_would_ignore(cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    renamed = ecsd.schema.struct("S", {"e": ecsd.schema.enum("E", ["B"], renamed={"A": "B"})})
    too_old = pytest.raises(ecsd.UnsupportedFeatureError, match="too old to rename")
    with ecsd.connect(server.address) as world, too_old:
        world.migrate(renamed, allow_loss=True)


def test_python_asks_for_no_rule_that_a_server_of_the_first_release_would_ignore(cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    world = cleanup.enter_context(ecsd.connect(server.address))
    spot = ecsd.schema.struct("Spot", {"x": "f4", "y": "f4"}, spatial="x,y")
    for ask in [
        lambda: world.define(ecsd.schema.text("Email", unique=True)),
        lambda: world.migrate(spot),
        lambda: world.get_many("hero", dependents=True),
    ]:
        with pytest.raises(ecsd.UnsupportedFeatureError, match="too old to"):
            ask()


def test_python_expects_no_value_that_a_server_of_the_first_release_would_ignore(cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    too_old = pytest.raises(ecsd.UnsupportedFeatureError, match="too old to check")
    with ecsd.connect(server.address) as world, too_old:
        world.expect_values("hero")


def test_python_asks_no_question_that_a_server_of_the_first_release_would_misread(cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    world = cleanup.enter_context(ecsd.connect(server.address))
    for ask in [
        lambda: world.count(where="Health.hp < $least", params={"least": 1}),
        lambda: world.query(order_by="Health.hp"),
        lambda: world.query(explain=True),
        lambda: world.aggregate("count()"),
    ]:
        with pytest.raises(ecsd.UnsupportedFeatureError, match="too old to take parameters"):
            ask()
    with pytest.raises(ecsd.UnsupportedFeatureError, match="too old to order a watch"):
        world.watch("Health", order_by="Health.hp", limit=1)
    with world.watch("Health", where="Health.hp < 50", params={}) as watch:
        with pytest.raises(ecsd.UnsupportedFeatureError, match="too old to change a watch"):
            watch.set_params({})
        assert next(watch).position.epoch == world.position.epoch


def test_python_never_takes_the_present_of_the_first_release_for_the_past(cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(RECORDINGS[0])))
    world = cleanup.enter_context(ecsd.connect(server.address))

    def send_a_batch():
        with world.batch(journal_all=True) as batch:
            batch.spawn()

    for ask, words in [
        (lambda: world.define(ecsd.schema.struct("S", {"x": "f4"}, sampled="1s")), "sample"),
        (send_a_batch, "sample"),
        (lambda: world.journal_all().__enter__(), "sample"),
        (lambda: world.restore("hero", "1h"), "restore"),
        (lambda: world.unmark("calm"), "drop a mark"),
        (lambda: world.at("1h"), "read the past"),
        (lambda: world.history("hero"), "read the past"),
        (world.journal, "read the past"),
        (world.feed, "read the past"),
        (lambda: world.diff(0, 1), "read the past"),
        (lambda: world.find("Health"), "read the past"),
    ]:
        with pytest.raises(ecsd.UnsupportedFeatureError, match=f"too old to {words}"):
            ask()


@pytest.mark.parametrize("recording", RECORDINGS[1:], ids=lambda folder: folder.name)
def test_python_reads_recorded_groups(recording, cleanup):
    server = cleanup.enter_context(contextlib.closing(RecordedServer(recording)))
    rows = expected(recording, "export-world")
    labels = [row["components"].get("gold.Label", {}).get("text") for row in rows]
    with ecsd.connect(server.address) as world:
        groups = world.aggregate("count() as n", by="Label as label")
    assert {each.get("label"): each["n"] for each in groups} == collections.Counter(labels)


class LaterServer(RecordedServer):
    """Its schema has a member `Later` in each enum and union, and a field `later` in `Reply`."""

    def __init__(self, folder):
        super().__init__(RECORDINGS[-1])
        text = self._schema.read_text().replace("recalled: bool;", "recalled: bool; later: int;")
        for name in "Body", "Output", "WatchEvent", "ComponentKind", "FieldType", "ErrorCode":
            keyword = "union" if name in ("Body", "Output") else "enum"
            end = text.index("}", text.index(f"{keyword} {name} "))
            text = text[:end].rstrip(", \n") + ", Later" + text[end:]
        self.later = folder / "later.fbs"
        self.later.write_text(text + "table Later {}")

    @contextlib.contextmanager
    def changing(self, topic, index=0):
        kind, body = wire.decode(self._schema, self.answers[topic][index])
        yield body
        self.answers[topic][index] = wire.encode(self.later, kind, body)


@pytest.fixture
def later(tmp_path):
    with contextlib.closing(LaterServer(tmp_path)) as server:
        yield server


def test_the_clients_pass_over_what_may_come_unasked(later):
    before = use_from_python(later)
    with later.changing("Hello") as welcome:
        welcome["features"].append("later")
    with later.changing("Hash") as reply:
        reply["later"] = 1
        reply["results"].insert(0, {"output_type": "Later", "output": {}})
    assert use_from_python(later) == before
    assert ctl(later, "hash").stdout.strip() == before[0]


def test_the_clients_take_an_unknown_error_code_as_a_refusal(later):
    with later.changing("Hash") as reply:
        reply |= {"results": [], "error": {"code": "Later", "message": "not today"}}
    with pytest.raises(ecsd.Error, match="not today"):
        use_from_python(later)
    done = ctl(later, "hash")
    assert (done.returncode, "not today" in done.stderr) == (1, True)


@pytest.mark.parametrize("unknown", ["version", "message", "event", "kind", "type"])
def test_the_clients_stop_at_what_may_not_come_unasked(later, unknown):
    arguments, error, words = ["describe"], ecsd.MalformedError, "unknown"
    if unknown == "version":
        error, words = ecsd.UnsupportedVersionError, "version 2"
        with later.changing("Hello") as welcome:
            welcome["version"] = 2
    elif unknown == "message":
        words = "a kind of message"
        later.answers["Hello"].append(wire.encode(later.later, "Later", {}))
    elif unknown == "event":
        arguments = WATCH
        with later.changing("Watch", 1) as update:
            update["parts"].append(update["parts"][0] | {"event": "Later"})
    else:
        with later.changing("Describe") as reply:
            first = reply["results"][0]["output"]["components"][0]
            (first if unknown == "kind" else first["structs"][0]["fields"][0])[unknown] = "Later"

    with pytest.raises(error, match=words):
        use_from_python(later)
    done = ctl(later, *arguments)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert words in done.stderr


def test_a_write_whose_reply_cannot_be_read_has_an_unknown_outcome(later):
    with later.changing("Hash") as reply:
        reply |= {"results": [], "more": True}
    later.answers["Spawn"] = [*later.answers["Hash"], wire.encode(later.later, "Later", {})]
    unknown = pytest.raises(ecsd.OutcomeUnknownError, match="a kind of message")
    with ecsd.connect(later.address) as world, unknown:
        world.spawn()
