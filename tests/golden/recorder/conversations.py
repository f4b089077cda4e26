"""Requests to copies of the recorded world. None names a handle or id that a server may choose."""

import contextlib

import wire
from recordings import ADVERTISED, READ_TOKEN, WARDEN_TOKEN, serving_conversation

from .searches import searches
from .speaker import Speaker, command, given, named, packed, strings, union

HERO, STALE = {"slot": 0, "generation": 1}, {"slot": 2, "generation": 1}
PENDING = 0xFFFFFFFE
EVERYTHING = {"others": True, "names": True, "ttls": True}


def listed(*handles):
    return union("target", "HandleList", handles=handles)


def read(s):
    s.ask("ping", features=["journal"])
    s.ask("hash", command("Hash"))
    stats = s.ask("stats", command("Stats"), command("Describe"))["results"][0]["output"]
    assert stats["history"]["free_bytes"] > 0
    assert stats["history"]["refuses_writes"] is False
    s.ask("query all", command("Query", selection=EVERYTHING), command("Describe"))
    selection = {
        "components": s.refs("Queue", "Health"),
        "optional": s.refs("Quest", "Enemy"),
        "ranges": [{"component": s.ref("Queue"), "first": -2, "count": 1}],
    }
    bosses = {"all_of": s.refs("Enemy"), "none_of": s.refs("Queue"), "condition": "Health.hp > 1"}
    s.ask(
        "get, count and expect",
        command("Describe", names=strings("gold.Health", "boss")),
        command("Get", named("Zoë", "chief", "nobody", "hero"), selection=selection, skip=True),
        command("Query", filter=bosses, offset=1, limit=5),
        command("Expect", named("chief"), filter=bosses),
        command("ExpectCount", filter=bosses, at_least=2, at_most=2),
    )


def number(value):
    return {"type": "Int32", "data": packed("i", value)}


def question(s):
    def ask(about, *commands):
        s.ask(about, *commands, features=["queries"])

    ask(
        "aggregate",
        command(
            "Aggregate",
            by="Label as label",
            aggregates="""count() as n, sum(Health.max) as max, avg(Health.hp), min(Rank.side),
                max(Link.to), max(Numbers.u64), count(Enemy)""",
        ),
    )
    nobody = {"condition": "Health.hp > Health.max"}
    ask(
        "aggregate nothing",
        command("Aggregate", filter=nobody, aggregates="count(), min(Label)", explain=True),
        command("Aggregate", filter=nobody, by="Label", aggregates="count()"),
    )
    known = {"condition": "@name in $names or Link.to->Health.hp > $least or not alive($who)"}
    order = "Health.max * $least desc, @name desc"
    values = {
        "names": {"text": True, "list": True, **strings("hero", "chief", "")},
        "least": number(1),
        "who": {"type": "Handle", "data": packed("2I", *HERO.values())},
    }
    labelled = {"condition": "Label != $typed and distance(Position, $spot) < 1000"}
    ask(
        "order and explain",
        given(
            command("Query", filter=known, order_by=order, selection=EVERYTHING, explain=True),
            **values,
        ),
        command("Query", order_by="@entity desc", selection={}, offset=1, limit=3),
        given(
            command("Query", filter=labelled),
            typed=number(7) | {"as_typed": "7"},
            spot={"type": "Float64", "list": True, "data": packed("2d", 0.5, -1)},
        ),
    )
    both = named("hero", "chief")
    ask(
        "update with a value for each target, and through a handle",
        given(
            command("Update", both, assignments="Position = $spots"),
            spots={"type": "Float32", "list": True, "width": 2, "data": packed("4f", 1, 2, 3, 4)},
        ),
        given(
            command("Update", named("Zoë"), assignments="Link.to->Health.max += $n"), n=number(2)
        ),
        command("Get", both, selection={"components": s.refs("Position", "Health")}),
    )


def write(s):
    link = s.column("Link", "4I", 1, PENDING, 0, PENDING)
    labels = {"component": s.ref("Label"), **strings("", "é")}
    fields = {"names": strings("a", "b"), "ttls_us": [-1, 10**12], "from_template": s.ref("Boss")}
    spawned = union("target", "SpawnRange", first=0, count=2)
    trail = s.column("Trail", "3h", 7, 8, 9, uniform=True, capacities=[2, 5])
    selection = {"components": s.refs("Health", "Label", "Trail", "Quest"), "ttls": True}
    first = s.request(command("Spawn", count=2, columns=[link, labels], **fields), more=True)
    s.number -= 1
    last = s.request(
        command("Set", spawned, columns=[s.column("Health", "2i", 5, 6, field="hp"), trail]),
        command("Update", listed({"slot": 1, "generation": PENDING}), assignments="Health.hp *= 7"),
        command("Expect", named("a"), filter={"condition": 'Link.to == "b"'}),
        command("Rename", spawned, names=strings("b", "a")),
        command("Get", named("a", "b"), selection=selection),
        note="in two frames",
    )
    assert "error" not in s.say("spawn and set", first, last)[0]
    s.ask(
        "expect values and names",
        command("Set", named("a"), columns=[s.column("Queue", "3I", 1, 2, 3, uniform=True)]),
        command(
            "Expect",
            named("a"),
            columns=[s.column("Queue", "I", 3, uniform=True)],
            ranges=[{"component": s.ref("Queue"), "first": -1, "count": 1}],
            names=strings("a"),
        ),
        features=["expect_values"],
    )
    both, queue = named("hero", "Zoë"), s.ref("Queue")
    s.ask(
        "edit collections",
        command("Push", both, column=s.column("Queue", "4I", 1, 2, 3, 4, uniform=True), keep=6),
        command("Pop", both, component=queue, count=2, newest=True),
        command("SetAt", both, column=s.column("Queue", "2I", 50, 60), indexes=[0, -1]),
        command("EraseValue", both, column=s.column("Queue", "I", 60, uniform=True), skip=True),
        command("EraseAt", named("hero"), component=queue, indexes=[1]),
        command("Trim", both, component=queue, lengths=[2, 1]),
        command("Get", both, selection={"components": [queue]}),
    )
    s.ask(
        "insert",
        command("Insert", both, column=s.column("Queue", "2I", 70, 80), indexes=[1, -1]),
        command("Get", both, selection={"components": [queue]}),
        features=["insert"],
    )
    # The root's offset, a vtable, a table, and then its vector, which holds 9 and -3.
    pins = s.column("Pins", "I4HiII2i", 12, 6, 8, 4, 0, 8, 4, 2, 9, -3, uniform=True)
    s.ask(
        "write a keyed vector out of order",
        command("Set", named("hero"), columns=[pins]),
        command("Get", named("hero"), selection={"components": s.refs("Pins")}),
    )
    linked = union("target", "Filter", all_of=s.refs("Link", "Enemy"), none_of=s.refs("Rank"))
    s.ask(
        "remove and despawn",
        command("Remove", listed(STALE, HERO), components=s.refs("Bag", "Enemy"), skip=True),
        command("SetTtl", named("Zoë"), ttls_us=[-1]),
        command("Despawn", linked),
        command("Hash"),
    )
    crowd = s.column("Health", "2i", 4242, 4242, uniform=True)
    query = {"filter": {"condition": "Health.hp == 4242"}, "handle_runs": True}
    results = s.ask(
        "read handles as runs",
        command("Spawn", count=200, columns=[crowd]),
        command("Query", selection={"components": s.refs("Health")}, **query),
    )["results"]
    assert results[1]["output"]["handle_runs"]


def refuse(s):
    old = {"components": [{"id": s.ref("Health")["id"], "revision": 9}]}
    full = s.column("Slots", "2B", 1, 1, uniform=True)
    for code, refused in {
        "StaleHandle": command("Despawn", listed(STALE)),
        "NullHandle": command("Despawn", listed({"slot": 0, "generation": 0})),
        "UnissuedHandle": command("Despawn", listed({"slot": 10**6, "generation": 1})),
        "UnknownName": command("Despawn", named("nobody")),
        "NameTaken": command("Spawn", count=1, names=strings("hero")),
        "UnknownComponent": command("Describe", names=strings("Doomed")),
        "MissingComponent": command("Pop", named("chief"), component=s.ref("Queue")),
        "NoElement": command("Pop", named("hero"), component=s.ref("Queue"), count=99),
        "CollectionFull": command("Push", named("hero"), column=full),
        "SchemaChanged": command("Query", selection=old),
        "InvalidArgument": command("Set", named("hero"), columns=[s.column("Health", "i", 1)]),
        "InvalidExpression": command("Query", filter={"condition": "Health.hp <"}),
        "ExpectationFailed": command("ExpectCount", at_most=0),
        "DefinitionConflict": command("Define", components=[{"name": "gold.Health"}]),
        "DataLoss": command("Migrate", undefine=strings("Friends")),
        "DuplicateKey": command("Spawn", count=1, columns=[s.column("Login", "Qf4x", 7, 0)]),
        "OutOfBounds": command("Update", named("keeper"), assignments="Login.luck += 1"),
        "DanglingReference": command(
            "Set", named("hero"), columns=[s.column("Aim", "2I", *STALE.values())]
        ),
        "StillReferenced": command("Despawn", named("guild")),
    }.items():
        s.ask(code, command("Spawn", count=1), refused, refused=code)
    s.ask("a later feature", features=["no-such-feature"], refused="UnsupportedFeature")


def watch(s, position):
    hurt = union("target", "Filter", condition="Health.hp < $least")
    selection = {"components": s.refs("Health"), "optional": s.refs("Label"), "names": True}
    options = {"last_values": True, "interval_us": 1, "window": 4, "resume": position}
    watching = given(command("Watch", hurt, id=7, selection=selection, **options), least=number(50))
    s.ask("watch", watching, hears=2, features=["queries"])
    s.ask(
        "enter, change and leave",
        command("Spawn", count=2, names=strings("c", "d"), columns=[s.column("Health", "16x")]),
        command("Remove", named("hero"), components=s.refs("Label")),
        command("Rename", named("hero"), names=strings("heroine")),
        command("Update", named("Zoë"), assignments="Health.hp = 50"),
        hears=2,
    )
    s.say("taken", ("Taken", {"id": 7, "updates": 2}), hears=0)
    s.ask("despawn", command("Despawn", named("c")), hears=2)
    s.ask("expire", command("SetTtl", named("d"), ttls_us=[1]), hears=2)
    s.ask("unwatch", command("Unwatch", id=7), command("Unwatch", id=8))


def rank(s):
    first = {"order_by": "Health.max * $sign, @name", "limit": 2}
    selection = {"components": s.refs("Health"), "names": True}
    board = command("Watch", union("target", "Filter"), id=10, selection=selection, **first)
    ordered = {"features": ["queries", "watch_order"], "hears": 2}
    s.ask("watch the first", given(board, sign=number(-1)), **ordered)
    change = command("Spawn", count=1, columns=[s.column("Health", "2i", 1, 10**6)])
    s.ask("push one out", change, hears=2)
    turn = [given(command("Rewatch", id=each), sign=number(1)) for each in (10, 11)]
    s.ask("rewatch", *turn, features=["queries", "rewatch"], hears=2)
    s.ask("rewatch with no difference", turn[0], features=["queries", "rewatch"], hears=2)
    stats = s.ask("unwatch the first", command("Unwatch", id=10), command("Stats"))
    assert stats["results"][1]["output"]["watch_updates"] > 0


def cascade(s):
    """The dependents form a chain, so they can come in only one order."""
    selection = {"optional": s.refs("Inside"), "names": True}
    family = command("Get", named("keeper"), selection=selection, dependents=True)
    s.ask("get dependents", family, features=["relations"])
    below = 'under(Inside.parent, "keeper") or nearest(Spot, 5) == "keeper"'
    s.ask("under and nearest", command("Query", filter={"condition": below}, selection=selection))
    contents = union("target", "Filter", all_of=s.refs("Inside"))
    s.ask("watch contents", command("Watch", contents, id=9, selection=selection), hears=2)
    s.ask("cascade", command("Despawn", named("chest")), hears=2)
    s.ask("unwatch contents", command("Unwatch", id=9))


def migrate(s):
    health = s.description("Health")
    hp, most = health["structs"][-1]["fields"]
    fields = [
        hp | {"name": "points", "was": "hp"},
        most | {"name": "armor", "init_value": packed("i", 5)},
    ]
    struct = health["structs"][-1] | {"name": "gold.Life", "fields": fields}
    life = health | {"name": "gold.Life", "was": "gold.Health", "structs": [struct]}
    again = [s.description(name) for name in ("Numbers", "Quest", "Trail", "Unit")]
    s.ask("define", command("Define", components=[*again, {"name": "gold.New", "sparse": True}]))
    slots = s.description("Slots") | {"known_attributes": ["key", "hash", "flexbuffer"]}
    side = slots["enums"][0]
    *others, blue = side["values"]
    slots["enums"] = [side | {"values": [*others, blue | {"name": "Azure", "was": "Blue"}]}]
    change = {"components": [life, slots], "undefine": strings("Friends")}
    needs = {"features": ["field_attributes", "enum_renames"]}
    s.ask("plan", command("Migrate", **change, dry_run=True), **needs)
    s.ask("migrate", command("Migrate", **change, allow_loss=True), command("Hash"), **needs)
    unindexed = s.description("Spot") | {"attributes": [], "known_attributes": ["ecsd_spatial"]}
    s.ask("drop a rule", command("Migrate", components=[unindexed]), features=["field_attributes"])


def keep_history(s):
    s.ask("follow", command("ReadLog", first=1, tail=0, level="Error", follow=True))
    s.ask("write a line", command("WriteLog", level="Error", text="né"), hears=2)
    s.ask("read the log", command("ReadLog", level="Error"))
    s.ask("snapshot", command("Snapshot"))
    s.ask("mark", command("Mark", label="later", keep=True))
    plan = command("Restore", name="hero", moment="calm", dry_run=True)
    s.ask("plan a restore", plan, features=["restore"])
    s.ask("unmark", command("Unmark", label="calm"), features=["unmark"])
    s.ask("backup", command("Backup"))
    s.ask("read the backup", command("ReadBackup", file=0, offset=0))
    s.ask("read past its end", command("ReadBackup", file=0, offset=2**30))


def record_conversations(folder, retries):
    (folder / "wire").mkdir()

    @contextlib.contextmanager
    def conversation(name, **hello):
        with serving_conversation(folder, name) as daemon:
            speaker = Speaker(folder / "protocol.fbs", daemon.address)
            with contextlib.closing(speaker):
                speaker.hello(**hello)
                yield speaker
        wire.write_turns(folder / "wire" / f"{name}.jsonl", speaker.turns)

    resuming = retries[0][0]
    with conversation("live", features=["no-such-feature"]) as s:
        s.describe_all()
        for part in read, question, write, refuse:
            part(s)
        watch(s, {"epoch": 1, "sequence": 1})
        cascade(s)
        rank(s)
        migrate(s)
        keep_history(s)
        s.say("a second Hello", ("Hello", {"version": 1, "name": "again"}))
    with conversation("live-retries", **resuming) as s:
        for _, (kind, request) in retries:
            assert s.say("retry", (kind, request | {"retry": True}))[0]["recalled"]
        s.number = 14
        s.ask("out of order", command("Spawn", count=1), retry=True, refused="NotApplied")
    for name, search in searches(resuming["position"]).items():
        with conversation(f"live-{name}", past={"search": search}):
            pass
    with conversation("replay") as s:
        s.ask("seek", command("Seek", moment="save"), features=["replay"])
        s.ask("step", command("Step", count=-15))
        s.ask("hash", command("Hash"))
        s.ask("write", command("Spawn", count=1), refused="ReadOnly")
    with conversation("live-past", past={"at": "save"}) as s:
        s.ask("hash", command("Hash"))
        s.ask("step", command("Step", count=-1), features=["replay"])
        s.ask("write", command("Spawn", count=1), refused="ReadOnly")
    with conversation("guarded-reader", token=READ_TOKEN) as s:
        s.ask("write", command("Hash"), command("Spawn", count=1), refused="ReadOnly")
    with conversation("guarded-warden", token=WARDEN_TOKEN) as s:
        s.ask("get", command("Get", named("hero"), selection=EVERYTHING))
        s.ask("spawn", command("Spawn", count=1), refused="AccessDenied")
    with conversation("replica") as s:
        wait = {"not_before": resuming["position"], "features": ["not_before"]}
        s.ask("read no earlier than a position", command("Hash"), command("Stats"), **wait)
        s.ask("write", command("Spawn", count=1), refused="NotLeader")
    with conversation("live-followed") as s:
        ((_, said, _),) = wire.read_turns(folder / "cluster/join.jsonl")
        s.say("follow", wire.messages(folder / "protocol.fbs", said)[1])
    with conversation("founder", status_only=True) as s:
        s.ask("stats", command("Stats"))
        s.ask(
            "hand over to itself", command("Handover", successor=ADVERTISED), features=["cluster"]
        )
        s.ask("recover", command("Recover", allow_loss=True), refused="InvalidArgument")
        s.ask("hash", command("Hash"), refused="NotLeader")
    with conversation("lost-record", status_only=True) as s:
        s.ask("ask what a recovery may lose", command("Recover"), features=["cluster"])
        s.ask("stats", command("Stats"))
        s.ask("recover", command("Recover", allow_loss=True), features=["cluster"])
    for name, hello in {
        "lost-client": {},
        "guarded-stranger": {},
        "guarded-reader-of-the-past": {"token": READ_TOKEN, "past": {"at": "save"}},
        "live-no-such-moment": {"past": {"at": "never"}},
        "live-other-world": {"world": {"high": 1, "low": 1}},
        "live-other-history": {"position": {"epoch": 1, "sequence": 1}},
    }.items():
        with conversation(name, **hello):
            pass
