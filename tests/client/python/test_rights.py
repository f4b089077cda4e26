"""The client under a token that may not do everything."""

import pickle
import signal
import subprocess

import pytest

import ecsd
from daemons import ROOT, WAIT, program, until

MAIN = "the-token-that-may-do-all"


@pytest.fixture
def guarded(start, tmp_path):
    """A daemon with the sample schema, and the secret of its token `medic`."""
    (tmp_path / "token").write_text(MAIN)
    access = tmp_path / "access"
    rights = ["--read", "Position,Health", "--write", "Health"]
    medic = subprocess.check_output([program("ecsctl"), "token", "add", access, "medic", *rights])
    daemon = start("--memory", "--token-file", tmp_path / "token", "--access", access)
    daemon.ctl("--token-file", tmp_path / "token", "define", ROOT / "samples/trails.fbs")
    return daemon, medic.decode().strip()


def test_a_world_tells_its_rights(guarded, start, connect):
    daemon, token = guarded
    medic = connect(daemon, token=token)
    read, write = frozenset(["Position", "Health"]), frozenset(["Health"])
    assert medic.rights == ecsd.Rights(token="medic", read=read, write=write, may=frozenset())
    assert pickle.loads(pickle.dumps(medic)).rights == medic.rights
    for name, world in ("main", connect(daemon, token=MAIN)), ("", connect(start("--memory"))):
        rights = world.rights
        assert (rights.token, rights.read, rights.write) == (name, None, None)
        assert rights.may >= {"spawn", "names", "admin"}


def test_a_token_with_no_right_to_names_works_on_what_it_sees(guarded, connect):
    daemon, token = guarded
    main, medic = connect(daemon, token=MAIN), connect(daemon, token=token)
    hero = main.spawn("Player", name="hero", Position=(1, 2, 3), Health=(5, 9), Label="secret")
    assert {each.short_name for each in medic.components()} == {"Position", "Health"}
    with medic.watch("Health", others=True) as watch:
        assert set(watch.poll(WAIT).added.components) == {"Position", "Health"}
        for hp in range(3):
            medic.set(hero, Health={"hp": hp})
            entity = medic.get(hero)
            assert entity == {"Position": {"x": 1, "y": 2, "z": 3}, "Health": {"hp": hp, "max": 9}}
            assert (entity.handle, entity.name) == (hero, None)
        assert watch.poll(WAIT).changed[0].components == ["Health"]
    with medic.batch() as batch:
        batch.update(hero, "Health.hp += $n", params={"n": 2})
        total = batch.aggregate("sum(Health.hp) as hp")
    assert list(total.result()) == [{"hp": 4}]
    assert medic.query("Health", others=True).handles == hero

    with pytest.raises(ecsd.UnknownComponentError):
        medic.get(hero, "Label")
    for refused in (
        lambda: medic.get("hero"),
        lambda: medic.set(hero, Position=(0, 0, 0)),
        lambda: medic.spawn("Health"),
        medic.stats,
    ):
        with pytest.raises(ecsd.AccessDeniedError):
            refused()
    assert medic.get(hero, "Health")["Health"]["hp"] == 4


def test_a_world_goes_on_with_the_rights_that_its_token_has_left(guarded, connect, tmp_path):
    daemon, token = guarded
    main, medic = connect(daemon, token=MAIN), connect(daemon, token=token)
    hero = main.spawn("Position", "Health")
    assert all("Position" in medic.get(hero, "Position") for _ in range(3))

    def reload(text):
        (tmp_path / "access").write_text(text)
        daemon.process.send_signal(signal.SIGHUP)
        until(lambda: all(each["token"] != "medic" for each in main.stats()["clients"]))
        with pytest.raises(ecsd.AccessDeniedError):
            medic.ping()

    reload((tmp_path / "access").read_text().replace('"Position",', ""))
    with pytest.raises(ecsd.UnknownComponentError):
        medic.get(hero, "Position")
    assert (list(medic.get(hero)), medic.rights.read) == (["Health"], {"Health"})
    reload("")
    with pytest.raises(ecsd.AccessDeniedError):
        medic.ping()


def test_a_watch_starts_afresh_under_new_rights_though_the_world_stands_still(
    guarded, connect, tmp_path
):
    daemon, token = guarded
    main, medic = connect(daemon, token=MAIN), connect(daemon, token=token)
    main.spawn("Position", "Health", Label="new to it")
    with medic.watch("Health", others=True) as watch:
        position = watch.poll(WAIT).position
    access = tmp_path / "access"
    access.write_text(access.read_text().replace('"Position"', '"Label"'))
    daemon.process.send_signal(signal.SIGHUP)
    until(lambda: all(each["token"] != "medic" for each in main.stats()["clients"]))
    with connect(daemon, token=token).watch("Health", others=True, resume=position) as watch:
        update = watch.poll(WAIT)
        assert update.reset
        assert set(update.added.components) == {"Label", "Health"}
