// What a schema says of a component, as `describe` gives it.

import { noSuch } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import type { NumberKind } from "./numbers.js";

interface Sized {
  readonly size: number;
  readonly alignment: number;
}

export interface ScalarType extends Sized {
  readonly kind: NumberKind | "bool" | "handle";
}

export interface EnumType extends Sized {
  readonly kind: "enum";
  readonly name: string;
  readonly underlying: NumberKind;
  readonly flags: boolean;
  readonly values: ReadonlyMap<string, bigint>;
}

export interface ArrayType extends Sized {
  readonly kind: "array";
  readonly element: ValueType;
  readonly length: number;
}

export interface StructType extends Sized {
  readonly kind: "struct";
  readonly name: string;
  readonly fields: ReadonlyMap<string, Field>;
}

/** A type of fixed size. */
export type ValueType = ScalarType | EnumType | ArrayType | StructType;

export type Attributes = Readonly<Record<string, string>>;

export interface Field {
  readonly type: ValueType;
  readonly offset: number;
  readonly attributes: Attributes;
}

/** A field of a document's table, or a member of a union. */
export type TableField = {
  /** FlatBuffers' id, or a member's tag. */
  readonly id: number;
  readonly vector: boolean;
  readonly optional: boolean;
  readonly defaultValue: Uint8Array;
} & (
  | { readonly kind: "value"; readonly type: ValueType }
  | { readonly kind: "string" }
  | { readonly kind: "table" | "union" | "nested_buffer"; readonly type: TableType }
);

/** A table without its deprecated fields, or a union. */
export interface TableType {
  readonly name: string;
  readonly fields: ReadonlyMap<string, TableField>;
}

export type CollectionKind = "queue" | "fixed_ring" | "fixed_list" | "list" | "array_ring";

export type Component = {
  readonly name: string;
  /** Its name without the namespace, or its full name if that would be ambiguous. */
  readonly shortName: string;
  readonly sparse: boolean;
  readonly attributes: Attributes;
  /** A migration that changes its layout gives it another id. */
  readonly id: number;
  readonly revision: number;
  /** The id of its world. */
  readonly world: string;
  readonly enums: readonly EnumType[];
} & (
  | { readonly kind: "tag" | "text" }
  | { readonly kind: "value"; readonly type: ValueType }
  | {
      readonly kind: "collection";
      /** That of an element. */
      readonly type: ValueType;
      readonly collection: CollectionKind;
      readonly capacity: number;
    }
  | { readonly kind: "document"; readonly type: TableType }
  | {
      readonly kind: "template";
      /** Full names, as are those of its components. */
      readonly bases: readonly string[];
      readonly components: readonly string[];
    }
);

/** A part of a value, and where it starts. */
export interface Located {
  readonly type: ValueType;
  readonly offset: number;
}

/** The numbers, bools, enums and handles that make up a type. */
export function leavesOf(type: ValueType, offset = 0): Located[] {
  if (type.kind === "struct") {
    return [...type.fields.values()].flatMap((each) => leavesOf(each.type, offset + each.offset));
  }
  if (type.kind !== "array") return [{ type, offset }];
  const { element, length } = type;
  return Array.from({ length }, (_, i) => leavesOf(element, offset + i * element.size)).flat();
}

/** The one kind of number that fills a type with no gaps, if there is one. */
export function numberKindOf(type: ValueType): NumberKind | undefined {
  switch (type.kind) {
    case "struct": {
      const inner = Array.from(type.fields.values(), (field) => field.type);
      const kind = numberKindOf(inner[0]);
      const filled = inner.reduce((sum, each) => sum + each.size, 0) === type.size;
      return filled && inner.every((each) => numberKindOf(each) === kind) ? kind : undefined;
    }
    case "array":
      return numberKindOf(type.element);
    case "enum":
      return type.underlying;
    case "bool":
      return "uint8";
    case "handle":
      return "uint32";
    default:
      return type.kind;
  }
}

export function fieldOf(type: ValueType, name: string, place: string): Field {
  const fields = type.kind === "struct" ? type.fields : new Map<string, Field>();
  const field = fields.get(name);
  if (!field) throw noSuch(place, "field", name, fields.keys());
  return field;
}

/** Follows a path such as `min.x` or `percent[2]`. */
export function follow(type: ValueType, path: string, place: string): Located {
  let offset = 0;
  for (const step of path.split(/\.|(?=\[)/)) {
    const index = Number(/^\[(\d+)\]$/.exec(step)?.[1]);
    if (Number.isNaN(index)) {
      const field = fieldOf(type, step, place);
      [type, offset] = [field.type, offset + field.offset];
    } else if (type.kind === "array" && index < type.length) {
      [type, offset] = [type.element, offset + index * type.element.size];
    } else {
      throw invalid(`${place} has no element ${path}`);
    }
  }
  return { type, offset };
}
