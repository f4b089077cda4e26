"""Moves every entity that is not Static, and prints the seconds of each pass."""

import argparse
import time

import ecsd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("repeats", type=int)
    parser.add_argument("dt", type=float)
    arguments = parser.parse_args()
    dt = arguments.dt
    with ecsd.connect(arguments.address, name="python-loop") as world:
        for _ in range(arguments.repeats):
            start = time.perf_counter()
            rows = world.query("Position", "Velocity", without=["Static"])
            rows["Position"]["x"] += rows["Velocity"]["x"] * dt
            world.set(rows.handles, Position=rows["Position"])
            print(f"{time.perf_counter() - start:.6f}", flush=True)


if __name__ == "__main__":
    main()
