"""Takes values out of the containers that can have gaps: pandas', Arrow's, and masked arrays.

NumPy's own conversion would fill a gap with NaN, or with whatever is under a mask.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from .._protocol.wire import Array

_PLAIN = {int, float, bool, str, bytes, dict, list, tuple, type(None), np.ndarray, np.void}


def unwrap(value: Any, place: str, missing: str | None = None) -> Any:
    """A plain array, or a list if the items are objects. Anything else is returned as it is.

    A missing item is refused, unless text is given to stand for it.
    """
    if type(value) in _PLAIN or (gaps := _gaps(value)) is None:
        return value
    if gaps.any():
        if missing is None or gaps.ndim != 1:
            raise ValueError(_explain(gaps, place))
        return [missing if gap else item for gap, item in zip(gaps, np.asarray(value), strict=True)]
    array = _to_numpy(value)
    return array.tolist() if array.dtype == object else array


def holds_arrays(value: list[Any] | tuple[Any, ...]) -> bool:
    """Whether there are any among its items, or theirs."""
    kinds = set(map(type, value))
    if any(hasattr(kind, "__array__") and not issubclass(kind, np.generic) for kind in kinds):
        return True
    if not any(issubclass(kind, list | tuple) for kind in kinds):
        return False
    return holds_arrays([item for each in value if isinstance(each, list | tuple) for item in each])


def _gaps(value: Any) -> Array | None:
    """Which items are missing, or None if this is no such container."""
    if isinstance(value, np.ma.MaskedArray):
        return _any_field(np.ma.getmaskarray(value), value.ndim)  # type: ignore[no-untyped-call]
    if not hasattr(value, "__array__"):
        return None
    if _is_frame(value):
        columns = [_gaps(column) for _, column in value.items()]
        return np.array(columns, bool).reshape(value.shape[::-1]).T
    if hasattr(value, "isna"):
        # Among NumPy's own floats, NaN is a value.
        is_float = isinstance(value.dtype, np.dtype) and value.dtype.kind == "f"
        return np.zeros(len(value), bool) if is_float else np.asarray(value.isna())
    return np.asarray(value.is_null()) if hasattr(value, "is_null") else None


def _any_field(mask: Array, axes: int) -> Array:
    if mask.dtype.names:
        return np.asarray(np.any([_any_field(mask[name], axes) for name in mask.dtype.names], 0))
    return np.asarray(mask.any(tuple(range(axes, mask.ndim))))


def _is_frame(value: Any) -> bool:
    return hasattr(value, "isna") and not hasattr(type(value), "dtype") and value.ndim == 2


def _to_numpy(value: Any) -> Array:
    if _is_frame(value):
        # A common type could round large integers.
        return np.asarray(value if len(set(value.dtypes)) == 1 else value.astype(object))
    exact = getattr(getattr(value, "dtype", None), "numpy_dtype", None)
    is_number = exact is not None and exact.kind in "biuf"
    return np.asarray(value.to_numpy(exact) if is_number else value)


def _explain(gaps: Array, place: str) -> str:
    if not gaps.ndim:
        return f"{place}: the value is missing or masked, so there is nothing to write"
    rows = np.flatnonzero(gaps.reshape(len(gaps), -1).any(1))
    return (
        f"{place}: {len(rows)} of {len(gaps)} values are missing or masked, the first at index "
        f"{rows[0]}; leave those rows out, or fill them in"
    )
