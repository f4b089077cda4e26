// Commands that only read, and those that refuse a request unless the world is as expected.

import { readEnum, readScalar } from "../data/descriptions.js";
import type { Entity, Rows } from "../data/rows.js";
import { readValue } from "../data/values.js";
import { decodeText, NO_BYTES, viewOf } from "../protocol/bytes.js";
import { checkOptions, optional, toBool, toCount } from "../protocol/checks.js";
import { listOf } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type {
  AggregateOptions,
  AnySchema,
  Bounds,
  Expectation,
  Filter,
  GetOptions,
  Groups,
  Query,
  Selection,
} from "./arguments.js";
import { Columns } from "./columns.js";
import { entityNames } from "./lists.js";
import { parameters } from "./parameters.js";
import type { Context, Plan } from "./plan.js";
import { explanationIn, rangesOf, rowsIn, select, SELECTION } from "./selection.js";
import { FILTER, filterOf, oneTarget, targetsOf, toExpression } from "./targets.js";

export function getMany(
  context: Context,
  options: GetOptions<AnySchema, string>,
  target: unknown,
): Plan<Rows<AnySchema>> {
  checkOptions(options, "getMany", [...SELECTION, "skip", "dependents"]);
  const targets = targetsOf(context, target);
  const selected = select(context.catalog, options);
  const skip = optional(toBool, options.skip, "skip");
  const dependents = optional(toBool, options.dependents, "dependents");
  return {
    action: "Get",
    count: targets.count,
    // Two parts could have a dependent in common.
    divisible: !dependents,
    needs: dependents ? ["relations"] : [],
    parameters: parameters(context.encoder, targets.params),
    build(frame, span) {
      const selection = selected.build(frame);
      return frame.table(wire.Get, { ...targets.fields(frame, span), selection, skip, dependents });
    },
    finish: (answer) => rowsIn(answer, context, selected.asked, selected),
  };
}

export function get(
  context: Context,
  options: Selection<AnySchema, string>,
  entity: unknown,
): Plan<Entity<AnySchema>> {
  checkOptions(options, "get", SELECTION);
  oneTarget(context, entity, "get");
  const names = context.server.rights?.may.includes("names") ?? true;
  const unless = options.components || options.optional ? {} : { others: true, ttls: true, names };
  const plan = getMany(context, { ...unless, ...options }, entity);
  return { ...plan, finish: (answer) => plan.finish(answer).at(0) };
}

export function query(context: Context, options: Query<AnySchema, string>): Plan<Rows<AnySchema>> {
  const known = [...FILTER, ...SELECTION.slice(1), "orderBy", "offset", "limit", "explain"];
  checkOptions(options, "query", known);
  const selected = select(context.catalog, options);
  // The selection requires its components.
  const filter = filterOf(context.catalog, { ...options, components: [] });
  const fields = {
    orderBy: optional(toExpression, options.orderBy, "orderBy"),
    offset: optional(toCount, options.offset, "offset"),
    limit: optional(toCount, options.limit, "limit"),
    explain: optional(toBool, options.explain, "explain"),
  };
  return {
    action: "Query",
    needs: fields.orderBy || fields.explain ? ["queries"] : [],
    parameters: parameters(context.encoder, options.params),
    build: (frame) =>
      frame.table(wire.Query, {
        ...fields,
        filter: filter(frame),
        selection: selected.build(frame),
      }),
    finish: (answer) => rowsIn(answer, context, selected.asked, selected),
  };
}

export function count(context: Context, options: Filter): Plan<number> {
  checkOptions(options, "count", FILTER);
  const filter = filterOf(context.catalog, options);
  return {
    action: "Query",
    parameters: parameters(context.encoder, options.params),
    build: (frame) => frame.table(wire.Query, { filter: filter(frame) }),
    finish: (answer) => answer.count,
  };
}

/** Gives a function that reads one group's value, or undefined if that is absent. */
function groupValues(column: wire.GroupColumn): (group: number) => unknown {
  const data = column.dataArray() ?? NO_BYTES;
  const [present, offsets] = [column.presentArray(), column.offsetsArray()];
  const enumeration = column.enumeration();
  const type = enumeration ? readEnum(enumeration) : readScalar(column.type());
  return (group) => {
    if (present?.[group] === 0) return undefined;
    if (column.text()) return decodeText(data.subarray(offsets?.[group], offsets?.[group + 1]));
    return readValue(type, viewOf(data), group * type.size);
  };
}

function groupsIn({ table, count: length }: { table: wire.Groups; count: number }): object[] {
  const columns = listOf(table.columnsLength(), (i) => table.columns(i)).map(
    (column) => [column.name() ?? "", groupValues(column)] as const,
  );
  return Array.from({ length }, (_, group) => {
    const values = columns.map(([name, valueOf]) => [name, valueOf(group)] as const);
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  });
}

export function aggregate(
  context: Context,
  options: AggregateOptions<AnySchema>,
  aggregates: string,
): Plan<Groups<object>> {
  checkOptions(options, "aggregate", [...FILTER, "by", "explain"]);
  const filter = filterOf(context.catalog, options);
  const fields = {
    aggregates: toExpression(aggregates, "aggregates"),
    by: optional(toExpression, options.by, "by"),
    explain: optional(toBool, options.explain, "explain"),
  };
  return {
    action: "Aggregate",
    needs: ["queries"],
    parameters: parameters(context.encoder, options.params),
    build: (frame) => frame.table(wire.Aggregate, { ...fields, filter: filter(frame) }),
    finish(answer) {
      const groups = answer.outputs(wire.Groups).flatMap(groupsIn);
      const explanation = explanationIn(answer);
      return explanation ? Object.assign(groups, { explanation }) : groups;
    },
  };
}

export function expect(
  context: Context,
  options: Expectation<AnySchema>,
  target: unknown,
): Plan<void> {
  checkOptions(options, "expect", [...FILTER, "values", "ranges", "name"]);
  const targets = targetsOf(context, target);
  const filter = filterOf(context.catalog, options);
  const columns = new Columns(context, targets.count).of(options.values ?? {});
  const ranges = rangesOf(context.catalog, options.ranges);
  const names = optional((name) => entityNames(name, targets.count), options.name, "name");
  return {
    action: "Expect",
    count: targets.count,
    divisible: true,
    hasValues: columns.length > 0,
    needs: columns.length > 0 || names ? ["expect_values"] : [],
    parameters: parameters(context.encoder, targets.params, options.params),
    build: (frame, span) =>
      frame.table(wire.Expect, {
        ...targets.fields(frame, span),
        filter: filter(frame),
        columns: frame.list(columns.map((column) => column(frame, span))),
        ranges: ranges(frame),
        names: names?.(frame, span),
      }),
    finish() {},
  };
}

export function expectCount(context: Context, options: Filter & Bounds): Plan<void> {
  checkOptions(options, "expectCount", [...FILTER, "atLeast", "atMost"]);
  const filter = filterOf(context.catalog, options);
  const atLeast = optional(toCount, options.atLeast, "atLeast");
  const atMost = optional(toCount, options.atMost, "atMost");
  return {
    action: "ExpectCount",
    parameters: parameters(context.encoder, options.params),
    build: (frame) => frame.table(wire.ExpectCount, { filter: filter(frame), atLeast, atMost }),
    finish() {},
  };
}
