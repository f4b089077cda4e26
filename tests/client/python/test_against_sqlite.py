"""SQLite as a second opinion. `ECSD_SEEDS=17` runs one seed, and `ECSD_SEEDS=1-500` many."""

import contextlib
import os
import random

import pytest

from ecsd import Handle
from sql_twin import JOINS, PRESENCE, Writer, in_sql, load

BOUNDS = os.environ.get("ECSD_SEEDS", "1-4").split("-")
SEEDS = range(int(BOUNDS[0]), int(BOUNDS[-1]) + 1)
# The server works on 1,024 rows at a time.
SIZES = [5, 60, 300, 2500]
QUESTIONS = 60


def random_filter(rng, writer):
    """Returns its components, the rest of its arguments, and the same in SQL."""
    names = rng.sample(list(PRESENCE), 2)
    needed, without = names[: rng.random() < 0.3], names[2 - (rng.random() < 0.1) :]
    test = writer.test() if rng.random() < 0.8 else None
    terms = [f'e."{PRESENCE[name]}" IS NOT NULL' for name in needed]
    terms += [f'e."{PRESENCE[name]}" IS NULL' for name in without]
    terms.append(test.sql if test else "1")
    arguments = {"without": without, "where": test and test.ours, "params": writer.params}
    return needed, arguments, f"FROM {JOINS} WHERE {' AND '.join(terms)}"


def compare_rows(rng, world, database, writer):
    components, arguments, source = random_filter(rng, writer)
    keys = [(writer.key(), rng.choice(["", " asc", " desc"])) for _ in range(rng.randint(0, 3))]
    limit, offset = None, 0
    if keys:
        limit, offset = rng.choice([None, 0, 1, 7, 100, 1500]), rng.choice([0, 0, 1, 30])
    order = [f"{key.sql}{way} NULLS LAST" for key, way in keys] + ['e."@entity"']
    page = f"LIMIT {-1 if limit is None else limit} OFFSET {offset}"
    sql = f'SELECT e."@entity" {source} ORDER BY {", ".join(order)} {page}'
    expected = [handle for (handle,) in database.execute(sql, writer.sql_params)]

    order_by = [key.ours + way for key, way in keys]
    rows = world.query(*components, **arguments, order_by=order_by, limit=limit, offset=offset)
    found = [in_sql("handle", Handle(*pair)) for pair in rows.handles.tolist()]
    assert (found if keys else sorted(found)) == expected, (arguments, order_by, sql)
    return len(found)


def compare_groups(rng, world, database, writer):
    components, arguments, source = random_filter(rng, writer)
    keys = [writer.key() for _ in range(rng.randint(0, 2))]
    columns = keys + [writer.aggregate() for _ in range(rng.randint(1, 3))]
    sql = f"SELECT {', '.join(column.sql for column in columns)} {source}"
    if places := [str(place + 1) for place in range(len(keys))]:
        sql += f" GROUP BY {', '.join(places)} ORDER BY {' NULLS LAST, '.join(places)} NULLS LAST"
    expected = [
        # SQLite may add up doubles in another order, and without carrying the errors along.
        [
            pytest.approx(value, 1e-9, 1e-9) if c.kind == "rounded" and value is not None else value
            for c, value in zip(columns, row, strict=True)
        ]
        for row in database.execute(sql, writer.sql_params)
    ]

    terms = [f"{column.ours} as c{place}" for place, column in enumerate(columns)]
    by, aggregates = terms[: len(keys)], terms[len(keys) :]
    groups = world.aggregate(*aggregates, by=by, components=components, **arguments)
    found = [
        [in_sql(c.kind, row[f"c{i}"]) if f"c{i}" in row else None for i, c in enumerate(columns)]
        for row in groups
    ]
    assert found == expected, (arguments, terms, sql)
    return len(found)


@pytest.mark.parametrize("seed", SEEDS)
def test_filters_orders_and_groups_agree_with_sqlite(start, connect, seed):
    rng, world = random.Random(seed), connect(start("--memory"))
    database, handles = load(rng, world, SIZES[seed % len(SIZES)])
    with contextlib.closing(database):
        for compare in compare_rows, compare_groups:
            sizes = [compare(rng, world, database, Writer(rng, handles)) for _ in range(QUESTIONS)]
            assert max(sizes) > 1
