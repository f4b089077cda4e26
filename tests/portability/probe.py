"""Talking to game/probe.cpp."""

import contextlib

from daemons import WAIT


@contextlib.contextmanager
def probe(system, address, timeout_ms=WAIT * 1000, **variables):
    """Gives a function that sends a word, if it is given one, and returns the next answer."""
    with system.start("probe", timeout_ms, ECSD_SERVER=address, **variables) as process:

        def ask(word=None):
            if word:
                print(word, file=process.stdin)
            return process.stdout.readline().strip()

        try:
            yield ask
            process.stdin.close()
            assert process.wait(WAIT) == 0
        finally:
            process.kill()


def connect(system, address, **options):
    with probe(system, address, **options) as ask:
        return ask()
