// Checks of what a caller gives. Types alone would not stop a program in JavaScript.

import { invalid, type EcsdError } from "./errors.js";

const MAX_DEPTH = 200;

/** An object that only holds fields: no array, map, date or result of this package. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

export function isArray(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 64));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return `this ${Object.prototype.toString.call(value).slice("[object ".length, -1)}`;
}

export function mismatch(place: string, wanted: string, value: unknown): EcsdError {
  return invalid(`${place} takes ${wanted}, not ${show(value)}`);
}

export function noSuch(place: string, noun: string, name: unknown, known: Iterable<string>) {
  const names = [...known].join(", ") || "none";
  return invalid(`${place} has no ${noun} ${show(name)} (its ${noun}s: ${names})`);
}

export function toRecord(value: unknown, place: string): Record<string, unknown> {
  if (!isRecord(value)) throw mismatch(place, "an object", value);
  return value;
}

export function toArray(value: unknown, place: string): readonly unknown[] {
  if (!isArray(value)) throw mismatch(place, "an array", value);
  return value;
}

/** A misspelt `where` would otherwise match everything. */
export function checkOptions(options: unknown, place: string, known: readonly string[]): void {
  const unknown = Object.keys(toRecord(options, place)).find((name) => !known.includes(name));
  if (unknown !== undefined) throw noSuch(place, "option", unknown, known);
}

export function toText(value: unknown, place: string): string {
  if (typeof value !== "string") throw mismatch(place, "a string", value);
  if (/\p{Surrogate}/u.test(value)) throw invalid(`${place} has half of a surrogate pair`);
  return value;
}

export function toBool(value: unknown, place: string): boolean {
  if (typeof value !== "boolean") throw mismatch(place, "true or false", value);
  return value;
}

export function toInteger(
  value: unknown,
  place: string,
  least = 0,
  most = Number.MAX_SAFE_INTEGER,
): number {
  if (typeof value !== "number" || !Number.isInteger(value) || value < least || value > most) {
    throw mismatch(place, `a whole number from ${least} to ${most}`, value);
  }
  return value;
}

/** A count or a length, as the protocol has it. */
export function toCount(value: unknown, place: string): bigint {
  return BigInt(toInteger(value, place));
}

export function toMicroseconds(milliseconds: unknown, place: string): bigint {
  if (typeof milliseconds !== "number" || !(milliseconds >= 0 && milliseconds < 2 ** 63 / 1000)) {
    throw mismatch(place, "a number of milliseconds, 0 or more", milliseconds);
  }
  return BigInt(Math.ceil(milliseconds * 1000));
}

/** Checks an option, unless it is absent. */
export function optional<T>(
  check: (value: unknown, place: string) => T,
  value: unknown,
  place: string,
): T | undefined {
  return value === undefined ? undefined : check(value, place);
}

/** Copies objects and arrays, so that the caller may reuse them. Typed arrays are shared. */
export function snapshot<T>(value: T, depth = 0): T {
  if (typeof value !== "object") return value;
  if (depth > MAX_DEPTH) throw invalid(`a value holds itself, or is over ${MAX_DEPTH} levels deep`);
  if (isArray(value)) return Array.from(value, (item) => snapshot(item, depth + 1)) as T;
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).map(([name, item]) => [name, snapshot(item, depth + 1)]);
  return Object.fromEntries(fields) as T;
}
