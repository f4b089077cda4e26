import { toInteger } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import { NUMBERS, viewAs, type ArrayClass, type TypedArray } from "./numbers.js";
import { joinSegments, valueAt, type Segment } from "./segment.js";
import { follow, numberKindOf, type Component, type ValueType } from "./types.js";

/** One field of many structs. That of struct `i` is `array[i * stride]`. */
export interface Strided<A> {
  readonly array: A;
  readonly stride: number;
}

/**
 * One component's values for many entities. Its arrays are views, so change them and give the
 * column to `set`. A column of several chunks is joined, with one copy, when it is first looked into.
 */
export class Column<T = unknown> implements Iterable<T> {
  readonly [Symbol.toStringTag] = "Column";
  readonly component: Component;
  readonly length: number;
  /** @internal */
  readonly segments: readonly Segment[];
  #joined: Segment | undefined;

  /** @internal */
  constructor(component: Component, segments: readonly Segment[]) {
    this.component = component;
    this.segments = segments;
    this.length = segments.reduce((sum, segment) => sum + segment.count, 0);
  }

  /** @internal */
  get joined(): Segment {
    return (this.#joined ??= joinSegments(this.segments));
  }

  /** Every number of every struct or element, end to end. They must all be of this type. */
  array<A extends TypedArray>(type: ArrayClass<A>): A {
    checkClass(type, this.#type(), this.component.name);
    return viewAs(type, this.joined.data);
  }

  /** One field, such as `hp` or `min.x`, of every struct or element. */
  field<A extends TypedArray>(path: string, type: ArrayClass<A>): Strided<A> {
    const [struct, { name }] = [this.#type(), this.component];
    const field = follow(struct, path, name);
    checkClass(type, field.type, `${name}.${path}`);
    const array = viewAs(type, this.joined.data.subarray(field.offset));
    return { array, stride: struct.size / type.BYTES_PER_ELEMENT };
  }

  /** Of a collection: entity `i` has the elements from `offsets[i]` up to `offsets[i + 1]`. */
  offsets(): Uint32Array {
    const { component } = this;
    if (component.kind !== "collection") throw invalid(`${component.name} is not a collection`);
    return (this.joined.offsets ?? new Uint32Array(1)).map((at) => at / component.type.size);
  }

  /** Of a collection that was read with a range: the length of each whole collection. */
  sizes(): Uint32Array | undefined {
    return this.joined.sizes;
  }

  /** Of an `array_ring`: the capacity of each ring. */
  capacities(): Uint32Array | undefined {
    return this.joined.capacities;
  }

  /** Whether this row's entity has the component. If not, its numbers are zero. */
  has(row: number): boolean {
    return this.joined.present?.[this.#check(row)] !== 0;
  }

  at(row: number): T {
    return valueAt(this.component, this.joined, this.#check(row)) as T;
  }

  *[Symbol.iterator](): Iterator<T> {
    for (const segment of this.segments) {
      for (let row = 0; row < segment.count; row++)
        yield valueAt(this.component, segment, row) as T;
    }
  }

  #check(row: number): number {
    return toInteger(row, "a column's row", 0, this.length - 1);
  }

  #type(): ValueType {
    const { component } = this;
    if (component.kind === "value" || component.kind === "collection") return component.type;
    throw invalid(`${component.name} is a ${component.kind}, and has no array of numbers`);
  }
}

function checkClass(given: ArrayClass, type: ValueType, place: string): void {
  const kind = numberKindOf(type);
  if (!kind) throw invalid(`${place} is not made of one type of number; view one field at a time`);
  const { name } = NUMBERS[kind].array;
  if (given.name !== name) throw invalid(`${place} is viewed as ${name}, not as ${given.name}`);
}
