"""What the client remembers of earlier calls and replies changes nothing but their cost."""

import decimal
import enum
import math
import random

import numpy as np
import pytest

import ecsd
from ecsd import schema
from ecsd._commands.prepared import PreparedCalls
from ecsd._protocol import memo, stencils
from ecsd._transport.connection import Connection
from ecsd._transport.replies import KnownReplies

NAMES = ["ann", "bob", "é", "carla"]
POINT = {"x": "f4", "y": "f8"}
INTEGERS = {name: name for name in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]}
# A list stands for a fixed array.
STRUCTS = {
    "Point": POINT,
    "Integers": INTEGERS,
    "Mind": {"awake": "?", "mood": "mood", "prey": "handle", "may": "flags"},
    "Nest": {"eggs": ["u2"] * 3, "at": POINT, "corners": [POINT] * 2, "small": "i1"},
}
Word = enum.StrEnum("Word", {"short": "ab", "long": "abcdefghijk"})
ODD = [
    *(5.0, 1.5, -1, 256, 2**63, 2**64, 10**400, 1e39, math.nan, math.inf, True, False, None),
    *("", "ann", "zed", "0v1", "calm", "Read Write", "\ud800", b"ab", Word.short, Word.long),
    *(np.float64(2), np.float32(0.1), np.int64(7), np.bool_(True), np.timedelta64(1, "s")),
    *(np.array([1]), np.array(2.0), np.ma.masked, decimal.Decimal(1), 1j, Word),
    *([], [1], (1, 2), (1, 2, 3), {}, {"x": 1}, {"X": 1, "y": 2}, {"x": 1, "z": 2}),
    *(ecsd.Handle(0, 0), ecsd.Handle(2**32, 1), ecsd.Handle(0, 0xFFFFFFFE), ecsd.Handle(999, 1)),
]


def declare(moods):
    named = {"mood": schema.enum("Mood", moods), "handle": ecsd.HANDLE}
    named["flags"] = schema.enum("May", ["Read", "Write"], flags=True)

    def type_of(kind):
        if isinstance(kind, list):
            return type_of(kind[0]), len(kind)
        if isinstance(kind, dict):
            return {name: type_of(each) for name, each in kind.items()}
        return named.get(kind, kind)

    return [schema.struct(name, type_of(fields)) for name, fields in STRUCTS.items()]


class Caller:
    """Makes runs of calls that have one shape. The last of each has one odd argument."""

    def __init__(self, world, seed):
        self.world, self.random = world, random.Random(seed)
        everything = [*STRUCTS, "Seen", "Label", "Bag"]
        self.handles = world.spawn_many(4, *everything, names=NAMES, ttl=[None] * 4)
        self.entities = list(world.get_many(self.handles))
        self.leaves = self.odd_leaf = 0

    def run(self):
        """Functions that each make a call on a world or a batch."""
        shapes = random.Random(self.random.random())
        make = shapes.choice([self.set, self.set, self.spawn, self.update, self.get, self.despawn])
        state = shapes.getstate()
        for is_odd in False, False, False, False, True:
            self.leaves, self.odd_leaf = 0, self.random.randint(1, self.leaves) if is_odd else 0
            shapes.setstate(state)
            yield make(shapes)

    def leaf(self, usual):
        self.leaves += 1
        return self.random.choice(ODD if self.leaves == self.odd_leaf else usual)

    def target(self, shapes):
        handles = list(map(ecsd.Handle.of, self.handles))
        return self.leaf(shapes.choice([handles, list(self.handles), self.entities, NAMES[:3]]))

    def value(self, kind, shapes):
        if isinstance(kind, list):
            return self.leaf([[self.value(each, shapes) for each in kind]])
        if isinstance(kind, dict):
            form = shapes.choice(["tuple", "dict", "dict", "some"])
            count = shapes.randint(1, len(kind)) if form == "some" else len(kind)
            names = kind if form == "tuple" else shapes.sample(list(kind), count)
            fields = {name: self.value(kind[name], shapes) for name in names}
            return self.leaf([tuple(fields.values()) if form == "tuple" else fields])
        if kind in INTEGERS:
            low, high = np.iinfo(kind).min, np.iinfo(kind).max
            return self.leaf([low, high, 0, self.random.randint(low, high)])
        usual = {
            "?": [True, False],
            "mood": ["Calm", "Wild"],
            "flags": ["Write"],
            "handle": [None, ecsd.Handle.of(self.handles[1]), self.handles[2]],
            "text": ["abc", "xyz", "éa"],
            "word": [Word.short, Word.long],
            "tag": [True],
            "list": [[1, 2], [3]],
        }
        return self.leaf(usual.get(kind) or [self.random.uniform(-9, 9), 0, -0.0, 2**40 + 1, 1e-50])

    def components(self, shapes):
        kinds = STRUCTS | {"Label": shapes.choice(["text", "word"]), "Seen": "tag", "Bag": "list"}
        kinds |= {"Nest.at.y": "f8", "Nest.eggs": ["u2"] * 3, "Mind.mood": "mood", "point": POINT}
        names = shapes.sample(list(kinds), shapes.randint(1, 2))
        values = {name: self.value(kinds[name], shapes) for name in names}
        bare = [self.leaf([shapes.choice(["Seen", "Seen", "Point"])])] * (shapes.random() < 0.2)
        return (bare, values) if shapes.random() < 0.7 else ([*bare, values], {})

    def set(self, shapes):
        target, (parts, values) = self.target(shapes), self.components(shapes)
        skip = self.leaf([shapes.random() < 0.2])
        return lambda on: on.set(target, *parts, skip=skip, **values)

    def spawn(self, shapes):
        template, (parts, values) = shapes.choice([None, "Bird"]), self.components(shapes)
        return lambda on: on.spawn(*parts, template=template, **values)

    def update(self, shapes):
        kinds = {"Point.y": "f8", "Integers.i8": "i8", "Mind.awake": "?", "Mind.prey": "handle"}
        field, kind = shapes.choice([*kinds.items(), ("Mind.mood", "mood")])
        target, params = self.target(shapes), self.leaf([{"n": self.value(kind, shapes)}])
        return lambda on: on.update(target, f"{field} = $n", params=params)

    def despawn(self, shapes):
        target, skip = (
            self.leaf([ecsd.Handle(self.random.randint(4, 99), 1)]),
            shapes.random() < 0.5,
        )
        # An odd name must not take one of the entities that all other calls use.
        return lambda on: on.despawn("zed" if type(target) is str else target, skip=skip)

    def get(self, shapes):
        target = self.target(shapes)
        names = [
            self.leaf([each]) for each in shapes.sample([*STRUCTS, "Bag"], shapes.randint(0, 2))
        ]
        return lambda on: on.get(target, *names)


def told(result):
    if isinstance(result, ecsd.Pending):
        return told(result.result())
    if isinstance(result, ecsd.Applied):
        return result.count, result.skipped.tolist()
    if isinstance(result, ecsd.Entity):
        # As text, so that NaN equals itself, and 0 neither 0.0 nor False.
        return repr(result), result.handle, result.name, result.ttl
    return result


def outcome(world, call, in_batch):
    try:
        if not in_batch:
            return told(call(world))
        with world.batch() as batch:
            result = call(batch)
        return told(batch.resolve(result) if isinstance(result, ecsd.Handle) else result)
    except ecsd.Error as error:
        return error.code, error.command
    except (TypeError, ValueError) as error:
        return type(error), str(error)


def spy(patch, owner, name):
    """A list that gets the arguments and the result of each call."""
    calls, real = [], getattr(owner, name)

    def record(_, *arguments):
        calls.append((arguments, real(_, *arguments)))
        return calls[-1][1]

    patch.setattr(owner, name, record)
    return calls


def play(world, other, seed):
    """For each call: what it sent, and what came of it."""
    world.define(*declare(["Calm", "Wild"]), schema.tag("Seen"), schema.text("Label"))
    world.define(schema.collection("Bag", "u4"), schema.template("Bird", "Seen", Point=(1, 2)))
    caller, record = Caller(world, seed), []
    with pytest.MonkeyPatch.context() as patch:
        sent = spy(patch, Connection, "send")
        for number in range(250):
            for step, call in enumerate(caller.run()):
                if number % 10 == 9 and step == 3:
                    other.migrate(*declare(caller.random.sample(["Calm", "Wild", "Shy"], 3)))
                sent.clear()
                result = outcome(world, call, in_batch=number % 4 == 0)
                record.append(([b"".join(arguments[0]) for arguments, _ in sent], result))
            rows = world.get_many(caller.handles[number % 4], others=True, names=True, ttls=True)
            assert told(world.get(rows.handles[0])) == told(next(iter(rows)))
    return record


@pytest.mark.parametrize("seed", [1])
def test_a_client_that_remembers_nothing_sends_and_returns_the_same(
    start, connect, monkeypatch, seed
):
    first, second = start("--memory"), start("--memory")
    recalled, found = (
        spy(monkeypatch, PreparedCalls, "recall"),
        spy(monkeypatch, KnownReplies, "find"),
    )
    quick = play(connect(first), connect(first), seed)
    for calls in recalled, found:
        assert sum(bool(result) for _, result in calls) > 300
        calls.clear()

    monkeypatch.setattr(memo.Memo, "keep", lambda _self, _key, value: value)
    stencils._stencils.clear()
    stencils._envelopes.clear()
    general = play(connect(second), connect(second), seed)
    assert not any(result for _, result in recalled + found)
    for number, (ours, theirs) in enumerate(zip(quick, general, strict=True)):
        assert ours == theirs, f"call {number}"
    refusals = {result[0] for _, result in quick if isinstance(result, tuple)}
    assert refusals >= {TypeError, ValueError, "schema_changed", "unknown_name", "unissued_handle"}


def test_replies_of_one_length_are_not_mistaken_for_each_other(world):
    plain = world.spawn(Position=(1, 2, 3))
    others = [
        world.spawn(Velocity=(1, 2, 3)),
        *(world.spawn(Label="abcd"[:n], name="wxyz"[n - 1 :]) for n in range(1, 5)),
    ]
    timed = world.spawn(Position=(4, 5, 6), ttl=1000)
    for _ in range(3):
        assert world.get(plain) == {"Position": {"x": 1, "y": 2, "z": 3}}
        assert world.get(others[0]) == {"Velocity": {"x": 1, "y": 2, "z": 3}}
        named = [(each["Label"], each.name) for each in map(world.get, others[1:])]
        assert named == [("a", "wxyz"), ("ab", "xyz"), ("abc", "yz"), ("abcd", "z")]
        assert 900 < world.get(timed).ttl <= 1000


def test_what_is_remembered_is_bounded(world, monkeypatch):
    monkeypatch.setattr(memo, "MAX_ENTRIES", 8)
    hero = world.spawn("Label")
    for length in [*range(1, 200, 8), 5000]:
        world.set(hero, Label="x" * length)
        assert world.get(hero, "Label")["Label"] == "x" * length
    replies = world._session._replies._by_length
    assert 0 < len(world._prepared._known) <= 8 and 0 < len(replies) <= 8
    sizes = [each.stencil.size for each in world._prepared._known.values()]
    assert max([*sizes, *replies]) <= memo.MAX_ENTRY_BYTES
