"""Small volumes of real file systems."""

import errno
import os
import subprocess

import numpy as np
import pytest

import ecsd
from ecsd import schema
from served import wait_until

MIB = 2**20
ENTITIES = 20_000


@pytest.fixture(params=["tmpfs", "ext4", "btrfs"])
def volume(request, mount, folder):
    if request.param == "tmpfs":
        return mount("volume", "mount", "-t", "tmpfs", "-o", "size=32m", "none")
    image = folder / "image"
    image.touch()
    os.truncate(image, (128 if request.param == "btrfs" else 32) * MIB)
    path = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
    subprocess.run([f"mkfs.{request.param}", "-q", image], check=True, env=path)
    return mount("volume", "mount", "-o", "loop", image)


def populate(world):
    world.define(schema.struct("Load", {"a": "u8", "b": "u8"}))
    return world.spawn_many(ENTITIES, "Load")


def churn(world, handles, size):
    """Writes about this many bytes of history, and leaves the world as large as it was."""
    random = np.random.default_rng(1)
    for _ in range(size // (16 * len(handles))):
        a, b = random.integers(2**63, size=(2, len(handles)))
        world.set(handles, Load={"a": a, "b": b})


def fill(path):
    """Takes all that is free, as another program might."""
    with path.open("ab", buffering=0) as file:
        for size in (MIB, 4096):
            try:
                while True:
                    file.write(os.urandom(size))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            os.fsync(file.fileno())


def test_history_gives_way_to_writes(serve, volume):
    served = serve(volume / "world")
    handles = populate(served.world)
    served.world.mark("save", keep=True)
    churn(served.world, handles, 200 * MIB)

    history = served.history()
    assert "history gives way" in served.log()
    assert history["journal_bytes"] > 2 * MIB
    assert 0 < history["free_bytes"] < 128 * MIB
    assert (volume / "world/kept-save").exists()
    expected = served.world.hash()
    served.kill()
    assert serve(volume / "world").world.hash() == expected


@pytest.mark.parametrize("was_clean", [False, True])
def test_a_start_on_a_full_disk_gets_itself_out(serve, volume, was_clean):
    first = serve(volume / "world")
    handles = populate(first.world)
    churn(first.world, handles, 10 * MIB)
    first.stop() if was_clean else first.kill()
    fill(volume / "other")

    second = serve(volume / "world")
    assert second.world.count() == ENTITIES
    wait_until(lambda: second.ctl("ping").returncode == 0)
    churn(second.world, handles, 20 * MIB)


def test_a_world_that_outgrows_its_disk_says_so_and_can_still_shrink(serve, volume):
    served = serve(volume / "world")
    world = served.world
    handles = populate(world)
    fill(volume / "other")
    with pytest.raises(ecsd.DiskFullError):
        for _ in range(1000):
            world.spawn_many(ENTITIES, Load={"a": np.arange(ENTITIES)})
    with pytest.raises(ecsd.DiskFullError):
        for _ in range(10_000):
            world.spawn_many(100, Load={"a": np.arange(100)})

    assert served.history()["refuses_writes"]
    assert served.ctl("ping").returncode == 1
    assert "ecsd_refuses_writes 1" in served.ctl("metrics").stdout
    assert world.despawn(handles).count == ENTITIES

    (volume / "other").unlink()
    wait_until(lambda: served.ctl("ping").returncode == 0)
    world.spawn()
    count = world.count()
    served.stop()
    assert serve(volume / "world").world.count() == count
