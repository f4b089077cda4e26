"""Random batches against a dict, and a watch of them, over a connection that keeps breaking."""

import copy
import random

import pytest

import ecsd

KINDS = ["Health", "Label", "Inventory", "Selected", "Quest"]


def random_value(rng, kind):
    number = rng.randrange(-(2**31), 2**31)
    return {
        "Health": {"hp": number, "max": rng.randrange(9)},
        "Label": "é☃a"[: rng.randrange(4)],
        "Inventory": [rng.randrange(2**32) for _ in range(rng.randrange(4))],
        "Selected": True,
        "Quest": {"reward": number, "steps": ["s" * i for i in range(rng.randrange(3))]},
    }[kind]


def random_command(rng, batch, model):
    """Applies it to the model. False if the server should refuse it."""
    targets = rng.sample(list(model), min(len(model), rng.randint(1, 4)))
    kind = rng.choice(KINDS)
    action = rng.choice(["spawn", "set", "set", "field", "push", "remove", "despawn"])
    if action == "spawn" or not targets:
        values = {kind: random_value(rng, kind) for kind in rng.sample(KINDS, 3)}
        model[batch.spawn(values)] = values
    elif action == "set":
        values = [random_value(rng, kind) for _ in targets]
        batch.set(targets, {kind: True if kind == "Selected" else values})
        for target, value in zip(targets, values, strict=True):
            model[target][kind] = value
    elif action == "field":
        skip = rng.random() < 0.5
        batch.set(targets, Health={"hp": 7}, skip=skip)
        for target in targets:
            model[target].get("Health", {})["hp"] = 7
        return skip or all("Health" in model[target] for target in targets)
    elif action == "push":
        batch.push_each(targets, "Inventory", list(range(len(targets))), keep=3)
        for i, target in enumerate(targets):
            model[target]["Inventory"] = [*model[target].get("Inventory", []), i][-3:]
    elif action == "remove":
        batch.remove(targets, kind)
        for target in targets:
            model[target].pop(kind, None)
    else:
        batch.despawn(targets[0])
        del model[targets[0]]
    return True


def apply(update, mirror):
    if update.reset:
        mirror.clear()
    for entity in update.despawned:
        del mirror[entity.handle]
    mirror |= {entity.handle: entity for entity in update.added}
    for entity in (entity for rows in update.changed for entity in rows):
        merged = mirror[entity.handle] | entity
        mirror[entity.handle] = {kind: value for kind, value in merged.items() if value is not None}


@pytest.mark.parametrize("seed", [1, 2])
def test_the_world_and_a_watch_of_it_match_a_model(relay, connect, seed):
    rng = random.Random(seed)
    world = connect(relay)
    watch = world.watch(optional=KINDS)
    model, mirror, refusals = {}, {}, 0
    for _ in range(100):
        draft = copy.deepcopy(model)
        try:
            with world.batch() as batch:
                accepted = [random_command(rng, batch, draft) for _ in range(rng.randint(1, 5))]
                relay.lose = rng.choice([None] * 6 + ["request", "reply"])
        except ecsd.MissingComponentError as refusal:
            assert refusal.command == accepted.index(False)
            refusals += 1
        else:
            assert all(accepted)
            model = {batch.resolve(handle): values for handle, values in draft.items()}
        assert {entity.handle: entity for entity in world.query(others=True)} == model
        if rng.random() < 0.3 and (update := watch.poll()):
            apply(update, mirror)
    while mirror != model:
        apply(watch.poll(30), mirror)
    assert relay.losses > 5 and refusals > 0 and model
