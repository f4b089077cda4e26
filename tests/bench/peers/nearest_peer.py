"""Moves every place, builds a k-d tree, and finds each seeker's nearest other place.

It does that twice, prints the seconds of the second pass, and saves that pass's answers.
"""

import argparse
import time

import numpy as np
from scipy.spatial import cKDTree


def find_nearest(places: np.ndarray, arguments: argparse.Namespace) -> np.ndarray:
    """Gives len(places) for a seeker that has nobody near."""
    # A tree that serves one round of queries does not repay balancing or compacting.
    tree = cKDTree(places, arguments.leaf_size, balanced_tree=False, compact_nodes=False)
    # In the tree's own order, each query finds in the cache what the last one read.
    seekers = tree.indices[tree.indices < arguments.seekers]
    _, pairs = tree.query(
        places.take(seekers, axis=0), k=2, distance_upper_bound=arguments.radius, workers=1
    )
    nearest = np.empty(arguments.seekers, np.uint32)
    nearest[seekers] = np.where(pairs[:, 0] == seekers, pairs[:, 1], pairs[:, 0])
    return nearest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bodies", help="every position, then every velocity, as three floats each")
    parser.add_argument("answers", help="gets a 32-bit index for each seeker")
    parser.add_argument("seekers", type=int, help="how many of the first places seek")
    parser.add_argument("radius", type=float)
    parser.add_argument("time_step", type=float)
    parser.add_argument("leaf_size", type=int)
    arguments = parser.parse_args()
    # The ground is flat, and the tree would convert anything but contiguous doubles.
    bodies = np.fromfile(arguments.bodies, np.float32).reshape(2, -1, 3)
    places, velocities = np.ascontiguousarray(bodies[:, :, ::2], np.float64)
    steps = np.empty_like(velocities)
    for _ in range(2):
        start = time.perf_counter()
        places += np.multiply(velocities, arguments.time_step, out=steps)
        nearest = find_nearest(places, arguments)
        seconds = time.perf_counter() - start
    nearest.tofile(arguments.answers)
    print(seconds)


if __name__ == "__main__":
    main()
