"""What the past shows to a token, and what it says of the token that made each change."""

import json
import os
import random
import re
import shlex
import subprocess

import pytest

import ecsd
from daemons import WAIT, program, prune
from ecsd import events, schema

READABLE = "Health,Bag,Friend,Spot"
TOKENS = {
    "admin": ["--read", "all", "--write", "all", "--may", "all"],
    "auditor": ["--read", READABLE, "--may", "history,names"],
    "nameless": ["--read", READABLE, "--may", "history,admin"],
    "combat": ["--write", "Health"],
}
# These differ between two runs of one history.
INCIDENTAL = {"time", "client_id", "connection", "position"}


class Guarded:
    """A daemon with a journal and an access file, and a client for each of its tokens."""

    def __init__(self, start, connect, folder, flags):
        folder.mkdir()
        self.data, self.access = folder / "world", folder / "access"
        self.secrets = {name: self._add(name, rights) for name, rights in TOKENS.items()}
        self.daemon = start("--data", self.data, "--access", self.access, *flags)
        self.connect = lambda token, name="game": connect(
            self.daemon, token=self.secrets[token], name=name
        )
        self.admin = self.connect("admin")

    def _add(self, name, rights):
        return output_of("ecsctl", "token", "add", self.access, name, *rights).strip()

    def ctl(self, token, *arguments, daemon=None, on_terminal=False):
        server = (daemon or self.daemon).address
        env = {"ECSD_SERVER": server, "ECSD_TOKEN": self.secrets[token], "PATH": os.defpath}
        return output_of("ecsctl", *arguments, env=env, on_terminal=on_terminal)


def output_of(name, *arguments, env=None, on_terminal=False):
    command = list(map(str, [program(name), *arguments]))
    if on_terminal:
        command = ["script", "-qec", shlex.join(command), os.devnull]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


@pytest.fixture
def guard(start, connect, tmp_path):
    return lambda name="only", flags=(): Guarded(start, connect, tmp_path / name, flags)


def health(name="game.Health", **options):
    return schema.struct(name, {"hp": "i4"}, **options)


class Play:
    """A history. `open_` decides what the auditor may read, and `hush` all the rest."""

    def __init__(self, server, seed, twin):
        self.server, self.world, self.spy = server, server.admin, f"spy{twin}"
        self.open_, self.hush = random.Random(seed), random.Random(f"{seed} {twin}")
        # Even what the hidden components are called is a secret.
        self.secret, self.badge, self.diary, self.owner, self.pulse = (
            f"{name}{twin}" for name in ("Secret", "Badge", "Diary", "Owner", "Pulse")
        )
        self.world.define(
            health(),
            schema.collection("game.Bag", "i4"),
            schema.struct("game.Friend", {"of": schema.field(ecsd.HANDLE, relation="clear")}),
            schema.struct("game.Spot", {"x": "i4"}, sampled="1h"),
            schema.struct(self.secret, {"n": "i4"}),
            schema.tag(self.badge),
            schema.collection(self.diary, "i4"),
            schema.struct(self.owner, {"of": schema.field(ecsd.HANDLE, relation="despawn")}),
            schema.struct(self.pulse, {"n": "i4"}, sampled="1h"),
            schema.template("Kit", {self.secret: {"n": self.number()}}, Health={"hp": 1}),
        )
        self.crowd = [self.world.spawn("Spot", self.pulse, template="Kit") for _ in range(3)]

    def number(self):
        return self.hush.randrange(1, 10**6)

    def hidden_values(self):
        values = {self.secret: {"n": self.number()}}
        return values | ({self.diary: [self.number()]} if self.hush.random() < 0.5 else {})

    def change_in_secret(self, _one, _n):
        one, n = self.hush.choice(self.crowd), self.number()
        with self.server.connect("admin", self.spy) as world:
            self.hush.choice(
                [
                    lambda: world.set(one, self.badge, self.hidden_values()),
                    lambda: world.set(one, {self.pulse: {"n": n}}),
                    lambda: world.push(one, self.diary, [n]),
                    lambda: world.update(one, f"{self.secret}.n += $n", params={"n": n}),
                    lambda: world.update(ecsd.Filter("Health"), f"{self.secret}.n = Health.hp"),
                ]
            )()

    def write_both(self, one, n):
        with self.world.batch(note=f"note {self.number()}") as batch:
            batch.set(one, self.hidden_values(), Health={"hp": n}, Friend={"of": self.crowd[0]})
            batch.push(one, self.diary, [self.number()])
            batch.push(one, "Bag", [n])

    def remove_both(self, one, n):
        self.world.set(one, self.badge, Bag=[n])
        self.world.remove(one, "Bag", self.badge)

    def update_by_secret(self, one, n):
        always = {"least": -self.number()}
        matches = ecsd.Filter("Health", where=f"{self.secret}.n > $least", params=always)
        self.world.update(matches, f"Health.hp += {n}")
        self.world.update(ecsd.Filter("Health", self.secret), "Health.hp += 1")
        self.world.update(one, f"Health.hp += min({self.secret}.n * 0, {self.number()})")
        self.world.update(one, f"Health.hp += 1; {self.secret}.n = {self.number()}")

    def update_openly(self, one, n):
        self.world.update(one, "Health.hp -= $n", params={"n": n, "unused": self.number()})
        self.world.update(ecsd.Filter(where="Health.hp > 50"), "Health.hp /= 2")

    def cascade(self, one, _n):
        parents = [self.world.spawn(self.hidden_values()) for _ in range(2)]
        self.world.spawn({self.owner: {"of": self.hush.choice(parents)}}, Health={"hp": 0})
        self.world.set(one, Friend={"of": parents[0]})
        self.world.despawn(parents)

    def take_sample(self, one, n):
        self.world.set(one, {self.pulse: {"n": self.number()}}, Spot={"x": n})
        self.world.snapshot()

    def use_name(self, one, _n):
        name = f"name{self.number()}"
        self.world.rename(one, name)
        self.world.update(ecsd.Filter(where=f'Friend.of != "{name}"'), "Health.hp += 1")
        named = ecsd.Filter(where="Friend.of != $who", params={"who": name})
        self.world.update(named, "Health.hp += 1")

    def migrate(self, _one, n):
        was, self.secret = self.secret, f"Secret{self.number()}"
        renamed = schema.struct(self.secret, {"n": "i4", f"f{self.number()}": "u1"}, was=was)
        grown = schema.struct("game.Health", {"hp": "i4", f"f{n}": "u1"})
        self.world.migrate(renamed, grown, allow_loss=True)

    def run(self, uses_names):
        moves = [self.change_in_secret] * 4 + [self.write_both, self.remove_both, self.cascade]
        moves += [self.update_by_secret, self.update_openly, self.take_sample]
        moves += [self.use_name] * uses_names
        for turn in range(2):
            for move in self.open_.sample(moves, len(moves)):
                move(self.open_.choice(self.crowd), self.open_.randrange(100))
            self.world.mark(f"turn{turn}")
            if turn == 0:
                self.migrate(None, turn)
        self.world.set(self.crowd, Health={"hp": -1})


def content(event):
    line = {key: value for key, value in vars(event).items() if key not in INCIDENTAL}
    whole = {key: (it, it.name) for key, it in line.items() if isinstance(it, ecsd.Entity)}
    return line | whole


def past_world(world, moment):
    with world.at(moment) as past:
        return [dict(entity) for entity in past.query(others=True, order_by="@entity")]


def all_told_to(world, crowd, feed, end):
    """The answers to every kind of question about the past, or the refusals."""
    one, other, _ = crowd
    questions = {
        "journal": world.journal,
        "feed": lambda: followed(feed, end),
        "journal of one": lambda: world.journal(entity=one),
        "journal of Health": lambda: world.journal(component="Health", since="turn0"),
        "history": lambda: world.history(one),
        "history of a victim": lambda: world.history(ecsd.Handle(5, 1)),
        "first": lambda: world.history(other, limit=4),
        "last": lambda: world.history(other, tail=6),
        "steps": lambda: world.history(one, every="1h", until="turn1"),
        "diff": lambda: world.diff(1, "turn1"),
        "diff backwards": lambda: world.diff(end, "turn0"),
        "find": lambda: world.find(where="Health.hp < 0", without="Bag"),
    }
    told = {name: list(map(content, ask())) for name, ask in questions.items()}
    return told | {"at": past_world(world, "turn0")}


def followed(feed, end):
    """Up to the last request, which writes Health to three entities."""
    seen = [feed.poll(WAIT)]
    while not (seen[-1].sequence == end and seen[-1].position):
        seen.append(feed.poll(WAIT))
    return seen


def refusal(ask):
    with pytest.raises(ecsd.Error) as caught:
        list(ask())
    return caught.type, str(caught.value)


@pytest.mark.filterwarnings("error::ecsd.HistoryWarning")
@pytest.mark.parametrize(("token", "seed"), [("auditor", 1), ("nameless", 2)])
def test_histories_that_differ_only_in_secrets_look_the_same(guard, token, seed):
    told, whole = [], []
    for twin in "AB":
        server = guard(twin)
        world = server.connect(token)
        with world.feed() as feed:
            play = Play(server, seed, twin)
            play.run(uses_names=token == "nameless")
            told.append(all_told_to(world, play.crowd, feed, server.admin.position.sequence))
        # A remark that nothing came from it would be an error here.
        assert not list(world.journal(client="spyA"))
        told[-1]["refusals"] = [
            refusal(lambda world=world: world.history(ecsd.Handle(0, 1), "BadgeA")),
            refusal(lambda world=world: world.journal(component="SecretA")),
            refusal(lambda world=world: world.journal(component="SecretC")),
            refusal(lambda world=world: world.find("DiaryA")),
            refusal(lambda world=world: world.find("Health", without="BadgeA")),
            refusal(lambda world=world: world.find(where="PulseA.n > 0")),
        ]
        whole.append(list(map(content, server.admin.journal())))

    assert whole[0] != whole[1]
    for question, answer in told[0].items():
        assert answer == told[1][question], question
        assert answer, question
    assert all("may read only some components" in text for _, text in told[0]["refusals"])
    assert told[0]["feed"] == [line for line in told[0]["journal"] if line["kind"] != "start"]

    # All that may be seen is seen.
    def changes(world, component):
        found = world.history(play.crowd[0], component)
        return [content(each) | {"note": "", "name": None} for each in found]

    for component in "Health", "Friend":
        assert changes(world, component) == changes(server.admin, component)
    updates = [line for line in told[0]["journal"] if line["kind"] == "update"]
    assert {(line["assignments"], line["wrote"], *line["params"]) for line in updates} == {
        (None, ("game.Health",)),
        ("Health.hp -= $n", (), "n"),
        ("Health.hp /= 2", ()),
    }


def components_in(search):
    return {each.component for each in search if getattr(each, "component", None)}


def test_a_token_sees_the_past_of_what_it_may_read_now_whatever_that_was_called(guard):
    server = guard()
    admin, auditor = server.admin, server.connect("auditor")
    admin.define(health(), health("Vigour"), health("Spot"))
    hero = admin.spawn(Health={"hp": 666}, Vigour={"hp": 1}, Spot={"hp": 666})
    admin.mark("before")
    with auditor.feed() as feed:
        admin.set(hero, Health={"hp": 667})
        assert feed.poll(WAIT).values["Health"] == {"hp": 667}
        admin.migrate(health("Sealed", was="game.Health"), undefine="Spot", allow_loss=True)
        admin.migrate(schema.struct("Health", {"hp": "i8"}, was="Vigour"))
        admin.define(health("Spot"))
        admin.set(hero, Sealed={"hp": 666}, Health={"hp": 2})
        news = [feed.poll(WAIT) for _ in range(3)]
    assert [each.kind for each in news] == ["redefine", "define", "set"]
    assert dict(news[-1].values) == {"Health": {"hp": 2}}

    lived = [(each.kind, each.new) for each in auditor.history(hero, "Health.hp")]
    assert lived == [("spawn", 1), ("convert", 1), ("set", 2)]
    assert [each.new for each in auditor.history(hero, "Spot")] == [None]
    assert components_in(auditor.journal(until="before")) == {"Vigour"}
    assert components_in(auditor.diff("before", 0)) == {"Vigour"}
    assert "66" not in server.ctl("auditor", "get", hero, "--at", "before")
    assert past_world(auditor, "before") == [{"Vigour": {"hp": 1}}]
    assert not list(auditor.find(where="Health.hp > 600"))
    assert list(admin.find(where="Health.hp > 600"))
    assert "only some components" in refusal(lambda: auditor.history(hero, "Sealed"))[1]


@pytest.mark.filterwarnings("ignore::ecsd.HistoryWarning")
def test_a_kept_moment_hides_what_pruned_migrations_may_have_renamed(guard):
    server = guard(flags=["--retain-bytes", "1MiB"])
    admin, auditor = server.admin, server.connect("auditor")
    admin.define(health(), health("Spot"), schema.text("Label"))
    admin.spawn(Health={"hp": 666}, Spot={"hp": 1})
    admin.mark("kept", keep=True)
    admin.migrate(health("Sealed", was="game.Health"))
    admin.define(health())
    prune(admin, admin.position.sequence)
    # This makes a diff pair components by their names.
    admin.migrate(schema.struct("Spot", {"hp": "i8"}))

    assert past_world(auditor, "kept") == [{"Spot": {"hp": 1}}]
    found = list(auditor.diff("kept", admin.position.sequence))
    assert [(each.kind, each.component) for each in found] == [
        ("define", "game.Health"),
        ("redefine", "Spot"),
        ("set", "Spot"),
    ]


def test_the_past_needs_its_right_and_names_need_theirs(guard):
    server = guard()
    server.admin.define(health())
    hero = server.admin.spawn(name="hero", Health={"hp": 1})
    combat, nameless, auditor = map(server.connect, ["combat", "nameless", "auditor"])
    for ask in combat.journal, combat.feed, lambda: combat.at(1), lambda: combat.history(hero):
        assert "--may history" in refusal(ask)[1]
    for name in "hero", "nobody":
        for ask in (
            lambda name=name: nameless.history(name),
            lambda name=name: nameless.journal(entity=name),
            lambda name=name: nameless.feed(entity=name),
            lambda name=name: nameless.find(where="@entity == $it", params={"it": name}),
            lambda name=name: nameless.find(where="@name == $it", params={"it": name}),
        ):
            kind, message = refusal(ask)
            assert (kind, "--may names" in message) == (ecsd.AccessDeniedError, True)
    assert next(auditor.find(where='@name == "hero"')).name == "hero"
    with nameless.at(2) as past, pytest.raises(ecsd.AccessDeniedError):
        past.get("hero")

    server.admin.despawn(hero)
    for world in combat, nameless, auditor:
        with pytest.raises((ecsd.AccessDeniedError, ecsd.ReadOnlyError), match="Restore"):
            world.restore(hero, 2, dry_run=True)


def test_history_says_whose_token_it_was_whatever_the_client_claims(guard):
    server = guard()
    admin = server.admin
    admin.define(health())
    hero = admin.spawn(Health={"hp": 1})
    claim = 'x" token admin  "y'
    forger = server.connect("combat", claim)
    forger.set(hero, Health={"hp": 2})
    admin.mark("hurt")
    admin.despawn(hero)
    admin.restore(hero, "hurt")
    clients = json.loads(server.ctl("admin", "stats", "--json"))["clients"]
    assert (claim, "combat") in [(each["name"], each["token"]) for each in clients]
    refusal(lambda: forger.get(hero))
    logged = [json.loads(line)["text"] for line in server.ctl("admin", "log").splitlines()]
    label = re.escape(json.dumps(claim)) + r" \(connection \d+, unix socket, token combat\)"
    assert any(re.match("refused " + label, text) for text in logged)
    server.daemon.restart()

    made = [(each.kind, each.token) for each in admin.journal(since=3)]
    assert made[:3] == [("set", "combat"), ("mark", "admin"), ("despawn", "admin")]
    assert ("revive", "admin") in made
    (hit,) = admin.journal(token_name="combat")
    assert isinstance(hit, events.Write)
    assert (hit.sequence, hit.client) == (3, claim)
    with pytest.warns(ecsd.HistoryWarning, match='the token named "admin"'):
        assert not list(admin.journal(client=claim, token_name="admin"))

    stored = output_of("ecsd", "journal", server.data, "--token-name", "combat")
    assert stored == server.ctl("admin", "journal", "--token-name", "combat")
    assert json.loads(stored)["token"] == "combat"
    shown = server.ctl("admin", "journal", "--token-name", "combat", on_terminal=True)
    assert re.match(rf"3  \S+  token combat  {re.escape(json.dumps(claim))} \(id ", shown)


def test_a_replay_describes_a_request_only_to_a_token_that_sees_everything(guard, start):
    server = guard()
    server.admin.define(health("Sealed"))
    with server.admin.batch(note="666") as batch:
        batch.spawn(Sealed={"hp": 666})
    replay = start("replay", server.data, "--serve", "--access", server.access)

    moment = json.loads(server.ctl("admin", "seek", 2, daemon=replay))
    assert (moment["token"], moment["note"]) == ("admin", "666")
    assert ', with token admin, by "game"' in server.ctl(
        "admin", "seek", 2, daemon=replay, on_terminal=True
    )
    assert json.loads(server.ctl("nameless", "seek", 2, daemon=replay)).keys() == {
        "sequence",
        "time",
    }


def test_the_least_rights_are_enough_to_back_up_restore_and_step(
    guard, start, monkeypatch, tmp_path
):
    monkeypatch.setitem(TOKENS, "keeper", ["--read", "all", "--may", "names,history,admin"])
    monkeypatch.setitem(TOKENS, "healer", ["--write", "all", "--may", "spawn,names,history"])
    server = guard()
    server.admin.define(health("Sealed"))
    hero = server.admin.spawn(Sealed={"hp": 666})
    server.admin.despawn(hero)
    server.connect("healer").restore(hero, 2)
    server.connect("keeper").backup(tmp_path / "copy")

    replay = start("replay", tmp_path / "copy", "--serve", "--access", server.access)
    server.ctl("nameless", "seek", 3, daemon=replay)
    moment = json.loads(server.ctl("nameless", "step", daemon=replay))
    assert (moment.pop("sequence"), moment.keys()) == (4, {"time"})
    assert "666" in server.ctl("keeper", "export", daemon=replay)


def test_a_restore_of_a_time_to_live_needs_the_right_to_despawn(guard, monkeypatch):
    monkeypatch.setitem(TOKENS, "healer", ["--write", "all", "--may", "spawn,names,history"])
    server = guard()
    reprieved, dead, doomed = *server.admin.spawn_many(2, ttl=600), server.admin.spawn()
    server.admin.set_ttl(reprieved, None)
    server.admin.despawn(dead)
    server.admin.set_ttl(doomed, 600)
    before = server.admin.hash()
    for entity in reprieved, dead, doomed:
        with pytest.raises(ecsd.AccessDeniedError, match="time to live, which needs --may despawn"):
            server.connect("healer").restore(entity, 2)
    assert server.admin.hash() == before
    assert server.admin.restore(reprieved, 2).count == 1


def test_a_token_that_could_claim_a_clients_id_is_shown_half_of_it(guard, monkeypatch):
    monkeypatch.setitem(TOKENS, "rival", ["--write", "all", "--may", "history,log,names"])
    server = guard()
    server.admin.spawn()
    rival = server.connect("rival", name="rival")

    def ids(world, **filters):
        return {event.client_id for event in world.journal(**filters) if event.kind == "spawn"}

    (whole,) = ids(server.admin)
    half = whole[:16] + "0" * 16
    assert ids(server.connect("auditor")) == {whole} != {half}
    assert ids(rival) == ids(rival, client=half) == {half}
    with pytest.warns(ecsd.HistoryWarning, match="nothing in this range"):
        assert ids(rival, client=whole) == set()
    assert whole in str(server.admin.stats()["clients"])
    assert half in str(rival.stats()["clients"])


def test_only_a_token_that_sees_everything_is_told_what_is_damaged(guard, start):
    server = guard()
    server.admin.spawn(name="to be damaged")
    server.admin.spawn_many(2)
    (segment,) = server.data.glob("journal-*")
    with segment.open("r+b") as file:
        file.seek(file.read().index(b"to be damaged"))
        file.write(b"X")
    replay = start("replay", server.data, "--until", "0", "--serve", "--access", server.access)

    for token in "admin", "nameless":
        live = server.connect(token)
        with ecsd.connect(replay.address, token=server.secrets[token]) as past:
            for ask in (
                lambda live=live: list(live.journal()),
                lambda live=live: live.at(2),
                lambda past=past: past.seek(2),
                lambda past=past: past.step(2),
            ):
                with pytest.raises(ecsd.DamagedError) as refused:
                    ask()
                assert (segment.name in str(refused.value)) == (token == "admin")


def test_an_update_whose_formula_is_hidden_is_listed_by_what_it_wrote(guard):
    server = guard()
    server.admin.define(health(), health("Sealed"))
    hero = server.admin.spawn("Health", "Sealed")
    for target in hero, ecsd.Filter("Health"):
        server.admin.update(target, "Health.hp = Sealed.hp; Sealed.hp += 1")

    lines = map(json.loads, server.ctl("auditor", "journal", "--since", 3).splitlines())
    assert [(each.get("entity"), each["assignments"], each["wrote"]) for each in lines] == [
        ("0v1", None, ["game.Health"]),
        (None, None, ["game.Health"]),
    ]
    shown = server.ctl("auditor", "journal", "--since", 3, on_terminal=True).splitlines()
    assert shown[1::2] == [
        "    update  0v1 game.Health (formula withheld)",
        "    update  game.Health (filter and formula withheld)",
    ]
