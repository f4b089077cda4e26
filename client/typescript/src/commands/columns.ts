// From the values that a caller gives to the columns of a request.

import { Column } from "../data/column.js";
import { writeDocument } from "../data/document_writer.js";
import { fixedSize } from "../data/segment.js";
import { fieldOf, follow, leavesOf, type Component, type ValueType } from "../data/types.js";
import type { Encoder } from "../data/values.js";
import { bytesOf, encodeText, slice, type Pieces } from "../protocol/bytes.js";
import {
  checkOptions,
  isArray,
  isRecord,
  mismatch,
  toInteger,
  toRecord,
  toText,
} from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import * as wire from "../protocol/wire.js";
import { checkCount, Each, itemsOf } from "./each.js";
import { buildPacked, pack, type Builds, type Packed } from "./lists.js";
import { inlineRef, type Context } from "./plan.js";

/** One value for all, or a value of `size` bytes for each entity. */
interface Fixed {
  readonly pieces: Pieces;
  readonly size: number;
  readonly uniform: boolean;
}

/** A struct, or one of its fields at any depth, with what was given for it. */
interface Given {
  readonly type: ValueType;
  readonly path: string;
  readonly offset: number;
  readonly value: unknown;
}

function column(
  component: Component,
  values: Fixed | Packed,
  { field, capacities }: { field?: string; capacities?: Uint32Array } = {},
): Builds {
  const uniform = "uniform" in values && values.uniform;
  return (frame, span) => {
    const [from, to] = uniform ? [0, 1] : [span.from, span.to];
    return frame.table(wire.Column, {
      component: inlineRef(frame, component),
      field: field || undefined,
      uniform,
      capacities: capacities && frame.attach([bytesOf(capacities.subarray(from, to))], 4),
      ...("size" in values
        ? { data: frame.attach(slice(values.pieces, from * values.size, to * values.size)) }
        : buildPacked(frame, values, span)),
    });
  };
}

const forAll = (data: Uint8Array): Fixed => ({ pieces: [data], size: data.length, uniform: true });

function isComplete(type: ValueType, value: unknown): boolean {
  if (value instanceof Each) return false;
  if (type.kind !== "struct" || !isRecord(value)) return true;
  for (const [name, field] of type.fields) {
    if (!Object.hasOwn(value, name) || !isComplete(field.type, value[name])) return false;
  }
  return true;
}

/** `each([{ hp: 1 }, { hp: 2 }])` as `{ hp: each([1, 2]) }`. */
function transposed(items: readonly unknown[], place: string): Record<string, unknown> {
  const records = items.map((item, i) => toRecord(item, `${place}[${i}]`));
  const names = new Set(records.flatMap((record) => Object.keys(record)));
  const eachOf = (name: string) => new Each(records.map((record) => record[name]));
  return Object.fromEntries([...names].map((name) => [name, eachOf(name)]));
}

/** Parts a value until each part has all of its fields, and is either for all or for each. */
function wholeParts(given: Given, name: string): Given[] {
  const { type, path, offset, value } = given;
  const items = value instanceof Each ? value.values : [value];
  if (!isArray(items) || items.every((item) => isComplete(type, item))) return [given];
  const place = path ? `${name}.${path}` : name;
  const fields = value instanceof Each ? transposed(items, place) : toRecord(value, place);
  return Object.entries(fields).flatMap(([key, item]) => {
    const field = fieldOf(type, key, place);
    const inner = { path: path ? `${path}.${key}` : key, offset: offset + field.offset };
    return wholeParts({ ...inner, type: field.type, value: item }, name);
  });
}

/** The columns of one command. */
export class Columns {
  readonly #context: Context;
  readonly #encoder: Encoder;
  /** Undefined for a filter. */
  readonly #count: number | undefined;

  constructor(context: Context, count: number | undefined) {
    this.#context = context;
    this.#encoder = context.encoder;
    this.#count = count;
  }

  /** For a spawn, `{}` is a struct of zeros, unless the `template` gives it values. */
  of(values: unknown, spawn?: { template: Component | undefined }): Builds[] {
    const { catalog } = this.#context;
    return Object.entries(toRecord(values, "values")).flatMap(([name, value]) => {
      const [component, path] = catalog.locate(name);
      if (value instanceof Column) {
        if (!path && isSame(value.component, component)) return this.#writtenBack(value, name);
        // That of another component, or from before a migration, goes by its fields' names.
        checkWhole(value, name);
        value = component.kind === "tag" ? true : new Each([...value]);
      }
      if (component.kind !== "value") {
        if (path) throw invalid(`${component.name} is a ${component.kind}, so it is written whole`);
        return this.#whole(component, value, name);
      }
      const columns = this.#struct(component, path, value);
      if (columns.length > 0) return columns;
      if (!spawn) throw invalid(`${name} is given none of its fields`);
      if (catalog.supplies(spawn.template, component)) return [];
      return column(component, forAll(new Uint8Array(component.type.size)));
    });
  }

  /** One element of a collection. */
  element(component: Component & { type: ValueType }, value: unknown): Builds {
    return column(component, this.#fixed(component.type, value, component.shortName));
  }

  /** Any number of them. */
  elements(component: Component & { type: ValueType }, value: unknown): Builds {
    const encode = (item: unknown, at: string) => this.#encoder.list(component.type, item, at);
    return column(component, this.#packed(value, component.shortName, encode));
  }

  #writtenBack(values: Column, place: string): Builds {
    const { component, length, segments } = values;
    checkCount(length, this.#count, place);
    checkWhole(values, place);
    const size = fixedSize(component);
    if (size !== undefined) {
      return column(component, { pieces: segments.map(({ data }) => data), size, uniform: false });
    }
    const { data, offsets = new Uint32Array(1), capacities } = values.joined;
    return column(component, { data, offsets }, { capacities });
  }

  #whole(component: Component, value: unknown, place: string): Builds {
    switch (component.kind) {
      case "tag":
        if (value !== true) throw mismatch(`the tag ${place}`, "true", value);
        return column(component, forAll(new Uint8Array(0)));
      case "text": {
        const encode = (item: unknown, at: string) => encodeText(toText(item, at));
        return column(component, this.#packed(value, place, encode));
      }
      case "document": {
        const encode = (item: unknown, at: string) =>
          writeDocument(component.type, item, at, this.#encoder);
        return column(component, this.#packed(value, place, encode));
      }
      case "collection":
        if (component.collection === "array_ring") return this.#rings(component, value, place);
        return this.elements(component, value);
      default:
        throw invalid(`${place} is a template; give it to spawn as the option "template"`);
    }
  }

  #rings(component: Component & { type: ValueType }, value: unknown, place: string): Builds {
    const capacities: number[] = [];
    const values = this.#packed(value, place, (item, at) => {
      const ring = isRecord(item) ? item : { elements: item, capacity: 0 };
      checkOptions(ring, at, ["elements", "capacity"]);
      capacities.push(toInteger(ring.capacity, `${at}.capacity`, 0, 2 ** 32 - 1));
      return this.#encoder.list(component.type, ring.elements, at);
    });
    return column(component, values, { capacities: Uint32Array.from(capacities) });
  }

  #packed(
    value: unknown,
    place: string,
    encode: (item: unknown, place: string) => Uint8Array,
  ): Fixed | Packed {
    const items = itemsOf(value, this.#count, place, encode);
    return value instanceof Each ? pack(items) : forAll(items[0]);
  }

  #fixed(type: ValueType, value: unknown, place: string): Fixed {
    if (!(value instanceof Each)) return forAll(this.#encoder.one(type, value, place));
    const data = this.#encoder.list(type, value.values, place);
    checkCount(data.length / type.size, this.#count, place);
    return { pieces: [data], size: type.size, uniform: false };
  }

  #struct(component: Component & { type: ValueType }, path: string, value: unknown): Builds[] {
    const { type, shortName: name } = component;
    const start = path ? follow(type, path, name) : { type, offset: 0 };
    const parts = wholeParts({ ...start, path, value }, name).map((part) => ({
      ...part,
      values: this.#fixed(part.type, part.value, part.path ? `${name}.${part.path}` : name),
    }));
    // Only a whole value adds the component, so all of its fields must go as one.
    if (parts.length === 1 && parts[0].type.size === type.size) {
      return [column(component, parts[0].values)];
    }
    if (parts.flatMap((part) => leavesOf(part.type)).length === leavesOf(type).length) {
      return [column(component, interleaved(parts, type.size, this.#count))];
    }
    return parts.map((part) => column(component, part.values, { field: part.path }));
  }
}

function interleaved(parts: { offset: number; values: Fixed }[], size: number, count = 1): Fixed {
  const uniform = parts.every(({ values }) => values.uniform);
  const whole = new Uint8Array((uniform ? 1 : count) * size);
  for (const { offset, values } of parts) {
    const [[data], width] = [values.pieces, values.size];
    const step = values.uniform ? 0 : width;
    for (let from = 0, to = offset; to < whole.length; from += step, to += size) {
      for (let byte = 0; byte < width; byte++) whole[to + byte] = data[from + byte];
    }
  }
  return { pieces: [whole], size, uniform };
}

function isSame(one: Component, other: Component): boolean {
  return one.world === other.world && one.id === other.id && one.revision === other.revision;
}

function checkWhole({ segments }: Column, place: string): void {
  if (segments.some(({ present }) => present?.includes(0))) {
    throw invalid(`${place}: some rows of this column lack the component, and would gain zeros`);
  }
  if (segments.some(({ sizes }) => sizes)) {
    throw invalid(`${place}: this column was read with a range, and would cut its collections`);
  }
}
