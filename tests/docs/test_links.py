"""Links between the pages, and the code's mentions of pages, lead somewhere."""

import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]

FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`]*`")
HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
# An inline link or image, a link's definition, or an attribute in HTML.
TARGET = re.compile(r'(?:\]\(|^\[[^]\n]+\]: +|\b(?:href|src)=")([^\s)"]+)', re.MULTILINE)


def source_files():
    for folder, folders, names in os.walk(ROOT):
        folders[:] = [
            name
            for name in folders
            if name not in ("build", "node_modules", "__pycache__", "ecsd-data")
            and (name == ".ci" or not name.startswith("."))
        ]
        yield from (Path(folder, name) for name in names)


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    counts = Counter(
        re.sub(r"[^\w\- ]", "", re.sub(r"\]\([^)]*\)", "", heading)).lower().replace(" ", "-")
        for heading in HEADING.findall(prose(page))
    )
    return {f"{name}-{i}" if i else name for name, count in counts.items() for i in range(count)}


def broken_links(page):
    for link in TARGET.findall(CODE_SPAN.sub("", prose(page))):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (
            anchor and target.suffix == ".md" and anchor not in anchors(target)
        ):
            yield link


def test_every_relative_link_and_anchor_resolves():
    pages = [path for path in source_files() if path.suffix == ".md"]
    assert ROOT / "README.md" in pages
    broken = [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_every_page_that_the_code_names_exists():
    # A recording of an earlier release never changes.
    missing = [
        f"{path.relative_to(ROOT)}: {name.decode()}"
        for path in source_files()
        if not re.match(r"tests/golden/\d", path.relative_to(ROOT).as_posix())
        for name in re.findall(rb"\bdocs/[\w/-]+\.md\b", path.read_bytes())
        if not (ROOT / name.decode()).exists()
    ]
    assert not missing, "\n".join(missing)


def test_only_broken_links_are_reported(tmp_path):
    (tmp_path / "other.md").write_text(
        "# The `where` [flag](page.md), again\n## Twice\n## Twice\n```sh\n# comment\n```\n"
    )
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[`a`](#top) [b](other.md#the-where-flag-again) [c](other.md#twice-1)\n"
        "[d](https://example.org/x) `[e](code.md)`\n```\n[f](fenced.md)\n```\n"
        "[g](gone.md) [h](#twice) [i](other.md#comment) [j](other.md#twice-2) ![k](gone.png)\n"
        '<img src="gone.svg">\n\n[l]: defined.md\n'
    )
    assert list(broken_links(page)) == [
        "gone.md",
        "#twice",
        "other.md#comment",
        "other.md#twice-2",
        "gone.png",
        "gone.svg",
        "defined.md",
    ]
