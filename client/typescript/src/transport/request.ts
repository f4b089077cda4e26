// Cuts a request into frames, and puts its reply together again.

import type { Offset } from "flatbuffers";

import { byteLength, type Pieces } from "../protocol/bytes.js";
import { EcsdError, readError } from "../protocol/errors.js";
import { FrameBuilder } from "../protocol/frame_builder.js";
import { inlinePosition, type Position } from "../protocol/position.js";
import { listOf, required } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Server } from "./greeting.js";

/** Some of a command's entities: from `from`, up to but not including `to`. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Command {
  readonly action: keyof typeof wire.Action;
  build(frame: FrameBuilder, span: Span): Offset;
  /** How many entities it lists. */
  readonly count?: number;
  /** Commands for parts of that list would together do just what it does. */
  readonly divisible?: boolean;
  readonly parameters?: (frame: FrameBuilder) => Offset | undefined;
  /** The features that the server must have. */
  readonly needs?: readonly string[];
}

const OUTPUTS = {
  [wire.Output.Rows]: wire.Rows,
  [wire.Output.Skipped]: wire.Skipped,
  [wire.Output.Descriptions]: wire.Descriptions,
  [wire.Output.LogLines]: wire.LogLines,
  [wire.Output.Groups]: wire.Groups,
  [wire.Output.Explanation]: wire.Explanation,
};

/** All the results of one command. */
export class Answer {
  /** False for a read in a request that was recalled. */
  answered = false;
  count = 0;
  /** `first` is the index of the first target that the table counts from. */
  readonly #outputs: { table: object; count: number; first: number }[] = [];

  add(result: wire.ResultPart, first: number): void {
    const count = Number(result.count());
    this.answered = true;
    this.count += count;
    const type = (OUTPUTS as Partial<Record<wire.Output, new () => object>>)[result.outputType()];
    if (type) this.#outputs.push({ table: result.output(new type()) as object, count, first });
  }

  outputs<T>(type: new () => T): { table: T; count: number; first: number }[] {
    return this.#outputs.flatMap(({ table, ...rest }) =>
      table instanceof type ? { table, ...rest } : [],
    );
  }

  tables<T>(type: new () => T): T[] {
    return this.outputs(type).map(({ table }) => table);
  }
}

/** What a request says of itself. */
export interface Remarks {
  readonly note?: string;
  readonly journalAll?: boolean;
  readonly notBefore?: Position;
}

interface Piece extends Span {
  readonly index: number;
  readonly command: Command;
}

const READS: readonly Command["action"][] = [
  ...(["Describe", "Get", "Query", "Aggregate", "Expect", "ExpectCount"] as const),
  ...(["ReadLog", "Watch", "Rewatch", "Unwatch"] as const),
];
/** For the flag of a retry. */
const SPARE_BYTES = 64;

export const writes = (command: Command): boolean => !READS.includes(command.action);

/** Commands as they go on the wire. A retry is cut just as the first try was. */
export class Request {
  readonly number: bigint;
  readonly writes: boolean;
  answers: Answer[] = [];
  readonly #commands: readonly Command[];
  readonly #remarks: Remarks;
  readonly #features: string[];
  readonly #frames: { pieces: Piece[]; last: boolean; bytes: Pieces }[] = [];
  readonly #pieces: Piece[];

  constructor(number: bigint, commands: readonly Command[], remarks: Remarks, server: Server) {
    this.number = number;
    this.writes = commands.some(writes);
    this.#commands = commands;
    this.#remarks = remarks;
    const needs = new Set(remarks.journalAll ? ["sampled"] : []);
    if (remarks.notBefore) needs.add("not_before");
    for (const command of commands) {
      command.needs?.forEach((feature) => needs.add(feature));
      if (command.parameters) needs.add("queries");
    }
    this.#features = [...needs];
    const lacking = this.#features.find((feature) => !server.features.includes(feature));
    if (lacking) {
      const message = `the server, ecsd ${server.version}, lacks the feature "${lacking}"`;
      throw new EcsdError("unsupported_feature", message);
    }
    const whole = commands.map((command, index) => ({
      index,
      command,
      from: 0,
      to: command.count ?? 0,
    }));
    this.#fit(whole, true, server.frameBytes - SPARE_BYTES);
    this.#pieces = this.#frames.flatMap((frame) => frame.pieces);
  }

  /** Starts a try, and gives its frames. */
  start(retry: boolean): Pieces[] {
    this.answers = this.#commands.map(() => new Answer());
    return this.#frames.map(({ pieces, last, bytes }) =>
      retry && last ? this.#build(pieces, last, retry) : bytes,
    );
  }

  take(reply: wire.Reply): void {
    for (const result of listOf(reply.resultsLength(), (i) => reply.results(i))) {
      const piece = required(this.#pieces[result.command()], "command for a result");
      this.answers[piece.index].add(result, piece.from);
    }
  }

  refusal(table: wire.Error): EcsdError {
    const error = readError(table);
    error.command = (this.#pieces[table.command()] as Piece | undefined)?.index;
    return error;
  }

  /** A frame is cheap to build, since it only refers to its data. So this halves until one fits. */
  #fit(pieces: Piece[], last: boolean, room: number): void {
    const bytes = this.#build(pieces, last, false);
    if (byteLength(bytes) <= room) return void this.#frames.push({ pieces, last, bytes });
    const halves = pieces.length > 1 ? pieces : halve(pieces[0], byteLength(bytes));
    const middle = halves.length >> 1;
    this.#fit(halves.slice(0, middle), false, room);
    this.#fit(halves.slice(middle), last, room);
  }

  #build(pieces: Piece[], last: boolean, retry: boolean): Pieces {
    const frame = new FrameBuilder();
    const commands = pieces.map((piece) =>
      frame.table(wire.Command, {
        actionType: wire.Action[piece.command.action],
        action: piece.command.build(frame, piece),
        parameters: piece.command.parameters?.(frame),
      }),
    );
    const { note, journalAll } = this.#remarks;
    const notBefore = inlinePosition(frame, this.#remarks.notBefore);
    const request = frame.table(wire.Request, {
      number: this.number,
      commands: frame.list(commands),
      features: frame.list(this.#features.map((feature) => frame.createString(feature))),
      ...(last ? { note, journalAll, notBefore, retry } : { more: true }),
    });
    return frame.finishFrame(wire.Body.Request, request);
  }
}

function halve(piece: Piece | undefined, bytes: number): Piece[] {
  if (piece?.command.divisible && piece.to - piece.from > 1) {
    const middle = Math.floor((piece.from + piece.to) / 2);
    return [
      { ...piece, to: middle },
      { ...piece, from: middle },
    ];
  }
  const error = new EcsdError(
    "limit_exceeded",
    `${piece?.command.action ?? "the note"} has a part of ${bytes} bytes that cannot be cut, ` +
      "and does not fit the server's --max-frame-bytes",
  );
  error.command = piece?.index;
  throw error;
}
