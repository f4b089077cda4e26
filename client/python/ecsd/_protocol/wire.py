"""Reads the protocol's tables through the code that flatc generates."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._generated import protocol_generated

wire: Any = protocol_generated

Array = NDArray[Any]

IDENTIFIER = b"ECSD"
NO_BYTES: Array = np.empty(0, np.uint8)


@functools.cache
def enum_names(enum: Any) -> dict[int, str]:
    return {number: name for name, number in vars(enum).items() if not name.startswith("_")}


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def text(value: bytes | None) -> str:
    return value.decode() if value else ""


def id_text(value: Any) -> str:
    return f"{value.High():016x}{value.Low():016x}"


def member(union: Any, tag: int, value: Any) -> Any:
    """The table in a union, or None if it is empty or of a kind that a newer server added."""
    name = enum_names(union).get(tag)
    if value is None or name is None:
        return None
    table = getattr(wire, name)()
    table.Init(value.Bytes, value.Pos)
    return table


def read_body(frame: memoryview) -> Any:
    """A frame's message, or the `Message` itself if it is of a kind that a newer server added."""
    message = wire.Message.GetRootAs(frame, 4)
    return member(wire.Body, message.BodyType(), message.Body()) or message


def items(table: Any, field: str) -> list[Any]:
    """A vector of tables or strings."""
    return [getattr(table, field)(i) for i in range(getattr(table, field + "Length")())]


def byte_vector(vector: Any) -> Array:
    """Takes the result of an `AsNumpy` accessor, which is 0 for an absent vector."""
    return vector if isinstance(vector, np.ndarray) else NO_BYTES


def as_bytes(array: Array) -> Array:
    """The array's bytes in one dimension. They are copied only if they are not contiguous."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def as_dict(table: Any) -> dict[str, Any]:
    """Every field of a table that has no unions, under its name in the schema."""
    methods = vars(type(table))
    helpers = re.compile(r"^(_|Init$|GetRootAs|SizeOf$)|(Identifier|Length|IsNone|AsNumpy)$")
    return {
        snake_case(name): [_plain(item) for item in items(table, name)]
        if name + "Length" in methods
        else _plain(getattr(table, name)())
        for name in methods
        if not helpers.search(name)
    }


def _plain(value: Any) -> Any:
    if isinstance(value, wire.Id):
        return id_text(value)
    if isinstance(value, bytes):
        return text(value)
    return as_dict(value) if hasattr(value, "_tab") else value
