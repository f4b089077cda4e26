import { checkOptions, mismatch, optional, toBool, toRecord, toText } from "../protocol/checks.js";

/** What any request takes. */
export interface CallOptions {
  /** Gives up on the call. `AbortSignal.timeout(ms)` makes a time limit. */
  signal?: AbortSignal;
  /** The journal keeps it with what the request changes. */
  note?: string;
  /** Journal what it writes to sampled components too. */
  journalAll?: boolean;
}

export function toSignal(value: unknown, place: string): AbortSignal {
  if (!(value instanceof AbortSignal)) throw mismatch(place, "an AbortSignal", value);
  return value;
}

/** Parts the options of a request from those of its command. */
export function splitOptions(options: unknown = {}): [CallOptions, object] {
  const { signal, note, journalAll, ...own } = toRecord(options, "the options");
  const call = {
    signal: optional(toSignal, signal, "signal"),
    note: optional(toText, note, "note"),
    journalAll: optional(toBool, journalAll, "journalAll"),
  };
  return [call, own];
}

export function toCallOptions(options: unknown, call: string): CallOptions {
  checkOptions(options ?? {}, call, ["signal", "note", "journalAll"]);
  return splitOptions(options)[0];
}
