"""Component descriptions to and from the wire."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from .._protocol.errors import MalformedError
from .._protocol.message import Table
from .._protocol.times import duration_text, to_interval
from .._protocol.wire import Array, byte_vector, enum_names, items, text, wire
from .component import (
    CollectionKind,
    Component,
    Document,
    Field,
    Kind,
    Member,
    Struct,
    TableField,
    TableType,
)
from .enums import Enum
from .handles import HANDLE
from .rules import (
    RULE_ATTRIBUTES,
    SAMPLED_ATTRIBUTE,
    axes_in,
    read_attributes,
    rules_from,
    write_attributes,
)

# In the order of FieldType.
SCALARS: list[np.dtype[Any]] = [
    *map(np.dtype, ["?", "i1", "u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"]),
    HANDLE,
]
_KINDS = get_args(Kind)
_COLLECTIONS = get_args(CollectionKind)
_TABLE_FIELD_KINDS = sorted(enum_names(wire.TableFieldKind))


def read_component(table: Any, enums: Sequence[Enum] = ()) -> Component:
    """`enums` take the place of its own, if they are given."""
    try:
        return _Reader(table, enums).component()
    except IndexError:
        name = text(table.Name())
        raise MalformedError(f"the server describes {name} with an unknown kind or type") from None


def read_enum(table: Any) -> Enum:
    dtype = SCALARS[table.Underlying()]
    values = {
        text(value.Name()): value.Value() % 2**64 if dtype.kind == "u" else value.Value()
        for value in items(table, "Values")
    }
    return Enum(text(table.Name()), dtype, table.BitFlags(), values)


def write_component(component: Component, *, drop_rules: bool) -> Table:
    """The server keeps any attribute that a description neither has nor lists as known."""
    known = [*RULE_ATTRIBUTES] if drop_rules else []
    if component._ends_sampling:
        known.append(SAMPLED_ATTRIBUTE)
    return _Writer().component(component, known or None)


class _Reader:
    def __init__(self, table: Any, enums: Sequence[Enum]) -> None:
        self._table = table
        self._enums = enums or [read_enum(enum) for enum in items(table, "Enums")]
        self._structs: list[Struct] = []
        for struct in items(table, "Structs"):
            fields = {f.name: f for f in map(self._field, items(struct, "Fields"))}
            self._structs.append(
                Struct(text(struct.Name()), struct.Size(), struct.Alignment(), fields)
            )

    def component(self) -> Component:
        table, kind = self._table, _KINDS[self._table.Kind()]
        recipe, ref, attributes = table.Recipe(), table.Ref(), read_attributes(table)
        sampled = attributes.get("sampled")
        item = None
        if kind == "value":
            item = Field("", self._structs[-1])
        elif kind in ("text", "collection"):
            item = self._field(table.Element())
        return Component(
            name=text(table.Name()),
            kind=kind,
            sparse=table.Sparse(),
            collection=_COLLECTIONS[table.Collection()] if kind == "collection" else None,
            capacity=table.Capacity(),
            extends=tuple(map(text, items(recipe, "Bases"))) if recipe else (),
            short_name=text(table.ShortName()),
            spatial=axes_in(attributes.get("spatial", "")),
            sampled=to_interval(sampled, SAMPLED_ATTRIBUTE) if sampled else None,
            _item=item,
            _document=self._document(table.Document()) if kind == "document" else None,
            _members=tuple(map(self._member, items(recipe, "Members"))) if recipe else (),
            _enums=tuple(self._enums),
            _ref=(ref.Id(), ref.Revision()) if ref else (0, 0),
        )

    def _field(self, table: Any) -> Field:
        held: np.dtype[Any] | Enum | Struct
        if table.Type() == wire.FieldType.Struct:
            held = self._structs[table.StructIndex()]
        elif table.EnumIndex() >= 0:
            held = self._enums[table.EnumIndex()]
        else:
            held = SCALARS[table.Type()]
        rules = rules_from(read_attributes(table))
        return Field(text(table.Name()), held, table.Offset(), table.Length(), rules=rules)

    def _document(self, table: Any) -> Document:
        tables, unions = (
            [self._table_type(each) for each in items(table, group)]
            for group in ("Tables", "Unions")
        )
        return Document(tables, unions, text(table.Identifier()))

    def _table_type(self, table: Any) -> TableType:
        fields = [
            TableField(
                field=self._field(each.Field()),
                kind=_TABLE_FIELD_KINDS[each.Kind()],
                id=each.Id(),
                vector=each.Vector(),
                index=each.Index(),
                default_value=byte_vector(each.DefaultValueAsNumpy()).tobytes(),
                optional=each.Optional(),
                required=each.Required(),
                deprecated=each.Deprecated(),
                alignment=each.Alignment(),
            )
            for each in items(table, "Fields")
        ]
        return TableType(text(table.Name()), {each.field.name: each for each in fields})

    @staticmethod
    def _member(table: Any) -> Member:
        values = [
            (text(value.Field()), byte_vector(value.DataAsNumpy()).tobytes(), value.Capacity())
            for value in items(table, "Values")
        ]
        return Member(text(table.Name()), text(table.Component()), values)


def _vector(data: bytes) -> Array | None:
    return np.frombuffer(data, np.uint8) if data else None


class _Writer:
    def __init__(self) -> None:
        self._structs: list[Struct] = []
        self._struct_tables: list[Table] = []
        self._enums: list[Enum] = []

    def component(self, component: Component, known_attributes: list[str] | None) -> Table:
        attributes = {
            "spatial": ",".join(component.spatial),
            "sampled": duration_text(component.sampled) if component.sampled else "",
        }
        item = self._field(component._item) if component._item else None
        document = self._document(component._document) if component._document else None
        return Table(
            "Component",
            name=component.name,
            kind=_KINDS.index(component.kind),
            sparse=bool(component.sparse),
            structs=self._struct_tables,
            enums=[self._enum(enum) for enum in self._enums],
            element=None if component.kind == "value" else item,
            collection=_COLLECTIONS.index(component.collection or "queue"),
            capacity=component.capacity,
            document=document,
            recipe=self._recipe(component) if component.kind == "template" else None,
            was=component.was or None,
            attributes=write_attributes(tuple(each for each in attributes.items() if each[1])),
            known_attributes=known_attributes,
        )

    def _field(self, field: Field) -> Table:
        held = field.type
        return Table(
            "Field",
            name=field.name,
            type=wire.FieldType.Struct if isinstance(held, Struct) else SCALARS.index(field.dtype),
            offset=field.offset,
            length=field.length,
            struct_index=self._struct_index(held) if isinstance(held, Struct) else None,
            enum_index=self._enum_index(held) if isinstance(held, Enum) else None,
            was=field.was or None,
            init_value=_vector(field.init),
            attributes=write_attributes(field.rules),
        )

    def _struct_index(self, struct: Struct) -> int:
        if struct not in self._structs:
            fields = [self._field(field) for field in struct.fields.values()]
            self._structs.append(struct)
            self._struct_tables.append(
                Table(
                    "StructType",
                    name=struct.name,
                    size=struct.size,
                    alignment=struct.alignment,
                    fields=fields,
                )
            )
        return self._structs.index(struct)

    def _enum_index(self, enum: Enum) -> int:
        if enum not in self._enums:
            self._enums.append(enum)
        return self._enums.index(enum)

    @staticmethod
    def _enum(enum: Enum) -> Table:
        values = [
            Table(
                "EnumValue",
                name=name,
                value=value - 2**64 if value >= 2**63 else value,
                was=enum.was.get(name),
            )
            for name, value in sorted(enum.values.items(), key=lambda pair: pair[1])
        ]
        underlying = SCALARS.index(enum.dtype)
        return Table(
            "EnumType", name=enum.name, underlying=underlying, bit_flags=enum.flags, values=values
        )

    def _document(self, document: Document) -> Table:
        return Table(
            "DocumentType",
            tables=[self._table_type(table) for table in document.tables],
            unions=[self._table_type(union) for union in document.unions],
            identifier=document.identifier or None,
        )

    def _table_type(self, table: TableType) -> Table:
        fields = []
        for each in table.fields.values():
            parts = {"field": self._field(each.field), "default_value": _vector(each.default_value)}
            fields.append(Table("TableField", **(vars(each) | parts)))
        return Table("TableType", name=table.name, fields=fields)

    @staticmethod
    def _recipe(template: Component) -> Table:
        members = []
        for member in template._members:
            values = [
                Table("InitialValue", field=path, data=_vector(data), capacity=capacity)
                for path, data, capacity in member.values
            ]
            members.append(
                Table("TemplateMember", name=member.name, component=member.component, values=values)
            )
        return Table("Recipe", bases=list(template.extends), members=members)
