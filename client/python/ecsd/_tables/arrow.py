"""Hands results over to Arrow, which is imported only when it is asked for.

Arrow's arrays never change, and a result's may. So a table shares no memory with its result.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._data.component import Field, Struct
from .._data.enums import Enum
from .._data.handles import HANDLE_NUMBER, Handle
from .._data.ragged import Encoded, Ragged
from .._protocol.wire import Array
from .layout import Column, by_name, leaves, need

# Past this many bytes or elements, a column takes Arrow's large type, with offsets of 64 bits.
MAX_SMALL_OFFSET = 2**31 - 1


def to_arrow_table(columns: Iterable[Column]) -> Any:
    return pyarrow().table(by_name(columns, _arrays_of))


def pyarrow() -> Any:
    return need("pyarrow", "an Arrow table")


def merged(pieces: Sequence[tuple[Sequence[int], Any]], count: int) -> Any:
    """One column from arrays for some of its rows each. The other rows are null.

    Their types may differ. The column is text if no other type holds all their values exactly.
    """
    arrow, arrays = pyarrow(), [array for _, array in pieces]
    try:
        schemas = [arrow.schema([("", array.type)]) for array in arrays]
        kind = arrow.unify_schemas(schemas, promote_options="permissive").types[0]
        joined = arrow.concat_arrays([array.cast(kind) for array in arrays])
    except arrow.ArrowException:
        values = [value for array in arrays for value in array.to_pylist()]
        joined = arrow.array(v if v is None or isinstance(v, str) else to_json(v) for v in values)
    places = np.full(count, -1)
    places[[row for rows, _ in pieces for row in rows]] = np.arange(len(joined))
    return joined.take(arrow.array(places, mask=places < 0))


def to_json(value: Any) -> str:
    """From a plain value, as `get` gives it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_json_form)


def _json_form(value: Handle | bytes) -> str | list[int]:
    return str(value) if isinstance(value, Handle) else list(value)


def _arrays_of(column: Column) -> Iterator[tuple[str, Any]]:
    values, field, present = column.values, column.field, column.present
    if isinstance(values, Ragged):
        assert field
        yield column.name, _lists(field, values, present)
    elif isinstance(values, Encoded):
        yield (
            column.name,
            _documents(values, present) if values.document else _texts(values, present),
        )
    elif field:
        for name, leaf, array in leaves(column.name, field, values):
            yield name, _scalars(leaf, array, present)
    elif values.dtype == object:
        yield column.name, pyarrow().array(values, pyarrow().string())
    else:
        yield column.name, _numbers(values, present)


def _lists(element: Field, lists: Ragged, present: Array | None) -> Any:
    arrow, items, offsets = pyarrow(), _nested(element, lists.values), _offsets(lists.offsets)
    kind = arrow.list_ if offsets.dtype == np.int32 else arrow.large_list
    buffers = [_bitmap(present), arrow.py_buffer(offsets)]
    return arrow.Array.from_buffers(kind(items.type), len(lists), buffers, children=[items])


def _nested(field: Field, values: Array) -> Any:
    """A collection's elements keep their shape, since a list cannot be spread over columns."""
    arrow = pyarrow()
    if field.length:
        items = _nested(replace(field, length=0), values.reshape(-1))
        return arrow.FixedSizeListArray.from_arrays(items, field.length)
    if isinstance(field.type, Struct):
        fields = field.type.fields
        members = [_nested(inner, values[name]) for name, inner in fields.items()]
        return arrow.StructArray.from_arrays(members, list(fields))
    return _scalars(field, values, None)


def _texts(texts: Encoded, present: Array | None) -> Any:
    arrow, offsets = pyarrow(), _offsets(texts.offsets)
    kind = arrow.string() if offsets.dtype == np.int32 else arrow.large_string()
    buffers = [_bitmap(present), arrow.py_buffer(offsets), _copied(texts.values)]
    return arrow.Array.from_buffers(kind, len(texts), buffers)


def _documents(documents: Encoded, present: Array | None) -> Any:
    """As JSON, since a table may hold itself and an Arrow type may not."""
    texts = (
        to_json(documents[row]).encode() if present is None or present[row] else b""
        for row in range(len(documents))
    )
    return _texts(Encoded.join(texts), present)


def _scalars(field: Field, values: Array, present: Array | None) -> Any:
    if field.is_handle:
        numbers = values.view(HANDLE_NUMBER)
        return _numbers(numbers, numbers != 0 if present is None else (numbers != 0) & present)
    array = _numbers(values, present)
    return _dictionary(field.type, array) if isinstance(field.type, Enum) else array


def _dictionary(enum: Enum, numbers: Any) -> Any:
    arrow, compute = pyarrow(), need("pyarrow.compute", "an Arrow table")
    labels = enum.labels(numbers.unique().drop_null().to_pylist())
    codes = compute.index_in(numbers, arrow.array(list(labels), numbers.type))
    names = arrow.array(map(str, labels.values()), arrow.string())
    return arrow.DictionaryArray.from_arrays(codes, names, safe=False)


def _numbers(values: Array, present: Array | None) -> Any:
    arrow = pyarrow()
    data = _bits(values) if values.dtype == bool else _copied(values)
    kind = arrow.from_numpy_dtype(values.dtype)
    return arrow.Array.from_buffers(kind, len(values), [_bitmap(present), data])


def _copied(values: Array) -> Any:
    """Into Arrow's own pool, which keeps its pages from one table to the next."""
    buffer = pyarrow().allocate_buffer(values.nbytes)
    np.copyto(np.frombuffer(buffer, values.dtype), values)
    return buffer


def _offsets(offsets: Array) -> Array:
    return offsets.astype(np.int32 if offsets[-1] <= MAX_SMALL_OFFSET else np.int64)


def _bitmap(present: Array | None) -> Any:
    return None if present is None or present.all() else _bits(present)


def _bits(bools: Array) -> Any:
    return pyarrow().py_buffer(np.packbits(np.ascontiguousarray(bools), bitorder="little"))
