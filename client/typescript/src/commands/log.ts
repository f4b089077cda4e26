import { checkOptions, noSuch, optional, toCount, toText } from "../protocol/checks.js";
import { listOf } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Command } from "../transport/request.js";
import type { LogLevel } from "./arguments.js";
import type { Context, Plan } from "./plan.js";

export interface LogOptions {
  /** The least level to read. */
  level?: LogLevel;
  /** Only this many of the newest lines. */
  tail?: number;
  /** The number of the first line wanted. */
  first?: number;
}

export interface LogLine {
  /** Lines are numbered from 1 each time that the server starts. */
  number: number;
  time: Date;
  level: LogLevel;
  source: string;
  text: string;
  /** How many lines, of any level, were overwritten just before this one. */
  missed: number;
}

/** In the protocol's order. */
const LEVELS: readonly LogLevel[] = ["debug", "info", "warn", "error"];

function toLevel(level: LogLevel): wire.LogLevel {
  if (!LEVELS.includes(level)) throw noSuch("the log", "level", level, LEVELS);
  return LEVELS.indexOf(level);
}

/** A place in the log, which moves on with the lines that it is given. */
export class LogCursor {
  readonly #level: wire.LogLevel;
  #first: bigint | undefined;
  #tail: bigint | undefined;
  #missed = 0;

  constructor(options: LogOptions) {
    checkOptions(options, "reading the log", ["level", "tail", "first"]);
    this.#level = toLevel(options.level ?? "debug");
    this.#first = optional(toCount, options.first, "first");
    this.#tail = optional(toCount, options.tail, "tail");
  }

  command(follow: boolean): Command {
    const fields = { first: this.#first, tail: this.#tail, level: this.#level, follow };
    return { action: "ReadLog", build: (frame) => frame.table(wire.ReadLog, fields) };
  }

  take(table: wire.LogLines): LogLine[] {
    const missed = this.#missed + Number(table.missed());
    const lines = listOf(table.linesLength(), (i) => table.lines(i)).map((line, i) => ({
      number: Number(line.number()),
      time: new Date(Number(line.timeUs() / 1000n)),
      level: LEVELS.at(line.level()) ?? "error",
      source: line.source() ?? "",
      text: line.text() ?? "",
      missed: i === 0 ? missed : 0,
    }));
    this.#first = table.next();
    this.#tail = undefined;
    this.#missed = lines.length > 0 ? 0 : missed;
    return lines;
  }

  /** For a server that has restarted. */
  rewind(): void {
    this.#first = 1n;
  }
}

export function readLog(_: Context, options: LogOptions): Plan<LogLine[]> {
  const cursor = new LogCursor(options);
  return {
    ...cursor.command(false),
    finish: (answer) => answer.tables(wire.LogLines).flatMap((table) => cursor.take(table)),
  };
}

export function writeLog(_: Context, options: { level?: LogLevel }, text: string): Plan<boolean> {
  checkOptions(options, "writeLog", ["level"]);
  const fields = { level: toLevel(options.level ?? "info"), text: toText(text, "writeLog") };
  return {
    action: "WriteLog",
    build: (frame) => frame.table(wire.WriteLog, fields),
    finish: (answer) => answer.count > 0,
  };
}
