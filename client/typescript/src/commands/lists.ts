// Vectors with an item for each entity, of which a frame takes some.

import type { Offset } from "flatbuffers";

import { bytesOf, encodeText, join, offsetsOf, type Pieces } from "../protocol/bytes.js";
import { toText } from "../protocol/checks.js";
import type { FrameBuilder } from "../protocol/frame_builder.js";
import * as wire from "../protocol/wire.js";
import type { Span } from "../transport/request.js";
import { checkCount, Each, itemsOf } from "./each.js";

export type Builds = (frame: FrameBuilder, span: Span) => Offset;

/** Values of differing sizes, end to end. */
export interface Packed {
  readonly data: Uint8Array;
  readonly offsets: Uint32Array;
}

export function pack(values: Pieces): Packed {
  return { data: join(values), offsets: offsetsOf(values) };
}

export function buildPacked(frame: FrameBuilder, { data, offsets }: Packed, { from, to }: Span) {
  const start = offsets[from];
  const within = offsets.subarray(from, to + 1);
  return {
    data: frame.attach([data.subarray(start, offsets[to])]),
    offsets: frame.attach([bytesOf(start ? within.map((at) => at - start) : within)], 4),
  };
}

export function strings(texts: readonly string[]): Builds {
  const packed = pack(texts.map(encodeText));
  return (frame, span) => frame.table(wire.Strings, buildPacked(frame, packed, span));
}

/** Entities' names, where null is no name. One name is for one entity, but null is for all. */
export function entityNames(value: unknown, count: number | undefined): Builds {
  if (!(value instanceof Each)) checkCount(value ? 1 : (count ?? 0), count, "name");
  const names = itemsOf(value, count, "name", (item, at) =>
    item === null ? "" : toText(item, at),
  );
  return strings(names.length === count ? names : Array<string>(count ?? 0).fill(""));
}

/** Integers of 64 bits: one for all, or one for each. */
export function longs(
  value: unknown,
  count: number | undefined,
  place: string,
  convert: (item: unknown, place: string) => bigint,
): Builds {
  const numbers = BigInt64Array.from(itemsOf(value, count, place, convert));
  return (frame, { from, to }) =>
    frame.attach([bytesOf(value instanceof Each ? numbers.subarray(from, to) : numbers)], 8);
}
