"""Finds the token. No message repeats any of it."""

from __future__ import annotations

import os
import re
from pathlib import Path

_LEAST_BYTES = 16
_MOST_BYTES = 1024
# A token, and any amount of white space that an editor would leave around it.
_MOST_FILE_BYTES = 64 * 1024


def find_token(given: str | None) -> str | None:
    """The one given, else `ECSD_TOKEN`, else what is in the file that `ECSD_TOKEN_FILE` names."""
    if given:
        return _checked(given, "the argument")
    text, path = os.environ.get("ECSD_TOKEN"), os.environ.get("ECSD_TOKEN_FILE")
    if text and path:
        raise ValueError("both ECSD_TOKEN and ECSD_TOKEN_FILE are set; keep one")
    if path:
        return _checked(_read(path), repr(path))
    return _checked(text, "ECSD_TOKEN") if text else None


def _read(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(_MOST_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read the token file {path!r}: {error.strerror}") from error
    if len(content) > _MOST_FILE_BYTES:
        raise ValueError(f"the token file {path!r} is larger than {_MOST_FILE_BYTES // 1024} KiB")
    # A decoding error would carry the content.
    return content.decode(errors="replace")


def _checked(text: str, source: str) -> str:
    token = text.removeprefix("\ufeff").strip(" \t\r\n")
    if not re.fullmatch("[!-~]*", token):
        raise ValueError(
            f"the token in {source} must be one line of ASCII with no spaces; "
            "a file is read as UTF-8"
        )
    if not _LEAST_BYTES <= len(token) <= _MOST_BYTES:
        raise ValueError(
            f"the token in {source} must have from {_LEAST_BYTES} to {_MOST_BYTES} characters; "
            "`openssl rand -hex 16` makes one"
        )
    return token
