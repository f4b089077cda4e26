import type { EcsdError } from "../protocol/errors.js";
import { onAbort } from "../protocol/signals.js";
import type * as wire from "../protocol/wire.js";
import type { Listener, Session } from "../transport/session.js";

/**
 * What the server sends by itself, as an async iterator. After a lost connection, it starts again
 * when the next item is asked for.
 */
export abstract class Subscription<T> implements AsyncIterableIterator<T> {
  /** @internal The server is sending, on the session's present connection. */
  protected live = false;
  /** @internal */
  protected readonly session: Session;
  readonly #ending = new AbortController();
  readonly #listener: Listener;
  #failure: { error: unknown } | undefined;
  #restarting = false;
  #turn: Promise<unknown> = Promise.resolve();
  readonly #sleepers: (() => void)[] = [];

  /** @internal */
  constructor(session: Session) {
    this.session = session;
    this.#listener = {
      received: (message) => {
        if (this.live) this.receive(message);
      },
      lost: (fault: EcsdError | undefined) => {
        this.live = false;
        if (fault) this.fail(fault);
        else this.wake();
      },
    };
  }

  /** @internal Asks the server to send, and sets `live` with its reply. */
  protected abstract start(): Promise<void>;
  /** @internal */
  protected abstract receive(message: wire.WatchUpdate | wire.LogLines): void;
  /** @internal The next item, if one has come. */
  protected abstract take(): T | undefined;
  /** @internal */
  protected abstract stop(): void;

  /** @internal Aborts once it has ended, for whatever reason. */
  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** @internal */
  async open(signal: AbortSignal | undefined): Promise<this> {
    const forgetSignal = onAbort(signal, (reason) => this.fail(reason));
    this.ended.addEventListener("abort", forgetSignal);
    this.session.listeners.add(this.#listener);
    try {
      await this.start();
      return this;
    } catch (error) {
      this.close();
      throw this.#failure ? this.#failure.error : error;
    }
  }

  async next(): Promise<IteratorResult<T, undefined>> {
    while (!this.ended.aborted) {
      try {
        const value = this.take();
        if (value !== undefined) return { done: false, value };
        if (!this.live) this.#restart();
        await new Promise<void>((resolve) => this.#sleepers.push(resolve));
      } catch (error) {
        this.fail(error);
      }
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
    return { done: true, value: undefined };
  }

  /** Leaving a `for await` loop calls this. */
  return(): Promise<IteratorResult<T, undefined>> {
    this.close();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  /** Ends it, and any loop that is waiting for it. */
  close(): void {
    if (this.ended.aborted) return;
    this.#ending.abort();
    this.session.listeners.delete(this.#listener);
    this.stop();
    this.live = false;
    this.wake();
  }

  /** @internal */
  protected fail(error: unknown): void {
    if (!this.ended.aborted) this.#failure = { error };
    this.close();
  }

  /** @internal */
  protected wake(): void {
    for (const resolve of this.#sleepers.splice(0)) resolve();
  }

  /** @internal Runs once all earlier such work has ended. */
  protected inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }

  #restart(): void {
    if (this.#restarting) return;
    this.#restarting = true;
    void this.inTurn(async () => {
      if (!this.live) await this.start().catch((error: unknown) => this.fail(error));
      this.#restarting = false;
      this.wake();
    });
  }
}
