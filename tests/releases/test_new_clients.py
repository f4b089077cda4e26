"""Today's clients with the old daemon. What it lacks must be refused, and change nothing."""

import json
import re
import shutil
import subprocess
import sys
import urllib.request

import pytest

import conformance
import stage
from daemons import ROOT, WAIT, Daemon
from recordings import ANY_PORT, comparable, json_lines
from releases import NEW, OLD, OLD_SOURCE

FILES = {
    "new.csv": "name,Health.hp,Health.max\nscout,1,2\n",
    "changed.csv": "name,Health.hp,Health.max\nscout,1,2\nhero,3,4\n",
    "copy.jsonl": '{"entity":"9v1","components":{"Target":{"entity":"9v1"}}}',
    "hashed.fbs": 'table Hashed { id: uint (hash: "fnv1a_32"); }',
}
RULES = [
    "struct A { id: int (ecsd_unique); }",
    "struct A { id: int (ecsd_index); }",
    'struct B { n: int (ecsd_max: "9"); } struct A { b: B; }',
    'struct A { to: ecsd_types.Handle (ecsd_relation: "clear"); }',
    'table A (collection: "list") { to: [ecsd_types.Handle] (ecsd_relation: "clear"); }',
    "table A { text: string (ecsd_unique); }",
    'struct A (ecsd_spatial: "x,y") { x: float; y: float; }',
    'struct A (ecsd_sampled: "1s") { x: float; }',
]
WORKING = """
query --with Enemy --show Health,Position --format csv
export --with Enemy
set --with Enemy Selected Health.hp=1
set barn 'Velocity={"x":3}'
remove --with Enemy Health
ttl --with Enemy 1h
import --copy --name twin copy.jsonl
import new.csv
import --upsert --dry-run changed.csv
define hashed.fbs
""".strip().splitlines()
TOO_NEW = """
aggregate 'count() as n'
query --with Health --order-by 'Health.hp desc' --limit 1
query --with Health --explain
set hero Label=changed --if 'Health.hp > $least' --param least=1
set hero Position.x=4 --journal-all
insert hero Inventory --index 0 5
import --upsert changed.csv
tree hero
export hero
watch --with Health --order-by Health.hp --limit 1
watch --where 'Health.hp < $least' --param least=9
get hero --at calm
history hero
journal --follow
diff 0 calm
find --with Player
restore hero --at calm
unmark calm
""".strip().splitlines()
# Only the daemon reads expressions, and it says where it stopped.
NEW_EXPRESSIONS = """
despawn --where 'Health.hp < Health.max / 2'
despawn --where '@name == "hero"'
update --with Enemy 'Health.hp += 1; Target.entity->Health.hp -= 1'
update hero 'Position += Velocity'
""".strip().splitlines()


@pytest.fixture
def village(use, tmp_path, cleanup):
    shutil.copytree(OLD_SOURCE / "samples", tmp_path, dirs_exist_ok=True)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def village(release):
        daemon = Daemon(ANY_PORT, "--data", use(ecsd=release, ecsctl=NEW) / "world")
        cleanup.callback(daemon.stop)
        daemon.ctl("define", tmp_path / "trails.fbs")
        daemon.ctl("import", tmp_path / "village.jsonl")
        daemon.ctl("mark", "calm")
        return daemon

    return village


@pytest.fixture
def ecsctl(tmp_path):
    return lambda daemon, words: subprocess.run(
        ["bash", "-c", f'"$0" --server "$1" {words}', NEW / "ecsctl", daemon.address],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=WAIT,
    )


def test_what_ecsctl_does_by_itself_works_as_with_todays_daemon(village, ecsctl):
    daemons = village(OLD), village(NEW)
    for words in WORKING:
        old, new = (ecsctl(daemon, words) for daemon in daemons)
        assert (old.returncode, old.stdout, old.stderr) == (0, new.stdout, new.stderr), words
    old, new = (comparable(json_lines(daemon.ctl("export"))) for daemon in daemons)
    assert old == new


def test_ecsctl_refuses_the_rest(village, ecsctl, tmp_path):
    daemon = village(OLD)
    before = daemon.ctl("hash")
    refusals = dict.fromkeys(TOO_NEW, "too old to") | dict.fromkeys(NEW_EXPRESSIONS, ", column ")
    for number, rule in enumerate(RULES):
        (tmp_path / f"{number}.fbs").write_text(f'include "ecsd.fbs"; {rule}')
        for flag in "", "--migrate", "--dry-run":
            refusals[f"define {flag} {number}.fbs"] = "too old to"
    for words, reason in refusals.items():
        done = ecsctl(daemon, words)
        assert (done.returncode != 0, done.stdout) == (True, ""), words
        assert reason in done.stderr, words
    assert daemon.ctl("hash") == before


def test_the_metrics_and_the_inspector_show_only_what_the_daemon_has_told(village, cleanup):
    daemon = village(OLD)

    def serve(command):
        words = [NEW / "ecsctl", "--server", daemon.address, command, "--listen", ANY_PORT]
        server = cleanup.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        cleanup.callback(server.kill)
        return server.stdout.readline().strip()

    def fetch(url):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            return response.read().decode()

    metrics = fetch(serve("metrics"))
    assert "\necsd_entities 8\n" in metrics
    assert "disk_free" not in metrics
    inspector = serve("ui")
    assert len(json.loads(fetch(f"{inspector}/api/rows?with=Enemy&offset=0&limit=9"))["rows"]) == 3
    assert "raider chief" in fetch(f"{inspector}/api/entity?entity=5v1")


class OldStage(stage.Stage):
    def _start(self, name, *flags):
        at = self._flags.index("--access")
        flags = ["--data", self._folder / name, *self._flags[:at], *self._flags[at + 2 :]]
        daemon = Daemon(f"unix:{self._folder}/{name}.sock", *flags)
        self.callback(daemon.stop)
        return daemon


class TooOldError(Exception):
    pass


class Watchful:
    """Passes calls to a driver, and ends the scenario at one that the daemon is too old for."""

    def __init__(self, driver, stage):
        self._driver, self._stage = driver, stage

    def call(self, request):
        before = self._stage.ecsctl("hash")
        answer = self._driver.call(request)
        if answer.get("error") in ("unsupported_feature", "invalid_expression"):
            assert re.search("too old to|, column ", answer["message"])
            assert self._stage.ecsctl("hash") == before
            raise TooOldError
        return answer


def needs_todays_daemon(scenario):
    """Its stage has a cluster, a replica or named tokens, or it expects a rule to hold."""
    steps = json.dumps(scenario.steps)
    return scenario.name.startswith("cluster:") or re.search(
        r'"(replica|token|schemes)":|duplicate_key|out_of_bounds|dangling|"Inside"', steps
    )


DRIVERS = {
    "python": [sys.executable, "-B", conformance.HERE / "drivers/driver.py"],
    "cpp": [NEW / "ecsd_conformance_driver"],
}


@pytest.fixture(scope="module", params=DRIVERS)
def driver(request):
    environment = {"PYTHONPATH": str(ROOT / "client/python")}
    with conformance.Driver(DRIVERS[request.param], env=environment) as driver:
        yield driver


def test_a_client_conforms_as_far_as_the_daemon_lets_it(driver, use, monkeypatch, tmp_path):
    use(ecsd=OLD, ecsctl=NEW)
    plain = tmp_path / "suite.fbs"
    plain.write_text(re.sub(r"\(ecsd_[^)]*\)", "", stage.SCHEMA.read_text()))
    monkeypatch.setattr(stage, "SCHEMA", plain)
    finished, refused = 0, 0
    for scenario in conformance.SCENARIOS:
        if needs_todays_daemon(scenario):
            continue
        with OldStage("") as old:
            player = conformance.Player(old, Watchful(driver, old))
            try:
                for step in [{"connect": {}}, *scenario.steps]:
                    player.take(step)
                finished += 1
            except TooOldError:
                refused += 1
            except AssertionError as error:
                error.add_note(f"in {scenario}, at {step}")
                raise
    assert finished >= 10 and refused >= 10
