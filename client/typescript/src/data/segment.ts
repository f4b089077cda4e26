// One component's values for the entities of one part of a reply.

import { decodeText, join, NO_BYTES, viewOf } from "../protocol/bytes.js";
import { malformed } from "../protocol/errors.js";
import type * as wire from "../protocol/wire.js";
import { readDocument } from "./document_reader.js";
import { NUMBERS } from "./numbers.js";
import { leavesOf, type Component } from "./types.js";
import { enumName, readList, readValue } from "./values.js";

/** The protocol's `Column`, as views of the frame that it came in. */
export interface Segment {
  readonly count: number;
  data: Uint8Array;
  readonly present?: Uint8Array;
  readonly offsets?: Uint32Array;
  readonly capacities?: Uint32Array;
  readonly sizes?: Uint32Array;
}

/** Undefined if its values differ in size. */
export function fixedSize(component: Component): number | undefined {
  if (component.kind === "value") return component.type.size;
  return component.kind === "tag" ? 0 : undefined;
}

export function readSegment(component: Component, table: wire.Column, count: number): Segment {
  const segment = {
    count,
    // An empty vector is not aligned.
    data: table.dataLength() > 0 ? (table.dataArray() ?? NO_BYTES) : NO_BYTES,
    present: table.presentArray() ?? undefined,
    offsets: table.offsetsArray() ?? undefined,
    capacities: table.capacitiesArray() ?? undefined,
    sizes: table.sizesArray() ?? undefined,
  };
  const size = fixedSize(component);
  if (segment.data.length !== (size === undefined ? segment.offsets?.[count] : count * size)) {
    throw malformed(`the server sent a column of ${component.name} with the wrong length`);
  }
  return segment;
}

/** For entities of which none has the component. */
export function absentSegment(component: Component, count: number): Segment {
  const size = fixedSize(component);
  return {
    count,
    data: new Uint8Array(count * (size ?? 0)),
    present: new Uint8Array(count),
    offsets: size === undefined ? new Uint32Array(count + 1) : undefined,
  };
}

/** Afterwards the segments view the joined data, so a change to either shows in both. */
export function joinSegments(segments: readonly Segment[]): Segment {
  if (segments.length === 1) return segments[0];
  const count = segments.reduce((sum, segment) => sum + segment.count, 0);
  const has = (key: keyof Segment) => segments.some((segment) => segment[key]);
  const joined = {
    count,
    data: join(segments.map((segment) => segment.data)),
    present: has("present") ? new Uint8Array(count).fill(1) : undefined,
    offsets: has("offsets") ? new Uint32Array(count + 1) : undefined,
    capacities: has("capacities") ? new Uint32Array(count) : undefined,
    sizes: has("sizes") ? new Uint32Array(count) : undefined,
  };
  let [row, at] = [0, 0];
  for (const segment of segments) {
    joined.present?.set(segment.present ?? [], row);
    joined.offsets?.set(segment.offsets?.map((offset) => at + offset) ?? [], row);
    joined.capacities?.set(segment.capacities ?? [], row);
    joined.sizes?.set(segment.sizes ?? [], row);
    segment.data = joined.data.subarray(at, at + segment.data.length);
    [row, at] = [row + segment.count, at + segment.data.length];
  }
  return joined;
}

/** Undefined if the entity lacks the component. */
export function valueAt(
  component: Component,
  { data, present, offsets }: Segment,
  row: number,
  onUnnamed?: () => void,
): unknown {
  if (present?.[row] === 0) return undefined;
  const bytes = offsets ? data.subarray(offsets[row], offsets[row + 1]) : data;
  switch (component.kind) {
    case "value":
      return readValue(component.type, viewOf(bytes), row * component.type.size);
    case "text":
      return decodeText(bytes);
    case "collection":
      return readList(component.type, viewOf(bytes), 0, bytes.length / component.type.size);
    case "document":
      return readDocument(component.type, bytes, onUnnamed);
    default:
      return true;
  }
}

/** An enum may gain values while its component keeps its id, so no refusal tells of that. */
export function hasUnnamedEnum(component: Component, segment: Segment): boolean {
  let found = false;
  if (component.kind === "document") {
    for (let row = 0; row < segment.count && !found; row++) {
      valueAt(component, segment, row, () => (found = true));
    }
  } else if (component.kind === "value" || component.kind === "collection") {
    const view = viewOf(segment.data);
    for (const { type, offset } of leavesOf(component.type)) {
      if (type.kind !== "enum") continue;
      const [codec, numbers] = [NUMBERS[type.underlying], new Set<number | bigint>()];
      for (let at = offset; at < view.byteLength; at += component.type.size) {
        numbers.add(codec.read(view, at));
      }
      found ||= [...numbers].some((number) => number && enumName(type, number) === undefined);
    }
  }
  return found;
}
