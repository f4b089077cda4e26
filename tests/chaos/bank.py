"""The clients. They move gold, read it back and watch it, and record every call."""

import contextlib
import functools
import itertools
import random
import threading
import time
import traceback

import ecsd
from ecsd import schema
from history import ACCOUNTS, OPENING_GOLD, Call, Finding, Move, State

PATIENCE = 120
WALLETS = [f"account-{number}" for number in range(ACCOUNTS)]
COUNTS = ["moves", "last-move", *WALLETS]
# What a fault may cost a call. Any other error is a finding.
EXCUSES = {
    "disk_full",
    "no_connection",
    "not_applied",
    "not_leader",
    "outcome_unknown",
    "shutting_down",
    "too_few_copies",
}


def state_of(counts):
    moves, last_move, *gold = map(int, counts)
    return State(moves, last_move, tuple(gold))


def persist(work):
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return work()
        except ecsd.Error as error:
            if error.code not in EXCUSES or time.monotonic() > deadline:
                raise
            time.sleep(0.2)


class Bank:
    def __init__(self, addresses, token, seed):
        self.calls = []
        self.findings = []
        # The size of the text that each move writes.
        self.padding = 1000
        # Until this time, nobody moves.
        self.lull_end = 0
        self.last_served = 0
        self._addresses, self._token, self._seed = addresses, token, seed
        self._numbers = itertools.count(1)
        self._is_closing = threading.Event()
        self._has_stopped_moving = threading.Event()
        self._watched_moves = -1
        self._movers, self._others, self._watcher = [], [], None

    def connect(self, name, address=None, patience=PATIENCE):
        return ecsd.connect(
            address or ",".join(self._addresses),
            name=name,
            token=self._token,
            timeout=patience,
            reconnect_timeout=patience,
        )

    def open(self):
        persist(self._found)
        self._movers = [
            self._start("mover-1", self._move, PATIENCE),
            self._start("mover-2", self._move, PATIENCE),
            # It gives up during an outage, and so leaves moves whose outcome it does not know.
            self._start("hasty", self._move, 1),
        ]
        self._watcher = self._start("watcher", self._watch)
        self._others = [
            self._start("reader", self._read),
            self._watcher,
            *(self._start(f"visitor-{at}", self._visit, at) for at in self._addresses),
        ]

    def close(self):
        """Gives the ledger and the hash, once the clients have seen the last move."""
        self._has_stopped_moving.set()
        self._join(self._movers)
        ledger, state_hash = persist(self._audit)
        deadline = time.monotonic() + PATIENCE
        while self._watched_moves < len(ledger) and time.monotonic() < deadline:
            if not self._watcher.is_alive():
                break
            time.sleep(0.05)
        self.stop()
        self._join(self._others)
        return ledger, state_hash

    def stop(self):
        self._has_stopped_moving.set()
        self._is_closing.set()

    def _found(self):
        with self.connect("founder") as world:
            world.define(
                schema.struct("Count", {"n": schema.field("i8", min=0)}),
                schema.collection("Ledger", "u4"),
                schema.text("Padding"),
            )
            with contextlib.suppress(ecsd.NameTakenError), world.batch() as batch:
                opening = [0, 0, *[OPENING_GOLD] * ACCOUNTS]
                batch.spawn_many(len(COUNTS), names=COUNTS, Count={"n": opening})
                batch.spawn("Ledger", name="bank")

    def _audit(self):
        with self.connect("auditor") as world:
            return world.get("bank")["Ledger"], world.hash()

    def _start(self, name, work, *arguments):
        def run():
            try:
                work(name, random.Random(f"{self._seed} {name}"), *arguments)
            except Exception:
                self.findings.append(Finding("failed", f"{name}: {traceback.format_exc()}"))

        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def _join(self, threads):
        for thread in threads:
            thread.join(PATIENCE)
            if thread.is_alive():
                self.findings.append(Finding("stuck", f"{thread.name} does not return"))

    @contextlib.contextmanager
    def _recorded(self, name, **details):
        call = Call(name, time.monotonic(), outcome="unknown", **details)
        self.calls.append(call)
        try:
            yield call
            call.outcome = "ok"
        except ecsd.Error as error:
            call.error = error.code
            call.outcome = "unknown" if error.code == "outcome_unknown" else "refused"
            if error.code not in {*EXCUSES, "out_of_bounds"}:
                self.findings.append(Finding("failed", f"{error}: {call}"))
        finally:
            call.end = time.monotonic()

    def _move(self, name, rng, patience):
        while not self._has_stopped_moving.is_set():
            addresses = ",".join(rng.sample(self._addresses, len(self._addresses)))
            with persist(functools.partial(self.connect, name, addresses, patience)) as world:
                self._move_until_turned_away(world, name, rng)

    def _move_until_turned_away(self, world, name, rng):
        """It ends on a move whose outcome it knows, so that none lands after the audit."""
        receipt, is_in_doubt = None, False
        while is_in_doubt or not self._has_stopped_moving.is_set():
            time.sleep(rng.uniform(0, 0.25))
            time.sleep(max(0, self.lull_end - time.monotonic()))
            move = Move(next(self._numbers), *rng.sample(range(ACCOUNTS), 2), rng.randint(1, 40))
            with self._recorded(name, move=move) as call:
                receipt = self._send(world, move, receipt, rng.randbytes(self.padding // 2))
                call.handle = str(receipt)
                self.last_served = max(self.last_served, call.start)
            is_in_doubt = call.outcome == "unknown" and not self._is_closing.is_set()
            if call.error == "too_few_copies":
                return

    def _send(self, world, move, old_receipt, padding):
        """Each receipt replaces the last, so slots are used again and again."""
        with world.batch() as batch:
            batch.update(WALLETS[move.payer], "Count.n -= $n", params={"n": move.amount})
            batch.update(WALLETS[move.payee], "Count.n += $n", params={"n": move.amount})
            batch.update("moves", "Count.n += 1")
            batch.set("last-move", Count={"n": move.number})
            batch.push("bank", "Ledger", [move.number])
            if old_receipt:
                batch.despawn(old_receipt, skip=True)
            receipt = batch.spawn(Padding=padding.hex())
        return batch.resolve(receipt)

    def _look(self, world):
        return state_of(world.get_many(COUNTS, "Count")["Count"]["n"])

    def _read(self, name, rng):
        with persist(lambda: self.connect(name)) as world:
            while not self._is_closing.wait(rng.uniform(0, 0.2)):
                with self._recorded(name) as call:
                    call.seen = self._look(world)

    def _visit(self, name, rng, address):
        """It knows one member, and forgets what it has seen. So it would believe an old leader."""
        while not self._is_closing.wait(rng.uniform(0.1, 0.5)):
            with self._recorded(name) as call, self.connect(name, address, patience=1) as world:
                call.seen = self._look(world)

    def _watch(self, name, _rng):
        with persist(lambda: self.connect(name)) as world:
            counts = {persist(lambda each=each: world.get(each)).handle: 0 for each in COUNTS}
            watch = persist(lambda: world.watch("Count", interval=0.1))
            while not self._is_closing.is_set():
                if update := watch.poll(0.5):
                    for rows in update.added, *update.changed:
                        counts.update((entity.handle, entity["Count"]["n"]) for entity in rows)
                    with self._recorded(name, is_watched=True) as call:
                        call.seen = state_of(counts.values())
                    self._watched_moves = call.seen.moves
