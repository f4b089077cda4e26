import type { Pieces } from "../protocol/bytes.js";
import { EcsdError, malformed, messageOf, readError } from "../protocol/errors.js";
import type { FramePool } from "../protocol/frame_pool.js";
import { FrameReader, tooLarge } from "../protocol/frame_reader.js";
import * as wire from "../protocol/wire.js";
import type { Address } from "./address.js";
import { helloFrame, readWelcome, type Claims, type Welcome } from "./greeting.js";
import type { Link, Settings } from "./settings.js";

/**
 * Silence is counted in ticks. A program that has been too busy to read then loses one tick, and
 * not the whole time-out.
 */
const TICKS_PER_TIMEOUT = 4;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** How long a cluster's leader is silent before the client looks into it. */
const QUIET_MS = 1000;

export type Message = wire.Reply | wire.WatchUpdate | wire.LogLines;

export interface ConnectionEvents {
  welcomed(connection: Connection, welcome: Welcome): void;
  /** An error that it throws ends the connection. */
  received?(message: Message): void;
  /** Nothing has moved for the time-out. */
  silent?(connection: Connection): void;
  /** Nothing has moved for a moment, and there are other addresses. */
  quiet?(connection: Connection): void;
  /** If the server `announced` it, then it has answered every request that it ran. */
  lost?(error: EcsdError, announced: boolean): void;
}

/** Where to connect. There is a time limit for the greeting if other addresses could be tried. */
export interface Destination {
  readonly address: Address;
  readonly limitMs: number | undefined;
}

/** One link, as a stream of messages. */
export class Connection {
  /** Until it resolves, an error comes here and not to `lost`. */
  readonly greeted: Promise<void>;
  readonly pool: FramePool;
  readonly address: Address;
  readonly #settings: Settings;
  readonly #events: ConnectionEvents;
  readonly #link: Link;
  readonly #timer: ReturnType<typeof setInterval>;
  /** Only if there are other addresses. */
  readonly #watch: ReturnType<typeof setInterval> | undefined;
  #movedAt = performance.now();
  #greeting: { resolve(): void; reject(error: unknown): void } | undefined;
  #closed = false;
  #quietTicks = 0;
  #unsentBytes = 0;
  /** Of the reply or watch update that is arriving. */
  #receivedBytes = 0;

  constructor(
    settings: Settings,
    { address, limitMs }: Destination,
    claims: Claims,
    events: ConnectionEvents,
  ) {
    this.address = address;
    this.#settings = settings;
    this.#events = events;
    this.greeted = new Promise((resolve, reject) => (this.#greeting = { resolve, reject }));
    const reader = new FrameReader(settings.maxReplyBytes, (message, bytes) => {
      if (!this.#closed) this.#receive(message, bytes);
    });
    this.pool = reader.pool;
    this.#link = settings.dial(address, {
      opened: () => this.send(helloFrame(settings, claims)),
      space: () => reader.space(),
      received: (bytes) => {
        this.restartClock();
        try {
          if (!this.#closed) reader.push(bytes);
        } catch (cause) {
          this.fail(cause instanceof EcsdError ? cause : malformed(messageOf(cause)));
        }
      },
      closed: (cause) => this.fail(cause instanceof EcsdError ? cause : this.#loss(cause)),
    });
    const tickMs = Math.min(settings.timeoutMs / TICKS_PER_TIMEOUT, LONGEST_TIMER_MS);
    this.#timer = setInterval(() => this.#tick(), tickMs);
    if (limitMs) this.#watch = setInterval(() => this.#mindSilence(limitMs), QUIET_MS / 4);
  }

  send(frame: Pieces): void {
    if (!this.#closed) this.#link.send(frame);
  }

  restartClock(): void {
    this.#quietTicks = 0;
    if (this.#watch) this.#movedAt = performance.now();
  }

  /** Reports no loss. */
  close(reason?: unknown): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#timer);
    clearInterval(this.#watch);
    this.#link.close();
    this.#greeting?.reject(reason);
  }

  fail(error: EcsdError, announced = false): void {
    if (this.#closed) return;
    this.close(error);
    if (!this.#greeting) this.#events.lost?.(error, announced);
  }

  timeOut(): void {
    this.fail(this.#loss(`the server was silent for ${this.#settings.timeoutMs} ms`));
  }

  #loss(cause: unknown): EcsdError {
    const what = this.#greeting ? "cannot connect to" : "lost the connection to";
    const message = `${what} ${this.address.text}: ${messageOf(cause).trim()}`;
    return new EcsdError("no_connection", message, { cause });
  }

  #tick(): void {
    const unsentBytes = this.#link.unsentBytes();
    if (unsentBytes < this.#unsentBytes) this.restartClock();
    this.#unsentBytes = unsentBytes;
    // The first tick comes after only a part of its time.
    if (++this.#quietTicks <= TICKS_PER_TIMEOUT) return;
    this.restartClock();
    if (this.#greeting) this.timeOut();
    else this.#events.silent?.(this);
  }

  #mindSilence(limitMs: number): void {
    const now = performance.now();
    if (now - this.#movedAt < (this.#greeting ? limitMs : QUIET_MS)) return;
    this.#movedAt = now;
    if (this.#greeting) this.fail(this.#loss("it did not answer in time"));
    else this.#events.quiet?.(this);
  }

  #receive(message: wire.Message, bytes: number): void {
    const kind = message.bodyType();
    const body = <T>(table: T) => message.body(table) as T;
    if (kind === wire.Body.Error) {
      const error = readError(body(new wire.Error()));
      if (!this.#greeting) this.#settings.roster.heed(error.leader, this.address);
      return this.fail(error, true);
    }
    if (this.#greeting) {
      if (kind !== wire.Body.Welcome) throw malformed("the server did not answer with Welcome");
      const welcome = readWelcome(body(new wire.Welcome()));
      if (this.#watch && welcome.server.leader) {
        throw this.#loss("it is a replica; to read from it, give its address alone");
      }
      this.#greeting.resolve();
      this.#greeting = undefined;
      return this.#events.welcomed(this, welcome);
    }
    if (kind === wire.Body.LogLines) return this.#events.received?.(body(new wire.LogLines()));
    if (kind !== wire.Body.Reply && kind !== wire.Body.WatchUpdate) {
      throw malformed("the server sent a kind of message that was not asked for");
    }
    const table = body(kind === wire.Body.Reply ? new wire.Reply() : new wire.WatchUpdate());
    const { maxReplyBytes } = this.#settings;
    if ((this.#receivedBytes += bytes) > maxReplyBytes) throw tooLarge(maxReplyBytes);
    if (!table.more()) this.#receivedBytes = 0;
    this.#events.received?.(table);
  }
}
