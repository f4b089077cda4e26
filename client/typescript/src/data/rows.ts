import { decodeText, NO_BYTES, viewOf } from "../protocol/bytes.js";
import { noSuch, toInteger } from "../protocol/checks.js";
import { EcsdError, type ErrorCode } from "../protocol/errors.js";
import { listOf, required, structBytes } from "../protocol/tables.js";
import type * as wire from "../protocol/wire.js";
import type { Catalog } from "./catalog.js";
import { Column } from "./column.js";
import { HANDLE_BYTES, Handles, readHandle, type Handle } from "./handles.js";
import { absentSegment, hasUnnamedEnum, readSegment, valueAt, type Segment } from "./segment.js";
import type { Component } from "./types.js";

/** One row, as plain values. */
export interface Entity<Components> {
  handle: Handle;
  /** Absent unless it was read, and null if the entity has none. */
  name?: string | null;
  /** The time that it has left to live, likewise. */
  ttlMs?: number | null;
  components: Components;
}

/** A target that `skip` passed over. */
export interface Skipped {
  /** Null for an unknown name. */
  handle: Handle | null;
  /** Its place among the targets. */
  index: number;
  reason: ErrorCode;
}

/** How a read found its answer. */
export interface Explanation {
  /** Lines for a person. Their wording may change. */
  steps: string[];
  visited: number;
  matched: number;
}

/** The components that a read asked for, by the names that it used. */
export type Asked = ReadonlyMap<string, Component>;

/** What the rows of one table hold, besides their columns. */
export interface Shape {
  readonly names?: boolean;
  readonly ttls?: boolean;
  /** A component that a row lacks has been removed, and reads as null. */
  readonly removals?: boolean;
  /** More properties for an entity. */
  readonly details?: (row: number) => object;
}

export function handlesIn(table: wire.Rows): Uint8Array {
  return structBytes(table.handles(0), table.handlesLength() * HANDLE_BYTES);
}

function columnsIn(table: wire.Rows, catalog: Catalog): [wire.Column, Component | undefined][] {
  return listOf(table.columnsLength(), (i) => table.columns(i)).map((column) => [
    column,
    catalog.withId(required(column.component(), "component for a column").id()),
  ]);
}

/** Whether the catalog is new enough to read these rows. */
export function canRead(table: wire.Rows, catalog: Catalog): boolean {
  return columnsIn(table, catalog).every(
    ([column, component]) =>
      component &&
      (component.enums.length === 0 ||
        !hasUnnamedEnum(component, readSegment(component, column, table.handlesLength()))),
  );
}

/** Rows that arrived together. */
export class Part {
  readonly count: number;
  readonly handles: Uint8Array;
  readonly columns = new Map<string, { component: Component; segment: Segment }>();
  readonly #table: wire.Rows;
  readonly #shape: Shape;

  constructor(table: wire.Rows, catalog: Catalog, asked: Asked, shape: Shape) {
    this.count = table.handlesLength();
    this.handles = handlesIn(table);
    this.#table = table;
    this.#shape = shape;
    for (const [column, component] of columnsIn(table, catalog)) {
      if (!component) throw new EcsdError("schema_changed", "a component changed as it was read");
      const [key] = [...asked].find(([, each]) => each.name === component.name) ?? [];
      const segment = readSegment(component, column, this.count);
      this.columns.set(key ?? component.shortName, { component, segment });
    }
  }

  entity(row: number): Entity<unknown> {
    const { names, ttls, removals, details } = this.#shape;
    const components: [string, unknown][] = [];
    for (const [key, { component, segment }] of this.columns) {
      const value = valueAt(component, segment, row);
      if (value !== undefined || removals) components.push([key, value ?? null]);
    }
    return {
      handle: required(readHandle(viewOf(this.handles), row * HANDLE_BYTES), "handle"),
      ...(names && { name: this.#name(row) }),
      ...(ttls && { ttlMs: this.#ttlMs(row) }),
      ...details?.(row),
      components: Object.fromEntries(components),
    };
  }

  #name(row: number): string | null {
    const names = this.#table.names();
    const [from, to] = [names?.offsets(row) ?? 0, names?.offsets(row + 1) ?? 0];
    return decodeText(names?.dataArray()?.subarray(from, to) ?? NO_BYTES) || null;
  }

  #ttlMs(row: number): number | null {
    const microseconds = this.#table.ttlsUsLength() > 0 ? Number(this.#table.ttlsUs(row)) : -1;
    return microseconds < 0 ? null : microseconds / 1000;
  }
}

/** Many entities. Take columns for speed, or iterate for plain objects. */
export class Rows<Components, Row = Entity<Components>> implements Iterable<Row> {
  readonly [Symbol.toStringTag] = "Rows";
  readonly length: number;
  readonly handles: Handles;
  /** The targets that `skip` passed over. */
  skipped: Skipped[] = [];
  /** Of a query with `explain`. */
  explanation: Explanation | undefined;
  /** @internal The memory that these rows view, if no other result does. */
  frames: ReadonlySet<ArrayBuffer> = new Set();
  readonly #parts: readonly Part[];
  readonly #components: Map<string, Component>;
  readonly #columns = new Map<string, Column>();

  /** @internal */
  constructor(parts: readonly Part[], asked: Asked) {
    this.#parts = parts;
    this.handles = new Handles(parts.map((part) => part.handles));
    this.length = this.handles.length;
    this.#components = new Map(asked);
    for (const part of parts) {
      for (const [key, { component }] of part.columns) this.#components.set(key, component);
    }
  }

  /** The same rows in the parts in which they arrived. No column of a chunk is ever copied. */
  chunks(): Rows<Components, Row>[] {
    return this.#parts.map((part) => new Rows([part], this.#components));
  }

  column<Name extends keyof Components & string>(name: Name): Column<Components[Name]> {
    let column = this.#columns.get(name);
    if (!column) {
      const component = this.#components.get(name);
      if (!component) throw noSuch("this result", "column", name, this.#components.keys());
      const segments = this.#parts.map(
        (part) => part.columns.get(name)?.segment ?? absentSegment(component, part.count),
      );
      this.#columns.set(name, (column = new Column(component, segments)));
    }
    return column as Column<Components[Name]>;
  }

  at(index: number): Row {
    let [row, part] = [toInteger(index, "a row", 0, this.length - 1), 0];
    while (row >= this.#parts[part].count) row -= this.#parts[part++].count;
    return this.#parts[part].entity(row) as Row;
  }

  *[Symbol.iterator](): Iterator<Row> {
    for (const part of this.#parts) {
      for (let row = 0; row < part.count; row++) yield part.entity(row) as Row;
    }
  }
}
