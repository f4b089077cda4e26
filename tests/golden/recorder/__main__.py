"""Makes a new recording from today's programs. ../README.md says when, and how."""

import json
import shutil
import sys
from pathlib import Path

from daemons import ROOT
from recordings import json_lines, run, serving
from surface import surface

from .cluster import record_cluster
from .conversations import record_conversations
from .directories import record_directories


def record_expectations(folder):
    expected = folder / "expected"
    expected.mkdir()
    world = folder / "world"
    index = {"endings": {}, "moments": {}}
    for name in "world", "fork", "backup":
        index["endings"][name] = run("ecsd", "replay", folder / name).splitlines()[-1]
        with serving(folder / name) as daemon:
            for command in "export", "describe":
                (expected / f"{command}-{name}.jsonl").write_text(daemon.ctl(command))
    last = json_lines(run("ecsd", "journal", world, "--json"))[-1]["sequence"]
    for moment in [*range(last + 1), "calm", "save"]:
        index["moments"][moment] = run("ecsd", "replay", world, "--until", moment).splitlines()[-1]
    index["listings"] = {
        "journal": ["journal"],
        "history": ["history", "hero"],
        "history-field": ["history", "hero", "Health.hp", "--tail", "3"],
        "history-steps": ["history", "hero", "Health", "--until", "save", "--every", "1h"],
        "history-expired": ["history", "spark"],
        "history-cascades": ["history", "keeper"],
        "diff": ["diff", "calm", last],
        "find": ["find", "--where", "Health.hp < 80 and not Enemy"],
        "find-through": ["find", "--where", "Link.to->Health.hp < $hp", "--param", "hp=43"],
    }
    for name, (command, *arguments) in index["listings"].items():
        (expected / f"{name}.jsonl").write_text(run("ecsd", command, world, *arguments, "--json"))
    (expected / "index.json").write_text(json.dumps(index, indent=2) + "\n")


def record(folder):
    folder.mkdir()
    for name in "protocol.fbs", "ecsd.fbs":
        shutil.copy(ROOT / "schema" / name, folder)
    past = record_directories(folder)
    record_expectations(folder)
    record_cluster(folder)
    record_conversations(folder, past)
    (folder / "surface.txt").write_text("\n".join(sorted(surface(folder / "world"))) + "\n")
    # A mebibyte of zeros, which every start makes anew.
    (folder / "world/ecsd.spare").unlink()


record(Path(sys.argv[1]))
