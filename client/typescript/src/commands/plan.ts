import type { Offset } from "flatbuffers";

import type { Catalog } from "../data/catalog.js";
import { HANDLE_BYTES, readHandle } from "../data/handles.js";
import type { Skipped } from "../data/rows.js";
import type { Component } from "../data/types.js";
import type { Encoder } from "../data/values.js";
import { bytesOf, viewOf } from "../protocol/bytes.js";
import { readCode } from "../protocol/errors.js";
import type { FrameBuilder, Inline } from "../protocol/frame_builder.js";
import { listOf, structBytes } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Server } from "../transport/greeting.js";
import type { Answer, Command } from "../transport/request.js";

/** What a call's arguments are turned into a command with. */
export interface Context {
  readonly catalog: Catalog;
  readonly encoder: Encoder;
  readonly server: Server;
}

/** A command whose arguments have been checked, and which knows how to read its answer. */
export interface Plan<T> extends Command {
  finish(answer: Answer): T;
  /** It has values that were meant for today's layouts, so it must not outlive a migration. */
  readonly hasValues?: boolean;
}

export function inlineRef(frame: FrameBuilder, { id, revision }: Component): Inline {
  return () => wire.ComponentRef.createComponentRef(frame, id, revision);
}

export function buildRefs(
  frame: FrameBuilder,
  components: readonly Component[],
): Offset | undefined {
  if (components.length === 0) return undefined;
  const refs = Uint32Array.from(components.flatMap(({ id, revision }) => [id, revision]));
  return frame.attach([bytesOf(refs)], wire.ComponentRef.sizeOf());
}

export function skippedIn(answer: Answer): Skipped[] {
  return answer.outputs(wire.Skipped).flatMap(({ table, first }) =>
    listOf(table.targetsLength(), (i) => table.targets(i)).map((skip) => ({
      handle: readHandle(viewOf(structBytes(skip.handle(), HANDLE_BYTES)), 0),
      index: first + skip.index(),
      reason: readCode(skip.code()),
    })),
  );
}
