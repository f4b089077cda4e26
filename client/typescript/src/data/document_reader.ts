import { ByteBuffer } from "flatbuffers";

import { decodeText, viewOf } from "../protocol/bytes.js";
import type { TableField, TableType } from "./types.js";
import { readList, readValue } from "./values.js";

/** No bytes stand for a table with no field set, as these do. */
const EMPTY_TABLE = Uint8Array.of(8, 0, 0, 0, 4, 0, 4, 0, 4, 0, 0, 0);

/** Reads a FlatBuffer, which the server has verified, as an object. */
export function readDocument(type: TableType, bytes: Uint8Array, onUnnamed?: () => void): object {
  return new Reader(bytes.length > 0 ? bytes : EMPTY_TABLE, onUnnamed).table(type, 0);
}

/** Each `at` is where a field or an element is: a value, or the offset that leads to one. */
class Reader {
  readonly #buffer: ByteBuffer;
  readonly #view: DataView;
  readonly #onUnnamed: (() => void) | undefined;

  constructor(bytes: Uint8Array, onUnnamed?: () => void) {
    this.#buffer = new ByteBuffer(bytes);
    this.#view = viewOf(bytes);
    this.#onUnnamed = onUnnamed;
  }

  table(type: TableType, at: number): object {
    const start = this.#buffer.__indirect(at);
    const offsetOf = (id: number) => this.#buffer.__offset(start, 4 + 2 * id);
    const fields: [string, unknown][] = [];
    for (const [name, field] of type.fields) {
      const offset = offsetOf(field.id);
      if (offset && field.kind === "union") {
        const tags = start + offsetOf(field.id - 1);
        const [tag, value] = this.#union(field.type, field.vector, tags, start + offset);
        fields.push([`${name}_type`, tag], [name, value]);
      } else {
        const value = offset ? this.#field(field, start + offset) : defaultOf(field);
        if (value !== undefined) fields.push([name, value]);
      }
    }
    return Object.fromEntries(fields);
  }

  #field(field: TableField, at: number): unknown {
    if (field.kind === "nested_buffer") {
      return readDocument(field.type, this.#bytes(at), this.#onUnnamed);
    }
    if (!field.vector) return this.#item(field, at);
    const [start, length] = [this.#buffer.__vector(at), this.#buffer.__vector_len(at)];
    if (field.kind !== "value") {
      return Array.from({ length }, (_, i) => this.#item(field, start + 4 * i));
    }
    if (field.type.kind === "uint8") return this.#bytes(at).slice();
    return readList(field.type, this.#view, start, length, this.#onUnnamed);
  }

  #item(field: TableField, at: number): unknown {
    if (field.kind === "value") return readValue(field.type, this.#view, at, this.#onUnnamed);
    return field.kind === "string" ? decodeText(this.#bytes(at)) : this.table(field.type, at);
  }

  #union(type: TableType, vector: boolean, tags: number, at: number): [unknown, unknown] {
    if (!vector) return this.#member(type, this.#view.getUint8(tags), at);
    const start = this.#buffer.__vector(at);
    const members = Array.from(this.#bytes(tags), (tag, i) =>
      this.#member(type, tag, start + 4 * i),
    );
    return [members.map(([name]) => name), members.map(([, value]) => value)];
  }

  #member(type: TableType, tag: number, at: number): [string, unknown] {
    for (const [name, member] of type.fields) {
      if (member.id !== tag) continue;
      return [name, this.#item(member, member.kind === "value" ? this.#buffer.__indirect(at) : at)];
    }
    return ["NONE", null];
  }

  #bytes(at: number): Uint8Array {
    const start = this.#buffer.__vector(at);
    return this.#buffer.bytes().subarray(start, start + this.#buffer.__vector_len(at));
  }
}

/** What an absent field reads as, or undefined if it is left out. */
function defaultOf(field: TableField): unknown {
  if (field.vector || field.optional) return undefined;
  if (field.kind === "string") return decodeText(field.defaultValue) || undefined;
  if (field.kind !== "value" || ["struct", "handle"].includes(field.type.kind)) return undefined;
  const bytes = field.defaultValue.length > 0 ? field.defaultValue : new Uint8Array(8);
  return readValue(field.type, viewOf(bytes), 0);
}
