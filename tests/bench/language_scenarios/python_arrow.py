"""Fills a world, or prints the milliseconds of a query of it or of that query's `to_arrow`."""

import argparse
import statistics
import time

import numpy as np

import ecsd
from ecsd import schema

WARM_UP_PASSES = 2
PASSES = 5
QUERIES = {
    "numbers": lambda world: world.query("Position", "Velocity"),
    "mixed": lambda world: world.query("Item", "Label", "Sockets", optional=["Price", "Sold"]),
}


def fill(world, count):
    rarity = schema.enum("Rarity", ["Common", "Fine", "Rare", "Epic"])
    world.define(
        schema.struct("Item", {"rarity": rarity, "stackable": "?", "owner": ecsd.HANDLE}),
        schema.struct("Price", {"gold": "u8"}),
        schema.text("Label"),
        schema.collection("Sockets", "u4"),
        schema.tag("Sold"),
    )
    rng = np.random.default_rng(1)
    handles = world.spawn_many(
        count,
        Position={"x": np.arange(count)},
        Velocity={"x": 1},
        Item={"rarity": rng.integers(4, size=count), "stackable": rng.random(count) < 0.5},
        Label=[f"item {number}" for number in range(count)],
        Sockets=rng.integers(100, size=(count, 2)),
    )
    world.set(handles[1:], Item={"owner": handles[:-1]})
    world.set(handles[::2], "Sold", Price={"gold": 2**63})


def measure(world, query, part):
    seconds = {"query": [], "to_arrow": []}
    for _ in range(WARM_UP_PASSES + PASSES):
        start = time.perf_counter()
        rows = query(world)
        middle = time.perf_counter()
        table = rows.to_arrow()
        seconds["to_arrow"].append(time.perf_counter() - middle)
        seconds["query"].append(middle - start)
        if not np.array_equal(table["entity"], rows.handles.view("<u8")) or not len(rows):
            raise SystemExit("to_arrow gave a wrong answer")
        del rows, table
    return statistics.median(seconds[part][WARM_UP_PASSES:]) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    jobs = parser.add_subparsers(dest="job", required=True)
    jobs.add_parser("fill").add_argument("count", type=int)
    for part in "query", "to_arrow":
        jobs.add_parser(part).add_argument("columns", choices=QUERIES)
    arguments = parser.parse_args()
    with ecsd.connect(arguments.address, name="python-arrow") as world:
        if arguments.job == "fill":
            fill(world, arguments.count)
        else:
            print(measure(world, QUERIES[arguments.columns], arguments.job))


if __name__ == "__main__":
    main()
