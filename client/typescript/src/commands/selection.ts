// What a read asks for, and the rows that answer it.

import type { Offset } from "flatbuffers";

import type { Catalog } from "../data/catalog.js";
import { Part, Rows, type Asked, type Explanation, type Shape } from "../data/rows.js";
import {
  checkOptions,
  optional,
  toBool,
  toCount,
  toInteger,
  toRecord,
} from "../protocol/checks.js";
import type { FrameBuilder } from "../protocol/frame_builder.js";
import { listOf } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Answer } from "../transport/request.js";
import type { AnySchema, Range, Selection } from "./arguments.js";
import { buildRefs, inlineRef, skippedIn, type Context } from "./plan.js";
import { findAll } from "./targets.js";

export const SELECTION = ["components", "optional", "others", "names", "ttls", "ranges"];

/** It counts from 0 for the oldest, or from -1 for the newest. */
export function toIndex(value: unknown, place: string): bigint {
  return BigInt(toInteger(value, place, Number.MIN_SAFE_INTEGER));
}

export function rangesOf(catalog: Catalog, given: unknown = {}) {
  const ranges = Object.entries(toRecord(given, "ranges")).map(([name, range]) => {
    checkOptions(range, `the range of ${name}`, ["first", "count"]);
    const { first, count } = range as Range;
    const bounds = {
      first: optional(toIndex, first, "first"),
      count: optional(toCount, count, "count"),
    };
    return { component: catalog.find(name), bounds };
  });
  return (frame: FrameBuilder) =>
    frame.list(
      ranges.map(({ component, bounds }) =>
        frame.table(wire.ElementRange, { component: inlineRef(frame, component), ...bounds }),
      ),
    );
}

export interface Selected extends Shape {
  readonly asked: Asked;
  build(frame: FrameBuilder): Offset;
}

export function select(catalog: Catalog, given: Selection<AnySchema, string>): Selected {
  const sure = findAll(catalog, given.components, "components");
  const unsure = findAll(catalog, given.optional, "optional");
  const keys = [...(given.components ?? []), ...(given.optional ?? [])];
  const ranges = rangesOf(catalog, given.ranges);
  const others = optional(toBool, given.others, "others");
  const names = optional(toBool, given.names, "names");
  const ttls = optional(toBool, given.ttls, "ttls");
  return {
    asked: new Map([...sure, ...unsure].map((component, i) => [keys[i], component])),
    names,
    ttls,
    build: (frame) =>
      frame.table(wire.Selection, {
        components: buildRefs(frame, sure),
        optional: buildRefs(frame, unsure),
        ranges: ranges(frame),
        others,
        names,
        ttls,
      }),
  };
}

export function explanationIn(answer: Answer): Explanation | undefined {
  return answer
    .tables(wire.Explanation)
    .map((table) => ({
      steps: listOf(table.stepsLength(), (i) => table.steps(i)),
      visited: Number(table.visited()),
      matched: Number(table.matched()),
    }))
    .at(0);
}

export function rowsIn(answer: Answer, context: Context, asked: Asked, shape: Shape) {
  const { catalog, encoder } = context;
  const parts = answer.tables(wire.Rows).map((table) => new Part(table, catalog, asked, shape));
  const rows = new Rows<AnySchema>(parts, asked);
  // The results of a batch share their frames.
  if (!encoder.batch)
    rows.frames = new Set(parts.map((part) => part.handles.buffer as ArrayBuffer));
  rows.skipped = skippedIn(answer);
  rows.explanation = explanationIn(answer);
  return rows;
}
