"""What others do to a data directory, and what the daemon inherits."""

import shutil
import signal
import subprocess
import sys

import pytest

import ecsd
from daemons import program
from served import contents

GONE = (ecsd.OutcomeUnknownError, ecsd.ConnectionLostError)


def newest_segment(data):
    return max(data.glob("journal-*"))


def test_nothing_is_acknowledged_once_the_directory_has_been_removed(serve, folder):
    served = serve(folder / "world")
    served.world.spawn()
    shutil.rmtree(folder / "world")
    with pytest.raises(GONE):
        served.world.spawn()
    assert "has been removed" in served.refusal()
    assert not (folder / "world").exists()


def test_a_world_whose_segment_is_removed_under_it_is_saved_from_memory(serve, folder):
    served = serve(folder / "world")
    handles = served.world.spawn_many(200)
    newest_segment(folder / "world").unlink()
    with pytest.raises(GONE):
        served.world.spawn()
    assert "saved from memory" in served.refusal()
    assert len(serve(folder / "world").world.get_many(handles)) == 200


def test_a_start_is_refused_without_the_newest_segment(serve, folder):
    data = folder / "world"
    first = serve(data)
    first.world.spawn()
    first.stop()
    second = serve(data)
    second.world.spawn_many(200)
    second.kill()
    lost = newest_segment(data)
    lost.unlink()

    before = contents(data)
    assert f"{lost.name} is missing" in serve(data).refusal()
    assert contents(data) == before


def test_a_backup_that_is_moved_into_the_place_of_a_live_world_is_never_touched(serve, folder):
    data, old, backup = folder / "world", folder / "old", folder / "backup"
    served = serve(data, "--retain-bytes", "256KiB")
    served.world.spawn()
    assert served.ctl("backup", backup).returncode == 0
    before = contents(backup)
    data.rename(old)
    backup.rename(data)

    for round_number in range(4):
        served.world.spawn_many(10_000, names=[f"n{round_number}_{i}" for i in range(10_000)])
        served.world.snapshot()
        served.world.mark(f"m{round_number}", keep=True)
    served.stop()
    assert contents(data) == before
    assert serve(data).world.count() == 1
    assert serve(old).world.count() == 40_001
    assert not (old / "journal-00000000000000000000").exists()


def test_no_world_is_made_in_a_folder_of_other_things(serve, folder):
    documents = folder / "documents"
    documents.mkdir()
    (documents / "unfinished-novel.txt").write_text("It was a dark")
    assert 'holds "unfinished-novel.txt"' in serve(documents).refusal()
    assert contents(documents) == {"unfinished-novel.txt": b"It was a dark"}


def test_a_world_opens_beside_other_things_and_leaves_them(serve, folder):
    data = folder / "volume"
    (data / "lost+found").mkdir(parents=True)
    first = serve(data)
    first.world.spawn()
    first.stop()
    (data / "unfinished-novel.txt").write_text("It was a dark")
    (data / "unfinished-kept-drafts").mkdir()
    assert serve(data).world.count() == 1
    assert len(list(data.glob("unfinished-*"))) == 2


@pytest.mark.parametrize("forwards_locks", [False, True])
def test_two_mounts_of_one_directory_have_one_writer(serve, mount, folder, forwards_locks):
    (folder / "shared").mkdir()
    flags = ["--enable-lock-forwarding", "--multithreaded"] if forwards_locks else []
    here, there = (mount(name, "bindfs", *flags, folder / "shared") for name in ("a", "b"))
    first = serve(here / "world")
    first.world.spawn()
    assert "is locked" in serve(there / "world").refusal()
    first.world.spawn()
    first.kill()
    assert serve(there / "world").world.count() == 2


def test_a_writer_that_stood_still_until_its_claim_lapsed_writes_no_more(serve, mount, folder):
    (folder / "shared").mkdir()
    here, there = (mount(name, "bindfs", folder / "shared") for name in ("a", "b"))
    first = serve(here / "world")
    first.world.spawn()
    first.send(signal.SIGSTOP)
    second = serve(there / "world")
    second.world.spawn()
    first.send(signal.SIGCONT)
    with pytest.raises(GONE):
        first.world.spawn_many(10)
    assert "another ecsd has taken over" in first.refusal()
    second.world.spawn()
    second.stop()
    assert serve(there / "world").world.count() == 3


def test_signals_that_the_parent_ignored_or_blocked_still_work(serve, folder):
    parent = (
        "import os, signal, sys;"
        "signal.signal(signal.SIGCHLD, signal.SIG_IGN);"
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGCHLD]);"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    served = serve(folder / "world", under=[sys.executable, "-c", parent])
    served.world.spawn()
    served.world.snapshot()
    assert len(list((folder / "world").glob("snapshot-*"))) == 1
    served.stop()


def test_the_past_is_never_served_where_the_daemons_clients_come(serve, folder, monkeypatch):
    served = serve(folder / "world")
    served.stop()
    monkeypatch.setenv("ECSD_LISTEN", served.address)
    command = [program("ecsd"), "replay", folder / "world", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as past:
        # If the port is taken, the refusal names it.
        line = next(line for line in past.stdout if b"listen" in line)
        past.kill()
    assert b"127.0.0.1:7344" in line
