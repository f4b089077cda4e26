// The entities that a command works on.

import type { Offset } from "flatbuffers";

import type { Catalog } from "../data/catalog.js";
import { scalarType } from "../data/descriptions.js";
import { HANDLE_BYTES, Handles, isHandle } from "../data/handles.js";
import { Pending, spawnedIn } from "../data/pending.js";
import { Rows } from "../data/rows.js";
import type { Component } from "../data/types.js";
import { slice, type Pieces } from "../protocol/bytes.js";
import { checkOptions, isArray, isRecord, optional, toArray, toText } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import type { FrameBuilder } from "../protocol/frame_builder.js";
import * as wire from "../protocol/wire.js";
import type { Span } from "../transport/request.js";
import type { Filter, Params } from "./arguments.js";
import { strings, type Builds } from "./lists.js";
import { buildRefs, type Context } from "./plan.js";

export const FILTER = ["components", "without", "where", "params"];

export interface Targets {
  /** Undefined for a filter. */
  readonly count: number | undefined;
  readonly params: Params | undefined;
  fields(frame: FrameBuilder, span: Span): { targetType: wire.Target; target: Offset };
}

export function findAll(catalog: Catalog, names: unknown, place: string): Component[] {
  return toArray(names ?? [], place).map((name) => catalog.find(name as string));
}

/** An empty one is more likely a slip than a wish to match everything. */
export function toExpression(value: unknown, place: string): string {
  const text = toText(value, place);
  if (text.trim() === "") throw invalid(`${place} is empty`);
  return text;
}

export function filterOf(catalog: Catalog, filter: Filter): (frame: FrameBuilder) => Offset {
  const allOf = findAll(catalog, filter.components, "components");
  const noneOf = findAll(catalog, filter.without, "without");
  const condition = optional(toExpression, filter.where, "where");
  return (frame) =>
    frame.table(wire.Filter, {
      allOf: buildRefs(frame, allOf),
      noneOf: buildRefs(frame, noneOf),
      condition,
    });
}

function targets(type: wire.Target, count: number | undefined, build: Builds, params?: Params) {
  const fields = (frame: FrameBuilder, span: Span) => ({
    targetType: type,
    target: build(frame, span),
  });
  return { count, params, fields } satisfies Targets;
}

function handleList(pieces: Pieces, count: number): Targets {
  return targets(wire.Target.HandleList, count, (frame, { from, to }) => {
    const within = slice(pieces, from * HANDLE_BYTES, to * HANDLE_BYTES);
    return frame.table(wire.HandleList, { handles: frame.attach(within, HANDLE_BYTES) });
  });
}

export function matchesOf(catalog: Catalog, filter: Filter): Targets {
  return targets(wire.Target.Filter, undefined, filterOf(catalog, filter), filter.params);
}

export function targetsOf({ catalog, encoder }: Context, target: unknown): Targets {
  if (target instanceof Rows) target = target.handles;
  if (target instanceof Handles) return handleList(target.pieces, target.length);
  if (target instanceof Pending) {
    const { first, count } = spawnedIn(encoder.batch, target, "the target");
    return targets(wire.Target.SpawnRange, count, (frame, { from, to }) =>
      frame.table(wire.SpawnRange, { first: first + from, count: to - from }),
    );
  }
  if (isRecord(target) && !("handle" in target)) {
    checkOptions(target, "a filter", [...FILTER, "all"]);
    const { components, without, where, all } = target as Filter & { all?: true };
    if (!components?.length && !without?.length && where === undefined && all !== true) {
      throw invalid("this filter has no test; to match every entity, write { all: true }");
    }
    return matchesOf(catalog, target);
  }
  const items = (isArray(target) ? target : [target]).map((item) =>
    isRecord(item) ? item.handle : item,
  );
  const names = items.filter((item) => typeof item === "string" && !isHandle(item));
  if (names.length === 0) {
    return handleList([encoder.list(scalarType("handle"), items, "target")], items.length);
  }
  if (names.length < items.length) throw invalid("a target lists handles or names, not both");
  const texts = names.map((name) => toText(name, "a name"));
  return targets(wire.Target.Strings, names.length, strings(texts));
}

/** For a call that gives one result. */
export function oneTarget(context: Context, target: unknown, call: string): Targets {
  const one = targetsOf(context, target);
  if (one.count !== 1) throw invalid(`${call} takes one entity; for others, use ${call}Many`);
  return one;
}
