"""One long-lived client's work on a world whose live size stays the same."""

import contextlib
import itertools
import shutil

import numpy as np

import ecsd
from ecsd import schema

POPULATION = 10_000
KINDS = ["Queue", "FixedRing", "FixedList", "List", "ArrayRing"]
TRAIL_POINTS = 8


@contextlib.contextmanager
def refused(kind):
    try:
        yield
    except kind:
        return
    raise AssertionError(f"a request was not refused with {kind.code}")


def mood(width):
    return schema.struct("soak.Mood", {"level": width})


class Game:
    """Names, labels and notes are never used twice, so that whatever keeps them will grow."""

    def __init__(self, world, rng, backup_directory):
        self._world = world
        self._rng = rng
        self._backup_directory = backup_directory
        self._serial = itertools.count()
        self._widths = itertools.cycle(["i8", "i4"])
        self.snapshots_asked = 0
        world.define(mood("i4"))
        each = POPULATION // len(KINDS)
        self._crowds = {kind: self._spawn(kind, each) for kind in KINDS}

    def jobs(self):
        """Each with the number of times that it runs in a round."""
        return {
            self.replace: 30,
            self.move: 20,
            self.update: 10,
            self.edit_collections: 20,
            self.write_text_and_documents: 10,
            self.flip_components: 20,
            self.rename: 10,
            self.spawn_sparks: 10,
            self.read_little: 20,
            self.ask: 5,
            self.read_much: 2,
            self.be_refused: 10,
            self.mark: 2,
            self.migrate: 1 / 2,
            self.back_up: 1 / 4,
            self.snapshot: 1 / 16,
        }

    def freeze(self):
        """Stops the world from changing by itself."""
        self._world.set_ttl(ecsd.Filter(), None)

    def replace(self):
        kind = self._kind()
        places = self._places(200)
        self._world.despawn(self._crowds[kind][places])
        self._crowds[kind][places] = self._spawn(kind, len(places))

    def move(self):
        rows = self._world.get_many(self._some(1000), "Position")
        rows["Position"]["x"] = self._rng.random(len(rows))
        self._world.set(rows, Position=rows["Position"])

    def update(self):
        self._world.update(
            ecsd.Filter("Velocity"), "Position.y += Velocity.y * $dt", params={"dt": 0.016}
        )
        self._world.update(self._some(100), "Health.hp = Health.max - Health.hp")

    def edit_collections(self):
        kind = self._kind()
        trail, crowd = "Trail" + kind, self._crowds[kind][self._places(200)]
        with self._world.batch(note=self._word()) as batch:
            for _ in range(3):
                batch.push_each(
                    crowd, trail, {"x": self._rng.random(len(crowd))}, keep=TRAIL_POINTS
                )
            batch.set_at(crowd, trail, -1, {"y": 1})
            batch.pop_many(crowd[:50], trail)
            batch.erase_at(crowd[50:100], trail, 1)
            batch.trim(crowd[100:120], trail, 0)
            batch.set(crowd[:5], Inventory=list(range(self._rng.integers(500))))

    def write_text_and_documents(self):
        crowd = self._some(100)
        self._world.set(crowd, Label=[self._word() * n for n in self._rng.integers(9, size=100)])
        steps = [self._word() for _ in range(self._rng.integers(9))]
        self._world.set(crowd, Quest={"title": self._word(), "steps": steps})

    def flip_components(self):
        with self._world.batch() as batch:
            batch.set(self._some(100), "Selected", Burning=(1,))
            batch.remove(self._some(200), "Selected", "Burning")
            batch.set(self._some(50), "Enemy")
            batch.remove(self._some(100), "Enemy")

    def rename(self):
        crowd = self._some(100)
        self._world.rename(crowd, [self._word() for _ in crowd])

    def spawn_sparks(self):
        ttls = self._rng.random(50) / 2
        self._world.spawn_many(50, "Position", "Health", Label="spark", ttl=ttls)

    def read_little(self):
        self._world.get(self._some(1)[0])
        self._world.query("Health", "Enemy", where="Health.hp < 10", limit=20)
        self._world.count("Burning")

    def ask(self):
        world, crowd = self._world, self._some(100)
        world.query("Health", order_by=["Health.hp desc", "@name"], limit=10, explain=True)
        # The server keeps the texts that it has parsed, and this one is new each time.
        total = f"sum(Health.hp) as {self._word()}"
        world.aggregate(total, by="Label", where="@entity in $crowd", params={"crowd": crowd})
        blows = {"victims": self._some(100), "damage": self._rng.integers(-1, 2, size=100)}
        world.update(crowd, "$victims->Health.hp -= $damage", params=blows)

    def read_much(self):
        self._world.query(others=True, names=True, ttls=True)
        self._world.hash()

    def be_refused(self):
        world, name = self._world, self._word()
        gone = world.spawn(name=name)
        with refused(ecsd.NameTakenError):
            world.spawn(name=name)
        world.despawn(gone)
        with refused(ecsd.StaleHandleError):
            world.set(gone, Label=name)
        with refused(ecsd.InvalidExpressionError):
            world.count(where=f"{name} <")
        with refused(ecsd.ExpectationFailedError), world.batch() as batch:
            batch.spawn_many(200, Label=name, Inventory=[1, 2, 3], ttl=60)
            batch.despawn(self._some(200))
            batch.expect_count(at_most=0)

    def mark(self):
        self._world.mark(self._word())

    def migrate(self):
        self._world.migrate(mood(next(self._widths)))

    def back_up(self):
        self._world.backup(self._backup_directory)
        shutil.rmtree(self._backup_directory)

    def snapshot(self):
        self._world.snapshot()
        self.snapshots_asked += 1

    def _spawn(self, kind, count):
        health = {"hp": self._rng.integers(100, size=count), "max": 100}
        return self._world.spawn_many(
            count, "Mood", template=kind + "Character", Health=health, Velocity=(0, 1, 0)
        )

    def _kind(self):
        return KINDS[self._rng.integers(len(KINDS))]

    def _places(self, count):
        return self._rng.choice(POPULATION // len(KINDS), count, replace=False)

    def _some(self, count):
        return np.take(self._crowds[self._kind()], self._places(count))

    def _word(self):
        return f"w{next(self._serial):08}"
