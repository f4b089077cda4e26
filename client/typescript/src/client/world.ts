import type { AnySchema, Name } from "../commands/arguments.js";
import { readLog, type LogLine, type LogOptions } from "../commands/log.js";
import type { Rows } from "../data/rows.js";
import type { Component } from "../data/types.js";
import { optional, snapshot, toRecord } from "../protocol/checks.js";
import { formatPosition, parsePosition, type WorldPosition } from "../protocol/position.js";
import type { Server } from "../transport/greeting.js";
import { Session } from "../transport/session.js";
import { toSettings, type ConnectOptions, type Route } from "../transport/settings.js";
import { Batch } from "./batch.js";
import { splitOptions, toCallOptions, toSignal, type CallOptions } from "./call_options.js";
import { Commands, type Planner } from "./commands.js";
import { LogFollower } from "./log_follower.js";
import { Runner, type Job } from "./runner.js";
import type { Subscription } from "./subscription.js";
import { Watch, type WatchOptions } from "./watch.js";

const NO_COMMANDS: Job<void> = { plan: () => [], finish() {} };

/**
 * A client of one world. Each command is an atomic request. Requests run in the order of the calls,
 * and none waits for the reply to another.
 */
export class World<Schema = AnySchema> extends Commands<Schema, "alone"> {
  readonly #runner: Runner;
  readonly #subscriptions = new Set<Subscription<unknown>>();
  #watches = 0;

  /** @internal */
  constructor(session: Session) {
    super();
    this.#runner = new Runner(session);
  }

  get server(): Server {
    return this.#runner.session.server;
  }

  /** The latest moment that the server has shown this client. */
  get position(): WorldPosition {
    return formatPosition(this.#runner.session.position);
  }

  /**
   * Resolves once a replica has reached a position, such as that of a writer to its leader. Nothing
   * that this client then asks is answered from an earlier moment. It rejects with `behind` if the
   * replica takes too long, and may then be called again.
   */
  async waitFor(position: WorldPosition, options?: CallOptions): Promise<void> {
    const [notBefore, call] = [parsePosition(position), toCallOptions(options, "waitFor")];
    call.signal?.throwIfAborted();
    this.#runner.checkOpen();
    // An older server is refused in the usual way.
    if (this.server.features.includes("not_before") && this.#runner.session.hasSeen(notBefore))
      return;
    await this.#runner.run(NO_COMMANDS, { ...call, notBefore });
  }

  batch(): Batch<Schema> {
    return new Batch(this.#runner);
  }

  /** Every component and template that the token may read. */
  async components(options?: CallOptions): Promise<Component[]> {
    return this.#runner.describe((all) => all, toCallOptions(options, "components"));
  }

  async describe(name: string, options?: CallOptions): Promise<Component> {
    const find = () => this.#runner.catalog.find(name);
    return this.#runner.describe(find, toCallOptions(options, "describe"));
  }

  /** Resolves once the server has accepted the watch. Its first update has all that matches. */
  async watch<Sure extends Name<Schema> = never>(
    options: WatchOptions<Schema, Sure> = {},
  ): Promise<Watch<Schema, Sure>> {
    const { signal, ...own } = toRecord(options, "watch");
    return this.#subscribe(new Watch<Schema, Sure>(this.#runner, ++this.#watches, own), signal);
  }

  /** The lines that the server still has. */
  readLog(options?: LogOptions & CallOptions): Promise<LogLine[]> {
    return this.submit(readLog, options, []) as Promise<LogLine[]>;
  }

  /** The same lines, and then each new one. */
  async followLog(options: LogOptions & { signal?: AbortSignal } = {}): Promise<LogFollower> {
    const { signal, ...own } = toRecord(options, "followLog");
    return this.#subscribe(new LogFollower(this.#runner.session.sibling(), own), signal);
  }

  /**
   * Lets later replies use the memory of rows that you are done with, which speeds up a loop of large
   * reads. Do not use the rows or their arrays afterwards. It does nothing while a call is unanswered.
   */
  recycle(rows: Rows<unknown, unknown>): void {
    this.#runner.recycle(rows.frames);
  }

  async ping(options?: CallOptions): Promise<void> {
    await this.#runner.run(NO_COMMANDS, toCallOptions(options, "ping"));
  }

  /** Ends all watches, waits for the calls that have been made, and disconnects. */
  close(): Promise<void> {
    for (const subscription of this.#subscriptions) subscription.close();
    return this.#runner.close();
  }

  /** @internal */
  protected async submit<Args extends unknown[]>(
    planner: Planner<Args>,
    options: object | undefined,
    args: Args,
  ): Promise<unknown> {
    const [call, own] = splitOptions(options);
    const [ownOptions, ownArgs] = snapshot<[object, Args]>([own, args]);
    return this.#runner.runOne(
      (context) => planner(context, ownOptions as never, ...ownArgs),
      call,
    );
  }

  #subscribe<T extends Subscription<unknown>>(subscription: T, given: unknown): Promise<T> {
    const signal = optional(toSignal, given, "signal");
    signal?.throwIfAborted();
    this.#runner.checkOpen();
    this.#subscriptions.add(subscription);
    subscription.ended.addEventListener("abort", () => this.#subscriptions.delete(subscription));
    return subscription.open(signal);
  }
}

export async function connectBy<Schema>(
  route: Route,
  given: ConnectOptions | string,
): Promise<World<Schema>> {
  const options = typeof given === "string" ? { address: given } : given;
  const settings = toSettings(options, route);
  return new World(await Session.connect(settings, optional(toSignal, options.signal, "signal")));
}
