"""The README, the tutorial and the guides show what their commands print."""

import pytest

from reader import ROOT, Reader, masked

SAMPLE_WORLD = "docs/README.md"
WALK_THROUGH = "docs/guides/who-changed.md"
# If pyplot had to build its cache of fonts in the guide, it might say so.
# It has a test of its own.
CLUSTER_GUIDE = "docs/guides/cluster.md"
PACKAGES = {"docs/guides/spreadsheets.md": ["pyarrow", "duckdb", "matplotlib.pyplot"]}
GUIDES = sorted(
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "docs/guides").iterdir()
    if "```console" in page.read_text(encoding="utf-8") and page != ROOT / CLUSTER_GUIDE
)


@pytest.fixture
def reader(tmp_path):
    reader = Reader(tmp_path)
    yield reader
    reader.stop_jobs()


def check(reader, page):
    typed = 0
    for command, shown, printed in reader.follow(page):
        assert masked(printed) == masked(shown), f"{page}: {command}"
        typed += 1
    assert typed == (ROOT / page).read_text(encoding="utf-8").count("\n$ ") > 0


def test_the_readme(reader):
    reader.start_demo()
    check(reader, "README.md")


def test_the_tutorial(reader):
    check(reader, "docs/tutorial.md")


@pytest.mark.parametrize("page", GUIDES)
def test_a_guide(reader, page):
    for package in PACKAGES.get(page, []):
        pytest.importorskip(package)
    if "#the-sample-world" in (ROOT / page).read_text(encoding="utf-8"):
        check(reader, SAMPLE_WORLD)
    check(reader, page)


def test_the_debuggers_reference(reader):
    for page in SAMPLE_WORLD, WALK_THROUGH, "docs/reference/debugger.md":
        check(reader, page)


def test_the_reference_of_upserts(reader):
    reader.type("ecsd --memory 2> ecsd.log &")
    check(reader, "docs/reference/upsert.md")


def test_the_daemons_reference(reader):
    check(reader, "docs/reference/ecsd.md")


def test_the_reference_of_sheets(reader):
    check(reader, "docs/reference/csv.md")
