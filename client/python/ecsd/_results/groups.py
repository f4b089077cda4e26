"""What `aggregate` returns: a column for each key and each aggregate, with a row for each group."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.catalog import Catalog
from .._data.component import Field
from .._data.descriptions import SCALARS, read_enum
from .._data.enums import Enum
from .._data.handles import HANDLE
from .._data.ragged import Encoded
from .._data.values import to_plain
from .._protocol.errors import MalformedError
from .._protocol.wire import Array, byte_vector, items, text, wire
from .._tables.arrow import to_arrow_table
from .._tables.data_frames import to_data_frame
from .._tables.layout import Column
from .._transport.command import Answer
from .explanation import Explanation, explanation_in


class _MaskedHandles(np.ma.MaskedArray):  # type: ignore[type-arg]
    """NumPy's own masked array cannot be compared with a handle."""

    def __eq__(self, other: object) -> Any:
        masked: Any = np.ma.MaskedArray
        return masked(np.asarray(self) == other, self.mask["slot"])

    def __ne__(self, other: object) -> Any:
        return ~(self == other)


@dataclass
class _Column:
    # None for text, whose values are objects.
    field: Field | None
    stored: Array
    present: Array

    @property
    def values(self) -> Array:
        """An array comes out of a pickle without the mark of its enum."""
        return self.stored.view(self.field.dtype) if self.field else self.stored

    def plain(self) -> list[Any]:
        return list(to_plain(self.field, self.values) if self.field else self.values)


class Groups:
    """Groups in the order of their keys. A column has its `as` name, or else its own text.

    `explanation` is None unless it was asked for.
    """

    explanation: Explanation | None

    def __init__(self, catalog: Catalog, answer: Answer) -> None:
        parts = [items(each, "Columns") for each in answer.outputs if isinstance(each, wire.Groups)]
        self._columns = {
            text(pieces[0].Name()): _read_column(catalog, pieces)
            for pieces in zip(*parts, strict=True)
        }
        self._count = answer.count
        self.explanation = explanation_in(answer.outputs)

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> Any:
        """An array, which is a masked one if any of its values is absent."""
        column = self._column(name)
        if column.field and isinstance(column.field.type, Enum):
            column.field.type.note_read()
        if column.present.all():
            return column.values
        masked: Any = _MaskedHandles if column.stored.dtype == HANDLE else np.ma.MaskedArray
        return masked(column.values, ~column.present)

    def has(self, name: str) -> Array:
        """Which groups have a value in this column."""
        return self._column(name).present

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Plain values, as from `get`. An absent one is left out, since None is the null handle."""
        columns = [(name, c.plain(), c.present.tolist()) for name, c in self._columns.items()]
        for row in range(len(self)):
            yield {name: values[row] for name, values, present in columns if present[row]}

    def __repr__(self) -> str:
        return f"<Groups: {len(self)} with {', '.join(self._columns)}>"

    def to_pandas(self) -> Any:
        """A `DataFrame`, in which enums are categories and absent values are missing."""
        return to_data_frame(self._table_columns())

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`, with the types of `Rows.to_arrow`."""
        return to_arrow_table(self._table_columns())

    def _table_columns(self) -> list[Column]:
        return [Column(name, c.values, c.field, c.present) for name, c in self._columns.items()]

    def _column(self, name: str) -> _Column:
        if name not in self._columns:
            raise KeyError(f"{name!r} is not a column of these groups: {self.columns}")
        return self._columns[name]


def _read_column(catalog: Catalog, pieces: Sequence[Any]) -> _Column:
    field = None if pieces[0].Text() else _field_of(catalog, pieces[0])
    arrays, marks = [], []
    for piece in pieces:
        data, present = byte_vector(piece.DataAsNumpy()), byte_vector(piece.PresentAsNumpy())
        arrays.append(data.view(field.dtype) if field else _texts(data, piece))
        marks.append(present != 0 if present.size else np.ones(len(arrays[-1]), bool))
    column = _Column(field, np.concatenate(arrays), np.concatenate(marks))
    # What is under a mask shows if the mask is dropped, as by `np.asarray`.
    if column.stored.dtype.kind in "fO":
        column.stored[~column.present] = np.nan if field else None
    return column


def _texts(data: Array, piece: Any) -> Array:
    texts = Encoded(data, piece.OffsetsAsNumpy()) if piece.OffsetsLength() else ()
    return np.fromiter(texts, object, len(texts))


def _field_of(catalog: Catalog, table: Any) -> Field:
    name = text(table.Name())
    try:
        if enumeration := table.Enumeration():
            return Field(name, catalog.adopt_enum(read_enum(enumeration)))
        return Field(name, SCALARS[table.Type()])
    except IndexError:
        raise MalformedError(f"the server gives the column {name} an unknown type") from None
