"""Remembers the commands that calls on one entity came to, as a database does its statements.

Calls of one *shape* differ only in their entity and their values, and their commands only in the
items of their arrays. So the planner works out the first, and later ones only pack those items.
Nothing is refused here: a call with anything unusual in it goes to the planner.
"""

from __future__ import annotations

import contextlib
import struct
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._data.catalog import Catalog
from .._data.columns import follow
from .._data.component import Struct, item_of
from .._data.handles import is_name
from .._data.packing import UNUSUAL, Packer, pack_handle, pack_text, packer
from .._protocol.errors import UnknownComponentError
from .._protocol.memo import MAX_ENTRY_BYTES, Memo
from .._protocol.stencils import Chunk, Stencil
from .._results.rows import Entity
from .._transport.command import Command
from .planner import NO_VALUE, Values, given_values

# The action, whatever else decides its command, its target or else `NO_VALUE`, and its components
# or parameters: first those that are not keywords.
Call = tuple[str, Hashable, Any, Sequence[Values], Mapping[str, Any]]
# Gives the items of each array that one argument becomes.
_Fill = Callable[[Any], Sequence[bytes]]

_OFFSETS = struct.Struct("<II")
_PARAMETERS: dict[type, Packer] = {
    bool: struct.Struct("<?").pack,
    int: struct.Struct("<q").pack,
    float: struct.Struct("<d").pack,
    str: pack_text,
}


@dataclass(slots=True)
class _Prepared:
    edition: object
    command: Command
    stencil: Stencil
    fills: list[_Fill]
    # The arrays after those that the arguments become.
    constants: list[Chunk]


class PreparedCalls:
    """Threads share it with no lock. It is no part of the catalog, to which its commands refer."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._known: Memo[Hashable, _Prepared] = Memo()

    def recall(self, call: Call) -> Command | None:
        try:
            shape, _, arguments = _take_apart(call)
            known = self._known.get(shape)
            if not known or known.edition is not self._catalog.edition:
                return None
            vectors = _pack(known.fills, arguments) + known.constants
        except UNUSUAL:
            return None
        like, built = known.command, known.stencil.fill(vectors)
        return Command(like.action, like.finish, like.count, (), like.needs, like.parameters, built)

    def learn(self, call: Call, command: Command, edition: object) -> None:
        """`command` is the planner's, and `edition` the catalog's from before it was planned."""
        if command.count != 1 or command.names:
            return
        with contextlib.suppress(*UNUSUAL, UnknownComponentError):
            shape, names, arguments = _take_apart(call)
            fill_of = _parameter if call[0] == "Update" else self._component
            fills = [_target(arguments[0]), *map(fill_of, names, arguments[1:])]
            packed, draft = _pack(fills, arguments), command.draft()
            stencil, vectors = draft.stencil(), draft.vectors()
            # With a template, a spawn leaves out the columns of some bare names.
            if vectors[: len(packed)] == packed and stencil.size <= MAX_ENTRY_BYTES:
                constants = vectors[len(packed) :]
                self._known.keep(shape, _Prepared(edition, command, stencil, fills, constants))

    def _component(self, name: str, sample: Any) -> _Fill:
        component, path = self._catalog.split(name)
        if sample is NO_VALUE or (component.kind == "tag" and sample is True):
            size = component.dtype.itemsize if component.kind == "value" else 0
            return _constant(sample, [bytes(size)])
        if component.kind == "text":
            return _single(pack_text)
        if component.kind != "value":
            raise TypeError(component.kind)
        field, _ = follow(item_of(component), path, name)
        held = field.type
        if isinstance(held, Struct) and type(sample) is dict and 0 < len(sample) < len(held.fields):
            # Each field is then a column.
            packers = {key: packer(held.fields[key]) for key in sample}
            return lambda value: [pack(value[key]) for key, pack in packers.items()]
        return _single(packer(field))


def _take_apart(call: Call) -> tuple[Hashable, Sequence[str], list[Any]]:
    """The call's shape, its names, and its arguments: the target, and a value for each name."""
    action, constants, target, parts, keywords = call
    if parts:
        names, values = zip(*given_values(parts, keywords), strict=True)
        arguments = [target, *values]
    else:
        names, arguments = tuple(keywords), [target, *keywords.values()]
    shape = [action, constants, names, len(keywords)]
    for each in arguments:
        kind = type(each)
        shape.append(tuple(each) if kind is dict else len(each.encode()) if kind is str else kind)
    return tuple(shape), names, arguments


def _pack(fills: list[_Fill], arguments: list[Any]) -> list[Chunk]:
    vectors: list[Chunk] = []
    for index, fill in enumerate(fills):
        vectors += fill(arguments[index])
    return vectors


def _target(sample: Any) -> _Fill:
    if sample is NO_VALUE:
        return _constant(sample, [])
    if type(sample) is Entity:
        return lambda entity: [pack_handle(entity.handle)]
    return _name if type(sample) is str else _single(pack_handle)


def _name(name: str) -> list[bytes]:
    if not is_name(name):
        raise ValueError(name)
    data = name.encode()
    return [data, _OFFSETS.pack(0, len(data))]


def _parameter(_: str, sample: Any) -> _Fill:
    return _single(_PARAMETERS.get(type(sample), pack_handle))


def _single(pack: Packer) -> _Fill:
    return lambda value: [pack(value)]


def _constant(sample: Any, vectors: list[bytes]) -> _Fill:
    def fill(value: Any) -> list[bytes]:
        if value is not sample:
            raise ValueError(value)
        return vectors

    return fill
