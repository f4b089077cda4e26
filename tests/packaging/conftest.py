import signal

import pytest

from programs import BUILD, ROOT, run

# So that these, like Ctrl-C, let fixtures put things back.
for ending in signal.SIGTERM, signal.SIGHUP:
    signal.signal(ending, signal.default_int_handler)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, while the tree that it was built in is out of view."""
    folder = tmp_path_factory.mktemp("installation")
    assert ROOT not in folder.parents
    for component in [], ["--component", "examples"]:
        run("cmake", "--install", BUILD, "--prefix", folder / "first", *component)
    hidden = BUILD.with_name(f"{BUILD.name}.hidden")
    try:
        BUILD.rename(hidden)
        yield (folder / "first").rename(folder / "moved here")
    finally:
        if not BUILD.exists():
            hidden.rename(BUILD)
