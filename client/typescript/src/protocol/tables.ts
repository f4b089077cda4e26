// Reading the generated tables, whose accessors may each give null.

import { malformed } from "./errors.js";

export function required<T>(field: T | null | undefined, what: string): T {
  if (field === null || field === undefined) throw malformed(`the server sent no ${what}`);
  return field;
}

export function listOf<T>(length: number, item: (index: number) => T | null): T[] {
  const items = [];
  for (let i = 0; i < length; i++) items.push(required(item(i), "item of a list"));
  return items;
}

/** The bytes of a vector of structs, given its first. */
export function structBytes(
  first: { bb: { bytes(): Uint8Array } | null; bb_pos: number } | null,
  size: number,
): Uint8Array {
  return first?.bb?.bytes().subarray(first.bb_pos, first.bb_pos + size) ?? new Uint8Array(0);
}

/** The name of a generated enum's value. One that this client does not know is a fault. */
export function nameIn<Enum extends Record<number, string>>(
  type: Enum,
  value: number,
  what: string,
): keyof Enum & string {
  const name = type[value] as string | undefined;
  if (name === undefined) throw malformed(`the server sent an unknown kind of ${what}: ${value}`);
  return name as keyof Enum & string;
}
