"""Turns the values that users give into a command's columns."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._protocol.message import Each, Inline, Table, packed
from .._protocol.wire import NO_BYTES, Array, as_bytes
from .component import Component, Field, Struct, item_of
from .document_writer import FINISHED, write_document
from .gaps import refuse_gaps
from .handles import Spawns
from .numbers import to_numbers
from .ragged import Encoded, Ragged, offsets_of, to_strings
from .spelling import match_name
from .tabular import unwrap
from .values import has_layout, named_fields, to_array


def ref_of(component: Component) -> Inline:
    return Inline("ComponentRef", component._ref)


@dataclass
class Columns:
    """Makes columns for `count` entities, or for a filter's matches if that is None."""

    count: int | None
    spawns: Spawns

    def of(self, component: Component, path: str, value: Any) -> list[Table]:
        """The columns that write a value. A struct with some of its fields has one for each."""
        place = component.name
        refuse_gaps(value, place)
        value = unwrap(value, join_path(place, path))
        if component.kind == "template":
            raise ValueError(f"{place} is a template, which only `spawn(template=...)` takes")
        if component.kind == "value":
            field, path = follow(item_of(component), path, place)
            return list(self._struct_parts(component, field, path, value))
        if path:
            raise ValueError(f"{place} is a {component.kind}, which has no field {path!r} to write")
        if component.kind == "collection":
            return [self.collections(component, value)]
        if component.kind == "tag":
            if not _is_true(value):
                raise ValueError(f"{place} is a tag: give True, or `remove` it")
            if np.ndim(value):
                self.check(len(value), place)
            return [self.empty(component)]
        return [self._encoded(component, value)]

    def empty(self, component: Component) -> Table:
        """A struct of zeros, or no bytes."""
        data = np.zeros(component.dtype.itemsize, np.uint8) if component.kind == "value" else None
        return _column(component, data=NO_BYTES if data is None else data, uniform=True)

    def elements(self, component: Component, value: Any) -> Table:
        """One element for all entities, or one for each."""
        return self._fixed(component, item_of(component), "", value)

    def shared_elements(self, component: Component, value: Any) -> Table:
        """One element or several, for all entities."""
        array = to_array(item_of(component), value, component.name, self.spawns)
        if array.ndim > 1:
            raise ValueError(f"{component.name} takes an element, or a flat list of them")
        return _column(component, data=as_bytes(array), uniform=True)

    def collections(self, component: Component, value: Any) -> Table:
        """One list of elements for all entities, or one for each."""
        item, place = item_of(component), component.name
        capacities = value.capacities if isinstance(value, Ragged) else None
        if isinstance(value, Mapping):
            keys = [item.name, "capacity"]
            given = {match_name(key, keys, place, "field"): each for key, each in value.items()}
            value, capacities = given.get(item.name, []), given.get("capacity", capacities)
        lengths = self.numbers(capacities, "<u4", f"{place}'s capacity")
        value = unwrap(value, place)
        if isinstance(value, Ragged):
            elements, offsets = to_array(item, value.values, place, self.spawns), value.offsets
            data = as_bytes(elements)
        elif is_nested(value):
            lists = [self._list(item, each, place) for each in value]
            data = np.concatenate([as_bytes(each) for each in lists])
            offsets = offsets_of(np.array([len(each) for each in lists]))
        elif isinstance(value, np.ndarray) and value.ndim == 2:
            data = as_bytes(to_array(item, value, place, self.spawns))
            offsets = np.arange(len(value) + 1, dtype=np.int64) * value.shape[1]
        else:
            data = as_bytes(self._list(item, value, place))
            return _column(component, data=data, uniform=True, capacities=lengths)
        self.check(len(offsets) - 1, place)
        return _column(component, **packed(data, offsets * item.dtype.itemsize), capacities=lengths)

    def numbers(self, value: Any, dtype: str, place: str) -> Array | Each | None:
        """A list of numbers in a command: one for all entities, or one for each."""
        if value is None:
            return None
        array = to_numbers(value, np.dtype(dtype), place)
        if array.ndim == 0:
            return array.reshape(1)
        if array.ndim > 1:
            raise ValueError(f"{place} takes a number, or a flat list of them")
        self.check(len(array), place)
        return Each(array)

    def names(self, strings: Encoded) -> Table:
        self.check(len(strings), "names")
        return Table("Strings", **packed(strings.values, strings.offsets))

    def check(self, given: int, place: str) -> None:
        if self.count is None:
            raise ValueError(
                f"{place}: a filter's matches have no order, so give one value for all"
            )
        if given != self.count:
            raise ValueError(f"{place}: {given} values for {self.count} entities")

    def _struct_parts(
        self, component: Component, field: Field, path: str, value: Any
    ) -> Iterator[Table]:
        place = join_path(component.name, path)
        given = _partial_fields(field, value, place)
        if given is None:
            yield self._fixed(component, field, path, value)
            return
        assert isinstance(field.type, Struct)
        for name, item in given.items():
            yield from self._struct_parts(
                component, field.type.fields[name], join_path(path, name), item
            )

    def _fixed(self, component: Component, field: Field, path: str, value: Any) -> Table:
        place = join_path(component.name, path)
        array = to_array(field, value, place, self.spawns)
        if array.shape == field.shape:
            return _column(component, field=path or None, data=as_bytes(array), uniform=True)
        if array.shape[1:] != field.shape:
            raise ValueError(f"{place} takes one value or one for each entity, not {array.shape}")
        self.check(len(array), place)
        return laid_out(component, path, array)

    def _list(self, item: Field, value: Any, place: str) -> Array:
        array = to_array(item, value, place, self.spawns)
        if array.ndim != 1:
            raise ValueError(f"{place} is a collection, and takes a list of elements")
        return array

    def _encoded(self, component: Component, value: Any) -> Table:
        place, document = component.name, component._document
        if isinstance(value, (str, Mapping, *FINISHED)):
            if document:
                data = write_document(document, value, place, self.spawns)
            elif isinstance(value, str):
                data = value.encode()
            else:
                raise TypeError(f"{place} is text, and takes a str")
            return _column(component, data=np.frombuffer(data, np.uint8), uniform=True)
        if document is None:
            value = to_strings(value, place)
        elif not (isinstance(value, Encoded) and value.document == document):
            if not isinstance(value, Encoded | list | tuple):
                raise TypeError(f"{place} takes a dict or a finished FlatBuffer, or a list of them")
            value = Encoded.join(write_document(document, v, place, self.spawns) for v in value)
        self.check(len(value), place)
        return varying(component, value)


def laid_out(component: Component, path: str, values: Array) -> Table:
    """The column of a struct or of one of its fields, from stored values: one for each entity."""
    width = values.dtype.itemsize * math.prod(values.shape[1:])
    return _column(component, field=path or None, data=Each(as_bytes(values).reshape(-1, width)))


def varying(
    component: Component, values: Encoded | Ragged, capacities: Array | None = None
) -> Table:
    """The same for text, documents or collections."""
    width = values.values.dtype.itemsize
    fields = packed(as_bytes(values.values), values.offsets * width)
    return _column(component, **fields, capacities=None if capacities is None else Each(capacities))


def is_nested(value: Any) -> bool:
    """Whether this is a list of lists of elements. A tuple is a struct, and so an element."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], list | np.ndarray)


def _column(component: Component, **fields: Any) -> Table:
    return Table("Column", component=ref_of(component), **fields)


def join_path(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner else outer or inner


def _is_true(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.bool_):
        return value.dtype == bool and bool(value.all())
    return value is True or value == {}


def _partial_fields(field: Field, value: Any, place: str) -> dict[str, Any] | None:
    """The fields that a struct's value gives, if it leaves any out at any depth. Else None."""
    struct = field.type
    if not isinstance(struct, Struct) or field.length:
        return None
    value = unwrap(value, place)
    if has_layout(field, value):
        return None
    if isinstance(value, list):
        rows = [named_fields(struct, item, place) for item in value]
        if not rows or rows[0] is None:
            return None
        if any(row is None or row.keys() != rows[0].keys() for row in rows):
            raise ValueError(f"{place}: every item of the list must give the same fields")
        given = {name: [row[name] for row in rows if row] for name in rows[0]}
    elif (named := named_fields(struct, value, place)) is not None:
        given = named
    else:
        return None
    whole = len(given) == len(struct.fields) and all(
        _partial_fields(struct.fields[name], item, f"{place}.{name}") is None
        for name, item in given.items()
    )
    return None if whole else given


def follow(field: Field, path: str, place: str) -> tuple[Field, str]:
    """The field at a path such as `corners[1].x`, and that path as the schema spells it."""
    spelled = ""
    for step in path.split(".") if path else []:
        here = join_path(place, spelled)
        if not isinstance(field.type, Struct) or field.length:
            raise ValueError(f"{here} is not a struct, so it has no field {step!r}")
        indexed = re.fullmatch(r"(.*)\[([0-9]+)\]", step)
        name = match_name(indexed[1] if indexed else step, field.type.fields, here, "field")
        field, spelled = field.type.fields[name], join_path(spelled, name)
        if indexed:
            if int(indexed[2]) >= field.length:
                raise ValueError(f"{here}.{name} has no item {indexed[2]}")
            field, spelled = replace(field, length=0), f"{spelled}[{int(indexed[2])}]"
    return field, spelled
