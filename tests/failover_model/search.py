"""Runs searches of the failover model by hand, and prints the trail of what they find."""

import argparse
import sys
import tempfile
from pathlib import Path

from searches import LARGE, WITHOUT, without
from verifier import Verifier


def setting(text):
    name, _, value = text.partition("=")
    return name, int(value)


def chosen_searches():
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--large", action="store_true", help="the larger bounds")
    choice.add_argument("--without", choices=WITHOUT, metavar="RULE", help="show why it is needed")
    choice.add_argument(
        "--set", type=setting, nargs="+", metavar="NAME=NUMBER", help="see settings.pml"
    )
    arguments = parser.parse_args()
    if arguments.large:
        return LARGE
    if arguments.without:
        return {f"without {arguments.without}": without(arguments.without)}
    return {"the search": dict(arguments.set)}


def main():
    searches = chosen_searches()
    found = False
    with tempfile.TemporaryDirectory() as directory:
        verifier = Verifier(Path(directory), "-O2")
        for name, settings in searches.items():
            outcome = verifier.search(settings, table_bits=25, timeout=600)
            found |= outcome.found is not None
            verdict = f"found {outcome.found}" if outcome.found else "exhaustive, nothing found"
            size = f"{outcome.states:,} states, {outcome.seconds:.0f} s"
            print(f"{outcome.trail}{name}: {verdict} ({size})", flush=True)
    return int(found)


if __name__ == "__main__":
    sys.exit(main())
