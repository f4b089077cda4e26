// Commands that change entities.

import type { Offset } from "flatbuffers";

import { Handles, type Handle } from "../data/handles.js";
import { handlesIn } from "../data/rows.js";
import { checkOptions, optional, toBool, toInteger, toMicroseconds } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import type { FrameBuilder } from "../protocol/frame_builder.js";
import * as wire from "../protocol/wire.js";
import type { Command, Span } from "../transport/request.js";
import type { Applied, Params, Skip, SpawnOptions } from "./arguments.js";
import { Columns } from "./columns.js";
import { entityNames, longs } from "./lists.js";
import { isList, parameters } from "./parameters.js";
import { buildRefs, inlineRef, skippedIn, type Context, type Plan } from "./plan.js";
import { findAll, targetsOf, toExpression, type Targets } from "./targets.js";

type TargetFields = ReturnType<Targets["fields"]> & Skip;

/** What every write to targets has in common. */
export function write(
  context: Context,
  action: Command["action"],
  targets: Targets,
  options: Skip & { params?: Params },
  build: (frame: FrameBuilder, span: Span, fields: TargetFields) => Offset,
): Plan<Applied> {
  const skip = optional(toBool, options.skip, "skip");
  return {
    action,
    count: targets.count,
    divisible: true,
    parameters: parameters(context.encoder, targets.params, options.params),
    build: (frame, span) => build(frame, span, { ...targets.fields(frame, span), skip }),
    finish: (answer) => ({ count: answer.count, skipped: skippedIn(answer) }),
  };
}

const toTtl = (value: unknown, place: string) =>
  value === null ? -1n : toMicroseconds(value, place);

const toSpawnCount = (count: unknown) => toInteger(count, "count", 0, 2 ** 32 - 1);

export function spawnMany(
  context: Context,
  options: SpawnOptions,
  count: number,
  values: unknown,
): Plan<Handles> {
  checkOptions(options, "spawn", ["template", "name", "ttlMs"]);
  const template = optional((name) => context.catalog.find(name as string), options.template, "");
  const columns = new Columns(context, toSpawnCount(count)).of(values, { template });
  const names = optional((name) => entityNames(name, count), options.name, "name");
  const ttls = optional((ttl, place) => longs(ttl, count, place, toTtl), options.ttlMs, "ttlMs");
  return {
    action: "Spawn",
    count,
    divisible: true,
    hasValues: columns.length > 0,
    build: (frame, span) =>
      frame.table(wire.Spawn, {
        count: span.to - span.from,
        columns: frame.list(columns.map((column) => column(frame, span))),
        names: names?.(frame, span),
        fromTemplate: template && inlineRef(frame, template),
        ttlsUs: ttls?.(frame, span),
      }),
    finish: (answer) => new Handles(answer.tables(wire.Rows).map(handlesIn)),
  };
}

export function spawn(context: Context, options: SpawnOptions, values: unknown): Plan<Handle> {
  const plan = spawnMany(context, options, 1, values);
  return { ...plan, finish: (answer) => plan.finish(answer).at(0) };
}

export function set(context: Context, options: Skip, target: unknown, values: unknown) {
  checkOptions(options, "set", ["skip"]);
  const targets = targetsOf(context, target);
  const all = new Columns(context, targets.count).of(values);
  const plan = write(context, "Set", targets, options, (frame, span, fields) =>
    frame.table(wire.Set, { ...fields, columns: frame.list(all.map((each) => each(frame, span))) }),
  );
  return { ...plan, hasValues: true };
}

export function update(
  context: Context,
  options: Skip & { params?: Params },
  target: unknown,
  text: string,
) {
  checkOptions(options, "update", ["skip", "params"]);
  const assignments = toExpression(text, "assignments");
  const plan = write(context, "Update", targetsOf(context, target), options, (frame, _, fields) =>
    frame.table(wire.Update, { ...fields, assignments }),
  );
  // A later part would see what an earlier one changed, or would take the wrong values of a list.
  const readsOthers = /->|\b(nearest|under)\s*\(/i.test(assignments);
  return { ...plan, divisible: !readsOthers && !Object.values(options.params ?? {}).some(isList) };
}

export function remove(context: Context, options: Skip, target: unknown, names: unknown) {
  checkOptions(options, "remove", ["skip"]);
  const components = findAll(
    context.catalog,
    typeof names === "string" ? [names] : names,
    "remove",
  );
  if (components.length === 0) throw invalid("remove is given no component");
  return write(context, "Remove", targetsOf(context, target), options, (frame, _, fields) =>
    frame.table(wire.Remove, { ...fields, components: buildRefs(frame, components) }),
  );
}

export function despawn(context: Context, options: Skip, target: unknown) {
  checkOptions(options, "despawn", ["skip"]);
  const plan = write(context, "Despawn", targetsOf(context, target), options, (frame, _, fields) =>
    frame.table(wire.Despawn, fields),
  );
  // A later part could list what an earlier one has despawned, itself or by a cascade.
  return { ...plan, divisible: options.skip };
}

export function rename(context: Context, options: Skip, target: unknown, name: unknown) {
  checkOptions(options, "rename", ["skip"]);
  const targets = targetsOf(context, target);
  const names = entityNames(name, targets.count);
  const plan = write(context, "Rename", targets, options, (frame, span, fields) =>
    frame.table(wire.Rename, { ...fields, names: names(frame, span) }),
  );
  // Targets in different parts could not swap their names.
  return { ...plan, divisible: false };
}

export function setTtl(context: Context, options: Skip, target: unknown, ttlMs: unknown) {
  checkOptions(options, "setTtl", ["skip"]);
  const targets = targetsOf(context, target);
  const ttls = longs(ttlMs, targets.count, "ttlMs", toTtl);
  return write(context, "SetTtl", targets, options, (frame, span, fields) =>
    frame.table(wire.SetTtl, { ...fields, ttlsUs: ttls(frame, span) }),
  );
}
