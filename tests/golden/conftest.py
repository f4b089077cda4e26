import contextlib
import os

import pytest

from recordings import RECORDINGS


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in os.environ.keys() - {"ECSD_BIN_DIR"}:
        if name.startswith("ECSD_"):
            monkeypatch.delenv(name)


@pytest.fixture(params=RECORDINGS, ids=lambda folder: folder.name)
def recording(request):
    return request.param


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack
