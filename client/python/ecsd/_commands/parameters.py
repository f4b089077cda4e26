"""The values of `$name`s: from what users give, to exactly what is sent."""

from __future__ import annotations

import enum
import itertools
import operator
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._data.descriptions import SCALARS
from .._data.enums import enum_of
from .._data.handles import HANDLE, Handle, Spawns
from .._data.ragged import Encoded
from .._data.tabular import unwrap
from .._data.values import handles_from, to_handles
from .._protocol.message import Each, Table, need_text, packed
from .._protocol.wire import Array, as_bytes
from .._results.rows import Entity, Rows

Params = Mapping[str, Any] | None

MAX_VECTOR_WIDTH = 16

# The first that fits counts: a bool and an IntEnum are ints too, and so is NumPy's time delta.
_KINDS: list[tuple[Any, str | None]] = [
    (np.timedelta64, None),
    (str, "texts"),
    (enum.Enum, "enum members"),
    (bool | np.bool_, "bools"),
    (int | np.integer, "integers"),
    (float | np.float32 | np.float16, "floats"),
    (Handle | Entity | None, "handles"),
    (np.void, "structs"),
    (list | tuple | np.ndarray, "vectors"),
]


@dataclass(frozen=True)
class Parameter:
    """It has its own copy of the values, so a batch or a watch can keep it."""

    data: bytes = field(repr=False)
    # None for text.
    dtype: np.dtype[Any] | None
    count: int
    width: int = 1
    # For text, as `uint`s.
    offsets: bytes = field(default=b"", repr=False)
    is_list: bool = True
    is_ordered: bool = True

    def table(self, name: str, spawns: Spawns, *, per_target: bool = False) -> Table:
        """With `per_target`, its values are cut when the command's targets are."""
        data = np.frombuffer(self.data, np.uint8)
        fields: dict[str, Any]
        if self.dtype is None:
            offsets = np.frombuffer(self.offsets, "<u4")
            whole = {"data": data, "offsets": offsets if self.is_list else None}
            fields = {"text": True, **(packed(data, offsets) if per_target else whole)}
        else:
            if self.dtype == HANDLE:
                data = as_bytes(spawns.for_wire(data.view(HANDLE)))
            each = data.reshape(-1, self.width * self.dtype.itemsize)
            fields = {"type": SCALARS.index(self.dtype), "data": Each(each) if per_target else data}
        return Table("Parameter", name=name, list=self.is_list, width=self.width, **fields)


def to_parameters(*given: Params) -> dict[str, Parameter]:
    """A command's texts share their parameters, so a name must have one value in all of these."""
    parameters: dict[str, Parameter] = {}
    for params in given:
        if params is not None and not isinstance(params, Mapping):
            raise TypeError(f"params takes a dict of values by name, not {type(params).__name__}")
        for name, value in (params or {}).items():
            place = "$" + need_text(name, "the name of a parameter")
            parameter = value if isinstance(value, Parameter) else _parameter(value, place)
            if parameters.setdefault(name, parameter) != parameter:
                raise ValueError(f"{place} is given two values in one command; rename one of them")
    return parameters


def parameter_tables(parameters: Mapping[str, Parameter], spawns: Spawns) -> list[Table]:
    return [parameter.table(name, spawns) for name, parameter in parameters.items()]


def _parameter(given: Any, place: str) -> Parameter:
    value = given.handles if isinstance(given, Rows) else unwrap(given, place)
    if isinstance(value, np.ndarray | np.void):
        array = np.asarray(value)
        if array.ndim:
            return _pack(_from_array(array, place), place)
        values = _from_array(array[np.newaxis], place)
    elif isinstance(value, Encoded) and value.document is None:
        return _pack(value, place)
    elif isinstance(value, Collection) and not isinstance(
        value, str | bytes | bytearray | Mapping | enum.Enum
    ):
        parameter = _pack(_from_items(list(value), place), place)
        return replace(parameter, is_ordered=not isinstance(value, Set))
    else:
        values = _from_items([value], place)
    if isinstance(values, np.ndarray) and values.ndim > 1:
        # One struct is one vector, which is a flat list.
        return _pack(values[0], place)
    return replace(_pack(values, place), is_list=False)


def _pack(values: Array | Encoded, place: str) -> Parameter:
    if isinstance(values, Encoded):
        offsets = values.offsets.astype("<u4").tobytes()
        return Parameter(values.values.tobytes(), None, len(values), offsets=offsets)
    width = values.shape[1] if values.ndim > 1 else 1
    is_vectors = values.ndim == 2 and values.dtype.kind in "iuf" and 2 <= width <= MAX_VECTOR_WIDTH
    if values.ndim > 1 and not is_vectors:
        raise ValueError(
            f"{place}: a list of lists holds vectors of 2 to {MAX_VECTOR_WIDTH} numbers, "
            f"and this has {values.dtype} in the shape {values.shape}"
        )
    return Parameter(values.tobytes(), values.dtype, len(values), width)


def _from_array(array: Array, place: str) -> Array | Encoded:
    if array.dtype.names == HANDLE.names:
        return to_handles(array, place)
    if array.dtype.names:
        return _from_structs(array, place)
    if array.dtype.kind in "OUT":
        return _from_items(array.tolist(), place)
    if source := enum_of(array):
        # By name, since a migration may have renumbered the enum since the array was read.
        numbers, places = np.unique(array, return_inverse=True)
        labels = np.array([str(source.label(number)) for number in numbers.tolist()], object)
        return _from_items(labels[places].reshape(array.shape).tolist(), place)
    dtype = np.dtype("<f4") if array.dtype.char == "e" else array.dtype.newbyteorder("<")
    if dtype not in SCALARS:
        raise TypeError(f"{place} cannot take values of {array.dtype}")
    return array.astype(dtype, copy=False)


def _from_structs(array: Array, place: str) -> Array | Encoded:
    leaves = list(_leaves(array))
    are_numbers = all(leaf.dtype.kind in "iuf" and not enum_of(leaf) for leaf in leaves)
    if array.ndim != 1 or not are_numbers or len({leaf.dtype for leaf in leaves}) != 1:
        raise TypeError(f"{place}: a struct is a vector only if it holds numbers of one type")
    return _from_array(np.column_stack(leaves), place)


def _leaves(array: Array) -> Iterator[Array]:
    """A column for each number of the structs, in the order of their fields."""
    if array.ndim > 1:
        for index in range(array.shape[1]):
            yield from _leaves(array[:, index])
    elif array.dtype.names and array.dtype != HANDLE:
        for name in array.dtype.names:
            yield from _leaves(array[name])
    else:
        yield array


def _from_items(items: list[Any], place: str) -> Array | Encoded:
    """Each step takes all the items at once, since there may be millions."""
    types = set(map(type, items))
    kinds = {_kind_of(each, place) for each in types}
    if kinds <= {"integers"}:
        return _integers(list(map(operator.index, items)), place)
    if kinds <= {"integers", "floats"}:
        return _floats(items, "integers" in kinds, place)
    if kinds == {"bools"}:
        return np.array(items, bool)
    if kinds <= {"texts", "enum members"}:
        return _texts(items, "enum members" in kinds, place)
    if kinds == {"structs"} and len(set(map(operator.attrgetter("dtype"), items))) == 1:
        return _from_array(np.array(items, items[0].dtype), place)
    if "handles" in kinds and kinds <= {"handles", "structs"}:
        return _handles(items, types, place)
    if kinds == {"vectors"}:
        return _vectors(items, place)
    mixed = " and ".join(sorted(kinds)) if len(kinds) > 1 else "different structs"
    raise TypeError(f"{place}: a list holds one kind of value, and this has {mixed}")


def _kind_of(given: type, place: str) -> str:
    if given.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        raise ValueError(f"{place}: a value is missing or masked; leave it out, or fill it in")
    kind = next((name for bases, name in _KINDS if issubclass(given, bases)), None)
    if kind is not None:
        return kind
    advice = "; give a vector as a tuple" if issubclass(given, Mapping) else ""
    raise TypeError(
        f"{place} takes a number, a bool, a str, a handle, an enum member or a list of one of "
        f"those, not {given.__name__}{advice}"
    )


def _integers(items: list[int], place: str) -> Array:
    low, high = min(items, default=0), max(items, default=0)
    for dtype in "<i8", "<u8":
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return np.array(items, dtype)
    raise ValueError(f"{place}: its integers must all fit int64, or all fit uint64")


def _floats(items: list[Any], has_integers: bool, place: str) -> Array:
    inexact = ValueError(f"{place}: the list has floats, and an integer that no float equals")
    try:
        array = np.array(items, "<f8")
    except OverflowError:
        raise inexact from None
    large = np.flatnonzero(np.isfinite(array) & (np.abs(array) >= 2**53))
    if has_integers and any(int(items[index]) != int(array[index]) for index in large):
        raise inexact
    return array


def _texts(items: Sequence[Any], has_members: bool, place: str) -> Encoded:
    if has_members:
        # By identity, since members of two IntEnums may be equal.
        ids = list(map(id, items))
        names = {key: _name_of(item) for key, item in dict(zip(ids, items, strict=True)).items()}
        items = list(map(names.__getitem__, ids))
    try:
        return Encoded.join(map(str.encode, items))
    except UnicodeEncodeError as error:
        raise ValueError(f"{place}: {error}") from None


def _name_of(item: Any) -> str:
    if isinstance(item, str):
        return item
    # Flags are named as `Read|Write`, which the server reads. No flags have no name.
    return item.name or str(item.value)


def _handles(items: list[Any], types: set[type], place: str) -> Array:
    if not types <= {Handle, type(None)}:
        return to_handles([x.handle if isinstance(x, Entity) else x for x in items], place)
    # None has neither half, and so becomes the null handle.
    slots, generations = (
        _integers(list(map(getattr, items, itertools.repeat(half), itertools.repeat(0))), place)
        for half in ("slot", "generation")
    )
    return handles_from(slots, generations, place)


def _vectors(items: list[Any], place: str) -> Array:
    if len(widths := set(map(len, items))) > 1:
        raise ValueError(f"{place}: the vectors of the list differ in length")
    numbers = _from_items(list(itertools.chain.from_iterable(items)), place)
    if isinstance(numbers, Encoded):
        raise TypeError(f"{place}: a list of lists holds vectors of numbers, and this has texts")
    return numbers.reshape(len(items), widths.pop(), *numbers.shape[1:])
