"""Fills an empty realm with accounts, their bags and what is in them."""

import itertools

import numpy as np

import ecsd
from realm import HERO, THIEF, Size, rng

GOLD = 1000
WARES = ["amulet", "axe", "boots", "bow", "cloak", "helm", "lantern", "potion", "ring", "shield"]
SYLLABLES = ["al", "bri", "cor", "da", "el", "fen", "gar", "hil", "is", "jo", "ka", "lu", "mor"]
ACCOUNT = {"Wallet.gold": GOLD, "Score.xp": 0, "Health.hp": 100, "Health.max": 100}


def spawn_cast(world: ecsd.World) -> None:
    """Two players who never quit, and a sword. They have names, so that you can ask about them."""
    with world.batch() as batch:
        for number, name, x, z in (HERO, "hero", 0, 0), (THIEF, "mallory", 45, -50):
            walk = {"Position": (x, 0, z), "Velocity": (4, 0, -3)}
            batch.spawn("Player", ACCOUNT, walk, name=name, Account=(number,), Label=name.title())
        batch.spawn(name="pack", Inside={"parent": "hero"})
        batch.spawn(name="sack", Inside={"parent": "mallory"})
        sword = {"price": 900, "rarity": "Epic"}
        batch.spawn(name="sword", Label="sword of dawn", Item=sword, Inside={"parent": "pack"})


def spawn_bots(world: ecsd.World, size: Size) -> None:
    ids = np.arange(THIEF + 1, size.accounts + 1)
    labels = ["".join(rng.choice(SYLLABLES, 3)).title() for _ in ids]
    bots = world.spawn_many(len(ids), ACCOUNT, Account={"id": ids}, Label=labels)
    world.spawn_many(len(bots), Inside={"parent": bots})


def spawn_items(world: ecsd.World, size: Size) -> None:
    """Each pack gets a pouch, and the items go in either."""
    packs = world.query("Inside", without=["Item"]).handles
    pouches = world.spawn_many(len(packs), Inside={"parent": packs})
    prices = rng.integers(1, 200, size.items)
    world.spawn_many(
        size.items,
        Label=list(itertools.islice(itertools.cycle(WARES), size.items)),
        Item={"price": prices, "rarity": np.where(prices > 180, "Rare", "Common")},
        Inside={"parent": rng.choice(np.concatenate([packs, pouches]), size.items)},
    )


def populate(size: Size) -> None:
    with ecsd.connect(name="populate") as world:
        if world.count("Account"):
            return
        spawn_cast(world)
        spawn_bots(world, size)
        spawn_items(world, size)
        world.mark("dawn")

    # Something for you to find out, and to put right.
    with ecsd.connect(name="mallory") as world, world.batch(note="finders keepers") as batch:
        batch.set("sword", Inside={"parent": "sack"})
