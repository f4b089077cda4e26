"""What the client must know of an update's text, to cut its targets over frames.

Each piece runs as a command of its own. That does what the whole would, provided that every target
keeps its own values, and that no target reads or writes another.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._data.handles import Spawns
from .._protocol.errors import LimitExceededError
from .._protocol.message import Table
from .parameters import MAX_VECTOR_WIDTH, Parameter

# With more targets than a vector has numbers, the first piece cannot mistake a vector for a value
# for each target, or the reverse. So the server refuses it where it would refuse the whole.
FIRST_PIECE_TARGETS = MAX_VECTOR_WIDTH + 1

_TOKEN = re.compile(
    r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' | -> | [$@]?[\w.\[\]]+ | \S """, re.X | re.S
)


@dataclass
class _Uses:
    # What makes a target's result depend on other entities: `->`, `nearest` or `under`.
    reads_others: str = ""
    # The names of the parameters that stand after `in`, and of those that stand anywhere else.
    searched: set[str] = field(default_factory=set)
    computed: set[str] = field(default_factory=set)


def _uses_in(assignments: str) -> _Uses:
    uses, previous = _Uses(), ""
    # The open brackets of the list after `in`.
    depth = 0
    for token in _TOKEN.findall(assignments):
        is_searched = depth > 0 or previous.lower() == "in"
        if token.startswith("$"):
            (uses.searched if is_searched else uses.computed).add(token[1:])
        elif token in "()" and is_searched:
            depth = depth + 1 if token == "(" else max(depth - 1, 0)
        if token == "->":
            uses.reads_others = token
        elif token == "(" and previous.lower() in ("nearest", "under"):
            uses.reads_others = previous
        previous = token
    return uses


def check_sets(assignments: str, parameters: Mapping[str, Parameter]) -> None:
    if sets := {name for name, parameter in parameters.items() if not parameter.is_ordered}:
        for name in sorted(sets & _uses_in(assignments).computed):
            raise TypeError(f"${name} is a set, which has no order, so it can only follow `in`")


def parameters_of_pieces(
    assignments: str, parameters: Mapping[str, Parameter], targets: int, spawns: Spawns
) -> list[Table]:
    """For an update whose targets must be cut. Refuses one whose pieces would do something else."""
    uses = _uses_in(assignments)
    too_large = f"this update of {targets} targets does not fit the server's --max-frame-bytes"
    if uses.reads_others:
        raise LimitExceededError(
            f"{too_large}, and cannot be cut because it uses `{uses.reads_others}`: a later part "
            "would see what an earlier one changed; choose the targets with a Filter, or raise "
            "that limit"
        )
    tables = []
    for name, parameter in parameters.items():
        # A short flat list is one vector, or else a mistake.
        is_short = parameter.width == 1 and parameter.count <= MAX_VECTOR_WIDTH
        per_target = name in uses.computed and parameter.is_list and not is_short
        if per_target and parameter.count != targets:
            raise ValueError(f"${name}: {parameter.count} values for {targets} entities")
        if per_target and name in uses.searched:
            raise LimitExceededError(
                f"{too_large}, and cannot be cut because ${name} both follows `in` and has a "
                "value for each target; give the list under two names"
            )
        if name in uses.computed or name in uses.searched:
            tables.append(parameter.table(name, spawns, per_target=per_target))
    return tables
