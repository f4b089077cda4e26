// Reads the server's descriptions of components.

import { NO_BYTES } from "../protocol/bytes.js";
import { snakeCase } from "../protocol/errors.js";
import { listOf, nameIn, required } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import { HANDLE_BYTES } from "./handles.js";
import { NUMBERS, type NumberKind } from "./numbers.js";
import type {
  Attributes,
  Component,
  EnumType,
  Field,
  ScalarType,
  StructType,
  TableField,
  TableType,
  ValueType,
} from "./types.js";

export function scalarType(kind: ScalarType["kind"]): ScalarType {
  if (kind === "handle") return { kind, size: HANDLE_BYTES, alignment: 4 };
  const size = kind === "bool" ? 1 : NUMBERS[kind].array.BYTES_PER_ELEMENT;
  return { kind, size, alignment: size };
}

export function readScalar(type: wire.FieldType): ScalarType {
  return scalarType(snakeCase(nameIn(wire.FieldType, type, "field")) as ScalarType["kind"]);
}

export function readEnum(table: wire.EnumType): EnumType {
  const { kind, size, alignment } = readScalar(table.underlying());
  const values = listOf(table.valuesLength(), (i) => table.values(i)).map((each) => {
    const value = kind === "uint64" ? BigInt.asUintN(64, each.value()) : each.value();
    return [each.name() ?? "", value] as const;
  });
  return {
    kind: "enum",
    name: table.name() ?? "",
    underlying: kind as NumberKind,
    flags: table.bitFlags(),
    values: new Map(values),
    size,
    alignment,
  };
}

function readAttributes(table: wire.Field | wire.Component): Attributes {
  const attributes = listOf(table.attributesLength(), (i) => table.attributes(i));
  return Object.fromEntries(attributes.map((each) => [each.name() ?? "", each.value() ?? ""]));
}

/** The enums and structs of one description, which its fields refer to by index. */
class Types {
  readonly enums: EnumType[];
  readonly structs: StructType[] = [];

  constructor(table: wire.Component) {
    this.enums = listOf(table.enumsLength(), (i) => table.enums(i)).map(readEnum);
    for (const struct of listOf(table.structsLength(), (i) => table.structs(i))) {
      const fields = new Map<string, Field>();
      for (const each of listOf(struct.fieldsLength(), (i) => struct.fields(i))) {
        const attributes = readAttributes(each);
        fields.set(each.name() ?? "", { type: this.of(each), offset: each.offset(), attributes });
      }
      const [name, size, alignment] = [struct.name() ?? "", struct.size(), struct.alignment()];
      this.structs.push({ kind: "struct", name, fields, size, alignment });
    }
  }

  of(field: wire.Field): ValueType {
    const element = this.#elementOf(field);
    const length = field.length();
    if (length === 0) return element;
    const { size, alignment } = element;
    return { kind: "array", element, length, size: size * length, alignment };
  }

  #elementOf(field: wire.Field): ValueType {
    if (field.type() === wire.FieldType.Struct) {
      return required(this.structs[field.structIndex()], "struct for a field");
    }
    if (field.enumIndex() < 0) return readScalar(field.type());
    return required(this.enums[field.enumIndex()], "enum for a field");
  }
}

function readDocumentType(document: wire.DocumentType, types: Types): TableType {
  // Tables may hold one another, so all exist before any has its fields.
  const declare = (source: wire.TableType) => ({
    source,
    type: { name: source.name() ?? "", fields: new Map<string, TableField>() },
  });
  const tables = listOf(document.tablesLength(), (i) => document.tables(i)).map(declare);
  const unions = listOf(document.unionsLength(), (i) => document.unions(i)).map(declare);

  const readField = (table: wire.TableField, field: wire.Field): TableField => {
    const kind = snakeCase(nameIn(wire.TableFieldKind, table.kind(), "field"));
    const common = {
      id: table.id(),
      vector: table.vector(),
      optional: table.optional(),
      defaultValue: table.defaultValueArray()?.slice() ?? NO_BYTES,
    };
    if (kind === "value") return { ...common, kind, type: types.of(field) };
    if (kind === "string") return { ...common, kind };
    const { type } = required((kind === "union" ? unions : tables)[table.index()], "inner table");
    return { ...common, kind, type };
  };

  for (const { source, type } of [...tables, ...unions]) {
    for (const each of listOf(source.fieldsLength(), (i) => source.fields(i))) {
      const field = required(each.field(), "field");
      if (!each.deprecated()) type.fields.set(field.name() ?? "", readField(each, field));
    }
  }
  return required(tables[0], "table for a document").type;
}

export function readComponent(table: wire.Component, world: string): Component {
  const types = new Types(table);
  const ref = required(table.ref(), "id for a component");
  const name = table.name() ?? "";
  const common = {
    name,
    shortName: table.shortName() || name,
    sparse: table.sparse(),
    attributes: readAttributes(table),
    id: ref.id(),
    revision: ref.revision(),
    world,
    enums: types.enums,
  };
  const kind = snakeCase(nameIn(wire.ComponentKind, table.kind(), "component"));
  switch (kind) {
    case "tag":
    case "text":
      return { ...common, kind };
    case "value":
      return { ...common, kind, type: required(types.structs.at(-1), "struct") };
    case "collection":
      return {
        ...common,
        kind,
        type: types.of(required(table.element(), "element")),
        collection: snakeCase(nameIn(wire.CollectionKind, table.collection(), "collection")),
        capacity: table.capacity(),
      };
    case "document":
      return { ...common, kind, type: readDocumentType(required(table.document(), "type"), types) };
    case "template": {
      const recipe = required(table.recipe(), "recipe");
      const bases = listOf(recipe.basesLength(), (i) => recipe.bases(i));
      const components = listOf(
        recipe.membersLength(),
        (i) => recipe.members(i)?.component() ?? "",
      );
      return { ...common, kind, bases, components };
    }
  }
}
