"""monsters.py SCALE: monsters hunt the nearest player. They never leave the server to do so."""

import sys

import ecsd
from realm import Size, repeat, rng, wanderers

SPEED = 1.5
SIGHT = 30
REACH = 10

MONSTERS = ecsd.Filter("Npc")
HUNTERS = ecsd.Filter(where="Target.entity != null")
FIGHTERS = ecsd.Filter(
    HUNTERS, where="distance(Position, Target.entity->Position) < $reach", params={"reach": REACH}
)


def hunt(world: ecsd.World) -> None:
    with world.batch() as batch:
        aim = "Target.entity = nearest(Position, $sight, Player)"
        steer = "Velocity = normalize(Target.entity->Position - Position) * $speed"
        batch.update(MONSTERS, aim, params={"sight": SIGHT})
        batch.update(HUNTERS, steer, params={"speed": SPEED})


def strike(world: ecsd.World) -> None:
    """The player hits back, and learns from it. One who falls gets up again."""
    blows = """
        Target.entity->Health.hp -= Attack.damage
        Target.entity->Score.xp += Attack.damage
        Health.hp -= 35
    """
    with world.batch() as batch:
        batch.update(FIGHTERS, blows)
        batch.despawn(ecsd.Filter("Npc", where="Health.hp <= 0"))
        batch.update(ecsd.Filter("Player", where="Health.hp <= 0"), "Health.hp = Health.max")


def breed(world: ecsd.World, size: Size) -> None:
    if (count := size.monsters - world.count(MONSTERS)) > 0:
        attack = {"damage": rng.integers(1, 6, count)}
        world.spawn_many(
            count, wanderers(count, size.edge, SPEED), template="Monster", Attack=attack
        )


def main() -> None:
    size = Size(float(sys.argv[1]))
    world = ecsd.connect(name="monsters")

    def each_second() -> None:
        strike(world)
        breed(world, size)

    repeat(10, lambda: hunt(world), each_second)


if __name__ == "__main__":
    main()
