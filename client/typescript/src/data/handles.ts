import { byteLength, bytesOf, join, viewOf, type Pieces } from "../protocol/bytes.js";
import { mismatch, toInteger } from "../protocol/checks.js";
import { kindOfArray, viewAs } from "./numbers.js";
import { Pending, spawnedIn } from "./pending.js";

/** An entity's slot and generation, such as `12v3`. No entity's name looks like one. */
export type Handle = `${number}v${number}`;

export const HANDLE_BYTES = 8;
const PENDING = 0xfffffffe;
const HANDLE = /^(\d+)v(\d+)$/;

export function isHandle(value: unknown): value is Handle {
  return typeof value === "string" && HANDLE.test(value);
}

export function readHandle(view: DataView, at: number): Handle | null {
  const slot = view.getUint32(at, true);
  const generation = view.getUint32(at + 4, true);
  return slot === 0 && generation === 0 ? null : `${slot}v${generation}`;
}

/** `batch` is the one whose spawns may be referred to. */
export function writeHandle(
  view: DataView,
  at: number,
  value: unknown,
  place: string,
  batch: object | undefined,
): void {
  const [slot, generation] = halvesOf(value, place, batch);
  view.setUint32(at, slot, true);
  view.setUint32(at + 4, generation, true);
}

function halvesOf(value: unknown, place: string, batch: object | undefined): [number, number] {
  if (value === null) return [0, 0];
  if (value instanceof Pending) {
    const { first, count } = spawnedIn(batch, value, place);
    if (count === 1) return [first, PENDING];
  }
  const match = typeof value === "string" ? HANDLE.exec(value) : null;
  const [slot, generation] = [Number(match?.[1]), Number(match?.[2])];
  if (slot < 2 ** 32 && generation < 2 ** 32 && generation !== PENDING) return [slot, generation];
  throw mismatch(place, 'one handle, such as "12v3", or null', value);
}

/** Many handles, packed as the server sent them. */
export class Handles implements Iterable<Handle> {
  readonly [Symbol.toStringTag] = "Handles";
  readonly length: number;
  /** @internal */
  pieces: Pieces;

  /** @internal */
  constructor(pieces: Pieces) {
    this.pieces = pieces;
    this.length = byteLength(pieces) / HANDLE_BYTES;
  }

  /** Views an array that is laid out as `array()` gives it. */
  static from(pairs: Uint32Array): Handles {
    if (kindOfArray(pairs) !== "uint32" || pairs.length % 2 !== 0) {
      throw mismatch("Handles.from", "a Uint32Array of slots and generations", pairs);
    }
    return new Handles([bytesOf(pairs)]);
  }

  /** Each handle's slot, followed by its generation. */
  array(): Uint32Array {
    this.pieces = [join(this.pieces)];
    return viewAs(Uint32Array, this.pieces[0]);
  }

  at(index: number): Handle {
    const pairs = this.array();
    const at = 2 * toInteger(index, "at", 0, this.length - 1);
    return `${pairs[at]}v${pairs[at + 1]}`;
  }

  *[Symbol.iterator](): Iterator<Handle> {
    for (const view of this.pieces.map(viewOf)) {
      for (let at = 0; at < view.byteLength; at += HANDLE_BYTES) {
        yield readHandle(view, at) ?? "0v0";
      }
    }
  }
}
