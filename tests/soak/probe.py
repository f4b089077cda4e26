"""Measures a running daemon from outside."""

import contextlib
import os
from pathlib import Path


class Probe:
    def __init__(self, pid, directory):
        self._process = Path("/proc", str(pid))
        self._pid = pid
        self._directory = directory
        self.snapshots_seen = set()

    def sample(self, stats):
        resident_pages = int((self._process / "statm").read_text().split()[1])
        self.snapshots_seen |= set(self._directory.glob("snapshot-*"))
        return {
            "resident": resident_pages * os.sysconf("SC_PAGE_SIZE"),
            "counted": int(stats["memory_bytes"]),
            "disk": self._disk_bytes(),
            "descriptors": len(list((self._process / "fd").iterdir())),
            "threads": len(list((self._process / "task").iterdir())),
            "children": self._children(),
            "entities": stats["entities"],
            "oldest_sequence": stats["history"]["oldest_sequence"],
        }

    def cpu_seconds(self):
        """The daemon's own, and those of its children that have ended."""
        return sum(map(int, _status(self._process)[11:15])) / os.sysconf("SC_CLK_TCK")

    def _disk_bytes(self):
        total = 0
        for file in self._directory.iterdir():
            with contextlib.suppress(FileNotFoundError):
                total += file.stat().st_blocks * 512
        return total

    def _children(self):
        """Zombies count. Not every kernel lists a process's children, so all are asked."""
        count = 0
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                count += int(_status(process)[1]) == self._pid
        return count


def _status(process):
    """The fields of `stat` after the program's name, which may hold any bytes."""
    return (process / "stat").read_bytes().rpartition(b")")[2].split()
