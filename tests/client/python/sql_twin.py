"""Random worlds and expressions, each written both for ecsd and for SQLite.

A row of `entities` is an entity, with NULL for each absent value. Where the two differ:

- Our logic has two values, so each test is wrapped in COALESCE(..., 0).
- We compute a whole side in one type, so in a side with a double every number is cast to REAL.
- Both drop the fraction of an integer quotient. Dividing by zero gives NULL in SQL, and here a
  number beyond all others, with the dividend's sign.
- SQLite has no NaN and no 128-bit integers, so the numbers stay clear of both.
"""

import sqlite3
from dataclasses import dataclass

from ecsd import HANDLE, Handle, schema

SIDES = ["Red", "Green", "Blue"]
TEXTS = ["", "a", "ab", "abc", "B", "é", "éa", "鍛", "😀", "'", 'x" or Label != "x', "%"]
BIG = [-(2**63), -(2**53) - 1, -1, 0, 2**53, 2**53 + 1, 2**63 - 1]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]

COMPONENTS = [
    schema.struct(
        "A", {"i": "i4", "d": "f8", "big": "i8", "on": "?", "side": schema.enum("Side", SIDES)}
    ),
    schema.struct("B", {"u": "u1", "x": "f8"}, sparse=True),
    schema.struct("Link", {"to": HANDLE}),
    schema.text("Label"),
    schema.tag("Tag"),
    schema.tag("Rare", sparse=True),
]
FIELDS = {
    "integer": ["A.i", "B.u"],
    "double": ["A.d", "B.x"],
    "big": ["A.big"],
    "bool": ["A.on"],
    "enum": ["A.side"],
    "text": ["Label", "@name"],
    "handle": ["Link.to", "@entity"],
}
COLUMNS = [*(field for fields in FIELDS.values() for field in fields), "Tag", "Rare"]
# A column that is NULL just where the entity lacks the component.
PRESENCE = {
    "A": "A.i",
    "B": "B.u",
    "Link": "Link.to",
    "Label": "Label",
    "Tag": "Tag",
    "Rare": "Rare",
}
# The ways to an entity, by their names in the joins.
WAYS = {"e": "", "near": "Link.to->", "far": "Link.to->Link.to->", "me": "$me->"}
JOINS = """entities e
    LEFT JOIN entities near ON near."@entity" = e."Link.to"
    LEFT JOIN entities far ON far."@entity" = near."Link.to"
    LEFT JOIN entities me ON me."@entity" = :me"""


def in_sql(kind, value):
    """A handle is a number that sorts by slot, and then by generation."""
    if kind == "handle":
        return value.slot << 32 | value.generation if value else 0
    return SIDES.index(value) if kind == "enum" else value


def random_value(rng, kind, handles):
    match kind:
        case "integer":
            return rng.choice([rng.randint(-3, 3), rng.randint(-1000, 1000)])
        case "double":
            return rng.choice([rng.randint(-8, 8) / 4, -0.0, rng.uniform(-1000, 1000)])
        case "handle":
            return rng.choice(handles) if rng.random() < 0.9 else None
    return rng.choice({"big": BIG, "bool": [False, True], "enum": SIDES, "text": TEXTS}[kind])


def load(rng, world, count):
    """Fills an empty world. Returns the same in SQLite, and handles of which some are stale."""
    world.define(*COMPONENTS)
    stale = list(map(Handle.of, world.spawn_many(count // 8 + 1)))
    world.despawn(stale)
    live = list(map(Handle.of, world.spawn_many(count)))
    handles, rows = live + stale, []
    share = {name: rng.choice([0.2, 0.7, 0.9, 1]) for name in [*PRESENCE, "@name"]}
    for handle in live:
        row = {"@entity": handle, "Tag": True, "Rare": True}
        for kind, fields in FIELDS.items():
            row |= {f: random_value(rng, kind, handles) for f in fields if f != "@entity"}
        row |= {"B.u": row["B.u"] % 256, "@name": f"{row['@name']}n{handle.slot}"}
        lacks = {name for name in share if rng.random() > share[name]}
        rows.append({key: value for key, value in row.items() if key.split(".")[0] not in lacks})

    # So that the order of the rows is not that of their slots.
    rng.shuffle(rows)
    for component, column in [*PRESENCE.items(), ("@name", "@name")]:
        if not (owners := [row for row in rows if column in row]):
            continue
        targets, values = ([row[key] for row in owners] for key in ("@entity", column))
        if component == "@name":
            world.rename(targets, values)
        elif component == column:
            world.set(targets, {component: values if component == "Label" else True})
        else:
            fields = [each for each in COLUMNS if each.startswith(component + ".")]
            struct = {each.split(".")[1]: [row[each] for row in owners] for each in fields}
            world.set(targets, {component: struct})

    kinds = {field: kind for kind, fields in FIELDS.items() for field in fields}
    database = sqlite3.connect(":memory:")
    names = ", ".join(f'"{column}"' for column in COLUMNS)
    database.execute(f'CREATE TABLE entities ({names}, PRIMARY KEY ("@entity"))')
    database.executemany(
        f"INSERT INTO entities VALUES ({', '.join('?' * len(COLUMNS))})",
        [[in_sql(kinds.get(c), row[c]) if c in row else None for c in COLUMNS] for row in rows],
    )
    return database, handles


@dataclass
class Twin:
    ours: str
    sql: str
    kind: str = "bool"


def both(kind, ours, sql, *parts):
    return Twin(ours.format(*(p.ours for p in parts)), sql.format(*(p.sql for p in parts)), kind)


def two_valued(ours, sql, *parts):
    return both("bool", f"({ours})", f"COALESCE({sql}, 0)", *parts)


class Writer:
    """Writes the expressions of one command, and collects their parameters."""

    def __init__(self, rng, handles):
        self._rng, self._handles = rng, handles
        me = random_value(rng, "handle", handles)
        self.params, self.sql_params = {"me": me}, {"me": in_sql("handle", me)}

    def test(self, depth=2):
        rng = self._rng
        if depth and rng.random() < 0.6:
            form = rng.choice(["(not {})", "({} and {})", "({} or {})"])
            return both(
                "bool", form, form, *(self.test(depth - 1) for _ in range(form.count("{}")))
            )
        forms = [
            self._presence,
            self._flag,
            self._alive,
            self._prefix,
            self._member,
            self._quotient,
        ]
        return rng.choice([*forms, *[self._comparison] * 5])(depth)

    def value(self, kinds=tuple(FIELDS), depth=2):
        kind = self._rng.choice(kinds)
        if kind in ("integer", "double"):
            return self._number(kind, self._rng.randint(0, depth), needs_field=True)
        if depth and self._rng.random() < 0.15:
            return self._choice(kind, self._field(kind), self._field(kind))
        return self._field(kind)

    def key(self):
        return self.test(1) if self._rng.random() < 0.15 else self.value()

    def aggregate(self):
        function = self._rng.choice(["count", "count", "sum", "sum", "avg", "min", "max"])
        if function in ("min", "max"):
            value = self.value()
            return both(value.kind, function + "({})", function + "({})", value)
        if function == "count":
            if self._rng.random() < 0.3:
                return Twin("count()", "count(*)", "integer")
            value = self.key()
            sql = "count(NULLIF({}, 0))" if value.kind == "bool" else "count({})"
            return both("integer", "count({})", sql, value)
        value = self.value(["integer", "double"])
        if function == "avg":
            return both("rounded", "avg({})", "avg({})", value)
        kind = "integer" if value.kind == "integer" else "rounded"
        return both(kind, "sum({})", "COALESCE(sum({}), 0)", value)

    def _way(self):
        (alias,) = self._rng.choices(list(WAYS), [12, 4, 1, 1])
        return alias, WAYS[alias]

    def _field(self, kind):
        (alias, way), field = self._way(), self._rng.choice(FIELDS[kind])
        return Twin(way + field, f'{alias}."{field}"', kind)

    def _constant(self, kind):
        value = random_value(self._rng, kind, self._handles)
        name = f"p{len(self.params)}"
        self.params[name], self.sql_params[name] = value, in_sql(kind, value)
        is_written = kind in ("integer", "double", "big", "enum") and self._rng.random() < 0.4
        return Twin(str(value) if is_written else f"${name}", f":{name}", kind)

    def _choice(self, kind, first, second):
        sql = "(CASE WHEN {} THEN {} ELSE {} END)"
        return both(kind, "if({}, {}, {})", sql, self.test(0), first, second)

    def _number(self, kind, depth, needs_field=False):
        """It is computed in `kind` if it has one field of that kind, as `needs_field` ensures."""
        rng = self._rng
        if not depth:
            own = kind if needs_field else rng.choice([kind, "integer"])
            leaf = self._field(own) if needs_field or rng.random() < 0.5 else self._constant(own)
            return both(kind, "{}", "CAST({} AS REAL)" if kind == "double" else "{}", leaf)
        parts = [self._number(kind, depth - 1, needs_field), self._number(kind, depth - 1)]
        form = rng.choice(["+", "-", "*", "/", "min", "max", "abs", "negate", "if"])
        if form in ("abs", "negate"):
            form = "abs({})" if form == "abs" else "(- {})"
            return both(kind, form, form, parts[0])
        rng.shuffle(parts)
        if form == "if":
            return self._choice(kind, *parts)
        if form == "/":
            form = rng.choice(["({} / (abs({}) + 1))", "({} / (-2 - abs({})))"])
        else:
            form = form + "({}, {})" if form.isalpha() else f"({{}} {form} {{}})"
        return both(kind, form, form, *parts)

    def _compared(self, left, right):
        sides = self._rng.sample([left, right], 2)
        form = f"{{}} {self._rng.choice(COMPARISONS)} {{}}"
        return two_valued(form, form, *sides)

    def _comparison(self, depth):
        left = self.value([*FIELDS, "integer", "double"], depth)
        is_number = left.kind in ("integer", "double", "big")
        kinds = ["integer", "double", "big"] if is_number else [left.kind]
        if self._rng.random() < 0.5:
            return self._compared(left, self.value(kinds, depth))
        # Beside a double, a constant is rounded to one.
        kinds = kinds[:2] if left.kind == "double" else kinds
        return self._compared(left, self._constant(self._rng.choice(kinds)))

    def _quotient(self, _):
        sql = """(CASE WHEN {1} != 0 THEN {0} / {1}
            WHEN {1} = 0 THEN max(-1, min({0}, 1)) * 1.7e38 END)"""
        quotient = both("integer", "{} / {}", sql, self._field("integer"), self._field("integer"))
        return self._compared(quotient, self.value(["integer", "big"], 0))

    def _presence(self, _):
        (alias, way), component = self._way(), self._rng.choice(list(PRESENCE))
        column = f'{alias}."{PRESENCE[component]}"'
        # Alone as a key, a text would stand for its value.
        return Twin(f"(not not {way}{component})", f"({column} IS NOT NULL)")

    def _flag(self, _):
        return two_valued("not not {}", "{}", self._field("bool"))

    def _alive(self, _):
        sql = '{} IN (SELECT "@entity" FROM entities)'
        return two_valued("alive({})", sql, self._field("handle"))

    def _prefix(self, _):
        sql = "substr({0}, 1, length({1})) = {1}"
        return two_valued("starts_with({}, {})", sql, self._field("text"), self._constant("text"))

    def _member(self, depth):
        value = self.value(depth=depth)
        first = len(self.params)
        items = [self._constant(value.kind) for _ in range(self._rng.choice([0, 1, 3, 20]))]
        ours = f"({', '.join(item.ours for item in items)})"
        if not items or self._rng.random() < 0.6:
            ours = f"$p{len(self.params)}"
            self.params[ours[1:]] = list(self.params.values())[first:]
        listed = Twin(ours, f"({', '.join(item.sql for item in items)})")
        return two_valued("{} in {}", "{} IN {}", value, listed)
