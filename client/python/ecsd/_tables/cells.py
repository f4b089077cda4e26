"""Takes the columns out of a table that is to be written: pandas', Arrow's or Polars'."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, TypeGuard

import numpy as np

from .._data.ragged import offsets_of
from .._protocol.wire import Array
from .arrow import pyarrow


class TableLike(Protocol):
    """A `DataFrame` of pandas, or any table that Arrow can read."""

    @property
    def columns(self) -> Any: ...


@dataclass
class Cells:
    """A column. What `values` has where a cell is `missing` means nothing."""

    name: str
    # Numbers, bools or objects. For categories and lists, see below.
    values: Array
    missing: Array
    # It is of NumPy's floats, among which NaN is all that pandas has for a missing value.
    nan_is_missing: bool = False
    # It is of Arrow's integers, among which null is also the null handle.
    null_is_handle: bool = False
    # `values` are indexes into these.
    categories: Array | None = None
    # `values` are the lengths of Arrow's lists, and these columns hold their elements, end to end.
    elements: list[Cells] | None = None

    def given(self, rows: Array) -> Array:
        """The values of rows that are not missing, with no categories in between."""
        values: Array = self.values[rows]
        return values if self.categories is None else self.categories[values]


@dataclass
class Source:
    count: int
    columns: list[Cells]
    # pandas' labels of the rows.
    index: Any = None

    def row(self, row: int) -> str:
        label = str(row if self.index is None else self.index[row])
        return f"row {row}" + ("" if label == str(row) else f" (index {label})")


def is_table(value: Any) -> TypeGuard[TableLike]:
    return hasattr(type(value), "columns") and (
        _is_pandas(value) or hasattr(value, "__arrow_c_stream__")
    )


def read_source(table: Any) -> Source:
    if _is_pandas(table):
        # After `set_index`, the columns that say which entity a row is may be there.
        levels = [name for name in table.index.names if name is not None and name not in table]
        named = [*((name, table.index.get_level_values(name)) for name in levels), *table.items()]
        columns = [cells for name, each in named for cells in _from_pandas(str(name), each)]
        return Source(len(table), columns, table.index)
    table = pyarrow().table(table)
    named = list(zip(table.column_names, table.columns, strict=True))
    return Source(len(table), [cells for name, each in named for cells in _from_arrow(name, each)])


def _is_pandas(value: Any) -> bool:
    return hasattr(type(value), "iloc")


def _from_pandas(name: str, series: Any) -> Iterator[Cells]:
    dtype, missing = series.dtype, np.asarray(series.isna())
    if hasattr(dtype, "pyarrow_dtype"):
        yield from _from_arrow(name, pyarrow().array(series.array))
    elif hasattr(dtype, "categories"):
        codes = np.asarray(series.array.codes)
        yield Cells(name, codes, missing, categories=np.asarray(dtype.categories))
    elif hasattr(dtype, "numpy_dtype") and dtype.numpy_dtype.kind in "biuf":
        # Its own conversion would go through floats or objects.
        yield Cells(name, series.to_numpy(dtype.numpy_dtype, na_value=False), missing)
    else:
        values = np.asarray(series, None if isinstance(dtype, np.dtype) else object)
        yield Cells(name, values, missing, nan_is_missing=values.dtype.kind == "f")


def _from_arrow(name: str, array: Any, in_list: bool = False) -> Iterator[Cells]:
    """A struct becomes a column for each field, and so does an array in a list's element."""
    arrow = pyarrow()
    if isinstance(array, arrow.ChunkedArray):
        array = array.combine_chunks()
    kind, types = array.type, arrow.types
    missing = array.is_null().to_numpy(zero_copy_only=False)
    if types.is_struct(kind):
        for field, member in zip(kind, array.flatten(), strict=True):
            yield from _from_arrow(f"{name}.{field.name}", member, in_list)
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lengths, items = array.value_lengths().fill_null(0).to_numpy(), array.flatten()
        if not in_list:
            yield Cells(name, lengths, missing, elements=list(_from_arrow(name, items, True)))
            return
        starts = offsets_of(lengths)[:-1]
        for i in range(lengths.max(initial=0)):
            places = arrow.array(starts + i, mask=lengths <= i)
            yield from _from_arrow(f"{name}[{i}]", items.take(places), True)
    elif types.is_dictionary(kind) and not array.dictionary.null_count:
        categories = _arrow_values(array.dictionary)
        yield Cells(name, _arrow_values(array.indices), missing, categories=categories)
    elif types.is_dictionary(kind):
        yield from _from_arrow(name, array.dictionary_decode(), in_list)
    else:
        yield Cells(name, _arrow_values(array), missing, null_is_handle=types.is_integer(kind))


def _arrow_values(array: Any) -> Array:
    kind, types = array.type, pyarrow().types
    if types.is_integer(kind) or types.is_boolean(kind):
        # With a null, integers would become floats.
        array = array.fill_null(False if types.is_boolean(kind) else 0)
    return np.asarray(array.to_numpy(zero_copy_only=False))
