"""Relations, keys, bounds and indexes."""

import numpy as np
import pytest

import ecsd
from ecsd import schema

REALM = """include "ecsd.fbs";
namespace r;
struct Spot (ecsd_spatial: "x,z") { x: float; y: float; z: float; }
struct Login { id: ulong (ecsd_unique); }
struct Score { xp: long (ecsd_index); luck: float (ecsd_min: "-0.1", ecsd_max: "1"); }
struct Wallet { gold: long (ecsd_min: "0"); }
struct Inside { parent: ecsd_types.Handle (ecsd_relation: "despawn"); }
struct Member { guild: ecsd_types.Handle (ecsd_relation: "refuse"); }
table Email { text: string (ecsd_unique, ecsd_index); }
table Pals (collection: "list") { items: [ecsd_types.Handle] (ecsd_relation: "remove"); }
"""
# Their handles alone fill more than one frame.
CROWD = 40_000


@pytest.fixture
def realm(daemon, world, tmp_path):
    (tmp_path / "realm.fbs").write_text(REALM)
    daemon.ctl("define", tmp_path / "realm.fbs")
    return world


def handles(array):
    return [ecsd.Handle.of(each) for each in array]


def declared():
    field = schema.field
    return [
        schema.struct("r.Spot", {"x": "f4", "y": "f4", "z": "f4"}, spatial=["x", "z"]),
        schema.struct("r.Login", {"id": field("u8", unique=True)}),
        schema.struct(
            "r.Score", {"xp": field("i8", index=True), "luck": field("f4", min=-0.1, max=1.0)}
        ),
        schema.struct("r.Wallet", {"gold": field("i8", min=0)}),
        schema.struct("r.Inside", {"parent": field(ecsd.HANDLE, relation="despawn")}),
        schema.struct("r.Member", {"guild": field(ecsd.HANDLE, relation="refuse")}),
        schema.text("r.Email", unique=True, index=True),
        schema.collection("r.Pals", ecsd.HANDLE, relation="remove"),
    ]


def test_rules_from_python_are_those_of_a_schema_file(realm, daemon, start, connect):
    assert realm.define(*declared()).count == 0
    assert [realm.describe(each.name) for each in declared()] == declared()
    names = [each.name for each in declared()]
    for components in declared(), map(realm.describe, names):
        other = start("--memory")
        connect(other).define(*components)
        assert other.ctl("describe", "--fbs", *names) == daemon.ctl("describe", "--fbs", *names)


def test_a_description_gives_its_rules_as_the_keywords_that_declare_them(realm):
    most = 2**64 - 1
    marks = schema.field(("u8", 2), max=most)
    realm.define(schema.struct("r.Hero", {"score": realm.describe("Score"), "marks": marks}))
    assert realm.describe("Hero").rules == {
        "score.xp": {"index": True},
        "score.luck": {"min": -0.1, "max": 1},
        "marks": {"max": most},
    }
    assert realm.describe("Pals").rules == {"items": {"relation": "remove"}}
    assert (realm.describe("Spot").spatial, realm.describe("Spot").rules) == (("x", "z"), {})


def test_only_a_migration_that_asks_to_drops_a_rule(realm):
    plain = [
        schema.struct("r.Spot", {"x": "f4", "y": "f4", "z": "f4"}),
        schema.struct("r.Login", {"id": "u8"}),
        schema.struct("r.Score", {"xp": "i8", "luck": "f4"}),
        schema.struct("r.Inside", {"parent": ecsd.HANDLE}),
        schema.text("r.Email"),
        schema.collection("r.Pals", ecsd.HANDLE),
    ]
    assert (realm.define(*plain).count, realm.migrate(*plain).count) == (0, 0)
    assert [realm.describe(each.name) for each in declared()] == declared()
    assert list(realm.migrate(*plain, drop_rules=True).components) == plain

    purse = schema.struct("r.Wallet", {"coins": schema.field("i4", was="gold", max=9)})
    assert realm.migrate(purse).components[0].rules == {"coins": {"min": 0, "max": 9}}
    assert realm.migrate(purse, drop_rules=True).components[0].rules == {"coins": {"max": 9}}


def test_a_new_rule_shows_in_descriptions_and_disturbs_no_array(world, daemon, connect):
    def role(**rules):
        return schema.struct(
            "Role", {"job": schema.field(schema.enum("Job", ["Idle", "Cook"]), **rules)}
        )

    world.define(role())
    cook = world.spawn(Role={"job": "Cook"})
    rows = world.query("Role")
    with pytest.raises(ecsd.DefinitionConflictError):
        world.define(role(unique=True))
    connect(daemon).migrate(role(unique=True))
    assert world.describe("Role").rules == {"job": {"unique": True}}
    world.set(rows, Role=rows["Role"])
    assert world.get(cook) == {"Role": {"job": "Cook"}}


@pytest.mark.parametrize(
    ("kind", "rules", "error", "words"),
    [
        (ecsd.HANDLE, {"relation": "cascade"}, ValueError, "despawn, remove, clear, refuse"),
        (ecsd.HANDLE, {"relation": True}, TypeError, "relation takes a str"),
        (ecsd.HANDLE, {"min": 0}, TypeError, "for a field of numbers"),
        ("u1", {"max": 256}, ValueError, "max: 256 does not fit"),
        ("i4", {"min": 0.5}, ValueError, "not a whole number"),
        ("i4", {"min": [0]}, TypeError, "takes one number"),
        ("i4", {"min": 2, "max": 1}, ecsd.InvalidArgumentError, "above its"),
        ("f4", {"max": np.nan}, ecsd.InvalidArgumentError, "not a number"),
        ("f4", {"unique": True}, ecsd.InvalidArgumentError, "an integer, enum or handle"),
    ],
)
def test_a_rule_that_cannot_stand_is_refused_with_its_place(world, kind, rules, error, words):
    with pytest.raises(error, match=f"Bad.x.*{words}"):
        world.define(schema.struct("Bad", {"x": schema.field(kind, **rules)}))


def test_each_broken_rule_raises_its_own_error_and_changes_nothing(realm):
    guild, gone = realm.spawn(), realm.spawn()
    hero = realm.spawn(Login={"id": 7}, Wallet={"gold": 10}, Member={"guild": guild})
    realm.despawn(gone)
    before = realm.hash()
    for kind, code, write in [
        (ecsd.DuplicateKeyError, "duplicate_key", lambda: realm.spawn(Login={"id": 7})),
        (ecsd.OutOfBoundsError, "out_of_bounds", lambda: realm.update(hero, "Wallet.gold -= 11")),
        (ecsd.DanglingReferenceError, "dangling_reference", lambda: realm.spawn(Pals=[gone])),
        (ecsd.StillReferencedError, "still_referenced", lambda: realm.despawn(guild)),
    ]:
        with pytest.raises(kind) as refusal:
            write()
        assert refusal.value.code == code
    assert realm.hash() == before


def test_dependents_follow_their_targets_and_come_once(realm):
    hero = realm.spawn(Wallet={"gold": 1})
    bag = realm.spawn(Inside={"parent": hero})
    gem = realm.spawn(Inside={"parent": bag})
    realm.spawn(Pals=[hero])
    rows = realm.get_many(hero, optional="Wallet", dependents=True)
    assert handles(rows.handles) == [hero, bag, gem]
    assert rows.has("Wallet").tolist() == [True, False, False]
    assert handles(realm.get_many([bag, hero], dependents=True).handles) == [bag, hero, gem]
    assert len(realm.get_many(hero)) == 1

    crowd = realm.spawn_many(CROWD, Inside={"parent": gem})
    assert len(realm.get_many(hero, dependents=True)) == CROWD + 3
    with pytest.raises(ecsd.LimitExceededError, match="cannot be cut"):
        realm.get_many(crowd, dependents=True)


def test_a_watch_gives_the_cause_of_each_despawn(realm):
    hero, other = realm.spawn("Wallet"), realm.spawn("Wallet")
    bag = realm.spawn("Wallet", Inside={"parent": hero})
    gem = realm.spawn("Spot", "Wallet", Inside={"parent": bag})
    with realm.watch("Wallet") as watch:
        assert len(next(watch).cascade_from) == 0
        realm.despawn([hero, other])
        update = next(watch)
    null = ecsd.Handle(0, 0)
    causes = dict(zip(handles(update.despawned.handles), handles(update.cascade_from), strict=True))
    assert causes == {hero: null, other: null, bag: hero, gem: bag}


def test_statistics_list_the_indexes(realm):
    realm.spawn_many(3, Login={"id": [1, 2, 3]})
    indexes = {each.pop("name"): each for each in realm.stats()["indexes"]}
    assert indexes["r.Login.id"].pop("bytes") > 0
    assert indexes["r.Login.id"] == {"kind": "unique", "entries": 3}
    assert indexes["r.Spot"]["kind"] == "spatial"


@pytest.mark.parametrize(
    "text",
    [
        "Inside.parent = nearest(Spot, 1)",
        "Wallet.gold = if(UNDER (Inside.parent, @entity), 1, 2)",
    ],
)
def test_an_update_that_searches_other_entities_is_never_cut(realm, text):
    crowd = realm.spawn_many(CROWD, "Inside", "Wallet", Spot={"x": np.arange(CROWD)})
    with pytest.raises(ecsd.LimitExceededError, match=r"because it uses `(nearest|UNDER)`"):
        realm.update(crowd, text)
    assert realm.update(crowd[:9], text).count == 9
    assert realm.update(crowd, "Wallet.gold = if(@name == 'nearest(', 1, 2)").count == CROWD


def test_a_write_that_is_cut_over_frames_is_judged_as_a_whole(realm):
    ids = np.arange(CROWD)
    with realm.batch() as batch:
        crowd = batch.spawn_many(CROWD, Login={"id": ids})
        batch.set(crowd, Inside={"parent": np.roll(crowd, -1)})
    crowd = batch.resolve(crowd)
    realm.set(crowd, Login={"id": ids[::-1]})
    realm.update(crowd, "Login.id = $ids", params={"ids": ids})

    before = realm.hash()
    with pytest.raises(ecsd.DuplicateKeyError):
        realm.set(crowd, Login={"id": ids % (CROWD - 1)})
    with pytest.raises(ecsd.OutOfBoundsError):
        realm.spawn_many(CROWD, Wallet={"gold": CROWD - 2 - ids})
    assert realm.hash() == before


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("by", ["handle", "name"])
def test_a_despawn_that_is_cut_may_name_what_its_first_piece_took_along(realm, by, skip):
    names = [f"item {i}" for i in range(CROWD)]
    crowd = realm.spawn_many(CROWD, names=names)
    realm.set(crowd[1:], Inside={"parent": crowd[0]})
    done = realm.despawn(crowd if by == "handle" else names, skip=skip)
    assert (done.count, len(done.skipped), realm.count()) == (CROWD, 0, 0)
