// Values of fixed size, between JavaScript's types and the server's layouts.

import { bytesOf, join, viewOf } from "../protocol/bytes.js";
import { isArray, mismatch, noSuch, toBool, toRecord } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import { Handles, readHandle, writeHandle } from "./handles.js";
import { isTypedArray, kindOfArray, NUMBERS } from "./numbers.js";
import { fieldOf, numberKindOf, type EnumType, type ValueType } from "./types.js";

/** A value's name, or flags' names with spaces between them. */
export function enumName(type: EnumType, number: number | bigint): string | undefined {
  const value = BigInt(number);
  const names = [];
  let named = 0n;
  for (const [name, each] of type.values) {
    if (each === value) return name;
    if (type.flags && each !== 0n && (value & each) === each) {
      names.push(name);
      named |= each;
    }
  }
  return named === value && names.length > 0 ? names.join(" ") : undefined;
}

function enumNumber(type: EnumType, text: string, place: string): bigint {
  let number = 0n;
  for (const name of type.flags ? text.split(" ").filter(Boolean) : [text]) {
    const value = type.values.get(name);
    if (value === undefined)
      throw noSuch(`${place}: ${type.name}`, "value", name, type.values.keys());
    number |= value;
  }
  return number;
}

/** `onUnnamed` hears of an enum value that this description is too old to name. */
export function readValue(
  type: ValueType,
  view: DataView,
  at: number,
  onUnnamed?: () => void,
): unknown {
  switch (type.kind) {
    case "struct":
      return Object.fromEntries(
        Array.from(type.fields, ([name, field]) => [
          name,
          readValue(field.type, view, at + field.offset, onUnnamed),
        ]),
      );
    case "array":
      return readList(type.element, view, at, type.length, onUnnamed);
    case "enum": {
      const number = NUMBERS[type.underlying].read(view, at);
      const name = enumName(type, number);
      if (name === undefined && number) onUnnamed?.();
      return name ?? number;
    }
    case "bool":
      return view.getUint8(at) !== 0;
    case "handle":
      return readHandle(view, at);
    default:
      return NUMBERS[type.kind].read(view, at);
  }
}

export function readList(
  type: ValueType,
  view: DataView,
  at: number,
  length: number,
  onUnnamed?: () => void,
): unknown[] {
  return Array.from({ length }, (_, i) => readValue(type, view, at + i * type.size, onUnnamed));
}

/** Checks values and gives their bytes. A struct's fields that are left out are zero. */
export class Encoder {
  /** The batch whose spawns a handle may refer to. */
  readonly batch: object | undefined;

  constructor(batch?: object) {
    this.batch = batch;
  }

  one(type: ValueType, value: unknown, place: string): Uint8Array {
    const bytes = new Uint8Array(type.size);
    this.#write(type, viewOf(bytes), 0, value, place);
    return bytes;
  }

  /** What is packed as the type already is not copied. */
  list(type: ValueType, values: unknown, place: string): Uint8Array {
    if (values instanceof Handles && type.kind === "handle") return join(values.pieces);
    if (isTypedArray(values)) {
      const kind = numberKindOf(type);
      if (kind === kindOfArray(values)) {
        if (values.byteLength % type.size === 0) return bytesOf(values);
        throw invalid(`${place}: ${values.length} numbers do not make whole values`);
      }
      if (type.kind === "struct") {
        const wanted = kind ? `objects or a ${NUMBERS[kind].array.name}` : "objects";
        throw mismatch(place, wanted, values);
      }
    } else if (!isArray(values)) {
      throw mismatch(place, "an array", values);
    }
    const bytes = new Uint8Array(values.length * type.size);
    const view = viewOf(bytes);
    for (let i = 0; i < values.length; i++) {
      this.#write(type, view, i * type.size, values[i], `${place}[${i}]`);
    }
    return bytes;
  }

  #write(type: ValueType, view: DataView, at: number, value: unknown, place: string): void {
    switch (type.kind) {
      case "struct":
        for (const [name, item] of Object.entries(toRecord(value, place))) {
          const field = fieldOf(type, name, place);
          this.#write(field.type, view, at + field.offset, item, `${place}.${name}`);
        }
        return;
      case "array": {
        const bytes = this.list(type.element, value, place);
        if (bytes.length !== type.size) {
          const given = bytes.length / type.element.size;
          throw invalid(`${place} takes ${type.length} elements, not ${given}`);
        }
        return bytesOf(view).set(bytes, at);
      }
      case "enum": {
        const number = typeof value === "string" ? enumNumber(type, value, place) : value;
        return NUMBERS[type.underlying].write(view, at, number, place);
      }
      case "bool":
        return view.setUint8(at, Number(toBool(value, place)));
      case "handle":
        return writeHandle(view, at, value, place, this.batch);
      default:
        return NUMBERS[type.kind].write(view, at, value, place);
    }
  }
}
