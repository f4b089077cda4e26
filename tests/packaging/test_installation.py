import re
import urllib.parse
import urllib.request

from programs import (
    ROOT,
    Programs,
    files_that_mention_the_checkout,
    files_under,
    json_lines,
    run,
    started,
)


def test_the_main_job_runs_from_an_installation(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    programs, samples = Programs(prefix), prefix / "share/ecsd/samples"
    weak = "query", "--with", "Enemy", "--where", "Health.hp < 10", "--count"
    with programs.serving("--data", "world") as daemon:
        programs.ecsctl(daemon, "define", samples / "game.fbs")
        programs.ecsctl(daemon, "import", samples / "village.jsonl")
        assert programs.ecsctl(daemon, *weak) == "1\n"
        programs.ecsctl(daemon, "set", "--note", "ambush", "raider chief", "Health.hp=3")
        before = programs.ecsctl(daemon, "hash")
    with programs.serving("--data", "world") as daemon:
        assert programs.ecsctl(daemon, "hash") == before
        assert programs.ecsctl(daemon, *weak) == "2\n"
    assert "ambush" in programs.ecsd("history", "world", "raider chief")


def test_the_example_needs_no_files(prefix):
    programs = Programs(prefix)
    with programs.serving("--memory") as daemon:
        flags = "--server", daemon.address, "--count", 2, "--ticks", 3
        assert "3 ticks" in run(programs.bin / "ecsd_example_trails", *flags)
        [trail] = json_lines(programs.ecsctl(daemon, "describe", "TrailList"))
        assert trail["collection"] == "list"


def test_the_inspector_serves_its_page_and_what_that_loads(prefix):
    programs = Programs(prefix)
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = programs.bin / "ecsctl", "ui", "--listen", "127.0.0.1:0"
    with (
        programs.serving("--memory") as daemon,
        started(*command, ECSD_SERVER=daemon.address) as (_, url),
    ):
        page = browser.open(url, timeout=30).read().decode()
        parts = re.findall(r'(?:src|href)="([^":]+\.(?:js|css))"', page)
        assert any(part.endswith(".js") for part in parts)
        for part in parts:
            assert browser.open(urllib.parse.urljoin(url, part), timeout=30).read()


def test_no_installed_file_mentions_the_checkout(prefix):
    assert files_that_mention_the_checkout(prefix) == []


def test_the_headers_are_the_public_ones_and_need_no_other_library(prefix):
    installed = files_under(prefix / "include")
    public = [ROOT / folder / "include" for folder in ("collections", "schema", "client/cpp")]
    assert installed == set().union(*map(files_under, public))
    for name in installed:
        text = (prefix / "include" / name).read_text()
        for included in re.findall(r'^#include [<"](.*)[>"]', text, re.MULTILINE):
            assert included in installed or re.fullmatch("[a-z_]+", included), name
