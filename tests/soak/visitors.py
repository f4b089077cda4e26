"""Clients that come and go, politely or not. A bounded number of them are there at a time."""

import contextlib
import itertools
from collections import deque

import ecsd
from ecsd._protocol.message import Table
from ecsd._protocol.stencils import build_frame
from ecsd._transport.connection import Connection
from ecsd._transport.sockets import to_address

TIMEOUT_S = 120
WATCHERS = 4
STALLED = 2
FOLLOWERS = 2
# Components and options.
WATCHES = [
    (["Health"], {"where": "Health.hp < 5", "last_values": True}),
    (["Burning"], {"optional": ["Label", "Quest", "Inventory"], "names": True}),
    (["Enemy", "Mood"], {"interval": 0.05}),
    (["Label", "Position"], {"without": "Wanderer", "ttls": True, "last_values": True}),
]


def connect(address, name):
    """A lost connection is a failure here, so it is not made good."""
    return ecsd.connect(address, name=name, timeout=TIMEOUT_S, reconnect_timeout=0)


def admit(crowd, most, newcomer):
    """The one that has been there longest makes room."""
    crowd.append(newcomer)
    if len(crowd) > most:
        crowd.popleft().close()


class Watcher:
    def __init__(self, world, kind, position=None):
        components, options = kind
        self.kind, self.position = kind, position
        self._world = world
        self._watch = world.watch(*components, **options, resume=position)

    def take(self):
        if update := self._watch.poll():
            self.position = update.position

    def cancel(self):
        self._watch.close()

    def close(self):
        """Unless it was cancelled, the server keeps the watch for a resume."""
        self._world.close()


class Visitors:
    def __init__(self, address, rng):
        self._address = address
        self._rng = rng
        self._serial = itertools.count()
        self._watchers, self._stalled, self._followers, self._deaf = (deque() for _ in range(4))

    def jobs(self):
        """Each with the number of times that it runs in a round."""
        return {
            self.write_and_leave: 10,
            self.drop_in_mid_request: 10,
            self.stop_reading: 1,
            self.start_watching: 6,
            self.take_updates: 10,
            self.resume_watching: 4,
            self.abandon_watches: 2,
            self.stall_watching: 1,
            self.follow_log: 2,
        }

    def close(self):
        for visitor in [*self._watchers, *self._stalled, *self._followers, *self._deaf]:
            visitor.close()

    def write_and_leave(self):
        """A receipt holds what was popped, so these soon fill the room for receipts."""
        items = self._rng.integers(2**32, size=16_384)
        with self._connect() as world, world.batch() as batch:
            batch.pop_many(batch.spawn(Inventory=items, ttl=0.1), "Inventory", len(items))
            for _ in range(10):
                batch.write_log(f"line {next(self._serial)}")

    def drop_in_mid_request(self):
        """Hangs up inside the first frame of a request, or after it."""
        spawn = _request(Table("Spawn", count=100), more=True)
        with contextlib.closing(self._greet()) as connection:
            data = b"".join(spawn)
            connection.send([data[: self._rng.choice([3, len(data) // 2, len(data)])]], TIMEOUT_S)

    def stop_reading(self):
        """Asks for more than the sockets hold, and later hangs up without reading it."""
        connection = self._greet()
        query = _request(Table("Query", selection=Table("Selection", others=True)))
        connection.send([b"".join(query) * 8], TIMEOUT_S)
        admit(self._deaf, 1, connection)

    def start_watching(self):
        if len(self._watchers) == WATCHERS and self._rng.random() < 0.5:
            self._watchers[0].cancel()
        admit(self._watchers, WATCHERS, Watcher(self._connect(), self._kind_of_watch()))

    def take_updates(self):
        for watcher in self._watchers:
            watcher.take()

    def resume_watching(self):
        if self._watchers:
            old = self._watchers.pop()
            old.take()
            old.close()
            self._watchers.append(Watcher(self._connect(), old.kind, old.position))

    def abandon_watches(self):
        """These soon fill the room for watches that are kept for a resume."""
        with self._connect() as world:
            for _ in range(10):
                Watcher(world, self._kind_of_watch())

    def stall_watching(self):
        admit(self._stalled, STALLED, Watcher(self._connect(), self._kind_of_watch()))

    def follow_log(self):
        """Only the newest follower reads."""
        while self._followers and self._followers[-1].poll():
            pass
        with self._connect() as world:
            admit(self._followers, FOLLOWERS, world.follow_log(tail=10))

    def _kind_of_watch(self):
        return WATCHES[self._rng.integers(len(WATCHES))]

    def _connect(self):
        return connect(self._address, f"visitor-{next(self._serial)}")

    def _greet(self):
        connection = Connection(to_address(self._address, None, False), TIMEOUT_S, TIMEOUT_S)
        connection.send(build_frame(Table("Hello", version=1, name="rude")), TIMEOUT_S)
        connection.expect(TIMEOUT_S)
        return connection


def _request(action, more=False):
    commands = [Table("Command", action=action)]
    return build_frame(Table("Request", number=1, commands=commands, more=more))
