"""Seeded schemas with every kind of component and field, and entities with awkward values."""

import math

import numpy as np

import ecsd
from ecsd import schema

NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "?"]
FLOATS = [0.0, -0.0, 0.1, -1.5, 3e38, 1e-45, math.nan, math.inf, -math.inf]
TEXTS = ["", "a", "naïve 鍛冶屋 🗡", "=1+1", "12v3", "nan", "line\nbreak", '{"a":1}', "\0"]
# SQL and the entity's own columns could confuse these with something else.
AWKWARD_NAMES = ["Name", "name", "ttl", "Entity", "a.template"]
DOCUMENT = """
include "ecsd.fbs";
enum Kind : byte { Sad = -1, Glad = 1 }
struct Pair { small: ubyte; large: ulong; }
table Leaf { weight: float; }
union Branch { Leaf, Tree }
table Tree {
  id: ulong; kind: Kind = Glad; title: string; owner: ecsd_types.Handle; pair: Pair;
  raw: [ubyte]; ratios: [double]; children: [Tree]; branch: Branch;
}
"""


class RandomWorld:
    """A type is a dtype's code, "handle", an enum with its values, (type, length) or a dict."""

    def __init__(self, rng, world):
        self.rng, self.world = rng, world
        self.enums = 0
        stale = world.spawn()
        world.despawn(stale)
        self.handles = [None, stale, world.spawn(), ecsd.Handle(2**32 - 1, 2**31 + 1)]
        # What makes a value of each component.
        self.makers = {"Tree": self.tree}
        for name in [f"C{i}" for i in range(rng.randint(4, 8))] + [rng.choice(AWKWARD_NAMES)]:
            world.define(self.component(name))

    def populate(self, count):
        rng, shares = self.rng, {name: self.rng.choice([0, 0.5, 0.5, 1]) for name in self.makers}
        with self.world.batch() as batch:
            pending = [
                batch.spawn(
                    {
                        name: make()
                        for name, make in self.makers.items()
                        if rng.random() < shares[name]
                    },
                    name=rng.choice([None, f"é{i}"]),
                    ttl=rng.choice([None, None, 3600]),
                )
                for i in range(count)
            ]
        return [batch.resolve(each) for each in pending]

    def component(self, name):
        rng = self.rng
        kind = rng.choice(["struct", "struct", "collection", "text", "tag"])
        sparse = rng.random() < 0.2
        if kind == "tag":
            self.makers[name] = lambda: True
            return schema.tag(name, sparse=sparse)
        if kind == "text":
            self.makers[name] = lambda: rng.choice(TEXTS)
            return schema.text(name, sparse=sparse)
        if kind == "struct":
            held = self.struct(2)
            self.makers[name] = lambda: self.value(held)
            return schema.struct(name, declared(held), sparse=sparse)
        held = self.item(2)
        self.makers[name] = lambda: [self.value(held) for _ in range(rng.randint(0, 3))]
        storage, capacity = rng.choice(
            [("list", 0), ("queue", 0), ("fixed_ring", 4), ("array_ring", 4)]
        )
        return schema.collection(name, declared(held), storage, capacity, sparse=sparse)

    def struct(self, depth):
        rng = self.rng
        return {
            name: (self.item(depth - 1), rng.randint(1, 3))
            if rng.random() < 0.25
            else self.item(depth - 1)
            for name in rng.sample(["a", "b", "slot", "name"], rng.randint(1, 3))
        }

    def item(self, depth):
        rng = self.rng
        kind = rng.choice(["number", "number", "enum", "handle"] + ["struct"] * depth)
        if kind == "enum":
            self.enums += 1
            dtype, flags = rng.choice(["u1", "i2", "u8"]), rng.random() < 0.4
            limits = np.iinfo(dtype)
            values = (
                {"A": 1, "B": 2, "C": 8} if flags else {"A": limits.min, "B": 5, "C": limits.max}
            )
            return schema.enum(f"E{self.enums}", values, dtype, flags=flags)
        return (
            self.struct(depth)
            if kind == "struct"
            else "handle"
            if kind == "handle"
            else rng.choice(NUMBERS)
        )

    def value(self, held):
        rng = self.rng
        if isinstance(held, dict):
            return {name: self.value(inner) for name, inner in held.items()}
        if isinstance(held, tuple):
            return [self.value(held[0]) for _ in range(held[1])]
        if isinstance(held, schema.Enum):
            return rng.choice(["A", "B", "C", 0, "A C" if held.flags else 0])
        if held == "handle":
            return rng.choice(self.handles)
        if held == "?":
            return rng.random() < 0.5
        if held[0] == "f":
            return rng.choice(FLOATS)
        limits = np.iinfo(held)
        return rng.choice([limits.min, limits.max, limits.max - 1, 0, 7])

    def tree(self, depth=2):
        rng = self.rng
        fields = {
            "id": self.value("u8"),
            "kind": rng.choice(["Sad", "Glad"]),
            "title": rng.choice(TEXTS[:-1]),
            "owner": self.value("handle"),
            "pair": self.value({"small": "u1", "large": "u8"}),
            "raw": rng.randbytes(rng.randint(0, 3)),
            "ratios": self.value(("f8", 2)),
            "children": [self.tree(depth - 1) for _ in range(rng.randint(0, depth))],
        }
        tree = {name: value for name, value in fields.items() if rng.random() < 0.5}
        if rng.random() < 0.3:
            tree |= {"branch_type": "Leaf", "branch": {"weight": self.value("f4")}}
        return tree


def declared(held):
    if isinstance(held, dict):
        return {name: declared(inner) for name, inner in held.items()}
    if isinstance(held, tuple):
        return declared(held[0]), held[1]
    return ecsd.HANDLE if held == "handle" else held
