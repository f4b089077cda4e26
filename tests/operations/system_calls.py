"""What a power failure could undo at each moment of a daemon's life, by its system calls."""

import re
from pathlib import Path
from typing import NamedTuple

SENDS = {"sendto", "sendmsg", "write", "writev"}
SYNCS = {"fsync", "fdatasync"}
TRACED = SENDS | SYNCS | {"recvfrom", "recvmsg", "pwrite64", "openat", "unlinkat"}


class Event(NamedTuple):
    """A call begins, or returns with success."""

    thread: str
    call: str
    has_returned: bool
    text: str

    @property
    def descriptor(self):
        return re.match(r"\w*<(.*?)>", self.text)[1]

    @property
    def names(self):
        return re.findall(r'"(.*?)"', self.text)


def strace(output):
    """Each sync is slow, so that whatever does not wait for it overtakes it."""
    calls = ",".join([*TRACED, "/^mkdir", "/^rename"])
    delay = f"inject={','.join(SYNCS)}:delay_enter=10ms"
    return ["strace", "-fyqq", "-s4096", "-o", output, "-e", f"trace={calls}", "-e", delay]


def events(output):
    begun = {}
    for line in output.read_text().splitlines():
        if found := re.fullmatch(r"(\d+) +(\w+)\((.*)", line):
            thread, call, text = found.groups()
            yield Event(thread, call, False, text)
            if text.endswith("<unfinished ...>"):
                begun[thread] = text
                continue
        elif found := re.fullmatch(r"(\d+) +<\.\.\. (\w+) resumed>(.*)", line):
            thread, call, rest = found.groups()
            text = begun.pop(thread) + rest
        else:
            continue
        if text.rpartition(" = ")[2][:1].isdigit():
            yield Event(thread, call, True, text)


class Durability:
    """A change is safe once a sync of its file or directory, begun after it, has returned."""

    def __init__(self):
        self.unsafe = {}
        self.safe = []
        self._syncing = {}

    def follow(self, event):
        if event.call in SYNCS:
            path = Path(event.descriptor)
            changes = self.unsafe.setdefault(path, [])
            if event.has_returned:
                covered = self._syncing.pop(event.thread)
                self.safe += covered
                self.unsafe[path] = [change for change in changes if change not in covered]
            else:
                self._syncing[event.thread] = list(changes)
        elif event.has_returned and (path := self._changed_by(event)):
            self.unsafe.setdefault(path, []).append(event)

    @staticmethod
    def _changed_by(event):
        if event.call.startswith("mkdir"):
            return Path(event.names[0]).parent
        makes_segment = event.call == "openat" and re.search('"journal-.*O_CREAT', event.text)
        if makes_segment or event.call.startswith(("pwrite", "rename")):
            return Path(event.descriptor)
        return None
