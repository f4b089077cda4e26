"""The realm's own programs, small, against a real daemon. The TypeScript tests have its page."""

import contextlib
import signal
import subprocess
import time

import numpy as np
import pytest

import bots
import ecsd
import game
import monsters
from daemons import WAIT, Daemon, program
from populate import GOLD
from realm import HERO, THIEF, Size

SIZE = Size(0.05)


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("realm")
    daemon = Daemon(f"unix:{folder}/socket", "--data", folder / "world")
    yield daemon
    daemon.stop()


@pytest.fixture(scope="module")
def programs(daemon):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECSD_SERVER", daemon.address)
        patch.setenv("PYTHONPATH", ecsd.__path__[0].removesuffix("/ecsd"))
        with game.playing(program("ecsd").parent, SIZE, subprocess.PIPE) as programs:
            yield programs
            assert [each.poll() for each in programs] == [None] * 4


@pytest.fixture
def world(daemon, programs):
    with ecsd.connect(daemon.address) as world:
        yield world


def until(condition):
    deadline = time.monotonic() + WAIT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def changes(read):
    before = read()
    return lambda: read() != before


def gold(world):
    return world.query("Wallet", order_by="@entity")["Wallet"]["gold"].tolist()


def total(world, field):
    return world.aggregate(f"sum({field}) as total")["total"][0]


@contextlib.contextmanager
def paused(programs):
    for each in programs:
        each.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for each in programs:
            each.send_signal(signal.SIGCONT)


def check_that_all_goes_on(world, programs):
    until(lambda: world.count("Npc") > 0)
    signs = [
        changes(lambda: world.get("hero")["Position"]),
        changes(lambda: total(world, "Score.xp")),
        changes(lambda: gold(world)),
        changes(lambda: set(world.query("Player", "Account")["Account"]["id"])),
    ]
    for sign in signs:
        until(sign)
    until(lambda: world.count("Player") == SIZE.players and world.count("Npc") == SIZE.monsters)
    assert sum(gold(world)) == GOLD * SIZE.accounts
    assert world.count("Item") == SIZE.items + 1

    def what_queries_give():
        near = "distance(Position, $me->Position) < 100"
        players = world.query("Player").handles
        in_sight = sum(world.count(where=near, params={"me": me}) for me in players)
        assert in_sight > len(players)
        return f"gateway: {len(players)} players, 0 views, {in_sight} in sight\n"

    *writers, gateway = programs
    with paused(writers):
        until(lambda: gateway.stdout.readline() == what_queries_give())


def test_the_realm_plays_and_goes_on_after_a_crash(daemon, world, programs):
    check_that_all_goes_on(world, programs)
    daemon.restart()
    check_that_all_goes_on(world, programs)


def test_what_has_left_the_map_turns_back(world):
    beyond = 2 * SIZE.edge
    stray = world.spawn(Position=(beyond, 0, -beyond), Velocity=(1, 0, -2))
    until(lambda: world.get(stray)["Velocity"] == {"x": -1, "y": 0, "z": 2})
    world.despawn(stray)


def test_monsters_hunt_and_strike_only_what_is_near(world, programs):
    with paused(programs):
        prey = world.spawn("Player", "Score", Position={"y": 500}, Health=(50, 50))
        places = {"x": [8, 20, 31], "y": 500}
        pack = world.spawn_many(3, template="Monster", Position=places, Attack={"damage": 7})
        monsters.hunt(world)
        monsters.strike(world)
        rows = world.get_many(pack, "Target", "Velocity", "Health")
        assert [each["Target"]["entity"] for each in rows] == [prey, prey, None]
        assert rows["Velocity"]["x"].tolist() == [-1.5, -1.5, 0]
        assert rows["Health"]["hp"].tolist() == [65, 100, 100]
        assert world.get(prey)["Health"]["hp"] == 43
        world.despawn([prey, *pack])


def test_a_trade_happens_whole_or_not_at_all(world, programs):
    def holdings():
        owned = bots.owned_by(world.get("hero").handle)
        (worth,) = world.aggregate("sum(Item.price) as price", owned)
        return np.array([worth["price"], world.get("hero")["Wallet"]["gold"]])

    with paused(programs):
        savings = world.get("hero")["Wallet"]["gold"]
        world.set("hero", Wallet=(0,))
        before = holdings()
        bots.trade(world, THIEF, HERO)
        assert (holdings() == before).all()

        world.set("hero", Wallet=(GOLD,))
        bots.trade(world, THIEF, HERO)
        worth, purse = holdings()
        assert worth - before[0] == GOLD - purse > 0
        world.set("hero", Wallet=(savings,))
        world.update("mallory", "Wallet.gold -= $price", params={"price": GOLD - purse})


def test_the_bots_pass_over_an_account_that_has_been_despawned(world):
    number = SIZE.accounts + 1
    world.despawn(world.spawn(Account=(number,)))
    bots.log_in(world, bots.accounts(number), SIZE.edge)
    bots.trade(world, HERO, number)
    bots.log_out(world, bots.accounts(number))
    assert sum(gold(world)) == GOLD * SIZE.accounts
