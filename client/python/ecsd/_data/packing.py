"""One value between plain Python and a field's bytes, several times as fast as NumPy does it.

A packer takes only the plainest form of a value that fits. For any other it raises one of
`UNUSUAL`, and leaves it to `values.to_array` to convert the value or to say what is wrong with it.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .component import Field, Struct
from .enums import Enum
from .handles import HANDLE, Handle, is_pending

Packer = Callable[[Any], bytes]
# Takes any buffer that starts with the value.
Unpacker = Callable[[Any], Any]

UNUSUAL = (TypeError, ValueError, LookupError, OverflowError, struct.error)

_CODES = {"b1": "?", "f4": "f", "f8": "d", "i1": "b", "i2": "h", "i4": "i", "i8": "q"}
_CODES |= {"u1": "B", "u2": "H", "u4": "I", "u8": "Q"}
# `struct` would take anything that converts to a number. Bytes are fields that are packed already.
_are_plain = frozenset([int, float, bool, np.float64, bytes]).issuperset
_HANDLE = struct.Struct("<II")


def pack_handle(value: Any) -> bytes:
    if type(value) is Handle:
        slot, generation = value.slot, value.generation
    elif type(value) is np.void and value.dtype == HANDLE:
        slot, generation = value.item()
    else:
        raise TypeError(value)
    if is_pending(generation):
        raise ValueError(value)
    return _HANDLE.pack(slot, generation)


def pack_text(value: Any) -> bytes:
    return str.encode(_only(str, value))


def unpack_handle(data: Any) -> Handle:
    return Handle(*_HANDLE.unpack_from(data))


def packer(field: Field) -> Packer:
    held = field.type
    if field.length:
        return _array_packer(packer(replace(field, length=0)), field.length)
    if isinstance(held, Struct):
        return _struct_packer(held)
    if field.is_handle:
        return lambda value: bytes(_HANDLE.size) if value is None else pack_handle(value)
    pack = struct.Struct("<" + _code(field)).pack
    if isinstance(held, Enum):
        # By name only, since a bare number may be of another numbering.
        enum = held
        return lambda name: pack(enum.values[_only(str, name)])
    if held.kind == "b":
        return lambda value: pack(_only(bool, value))
    return lambda number: pack(number if _are_plain([type(number)]) else None)


def unpacker(field: Field) -> Unpacker:
    """Gives what `values.to_plain` does."""
    held = field.type
    if field.length:
        item = unpacker(replace(field, length=0))
        split = struct.Struct(f"{field.dtype.itemsize}s" * field.length).unpack_from
        return lambda data: list(map(item, split(data)))
    if isinstance(held, Struct):
        return _struct_unpacker(held)
    if field.is_handle:
        return lambda data: unpack_handle(data) or None
    unpack = struct.Struct("<" + _code(field)).unpack_from
    if isinstance(held, Enum):
        label = held.label
        return lambda data: label(*unpack(data))
    return lambda data: unpack(data)[0]


def _array_packer(item: Packer, length: int) -> Packer:
    def pack(value: Any) -> bytes:
        if len(_only(list, value)) != length:
            raise ValueError(value)
        return b"".join(map(item, value))

    return pack


def _struct_packer(held: Struct) -> Packer:
    layout, names = _layout(held).pack, list(held.fields)
    inner = [(i, packer(f)) for i, f in enumerate(held.fields.values()) if not _is_number(f)]

    def pack(value: Any) -> bytes:
        if type(value) is dict and len(value) == len(names):
            items = [value[name] for name in names]
        else:
            items = list(_only(tuple, value))
        for index, pack_inner in inner:
            items[index] = pack_inner(items[index])
        if not _are_plain(map(type, items)):
            raise TypeError(value)
        return layout(*items)

    return pack


def _struct_unpacker(held: Struct) -> Unpacker:
    layout, names = _layout(held).unpack_from, list(held.fields)
    inner = [(name, unpacker(f)) for name, f in held.fields.items() if not _is_number(f)]

    def unpack(data: Any) -> dict[str, Any]:
        value = dict(zip(names, layout(data)))  # noqa: B905
        for name, unpack_inner in inner:
            value[name] = unpack_inner(value[name])
        return value

    return unpack


def _layout(held: Struct) -> struct.Struct:
    """It has any field that is not a number as bytes."""
    codes, end = "<", 0
    for field in held.fields.values():
        size = field.dtype.itemsize * (field.length or 1)
        codes += f"{field.offset - end}x" + (_code(field) if _is_number(field) else f"{size}s")
        end = field.offset + size
    return struct.Struct(f"{codes}{held.size - end}x")


def _is_number(field: Field) -> bool:
    return isinstance(field.type, np.dtype) and field.type.kind in "iuf" and not field.length


def _code(field: Field) -> str:
    return _CODES[f"{field.dtype.kind}{field.dtype.itemsize}"]


def _only(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value
