"""The columns in which a result is handed to pandas or to Arrow."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .._data.component import Component, Field, Struct, key_of
from .._protocol.wire import Array

# Those that are about the entity itself, as in a CSV file.
OWN_COLUMNS = ("entity", "name", "template", "ttl")

T = TypeVar("T")


@dataclass
class Column:
    name: str
    # An array, an `Encoded` or a `Ragged`. pandas also takes a list.
    values: Any
    # That of a value, or of a collection's element. None for text, documents and bare arrays.
    field: Field | None = None
    # Which rows have a value, or None for all.
    present: Array | None = None


def need(package: str, user: str) -> Any:
    """Imports an optional package, or one of its modules."""
    try:
        return importlib.import_module(package)
    except ImportError as error:
        name = package.partition(".")[0]
        raise ImportError(f"{user} needs {name}; run `pip install {name}`", name=name) from error


def leaves(name: str, field: Field, values: Array) -> Iterator[tuple[str, Field, Array]]:
    """Each number, bool, enum and handle in a field, with its path and a view of its values."""
    if field.length:
        for i in range(field.length):
            yield from leaves(f"{name}[{i}]", replace(field, length=0), values[:, i])
    elif isinstance(field.type, Struct):
        for inner in field.type.fields.values():
            yield from leaves(f"{name}.{inner.name}", inner, values[inner.name])
    else:
        yield name, field, values


def is_all_handles(field: Field) -> bool:
    if isinstance(field.type, Struct):
        return all(map(is_all_handles, field.type.fields.values()))
    return field.is_handle


def heading_of(component: Component, taken: Collection[str] = OWN_COLUMNS) -> str:
    """Its short name, unless its one column would be taken for another. SQL ignores letter case."""
    key = key_of(component)
    if component.kind == "value" or key.lower() not in taken:
        return key
    return component.name if "." in component.name else "." + component.name


def by_name(
    columns: Iterable[Column], convert: Callable[[Column], Iterable[tuple[str, T]]]
) -> dict[str, T]:
    converted: dict[str, T] = {}
    for column in columns:
        for name, values in convert(column):
            if name in converted:
                raise ValueError(f"two columns would be called {name}; read one without the other")
            converted[name] = values
    return converted
