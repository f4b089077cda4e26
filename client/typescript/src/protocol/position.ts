import { invalid } from "./errors.js";
import type { FrameBuilder, Inline } from "./frame_builder.js";
import * as wire from "./wire.js";

/** A moment in a world's history, as `ecsctl watch` prints it: `5c1e07a2b94d6f38:812`. */
export type WorldPosition = string;

export interface Position {
  readonly epoch: bigint;
  readonly sequence: bigint;
}

export function formatPosition({ epoch, sequence }: Position): WorldPosition {
  return `${epoch.toString(16).padStart(16, "0")}:${sequence}`;
}

export function parsePosition(text: WorldPosition): Position {
  const match = /^([0-9a-f]{16}):([0-9]{1,20})$/i.exec(text);
  if (!match || BigInt(match[2]) >= 2n ** 64n) {
    throw invalid(`"${text}" is not a position, such as 5c1e07a2b94d6f38:812`);
  }
  return { epoch: BigInt(`0x${match[1]}`), sequence: BigInt(match[2]) };
}

export function inlinePosition(frame: FrameBuilder, position?: Position): Inline | undefined {
  return position && (() => wire.Position.createPosition(frame, position.epoch, position.sequence));
}
