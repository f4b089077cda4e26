"""Keeps the fillers in an optional component's column from being written back as values.

Where an entity lacks the component, its column holds zeros or an empty value, which reads and
computes like any other. A masked array would not: it would hide `Position + Velocity` wherever
there is no Velocity. So a column only carries its gaps along, for a write to find.
"""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from .._protocol.wire import Array

# By a component's full name: which items come from entities that lacked it. It is never changed.
Gaps = Mapping[str, Array]


class HasGaps:
    _gaps: Gaps = MappingProxyType({})


class GappedList(HasGaps, list[Any]):
    """A slice of a column of texts, documents or collections."""


class GappedArray(HasGaps, np.ndarray[Any, Any]):
    """Hands its gaps on to its fields, selections and copies, and to what is computed from it."""

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, GappedArray) and source.shape == self.shape:
            self._gaps = source._gaps

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if result is self:
            return self
        if not result.ndim:
            return result[()]
        gaps: dict[str, Array] = {}
        # A context is that of a ufunc. One with a signature, such as `matmul`, mixes the rows.
        if context and not context[0].signature:
            for name, gap in (pair for each in context[1] for pair in gaps_of(each).items()):
                gaps[name] = np.broadcast_to(gap, result.shape) | gaps.get(name, False)
        return with_gaps(result, gaps)

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        if not isinstance(part, np.ndarray):
            return part
        first = key[0] if isinstance(key, list) and key else key
        if not isinstance(first, str):
            return with_gaps(part, select(self._gaps, key))
        # A field that is a fixed array adds axes.
        axes = (..., *[np.newaxis] * (part.ndim - self.ndim))
        gaps = {name: np.broadcast_to(gap[axes], part.shape) for name, gap in self._gaps.items()}
        return with_gaps(part, gaps)

    def __reduce__(self) -> tuple[Any, ...]:
        return with_gaps, (np.asarray(self), dict(self._gaps))

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def with_gaps(values: Any, gaps: Gaps) -> Any:
    """An array is viewed, and a list is copied."""
    if isinstance(values, np.ndarray):
        values = values.view(GappedArray if gaps else np.ndarray)
    elif isinstance(values, list) and gaps:
        values = GappedList(values)
    if gaps:
        values._gaps = gaps
    return values


def gaps_of(value: Any) -> Gaps:
    return value._gaps if isinstance(value, HasGaps) else {}


def select(gaps: Gaps, key: Any) -> Gaps:
    return {name: gap[key] for name, gap in gaps.items()}


def refuse_gaps(value: Any, component: str) -> None:
    """For a value that is to be written to this component, or a struct's dict or tuple of them."""
    if isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            refuse_gaps(item, component)
    elif (gap := gaps_of(value).get(component)) is not None and gap.any():
        rows = np.flatnonzero(gap.reshape(len(gap) if gap.ndim else 1, -1).any(1))
        raise ValueError(
            f"{component}: {len(rows)} of these values were read from entities that had none, the "
            f"first at index {rows[0]}; pick the rows where `rows.has` is true or, to give the "
            "others the component too, pass `np.asarray` of an array or `list` of any other column"
        )
