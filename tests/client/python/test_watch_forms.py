"""Watches that follow another entity, keep an order, or get other parameters."""

import random

import pytest

import ecsd
from daemons import ROOT, WAIT, until

NEAR = "distance(Position, $me->Position) < $reach"
RICH = "Wallet.gold >= $least"


@pytest.fixture
def daemon(start, tmp_path):
    daemon = start("--data", tmp_path / "world", "--max-frame-bytes", "256KiB")
    daemon.ctl("define", ROOT / "samples/realm.fbs")
    return daemon


def handles(rows):
    return {entity.handle for entity in rows}


def ranked(update):
    return list(map(ecsd.Handle.of, update.ranking))


def values(rows):
    return {entity.handle: dict(entity) for entity in rows}


class Copy:
    """What a program knows from the updates of a watch of one component."""

    def __init__(self, watch, rows=None):
        self.watch = watch
        self.rows = dict(rows or {})
        self.last = None
        self.resets = 0

    def take(self, timeout=WAIT):
        if not (update := self.watch.poll(timeout)):
            assert timeout != WAIT
            return None
        if update.reset:
            self.rows = {}
            self.resets += 1
        for entity in [*update.despawned, *update.expired, *update.unmatched]:
            del self.rows[entity.handle]
        assert self.rows.keys().isdisjoint(handles(update.added))
        assert all(handles(rows) <= self.rows.keys() for rows in update.changed)
        for rows in update.added, *update.changed:
            self.rows |= values(rows)
        self.last = update
        return update

    def reach(self, rows):
        while self.last is None or self.rows != values(rows):
            self.take()


def wallets(world):
    return [world.spawn(Wallet={"gold": gold}) for gold in range(5)]


def rich(world, least):
    return world.query("Wallet", where=RICH, params={"least": least})


def watch_rich(world, least, **options):
    return world.watch("Wallet", where=RICH, params={"least": least}, **options)


@pytest.mark.parametrize("by_name", [False, True])
def test_a_region_follows_its_centre(world, by_name):
    me = world.spawn(name="me", Position=(0, 0, 0))
    near, far = world.spawn(Position=(5, 0, 0)), world.spawn(Position=(100, 0, 0))
    watch = world.watch("Position", where=NEAR, params={"me": "me" if by_name else me, "reach": 10})
    first = watch.poll(WAIT)
    assert (handles(first.added), first.ranking) == ({me, near}, None)
    world.set(me, Position=(95, 0, 0))
    moved = watch.poll(WAIT)
    assert (handles(moved.added), handles(moved.unmatched)) == ({far}, {near})
    watch.set_params({"me": near, "reach": 10})
    other = watch.poll(WAIT)
    assert (other.reset, handles(other.added)) == (False, {near})
    watch.set_params({"me": "me" if by_name else me, "reach": 200})
    assert handles(watch.poll(WAIT).added) == {me, far}
    world.despawn(me)
    gone = watch.poll(WAIT)
    assert (handles(gone.despawned), handles(gone.unmatched)) == ({me}, {near, far})


@pytest.mark.parametrize("by_name", [False, True])
def test_contents_enter_and_leave_with_their_bag(world, by_name):
    ann, bob = world.spawn(name="ann"), world.spawn(name="bob")
    bag = world.spawn(Inside={"parent": bob})
    coin = world.spawn(Inside={"parent": bag})
    watch = world.watch(where="under(Inside.parent, $me)", params={"me": "ann" if by_name else ann})
    assert len(watch.poll(WAIT).added) == 0
    world.set(bag, Inside={"parent": ann})
    assert handles(watch.poll(WAIT).added) == {bag, coin}
    watch.set_params({"me": "bob" if by_name else bob})
    assert handles(watch.poll(WAIT).unmatched) == {bag, coin}


def test_every_update_of_an_ordered_watch_has_its_ranking(world):
    a, b, c = (world.spawn(Score={"xp": xp}) for xp in (30, 20, 10))
    watch = world.watch("Score", order_by="Score.xp * $sign", limit=2, params={"sign": -1})
    assert ranked(watch.poll(WAIT)) == [a, b]
    world.set(a, Score={"xp": 31})
    assert ranked(watch.poll(WAIT)) == [a, b]
    world.set(c, Score={"xp": 40})
    update = watch.poll(WAIT)
    assert (ranked(update), handles(update.unmatched)) == ([c, a], {b})
    watch.set_params({"sign": 1})
    assert ranked(watch.poll(WAIT)) == [b, a]
    world.despawn([a, b, c])
    assert ranked(watch.poll(WAIT)) == []
    for half in {"order_by": "Score.xp"}, {"limit": 0}:
        with pytest.raises(ValueError, match="both `order_by` and `limit`"):
            world.watch("Score", **half)


def test_a_ranking_survives_an_update_of_several_frames(world):
    count = 10_000
    world.spawn_many(count, Score={"xp": range(count)}, Label="x" * 50)
    options = {"order_by": ["Score.xp desc"], "limit": count}
    update = world.watch("Score", "Label", **options).poll(WAIT)
    assert (update.ranking == world.query("Score", **options).handles).all()


def test_other_parameters_bring_only_the_difference_and_are_kept(daemon, relay, connect):
    world, other = connect(relay), connect(daemon)
    owners = wallets(world)
    watch = watch_rich(world, 3)
    assert watch.poll(WAIT).reset
    watch.set_params({"least": 2})
    update = watch.poll(WAIT)
    assert (update.reset, handles(update.added), update.changed) == (False, {owners[2]}, [])
    relay.lose = "reply"
    other.set(owners[0], Wallet={"gold": 2})
    update = watch.poll(WAIT)
    assert (relay.losses, update.reset, handles(update.added)) == (1, False, {owners[0]})


@pytest.mark.parametrize("lost", [None, "request", "reply"])
def test_refused_parameters_change_nothing(relay, connect, lost):
    world = connect(relay)
    owners = wallets(world)
    copy = Copy(watch_rich(world, 3))
    copy.take()
    world.ping()
    relay.lose = lost
    for wrong in {}, {"least": "much"}:
        with pytest.raises(ecsd.Error, match="least"):
            copy.watch.set_params(wrong)
    world.set(owners[0], Wallet={"gold": 3})
    copy.reach(rich(world, 3))
    assert (copy.resets, copy.last.position) == (2 if lost else 1, world.position)
    copy.watch.close()
    with pytest.raises(ValueError, match="has ended"):
        copy.watch.set_params({"least": 1})


@pytest.mark.parametrize("queued", [False, True])
@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("moment", ["before", "request", "reply", "after"])
def test_a_connection_that_is_lost_around_a_change_leaves_no_gap(
    daemon, relay, connect, moment, restart, queued
):
    world = connect(relay)
    owners = wallets(world)
    copy = Copy(watch_rich(world, 3))
    copy.take()
    # It fills the window, so that the difference is still in the server when the loss comes.
    if queued:
        world.set(owners[4], Wallet={"gold": 9})
        until(lambda: world.stats()["watch_updates"] == 2)
    world.ping()
    relay.on_loss = (lambda: daemon.restart(gently=True)) if restart else lambda: None
    relay.lose = {"before": "request", "after": None}.get(moment, moment)
    if moment == "before":
        world.ping()
    copy.watch.set_params({"least": 1})
    if moment == "after":
        relay.lose = "request"
        world.ping()
    copy.reach(rich(world, 1))
    world.set(owners[0], Wallet={"gold": 1})
    copy.reach(rich(world, 1))
    assert relay.losses == 1


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("taken", [1, 2])
def test_a_position_can_be_stored_with_the_latest_parameters(daemon, connect, taken, restart):
    world, later = connect(daemon), connect(daemon)
    wallets(world)
    copy = Copy(watch_rich(world, 3))
    until(lambda: world.stats()["watch_updates"] == 1)
    copy.watch.set_params({"least": 1})
    updates = [copy.take() for _ in range(taken)]
    assert [each.outdated for each in updates] == [True, False][:taken]
    stored = str(updates[-1].position)
    world.close()
    until(lambda: later.stats()["client_count"] == 1)
    if restart:
        daemon.restart(gently=True)
    resumed = Copy(watch_rich(later, 1, resume=stored), copy.rows)
    assert resumed.take().reset == (taken == 1)
    assert resumed.rows == values(rich(later, 1))


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_copy_equals_its_query_through_changes_and_losses(daemon, relay, connect, seed, ordered):
    rng, world, writer = random.Random(seed), connect(relay), connect(daemon)
    crowd = [writer.spawn(name=f"e{i}", Position=(i, 0, 0)) for i in range(20)]
    params = {"me": crowd[0], "reach": 5}
    order = {"order_by": "Position.x desc, @entity", "limit": 4} if ordered else {}
    copy = Copy(world.watch("Position", where=NEAR, params=params, **order))
    for _ in range(300):
        action = rng.choice(["move", "move", "set", "set", "take", "take", "lose", "ping", "check"])
        if action == "move":
            writer.set(rng.choice(crowd), Position=(rng.randrange(20), 0, 0))
        elif action == "set":
            params = {"me": rng.choice([crowd[0], "e1"]), "reach": rng.choice([2, 5])}
            copy.watch.set_params(params)
        elif action == "take":
            copy.take(0)
        elif action == "lose":
            relay.lose = rng.choice(["request", "reply"])
        elif action == "ping":
            world.ping()
        else:
            rows = writer.query("Position", where=NEAR, params=params, **order)
            copy.reach(rows)
            while ordered and ranked(copy.last) != [entity.handle for entity in rows]:
                copy.take()
    assert relay.losses > 5


def test_the_statistics_count_updates_and_rounds(world):
    world.spawn("Score")
    for watch in [world.watch("Score") for _ in range(3)]:
        watch.poll(WAIT)
    world.spawn("Score")
    until(lambda: world.stats()["watch_updates"] == 6)
    assert world.stats()["shared_watch_updates"] > 0
    until(lambda: world.stats()["watch_rounds_ns"]["max"] > 0)
