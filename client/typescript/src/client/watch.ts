import type {
  AnySchema,
  Filter,
  Many,
  Name,
  One,
  Params,
  Selection,
  Skip,
} from "../commands/arguments.js";
import { parameters } from "../commands/parameters.js";
import type { Context, Plan } from "../commands/plan.js";
import { select, SELECTION, type Selected } from "../commands/selection.js";
import { FILTER, matchesOf, targetsOf, toExpression } from "../commands/targets.js";
import type { Handles } from "../data/handles.js";
import { Encoder } from "../data/values.js";
import {
  checkOptions,
  optional,
  snapshot,
  toBool,
  toCount,
  toMicroseconds,
} from "../protocol/checks.js";
import { hasCode, invalid, readError } from "../protocol/errors.js";
import { FrameBuilder } from "../protocol/frame_builder.js";
import {
  formatPosition,
  inlinePosition,
  parsePosition,
  type Position,
  type WorldPosition,
} from "../protocol/position.js";
import { required } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import type { Command } from "../transport/request.js";
import type { Runner } from "./runner.js";
import { Subscription } from "./subscription.js";
import { readChanges, readRanking, type WatchUpdate } from "./watch_update.js";

export interface WatchOptions<Schema, Sure extends Name<Schema>>
  extends Filter<Schema, Sure>, Selection<Schema, Sure>, Skip {
  /** Follow these, in place of a filter's matches. */
  entities?: One | Many;
  /** With `limit`: follow only the first matches in this order. */
  orderBy?: string;
  limit?: number;
  /** Entities that leave come with their values. */
  lastValues?: boolean;
  /** The least time between updates. */
  intervalMs?: number;
  /** The `position` of the last update that you used, from the same watch in any client. */
  resume?: WorldPosition;
  /** Ends the watch, whose loop then throws the signal's reason. */
  signal?: AbortSignal;
}

const OPTIONS = ["entities", "skip", "orderBy", "limit", "lastValues", "intervalMs", "resume"];
/** No history has it, so a watch that resumes from a position in it starts with a reset. */
const NO_EPOCH = 0n;

/** Updates of a set of entities. Until you take one, the server merges changes into the next. */
export class Watch<Schema = AnySchema, Sure extends keyof Schema = never> extends Subscription<
  WatchUpdate<Schema, Sure>
> {
  readonly #runner: Runner;
  readonly #id: number;
  #options: WatchOptions<AnySchema, string>;
  #selected: Selected | undefined;
  #started = false;
  #position: Position | undefined;
  #ranking: Handles | undefined;
  // Each change of parameters begins a version. These are the newest that may have reached the
  // server, that of the updates now arriving, and that of the update at `#position`.
  #version = 0;
  #arrivingVersion = 0;
  #usedVersion = 0;
  #frames: wire.WatchUpdate[] = [];
  /** The server sends no other until this one has been taken. */
  #update: { frames: wire.WatchUpdate[]; version: number } | undefined;

  /** @internal */
  constructor(runner: Runner, id: number, options: WatchOptions<AnySchema, string>) {
    super(runner.session);
    checkOptions(options, "watch", [...FILTER, ...SELECTION.slice(1), ...OPTIONS]);
    if (options.entities !== undefined && (options.where !== undefined || options.without)) {
      throw invalid("a watch follows either entities, or the matches of where and without");
    }
    this.#runner = runner;
    this.#id = id;
    this.#options = snapshot(options);
    this.#position = options.resume === undefined ? undefined : parsePosition(options.resume);
  }

  /**
   * Replaces all the parameters, and an update brings the difference. After an error, the watch
   * keeps the old ones.
   */
  async setParams(params: Params): Promise<void> {
    const options = { ...this.#options, params: snapshot(params) };
    await this.inTurn(async () => {
      if (this.ended.aborted) throw invalid("this watch has ended");
      const rewatch: Command = {
        action: "Rewatch",
        needs: ["rewatch"],
        parameters: parameters(new Encoder(), options.params),
        build: (frame) => frame.table(wire.Rewatch, { id: this.#id }),
      };
      this.#version++;
      try {
        const onReply = () => this.#adopt(options);
        if (this.live) return void (await this.session.run([rewatch], { once: true, onReply }));
      } catch (error) {
        if (this.live) this.#version--;
        if (this.live || !hasCode(error, "no_connection")) throw error;
      }
      await this.start(options);
    });
  }

  /** @internal */
  protected async start(options = this.#options): Promise<void> {
    const onReply = () => {
      this.#adopt(options);
      this.#frames = [];
      this.#update = undefined;
      this.live = this.#started = true;
    };
    const plan = (context: Context) => this.#plan(context, options);
    await this.#runner.runOne(plan, { signal: this.ended, onReply });
  }

  /** @internal */
  protected receive(message: wire.WatchUpdate | wire.LogLines): void {
    if (!(message instanceof wire.WatchUpdate) || message.id() !== this.#id) return;
    const error = message.error();
    if (error) return this.fail(readError(error));
    this.#frames.push(message);
    if (message.more()) return;
    this.#update = { frames: this.#frames.splice(0), version: this.#arrivingVersion };
    this.wake();
  }

  /** @internal */
  protected take(): WatchUpdate<Schema, Sure> | undefined {
    // The first update of the next connection takes the place of one that is left from the last.
    if (!this.live || !this.#update) return undefined;
    const { frames, version } = this.#update;
    const last = frames[frames.length - 1];
    const selected = required(this.#selected, "reply to a watch");
    const changes = readChanges(frames, this.#runner.catalog, selected, this.#options.lastValues);
    // A program would store an older version's position with the parameters that it has set since.
    const outdated = version !== this.#version;
    const epoch = outdated ? NO_EPOCH : this.session.epoch;
    this.#position = { epoch, sequence: last.sequence() };
    this.#ranking = readRanking(last) ?? this.#ranking;
    this.#usedVersion = version;
    this.#update = undefined;

    const frame = new FrameBuilder();
    const taken = frame.table(wire.Taken, { id: this.#id, updates: 1 });
    this.session.tell(frame.finishFrame(wire.Body.Taken, taken));
    const position = formatPosition(this.#position);
    const update = { ...changes, ranking: this.#ranking, position, outdated };
    return update as unknown as WatchUpdate<Schema, Sure>;
  }

  /** @internal */
  protected stop(): void {
    const build = (frame: FrameBuilder) => frame.table(wire.Unwatch, { id: this.#id });
    // If it fails, the watch has ended with its connection.
    this.session.run([{ action: "Unwatch", build }], { once: true }).catch(() => {});
    this.#frames = [];
    this.#update = undefined;
  }

  #adopt(options: WatchOptions<AnySchema, string>): void {
    this.#options = options;
    this.#arrivingVersion = this.#version;
  }

  #plan(context: Context, options: WatchOptions<AnySchema, string>): Plan<void> {
    const selected = (this.#selected = select(context.catalog, options));
    const targets =
      options.entities === undefined
        ? matchesOf(context.catalog, { ...options, components: [] })
        : targetsOf(context, options.entities);
    // The server cannot know that the rows in use are those of other parameters.
    const resume = this.#usedVersion === this.#version ? this.#position : undefined;
    const fields = {
      id: this.#id,
      // Some of a list may have been despawned since it was first watched.
      skip: this.#started || Boolean(this.#position) || optional(toBool, options.skip, "skip"),
      lastValues: optional(toBool, options.lastValues, "lastValues"),
      intervalUs: optional(toMicroseconds, options.intervalMs, "intervalMs"),
      orderBy: optional(toExpression, options.orderBy, "orderBy"),
      limit: optional(toCount, options.limit, "limit"),
      window: 1,
    };
    return {
      action: "Watch",
      count: targets.count,
      needs: fields.orderBy || fields.limit !== undefined ? ["watch_order"] : [],
      parameters: parameters(context.encoder, options.params),
      build: (frame, span) =>
        frame.table(wire.Watch, {
          ...fields,
          ...targets.fields(frame, span),
          selection: selected.build(frame),
          resume: inlinePosition(frame, resume),
        }),
      finish() {},
    };
  }
}
