"""Numbers, handles and structs: from what users give to a field's layout, and to plain values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._protocol.wire import Array
from .component import Field, Struct
from .enums import Enum
from .handles import HANDLE, Handle, Spawns, is_name
from .numbers import to_numbers
from .renumbering import to_enum_numbers
from .spelling import match_name
from .tabular import holds_arrays, unwrap


def to_array(field: Field, value: Any, place: str, spawns: Spawns) -> Array:
    """Lays out one value of a field, or many: its leading axes are those of `value`.

    An array that already has the layout is returned as it is.
    """
    if isinstance(field.type, Struct):
        array = _to_structs(field, field.type, value, place, spawns)
    elif field.is_handle:
        array = to_handles(value, place, spawns)
    else:
        array = to_scalars(field, value, place)
    if field.length and array.shape[-1:] != field.shape:
        given = array.shape[-1] if array.ndim else "a single one"
        raise ValueError(f"{place} takes {field.length} items, not {given}")
    return array


def to_one(field: Field, value: Any, place: str, spawns: Spawns) -> bytes:
    array = to_array(field, value, place, spawns)
    if array.shape != field.shape:
        raise ValueError(f"{place} takes one value, not a list")
    return array.tobytes()


def to_handles(value: Any, place: str, spawns: Spawns | None = None) -> Array:
    """None is the null handle. With `spawns` they are as on the wire, and names are taken too."""
    value = unwrap(value, place)
    if _field_names(value) == HANDLE.names:
        is_ready = isinstance(value, np.ndarray) and value.dtype == HANDLE
        array: Array = (
            value if is_ready else handles_from(value["slot"], value["generation"], place)
        )
        return spawns.for_wire(array) if spawns else array
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes) or not isinstance(value, Sequence):
        return _from_items([value], place, spawns).reshape(())
    if any(isinstance(item, list | tuple | np.ndarray) for item in value):
        return _stack([to_handles(item, place, spawns) for item in value], HANDLE, place)
    return _from_items(value, place, spawns)


def named_fields(struct: Struct, value: Any, place: str) -> dict[str, Any] | None:
    """The fields that a dict, tuple or structured array gives, or None for anything else."""
    value = unwrap(value, place)
    if isinstance(value, tuple):
        if hasattr(value, "_asdict"):
            value = value._asdict()
        elif len(value) == len(struct.fields):
            return dict(zip(struct.fields, value, strict=True))
        else:
            names = ", ".join(struct.fields)
            raise ValueError(
                f"{place} has the fields {names}, but the tuple has {len(value)} items"
            )
    given = list(value) if isinstance(value, Mapping) else _field_names(value)
    if given is None:
        return None
    if isinstance(value, np.void):
        # Its fields are then arrays, whose enums keep their marks.
        value = np.asarray(value)
    fields = {match_name(name, struct.fields, place, "field"): value[name] for name in given}
    if len(fields) < len(given):
        raise ValueError(f"{place}: a field is given twice, in different letter case")
    return fields


def has_layout(field: Field, value: Any) -> bool:
    return isinstance(value, np.ndarray | np.void) and value.dtype == field.dtype


def to_plain(field: Field, value: Any) -> Any:
    """Dicts, lists, numbers, enum names and `Handle`s, from a NumPy value or an array of them."""
    held = field.type
    if isinstance(held, np.dtype) and not field.is_handle:
        return value.tolist()
    if isinstance(value, np.ndarray):
        return [to_plain(field, item) for item in value]
    if isinstance(held, Struct):
        return {name: to_plain(inner, value[name]) for name, inner in held.fields.items()}
    if isinstance(held, Enum):
        return held.label(int(value))
    return Handle.of(value) if any(value.item()) else None


def _field_names(value: Any) -> tuple[str, ...] | None:
    return value.dtype.names if isinstance(value, np.ndarray | np.void) else None


def _from_items(items: Sequence[Any], place: str, spawns: Spawns | None) -> Array:
    try:
        named = {i: spawns.by_name(x) for i, x in enumerate(items) if spawns and is_name(x) and x}
        handles = [
            Handle(0, 0) if item is None or index in named else Handle.of(item)
            for index, item in enumerate(items)
        ]
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None
    array = handles_from([h.slot for h in handles], [h.generation for h in handles], place)
    if spawns:
        array = spawns.for_wire(array)
    for index, handle in named.items():
        array[index] = handle.slot, handle.generation
    return array


def handles_from(slots: Any, generations: Any, place: str) -> Array:
    array = np.empty(np.shape(slots), HANDLE)
    array["slot"] = to_numbers(slots, HANDLE["slot"], place)
    array["generation"] = to_numbers(generations, HANDLE["generation"], place)
    return array


def to_scalars(field: Field, value: Any, place: str) -> Array:
    value = unwrap(value, place)
    if isinstance(value, list | tuple) and holds_arrays(value):
        # Joined by NumPy, they would lose their masks and marks.
        return _stack([to_scalars(field, item, place) for item in value], field.dtype, place)
    if isinstance(field.type, Enum):
        return to_enum_numbers(value, field.type, place)
    return to_numbers(value, field.dtype, place)


def _to_structs(field: Field, struct: Struct, value: Any, place: str, spawns: Spawns) -> Array:
    value = unwrap(value, place)
    # An equal dtype may be that of other enums.
    is_ready = has_layout(field, value) and (value.dtype is field.dtype or not field.holds_enums)
    if is_ready and not field.holds_handles:
        return np.asarray(value)
    if isinstance(value, list):
        structs = [_to_structs(field, struct, item, place, spawns) for item in value]
        return _stack(structs, struct.dtype, place)
    given = named_fields(struct, value, place)
    if given is None:
        raise TypeError(
            f"{place} takes a dict, a tuple or a structured array with the fields "
            f"{', '.join(struct.fields)}, not {type(value).__name__}"
        )
    arrays = {
        name: to_array(struct.fields[name], item, f"{place}.{name}", spawns)
        for name, item in given.items()
    }
    shapes = {a.shape[: a.ndim - len(struct.fields[name].shape)] for name, a in arrays.items()}
    if len(shapes - {()}) > 1:
        raise ValueError(f"{place}: its fields have different numbers of values")
    shape = max(shapes, default=())
    filled = np.zeros(shape, struct.dtype)
    for name, array in arrays.items():
        filled[name] = array
    return filled


def _stack(arrays: list[Array], dtype: np.dtype[Any], place: str) -> Array:
    """Unlike `np.stack`, this keeps a dtype's padding."""
    shapes = {array.shape for array in arrays} or {()}
    if len(shapes) > 1:
        raise ValueError(f"{place}: the items of the list differ in length")
    stacked = np.zeros((len(arrays), *shapes.pop()), dtype)
    for index, array in enumerate(arrays):
        stacked[index] = array
    return stacked
