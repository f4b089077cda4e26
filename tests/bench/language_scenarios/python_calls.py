"""Gets or sets one entity's Position at a time, and prints the microseconds of a call."""

import argparse
import random
import time

ENTITIES = 1000
WARM_UP_PASSES = 1
PASSES = 4


def open_ecsd(address):
    import ecsd

    world = ecsd.connect(address, name="python-calls")
    world.despawn(ecsd.Filter())
    keys = list(map(ecsd.Handle.of, world.spawn_many(ENTITIES, "Position", "Velocity")))

    def get(key):
        return world.get(key, "Position")["Position"]

    def put(key, position):
        world.set(key, Position=position)

    return keys, get, put


def open_redis(address, parser):
    import redis

    host, port = address.split(":")
    pool = redis.ConnectionPool(
        host=host, port=int(port), parser_class=getattr(redis.connection, parser)
    )
    # It then neither borrows nor tests a connection for each call, and is not for threads to share.
    client = redis.Redis(connection_pool=pool, single_connection_client=True)
    client.flushall()

    def get(key):
        fields = client.hgetall(key)
        return {"x": float(fields[b"x"]), "y": float(fields[b"y"]), "z": float(fields[b"z"])}

    def put(key, position):
        client.hset(key, mapping=position)

    return [b"%d" % number for number in range(ENTITIES)], get, put


CLIENTS = {
    "ecsd": open_ecsd,
    "hiredis": lambda address: open_redis(address, "HiredisParser"),
    "redis": lambda address: open_redis(address, "PythonParser"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", choices=CLIENTS)
    parser.add_argument("address")
    parser.add_argument("work", choices=["get", "set"])
    arguments = parser.parse_args()
    keys, get, put = CLIENTS[arguments.client](arguments.address)
    chance = random.Random(1)
    seconds = []
    for _ in range(WARM_UP_PASSES + PASSES):
        chance.shuffle(keys)
        # A float holds each exactly, and its text is short.
        positions = [{axis: chance.randrange(16_000) / 4 for axis in "xyz"} for _ in keys]
        start = time.perf_counter()
        for key, position in zip(keys, positions, strict=True):
            put(key, position)
        middle = time.perf_counter()
        answers = [get(key) for key in keys]
        seconds.append(time.perf_counter() - middle if arguments.work == "get" else middle - start)
        if answers != positions:
            raise SystemExit(f"{arguments.client} gave a wrong answer")
    print(sum(seconds[WARM_UP_PASSES:]) / (PASSES * ENTITIES) * 1e6)


if __name__ == "__main__":
    main()
