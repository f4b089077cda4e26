import type { Context, Plan } from "../commands/plan.js";
import { Catalog } from "../data/catalog.js";
import { canRead } from "../data/rows.js";
import type { Component } from "../data/types.js";
import { Encoder } from "../data/values.js";
import { EcsdError, hasCode } from "../protocol/errors.js";
import { onAbort } from "../protocol/signals.js";
import { listOf } from "../protocol/tables.js";
import * as wire from "../protocol/wire.js";
import { writes, type Answer, type Command } from "../transport/request.js";
import type { RunOptions, Session } from "../transport/session.js";

const MAX_CALLS = 100_000;
/** For a request that keeps meeting migrations. */
const MAX_TRIES = 3;

const DESCRIBE: Command = { action: "Describe", build: (frame) => frame.table(wire.Describe, {}) };

export interface Job<T> {
  /** The batch whose spawns its commands may refer to. */
  readonly batch?: object;
  plan(context: Context): Plan<unknown>[];
  finish(plans: Plan<unknown>[], answers: Answer[]): T;
}

/** A job that has not been sent, since it or one before it needs a newer schema. */
interface Held {
  send(): void;
  reject(error: unknown): void;
  /** How many times the schema had been asked for when the job was made. */
  readonly fetches: number;
}

/** Sends jobs in the order in which they are made, and keeps the catalog new enough for them. */
export class Runner {
  readonly session: Session;
  readonly catalog: Catalog;
  readonly #running = new Set<Promise<unknown>>();
  readonly #held: Held[] = [];
  #fetches = 0;
  #jobs = 0;
  #closing: Promise<void> | undefined;

  constructor(session: Session) {
    this.session = session;
    this.catalog = new Catalog(session.server.world);
  }

  async run<T>(job: Job<T>, options: RunOptions): Promise<T> {
    this.checkOpen();
    if (this.#running.size >= MAX_CALLS) {
      throw new EcsdError("limit_exceeded", `${MAX_CALLS} calls are unanswered; await some first`);
    }
    const running = this.#run(job, options);
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  runOne<T>(plan: (context: Context) => Plan<T>, options: RunOptions): Promise<T> {
    const finish = ([only]: Plan<unknown>[], [answer]: Answer[]) => only.finish(answer) as T;
    return this.run({ plan: (context) => [plan(context)], finish }, options);
  }

  /** Fetches the schema, and gives what `pick` takes from it. */
  describe<T>(pick: (components: Component[]) => T, options: RunOptions): Promise<T> {
    const finish = (answer: Answer) => pick(this.#learn(answer));
    return this.runOne(() => ({ ...DESCRIBE, finish }), options);
  }

  recycle(frames: ReadonlySet<ArrayBuffer>): void {
    if (this.#running.size === 0) this.session.recycle(frames);
  }

  checkOpen(): void {
    if (this.#closing) throw new EcsdError("no_connection", "the connection has been closed");
  }

  close(): Promise<void> {
    return (this.#closing ??= Promise.allSettled(this.#running).then(() => this.session.close()));
  }

  async #run<T>(job: Job<T>, options: RunOptions): Promise<T> {
    const number = ++this.#jobs;
    for (let tries = 1; ; tries++) {
      let plans: Plan<unknown>[] = [];
      let answers: Answer[] | undefined;
      try {
        answers = await this.#inOrder(options.signal, () => {
          const { catalog, session } = this;
          plans = job.plan({ catalog, server: session.server, encoder: new Encoder(job.batch) });
          return session.run(plans, options);
        });
        const tables = answers.flatMap((answer) => answer.tables(wire.Rows));
        if (!tables.every((table) => canRead(table, this.catalog))) {
          // A request that has changed the world must not seem to have failed.
          await this.#fetch(options.signal).catch((error: unknown) => {
            if (!plans.some(writes)) throw error;
          });
        }
        return job.finish(plans, answers);
      } catch (error) {
        if (plans.length > 0 && hasCode(error, "schema_changed", "unknown_component")) {
          this.catalog.forgetNames();
        }
        // Only the caller can say if its values suit a new layout. And a write must not run
        // twice, nor after one that was made later.
        const mayRepeat =
          !plans.some((plan) => plan.hasValues) &&
          (!plans.some(writes) || (!answers && number === this.#jobs));
        if (!hasCode(error, "schema_changed") || !mayRepeat || tries === MAX_TRIES) throw error;
      }
    }
  }

  #inOrder(signal: AbortSignal | undefined, send: () => Promise<Answer[]>): Promise<Answer[]> {
    return new Promise((resolve, reject) => {
      const forgetSignal = onAbort(signal, reject);
      this.#sendOrHold({
        fetches: this.#fetches,
        send() {
          resolve(send());
          forgetSignal();
        },
        reject(error) {
          // eslint-disable-next-line @typescript-eslint/prefer-promise-reject-errors -- as thrown
          reject(error);
          forgetSignal();
        },
      });
    });
  }

  /** What seems wrong may be right by a newer schema, so only a fresh one may refuse it. */
  #sendOrHold(job: Held): void {
    if (this.#held.length === 0) {
      try {
        return job.send();
      } catch (error) {
        const mayBeStale = hasCode(error, "unknown_component", "invalid_argument");
        if (!mayBeStale || job.fetches < this.#fetches) return job.reject(error);
      }
      this.#fetches++;
      this.session
        .run([DESCRIBE])
        .then(([answer]) => {
          this.#learn(answer);
          this.#held.splice(0).forEach((held) => this.#sendOrHold(held));
        })
        .catch((error: unknown) => this.#held.splice(0).forEach((held) => held.reject(error)));
    }
    this.#held.push(job);
  }

  async #fetch(signal?: AbortSignal): Promise<void> {
    this.#learn((await this.session.run([DESCRIBE], { signal }))[0]);
  }

  #learn(answer: Answer): Component[] {
    return this.catalog.replace(
      answer
        .tables(wire.Descriptions)
        .flatMap((table) => listOf(table.componentsLength(), (i) => table.components(i))),
    );
  }
}
