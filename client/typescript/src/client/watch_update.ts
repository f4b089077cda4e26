import type { AnySchema, Having } from "../commands/arguments.js";
import type { Selected } from "../commands/selection.js";
import type { Catalog } from "../data/catalog.js";
import { HANDLE_BYTES, Handles, readHandle, type Handle } from "../data/handles.js";
import { Part, Rows, type Entity, type Shape } from "../data/rows.js";
import { viewOf } from "../protocol/bytes.js";
import { snakeCase } from "../protocol/errors.js";
import type { WorldPosition } from "../protocol/position.js";
import { listOf, nameIn, required, structBytes } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";

/** An entity that has left a watch. It has components only with `lastValues`. */
export interface Departure<Schema> extends Entity<Partial<Schema>> {
  reason: "despawned" | "expired" | "unmatched";
  /** If it went in a cascade: the entity that it pointed at. */
  cascadeFrom?: Handle;
}

/** What takes a watch from its last update to `position`. Apply the members in their order. */
export interface WatchUpdate<Schema = AnySchema, Sure extends keyof Schema = never> {
  /** Forget every entity that the watch has reported. */
  readonly reset: boolean;
  readonly removed: Rows<Partial<Schema>, Departure<Schema>>;
  readonly added: Rows<Having<Schema, Sure>>;
  /** Each entity has only what changed, and null for a component that it has lost. */
  readonly changed: Rows<{ [N in keyof Schema]?: Schema[N] | null }>;
  /** With `orderBy`: all of the watch's entities, in order. */
  readonly ranking: Handles | undefined;
  /** Give it as `resume` to go on from here, with the same options and parameters. */
  readonly position: WorldPosition;
  /** Its parameters have since been replaced, so resuming from its position gives a reset. */
  readonly outdated: boolean;
}

function departures(part: wire.WatchPart, reason: string, names: boolean | undefined): Shape {
  const causes = viewOf(structBytes(part.cascadeFrom(0), part.cascadeFromLength() * HANDLE_BYTES));
  return {
    names,
    details(row) {
      const cause = causes.byteLength > 0 && readHandle(causes, row * HANDLE_BYTES);
      return cause ? { reason, cascadeFrom: cause } : { reason };
    },
  };
}

export function readChanges(
  frames: readonly wire.WatchUpdate[],
  catalog: Catalog,
  selected: Selected,
  lastValues: boolean | undefined,
): Pick<WatchUpdate, "reset" | "removed" | "added" | "changed"> {
  const { asked } = selected;
  const [removed, added, changed]: Part[][] = [[], [], []];
  for (const frame of frames) {
    catalog.learn(listOf(frame.descriptionsLength(), (i) => frame.descriptions(i)));
    for (const part of listOf(frame.partsLength(), (i) => frame.parts(i))) {
      const event = snakeCase(nameIn(wire.WatchEvent, part.event(), "watch event"));
      const read = (shape: Shape) => new Part(required(part.rows(), "rows"), catalog, asked, shape);
      if (event === "entered") {
        added.push(read(selected));
      } else if (event === "changed") {
        changed.push(read({ names: part.names(), ttls: part.ttls(), removals: true }));
      } else {
        removed.push(read(departures(part, event, lastValues && selected.names)));
      }
    }
  }
  return {
    reset: frames[0].reset(),
    removed: new Rows(removed, asked),
    added: new Rows(added, asked),
    changed: new Rows(changed, asked),
  };
}

/** Undefined if it is as it was. */
export function readRanking(last: wire.WatchUpdate): Handles | undefined {
  const first = last.ranking(0);
  return first ? new Handles([structBytes(first, last.rankingLength() * HANDLE_BYTES)]) : undefined;
}
