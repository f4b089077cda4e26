import { Builder, type Offset } from "flatbuffers";

import { noSuch, toArray, toRecord, toText } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import { kindOfArray } from "./numbers.js";
import type { TableField, TableType } from "./types.js";
import type { Encoder } from "./values.js";

/** What a table holds: an offset, or bytes that are inline. */
type Slot = Offset | { bytes: Uint8Array; alignment: number };

/** Enough for anything that a nested buffer may hold. */
const NESTED_ALIGNMENT = 32;

/** Builds a FlatBuffer from an object. A finished one is left for the server to verify. */
export function writeDocument(
  type: TableType,
  value: unknown,
  place: string,
  encoder: Encoder,
): Uint8Array {
  if (kindOfArray(value) === "uint8") return value as Uint8Array;
  const writer = new Writer(encoder);
  writer.finish(writer.table(type, value, place));
  return writer.asUint8Array();
}

class Writer extends Builder {
  readonly #encoder: Encoder;

  constructor(encoder: Encoder) {
    super(128);
    this.#encoder = encoder;
  }

  table(type: TableType, value: unknown, place: string): Offset {
    const given = new Map(Object.entries(toRecord(value, place)));
    const take = (name: string) => {
      const item = given.get(name);
      given.delete(name);
      return item;
    };
    const slots = new Map<number, Slot>();
    for (const [name, field] of type.fields) {
      const [item, inner] = [take(name), `${place}.${name}`];
      if (field.kind === "union") {
        const [tags, members] = this.#union(field, take(`${name}_type`), item, inner) ?? [];
        if (tags && members) slots.set(field.id - 1, tags).set(field.id, members);
      } else if (item !== undefined && (item !== null || takesNull(field))) {
        slots.set(field.id, this.#slot(field, item, inner));
      }
    }
    for (const name of given.keys()) throw noSuch(place, "field", name, type.fields.keys());

    this.startObject(Math.max(-1, ...slots.keys()) + 1);
    for (const [id, slot] of slots) {
      if (typeof slot === "number") this.addOffset(slot);
      else this.#place(slot.bytes, slot.alignment);
      this.slot(id);
    }
    return this.endObject();
  }

  #slot(field: TableField, value: unknown, place: string): Slot {
    if (field.kind === "value") {
      const { size, alignment } = field.type;
      if (!field.vector) return { bytes: this.#encoder.one(field.type, value, place), alignment };
      return this.#vector(this.#encoder.list(field.type, value, place), size, alignment);
    }
    if (field.kind === "nested_buffer") {
      const bytes = writeDocument(field.type, value, place, this.#encoder);
      return this.#vector(bytes, 1, NESTED_ALIGNMENT);
    }
    if (!field.vector) return this.#object(field, value, place);
    const items = toArray(value, place);
    return this.#offsets(items.map((item, i) => this.#object(field, item, `${place}[${i}]`)));
  }

  /** A string, a table, or a struct in a union: what an offset leads to. */
  #object(field: TableField, value: unknown, place: string): Offset {
    if (field.kind === "string") return this.createString(toText(value, place));
    if (field.kind !== "value") return this.table(field.type, value, place);
    this.#place(this.#encoder.one(field.type, value, place), field.type.alignment);
    return this.offset();
  }

  #union(
    field: { type: TableType; vector: boolean },
    tags: unknown,
    value: unknown,
    place: string,
  ): [Slot, Slot] | undefined {
    if (tags === undefined || tags === null) {
      if (value === undefined || value === null) return undefined;
      throw invalid(`${place} needs its type beside it, in a field whose name ends in _type`);
    }
    if (!field.vector) {
      const [tag, offset] = this.#member(field.type, tags, value, place);
      return [{ bytes: Uint8Array.of(tag), alignment: 1 }, offset];
    }
    const [names, items] = [toArray(tags, `${place}_type`), toArray(value, place)];
    if (names.length !== items.length) {
      throw invalid(`${place} has ${items.length} values and ${names.length} types`);
    }
    const members = names.map((tag, i) =>
      this.#member(field.type, tag, items[i], `${place}[${i}]`),
    );
    const numbers = Uint8Array.from(members, ([tag]) => tag);
    return [this.#vector(numbers, 1, 1), this.#offsets(members.map(([, offset]) => offset))];
  }

  #member(union: TableType, tag: unknown, value: unknown, place: string): [number, Offset] {
    if (tag === "NONE" && (value === undefined || value === null)) return [0, 0];
    const member = union.fields.get(tag as string);
    if (!member) throw noSuch(`${place}: ${union.name}`, "member", tag, union.fields.keys());
    return [member.id, this.#object(member, value, place)];
  }

  #offsets(offsets: Offset[]): Offset {
    this.startVector(4, offsets.length, 4);
    for (const offset of offsets.reverse()) {
      if (offset) this.addOffset(offset);
      else this.addInt32(0);
    }
    return this.endVector();
  }

  #vector(bytes: Uint8Array, itemBytes: number, alignment: number): Offset {
    this.startVector(itemBytes, bytes.length / itemBytes, alignment);
    this.#place(bytes, 1);
    return this.endVector();
  }

  #place(bytes: Uint8Array, alignment: number): void {
    this.prep(alignment, bytes.length);
    this.pad(bytes.length);
    const buffer = this.dataBuffer();
    buffer.bytes().set(bytes, buffer.capacity() - this.offset());
  }
}

/** Whether null is a value to check, as the null handle or a mistake, and not absence. */
function takesNull(field: TableField): boolean {
  return field.kind === "value" && !field.vector && !field.optional && field.type.kind !== "struct";
}
