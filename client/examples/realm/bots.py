"""bots.py SCALE: players log in, trade, look at the leaderboard and quit."""

import contextlib
import random
import sys
from collections import deque

import ecsd
from realm import HERO, THIEF, Size, repeat, wanderers

SPEED = 5
DECLINED = ecsd.ExpectationFailedError, ecsd.OutOfBoundsError, ecsd.StaleHandleError


def accounts(*numbers: int) -> ecsd.Filter:
    """`Account.id` is a key, so each is one lookup."""
    return ecsd.Filter(where="Account.id in $ids", params={"ids": numbers})


def find(world: ecsd.World, number: int) -> ecsd.Handle | None:
    return next((player.handle for player in world.query(accounts(number))), None)


def owned_by(owner: ecsd.Handle) -> ecsd.Filter:
    return ecsd.Filter(where="under(Inside.parent, $owner)", params={"owner": owner})


def log_in(world: ecsd.World, who: ecsd.Filter, edge: float) -> None:
    players = world.query(who)
    world.set(players, "Player", wanderers(len(players), edge, SPEED))


def log_out(world: ecsd.World, who: ecsd.Filter) -> None:
    world.remove(who, "Player", "Position", "Velocity")


def trade(world: ecsd.World, seller_number: int, buyer_number: int) -> None:
    seller, buyer = find(world, seller_number), find(world, buyer_number)
    if not seller or not buyer:
        return
    wares = list(world.query(owned_by(seller), "Item", where="Item.rarity != Epic"))
    bags = list(world.query(owned_by(buyer), without=["Item"]))
    if not wares or not bags:
        return
    item, bag = random.choice(wares), random.choice(bags)
    price = {"price": item["Item"]["price"]}

    # All of it happens, or none: the item may have gone since, and no wallet goes below zero.
    with contextlib.suppress(*DECLINED), world.batch(note="trade") as batch:
        batch.expect(item.handle, owned_by(seller))
        batch.update(buyer, "Wallet.gold -= $price", params=price)
        batch.update(seller, "Wallet.gold += $price", params=price)
        batch.set(item.handle, Inside={"parent": bag.handle})


def show_leaders(world: ecsd.World) -> None:
    leaders = world.query("Label", "Score", order_by="Score.xp desc", limit=10)
    print("bots:", ", ".join(f"{p['Label']} {p['Score']['xp']}" for p in leaders), flush=True)


def main() -> None:
    size = Size(float(sys.argv[1]))
    world = ecsd.connect(name="bots")
    bots = range(THIEF + 1, size.accounts + 1)
    online, offline = deque(bots[: size.players - THIEF]), deque(bots[size.players - THIEF :])
    log_out(world, accounts(*offline))
    log_in(world, accounts(*online), size.edge)

    def each_second() -> None:
        log_out(world, accounts(online[0]))
        log_in(world, accounts(offline[0]), size.edge)
        offline.append(online.popleft())
        online.append(offline.popleft())
        show_leaders(world)

    repeat(5, lambda: trade(world, *random.sample([HERO, THIEF, *online], 2)), each_second)


if __name__ == "__main__":
    main()
