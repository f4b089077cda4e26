"""Fixtures that several suites share. A conftest.py names this in `pytest_plugins`."""

import contextlib
import os

import pytest


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("ECSD_") and name != "ECSD_BIN_DIR":
            monkeypatch.delenv(name)


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack
