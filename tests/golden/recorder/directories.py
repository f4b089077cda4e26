"""Plays a history that uses every part of the file formats."""

import contextlib
import hashlib
import json
import tempfile
import time
from pathlib import Path

import numpy as np

import ecsd
from daemons import Daemon, until
from recordings import ANY_PORT, WARDEN_TOKEN, run

from .speaker import CLIENT_ID, Speaker, command, named, strings

NUMBERS = {
    **{"on": True, "i8": -128, "u8": 255, "i16": -32768, "u16": 65535, "i32": -7, "u32": 2**32 - 1},
    **{"i64": -(2**63), "u64": 2**64 - 1, "f32": "NaN", "f64": 1e-310, "side": "Red"},
    **{"mode": "Read Top", "at": {"x": -0.0}, "ends": [{"x": 0.1}, {"y": "Infinity"}]},
}
QUEST = {
    **{"title": "Rats", "maybe": 0.5, "side": "Red", "giver": "hero", "steps": ["find", "鍛冶屋"]},
    **{"thing_type": "Leaf", "thing": {"weight": 2}, "longs": [-1], "inner": {}},
    **{"things_type": ["Spot", "Word"], "things": [{"x": 1}, "hi"], "next": {"title": "Bats"}},
    "wares": [{"code": "torch", "extra": {"lit": [True, 0.5]}}, {"code": 7}],
}
EVERY_TEST = """Enemy and (Health.hp <= Health.max or Health.hp != 3 or Health.hp >= 400)
    and not Label == "x" and Label != "y" and Trail contains 2 and len(Trail) > 1
    and not Link.to == "hero" and not Bag contains (id == 7 and count < 2)"""
EVERY_TERM = "Health.hp = max(min(-Health.hp * -3 + 4 - 1, 400) / 2, 1); Position.x += 0.1"
EVERY_NEW_TEST = """Numbers.side in $sides and Label in $labels and Numbers.f64 in (1e-310, $dt)
    and starts_with(Label, $start) and length(Position - $spot) * 2 > len(Queue) - 10
    and Numbers.on == $on and not Friends contains $nobody"""
EVERY_NEW_TERM = """Position += normalize((3, Numbers.at.x + 4)) * $dt
    Numbers.f64 = dot(Position, $spot) + sqrt(abs(Numbers.i32)) + distance(Position, Numbers.at)
    Numbers.i16 = floor(Position.x) + ceil(Position.y) + round(clamp(Numbers.f64, -$big, 2.5))
    Numbers.side = if(Health.hp > 5, Blue, Numbers.side); Numbers.on = Label < $start"""
EXTENSION = {"Neutral, Red, Blue": "Neutral, Red, Blue, Green", '"max": 500': '"max": 600'}
MIGRATION = {
    "Neutral, Red, Blue, Green": "Neutral, Green, Blue, Red",
    "Old { level: int; side: Side; gone: short;": """Rank (was: "Old") {
        side: Side; points: byte (was: "level"); bonus: short (init: 5);""",
    "Burning (sparse) { rate: float": "Burning { rate: double",
    '"fixed_ring", capacity: 3': '"fixed_ring", capacity: 2',
    "table Selected (sparse) {}": "table Selected (sparse) { by: string; }",
    "Leaf { weight: double = -inf;": "Leaf { weight: double = -inf; veins: int (init: 3);",
    "who: ecsd_types.Handle;": 'who: ecsd_types.Handle (ecsd_relation: "clear");',
}


def populate(ctl):
    ctl("spawn", "--name", "hero", "--template", "Unit", "Health.hp=87", "--note", "tick=1 é")
    ctl("spawn", "--template", "Boss", "--count", 4)
    ctl("spawn", "--name", "Zoë", "--ttl", "3650d", "Link.to=hero", "Health", "Queue=[9]")
    ctl("set", "hero", f"Numbers={json.dumps(NUMBERS)}", f"Quest={json.dumps(QUEST)}")
    ctl(
        "set", "hero", "Selected", 'Burning={"rate":0.1}', "Doomed={}", "Item={}", 'Friends=["Zoë"]'
    )
    ctl("set", "hero", 'Old={"level":300,"side":"Red","gone":1}', 'Slots=["Red","Blue"]')
    ctl("set", "hero", "Numbers.ends[1].x=2", "Label=the brave", 'Bag=[{"id":7,"count":2}]')
    ctl("mark", "calm")


def edit(ctl):
    ctl("push", "hero", "Queue", *range(10))
    ctl("push", "--keep", 9, "hero", "Queue", 10)
    ctl("push", "hero", "Ring", *(json.dumps({"x": x}) for x in range(5)))
    ctl("pop", "hero", "Queue")
    ctl("pop", "--newest", "--count", 2, "hero", "Queue")
    ctl("trim", "hero", "Queue", 5)
    ctl("set", "hero", "Queue[-1]=99")
    ctl("erase", "hero", "Queue", "--index", 1)
    ctl("erase", "hero", "Queue", 6)
    ctl("insert", "hero", "Ring", "--index", -2, json.dumps({"x": 9}))
    ctl("mark", "--keep", "save")
    ctl("update", "hero", "Health.hp *= 0.5; Numbers.u8 += 1; Numbers.i64 /= 3")
    ctl("update", "--with", "Position", "--without", "Burning", "--where", EVERY_TEST, EVERY_TERM)
    ctl("update", "--with", "Burning", "Burning.rate *= 2")
    ctl("remove", "hero", "Item")
    ctl("rename", "1v1", "chief")
    ctl("despawn", "2v1", "4v1")
    ctl("ttl", "hero", "3650d")
    ctl("ttl", "hero", "none")
    ctl("spawn", "--name", "spark", "--ttl", "1ms", "Position")
    time.sleep(0.1)


def compute(world):
    """The journal keeps the last two updates as values, and the others as formulas."""
    params = {"sides": ["Red", "Blue"], "labels": ["the brave", "é"], "start": "the", "on": True}
    params |= {"dt": 0.016, "spot": np.array([1, -2], "f4"), "big": 2**64 - 1, "nobody": None}
    assert world.update(ecsd.Filter(where=EVERY_NEW_TEST), EVERY_NEW_TERM, params=params).count == 1
    world.update(["hero", "chief"], "Position *= $scale", params={"scale": 1.5})
    for other in "chief", "hero":
        world.update("Zoë", "Link.to = if(Link.to == $to, Link.to, $to)", params={"to": other})
    world.update("Zoë", "Link.to->Health.hp -= $damage", params={"damage": 3})
    world.update(["chief", "hero"], "Position.y = $each + Quest.reward", params={"each": [1, 2]})


def relate(world):
    """Each kind of operation follows a despawn as its cascade. Rival's handle is left stale."""
    guild = world.spawn(name="guild", Spot=(0, 0))
    keeper = world.spawn(
        name="keeper", Spot=(3, 4), Login=(7, 0.5), Email="é@example.org", Member=(guild,)
    )
    chest = world.spawn(name="chest", Inside=(keeper,))
    world.spawn(name="gem", Inside=(chest,))
    for field in "Riding", "Aim", "Rival":
        target = world.spawn()
        world.set(keeper, {field: (target,)})
        world.despawn(target)
    for collection in "Pets", "Seats":
        target = world.spawn()
        world.set(keeper, {collection: [target, guild, target]})
        world.despawn(target)
    for end in world.despawn, lambda box: world.set_ttl(box, 0.001):
        box = world.spawn()
        world.spawn(Inside=(world.spawn(Inside=(box,)),))
        end(box)
    until(lambda: world.count("Inside") == 2)
    world.update(keeper, "Aim.at = nearest(Spot, 5, not under(Inside.parent, @entity))")


def drift(ctl):
    """Each mark takes a sample, and the last write waits for the next snapshot's."""
    ctl("set", "chief", "Drift={}")
    for label in "adrift", "ashore":
        ctl("update", "chief", "Drift.x += 1; Health.hp -= 1")
        ctl("mark", label)
    ctl("update", "--journal-all", "chief", "Drift.y = 5")
    ctl("update", "chief", "Drift.x += 1")


def restore(ctl):
    ctl("mark", "--keep", "whole")
    ctl("despawn", "chest")
    ctl("restore", "keeper", "--at", "whole")
    ctl("unmark", "whole")
    ctl("spawn", "--name", "lamp", "Inside.parent=hero")


def write_access_file(path):
    """As ecsctl writes it, but for a secret that the tests know."""
    rights = ["--read", "Position,gold.Health", "--write", "gold.Health", "--may", "names,admin"]
    made = run("ecsctl", "token", "add", path, "warden", *rights).strip()
    old, new = (hashlib.sha256(token.encode()).hexdigest() for token in (made, WARDEN_TOKEN))
    path.write_text(path.read_text().replace(old, new))


def guard(world):
    """A record, a receipt and a mark that have a token's name."""
    world.update("chief", "Health.hp -= 1")
    world.mark("guarded")


def leave_receipt(folder, daemon, number):
    """Has every form of result. Returns the Hello and the request of its retry."""
    speaker = Speaker(folder / "protocol.fbs", daemon.address, number - 1)
    with contextlib.closing(speaker):
        welcome = speaker.hello(id=CLIENT_ID)
        speaker.describe_all()
        request = speaker.request(
            command("Define", components=[{"name": f"gold.Tag{number}", "kind": "Tag"}]),
            command("Spawn", count=2, names=strings(f"twin {number}", "")),
            command("Hash"),
            command("Push", named("Zoë"), column=speaker.column("Queue", "I", number)),
            command("Pop", named("nobody", "Zoë"), component=speaker.ref("Queue"), skip=True),
        )
        assert "error" not in speaker.say("", request)[0]
    return {"id": CLIENT_ID, "world": welcome["world"], "position": welcome["position"]}, request


def record_directories(folder):
    """Returns what `leave_receipt` did: once before the last snapshot, and once after."""
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as cleanup:
        schema = Path(scratch, "world.fbs")
        schema.write_text(Path(__file__).with_name("world.fbs").read_text())
        daemon = Daemon(ANY_PORT, "--data", folder / "world")
        cleanup.callback(daemon.stop, gently=True)

        def define(changes, *flags):
            for before, after in changes.items():
                assert before in schema.read_text()
                schema.write_text(schema.read_text().replace(before, after))
            daemon.ctl("define", *flags, schema)

        define({})
        populate(daemon.ctl)
        daemon.ctl("backup", folder / "backup")
        # This makes the first segment long enough to be compressed.
        daemon.ctl("despawn", daemon.ctl("spawn", "Label=" + "z" * 65_536).strip())
        # A crash while replies do not wait for syncs raises the floor of generations.
        daemon.stop(gently=True)
        daemon.start("--data", folder / "world", "--sync", "interval")
        until(lambda: min(folder.glob("world/journal-*")).stat().st_size < 65_536)
        edit(daemon.ctl)
        with ecsd.connect(daemon.address, name="golden") as world:
            compute(world)
            relate(world)
        daemon.ctl("snapshot")
        daemon.stop()
        write_access_file(folder / "access")
        daemon.start("--data", folder / "world", "--access", folder / "access")
        with ecsd.connect(daemon.address, name="golden", token=WARDEN_TOKEN) as world:
            guard(world)
        daemon.stop()
        daemon.start("--data", folder / "world")
        define(EXTENSION)
        define(MIGRATION, "--migrate", "--allow-loss")
        daemon.ctl("undefine", "--allow-loss", "Doomed")
        restore(daemon.ctl)
        drift(daemon.ctl)
        retries = [leave_receipt(folder, daemon, 10)]
        daemon.ctl("snapshot")
        retries.append(leave_receipt(folder, daemon, 20))
        daemon.ctl("set", "chief", 'Link={"to":"2v1"}', 'Rank={"side":"Green"}')
    for segment in folder.glob("world/journal-*"):
        # The crash left megabytes of reserved space. A little of it will do.
        content = segment.read_bytes()
        segment.write_bytes(content[: len(content.rstrip(b"\0")) // 8 * 8 + 1024])
    run("ecsd", "replay", folder / "world", "--until", "save", "--into", folder / "fork")
    return retries
