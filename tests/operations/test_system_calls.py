"""The real daemon syncs what it must, when it must."""

from pathlib import Path

from ecsd import schema
from system_calls import SENDS, Durability, events, strace


def test_no_reply_leaves_before_all_that_it_promises_is_synced(serve, folder):
    data, trace = folder / "new/folders/world", folder / "trace"
    served = serve(data, under=strace(trace))
    # The journal would store a word of the same length as a patch of the one before.
    words = [f"word_{number}_" + "x" * number for number in range(12)]
    for number, word in enumerate(words):
        if number % 4 == 3:
            served.world.mark(word, keep=number > 4)
        else:
            served.world.spawn(name=word)
        if number % 5 == 4:
            served.world.snapshot()
    served.stop()

    disk, asked, answered = Durability(), None, []
    for event in events(trace):
        disk.follow(event)
        if event.call.startswith("recv") and event.has_returned:
            asked = next((word for word in words if word in event.text), None)
        elif event.call in SENDS and not event.has_returned and "socket:" in event.descriptor:
            assert not any(disk.unsafe.values()), event
            if asked and asked not in answered:
                assert any(asked in e.text and "/journal-" in e.descriptor for e in writes(disk))
                answered.append(asked)
    assert answered == words
    assert not any(disk.unsafe.values())
    assert {folder, data.parent, data} <= set(disk.unsafe)


def writes(disk):
    return [event for event in disk.safe if event.call == "pwrite64"]


def test_a_file_is_synced_before_it_is_named_and_named_before_any_goes(serve, folder):
    data, trace = folder / "world", folder / "trace"
    served = serve(data, "--retain-bytes", "256KiB", "--sync", "never", under=strace(trace))
    served.world.define(schema.text("Ballast"))
    for _ in range(4):
        served.world.spawn(Ballast="x" * 100_000)
        served.world.snapshot()
    served.stop()

    disk, renamed, removed = Durability(), [], []
    for event in events(trace):
        disk.follow(event)
        if event.call.startswith("rename") and not event.has_returned:
            assert disk.unsafe[Path(event.descriptor) / event.names[0]] == [], event
            renamed.append(event.names[1])
        elif event.call == "unlinkat" and event.names[0].startswith(("journal-", "snapshot-")):
            assert not any("snapshot-" in change.text for change in disk.unsafe[data]), event
            removed.append(event.names[0])
    assert sum(name.startswith("snapshot-") for name in renamed) == 4
    assert "world" in renamed
    assert any(name.startswith("journal-") for name in removed)
