"""Copies a world's data directory from its server."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from .._protocol.errors import DamagedError, MalformedError
from .._protocol.message import Table
from .._protocol.wire import byte_vector, text, wire
from .._transport.command import Answer

Ask = Callable[[Table], Answer]

# A file's name until it is whole. No listed name starts with a dot.
_UNFINISHED = ".unfinished"


@dataclass(frozen=True, kw_only=True)
class Backup:
    """The moment that a backup holds, and the files that were written."""

    sequence: int
    files: tuple[Path, ...]


def copy_backup(ask: Ask, directory: Path) -> Backup:
    """On Unix, only the user can read the copy. After an error, what was written is removed."""
    with contextlib.ExitStack() as undo:
        if not directory.exists():
            directory.mkdir(mode=0o700, parents=True)
            undo.callback(_remove, directory.rmdir)
        elif any(directory.iterdir()):
            raise FileExistsError(f"{directory} is not empty")
        listing = ask(Table("Backup"))
        unfinished, paths = directory / _UNFINISHED, []
        for index, file in enumerate(listing.listed(wire.BackupFiles, "Files")):
            paths.append(directory / _plain_name(file))
            with open(unfinished, "xb", opener=_open_privately) as copy:
                undo.callback(_remove, unfinished.unlink)
                _copy_file(ask, index, file, copy)
            undo.callback(_remove, paths[-1].unlink)
            unfinished.rename(paths[-1])
            _sync_directory(directory)
        # A user may be allowed to write there and not to read.
        with contextlib.suppress(PermissionError):
            _sync_directory(directory.resolve().parent)
        undo.pop_all()
    return Backup(sequence=listing.outputs[-1].Sequence(), files=tuple(paths))


def _plain_name(file: Any) -> str:
    name = text(file.Name())
    # On Windows a colon names a stream inside another file.
    if not name or name.startswith(".") or ":" in name or name != Path(name).name:
        raise MalformedError(f"the server lists {name!r}, which is not a file's name")
    return name


def _copy_file(ask: Ask, index: int, file: Any, copy: BinaryIO) -> None:
    while copy.tell() < file.Size():
        (piece,) = ask(Table("ReadBackup", file=index, offset=copy.tell())).outputs
        if not copy.write(byte_vector(piece.DataAsNumpy()).data):
            name = text(file.Name())
            raise DamagedError(f"{name} ends after {copy.tell()} of {file.Size()} bytes")
    copy.flush()
    _sync(copy.fileno())


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the drive's own cache unflushed. A network volume has no such cache.
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _remove(remove: Callable[[], None]) -> None:
    """A failure here must not hide the one that is being cleared up after."""
    with contextlib.suppress(OSError):
        remove()


def _sync_directory(directory: Path) -> None:
    if sys.platform == "win32":
        # Python cannot open a directory there.
        return
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)
