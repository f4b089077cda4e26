import { Handles } from "../data/handles.js";
import { isTypedArray, type TypedArray } from "../data/numbers.js";
import { isArray, mismatch, snapshot } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";

/** A value for each of a command's entities, in their order. */
export class Each<T> {
  readonly [Symbol.toStringTag] = "Each";
  readonly values: readonly T[] | TypedArray | Handles;

  /** @internal */
  constructor(values: readonly T[] | TypedArray | Handles) {
    this.values = values;
  }
}

/** Gives each entity its own value. A typed array of the field's or struct's type is not copied. */
export function each<const T = never>(values: readonly T[] | TypedArray | Handles): Each<T> {
  if (!isArray(values) && !isTypedArray(values) && !((values as unknown) instanceof Handles)) {
    throw mismatch("each", "an array, a typed array or Handles", values);
  }
  return new Each(snapshot(values));
}

/** `count` is undefined for a filter. */
export function checkCount(given: number, count: number | undefined, place: string): void {
  if (count === undefined) {
    throw invalid(`${place}: a filter's matches have no order, so give one value for all of them`);
  }
  if (given !== count) throw invalid(`${place} has ${given} values for ${count} entities`);
}

/** The items of an `Each`, or else the one value. */
export function itemsOf<T>(
  value: unknown,
  count: number | undefined,
  place: string,
  convert: (item: unknown, place: string) => T,
): T[] {
  if (!(value instanceof Each)) return [convert(value, place)];
  checkCount(value.values.length, count, place);
  return Array.from(value.values as Iterable<unknown>, (item, i) =>
    convert(item, `${place}[${i}]`),
  );
}
