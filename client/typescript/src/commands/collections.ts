// Commands that edit collections.

import type { Rows } from "../data/rows.js";
import { checkOptions, optional, toBool, toCount, toInteger } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import * as wire from "../protocol/wire.js";
import type { AnySchema, PopOptions, Skip } from "./arguments.js";
import { Columns } from "./columns.js";
import { longs } from "./lists.js";
import { inlineRef, type Context, type Plan } from "./plan.js";
import { rowsIn, toIndex } from "./selection.js";
import { oneTarget, targetsOf } from "./targets.js";
import { write } from "./writes.js";

function subject(context: Context, target: unknown, name: string) {
  const component = context.catalog.find(name);
  if (component.kind !== "collection") throw invalid(`${component.name} is not a collection`);
  const targets = targetsOf(context, target);
  return { component, targets, columns: new Columns(context, targets.count) };
}

export function push(
  context: Context,
  options: Skip & { keep?: number },
  target: unknown,
  name: string,
  elements: unknown,
) {
  checkOptions(options, "push", ["skip", "keep"]);
  const { component, targets, columns } = subject(context, target, name);
  const column = columns.elements(component, elements);
  const keep = optional(toCount, options.keep, "keep");
  const plan = write(context, "Push", targets, options, (frame, span, fields) =>
    frame.table(wire.Push, { ...fields, column: column(frame, span), keep }),
  );
  return { ...plan, hasValues: true };
}

export function popMany(
  context: Context,
  options: PopOptions & Skip,
  target: unknown,
  name: string,
): Plan<Rows<AnySchema>> {
  checkOptions(options, "popMany", ["skip", "count", "newest"]);
  const { component, targets } = subject(context, target, name);
  const count = toInteger(options.count ?? 1, "count", 0, 2 ** 32 - 1);
  const newest = optional(toBool, options.newest, "newest");
  const plan = write(context, "Pop", targets, options, (frame, _, fields) =>
    frame.table(wire.Pop, { ...fields, component: inlineRef(frame, component), count, newest }),
  );
  const asked = new Map([[name, component]]);
  return { ...plan, finish: (answer) => rowsIn(answer, context, asked, {}) };
}

export function pop(
  context: Context,
  options: PopOptions,
  entity: unknown,
  name: string,
): Plan<unknown[]> {
  checkOptions(options, "pop", ["count", "newest"]);
  oneTarget(context, entity, "pop");
  const plan = popMany(context, options, entity, name);
  return { ...plan, finish: (answer) => plan.finish(answer).column(name).at(0) as unknown[] };
}

export function trim(
  context: Context,
  options: Skip,
  target: unknown,
  name: string,
  length: unknown,
) {
  checkOptions(options, "trim", ["skip"]);
  const { component, targets } = subject(context, target, name);
  const all = longs(length, targets.count, "length", toCount);
  return write(context, "Trim", targets, options, (frame, span, fields) => {
    const lengths = all(frame, span);
    return frame.table(wire.Trim, { ...fields, component: inlineRef(frame, component), lengths });
  });
}

export function eraseAt(
  context: Context,
  options: Skip,
  target: unknown,
  name: string,
  index: unknown,
) {
  checkOptions(options, "eraseAt", ["skip"]);
  const { component, targets } = subject(context, target, name);
  const all = longs(index, targets.count, "index", toIndex);
  return write(context, "EraseAt", targets, options, (frame, span, fields) => {
    const indexes = all(frame, span);
    return frame.table(wire.EraseAt, {
      ...fields,
      component: inlineRef(frame, component),
      indexes,
    });
  });
}

export function eraseValue(
  context: Context,
  options: Skip,
  target: unknown,
  name: string,
  element: unknown,
) {
  checkOptions(options, "eraseValue", ["skip"]);
  const { component, targets, columns } = subject(context, target, name);
  const column = columns.element(component, element);
  const plan = write(context, "EraseValue", targets, options, (frame, span, fields) =>
    frame.table(wire.EraseValue, { ...fields, column: column(frame, span) }),
  );
  return { ...plan, hasValues: true };
}

function placing(action: "SetAt" | "Insert", call: string, needs: string[]) {
  return (
    context: Context,
    options: Skip,
    target: unknown,
    name: string,
    index: unknown,
    element: unknown,
  ) => {
    checkOptions(options, call, ["skip"]);
    const { component, targets, columns } = subject(context, target, name);
    const indexes = longs(index, targets.count, "index", toIndex);
    const column = columns.element(component, element);
    const plan = write(context, action, targets, options, (frame, span, fields) => {
      const own = { column: column(frame, span), indexes: indexes(frame, span) };
      return frame.table(wire[action], { ...fields, ...own });
    });
    return { ...plan, needs, hasValues: true };
  };
}

export const setAt = placing("SetAt", "setAt", []);
export const insert = placing("Insert", "insert", ["insert"]);
