import type { Pieces } from "../protocol/bytes.js";
import { EcsdError, malformed, messageOf, readError } from "../protocol/errors.js";
import type { FramePool } from "../protocol/frame_pool.js";
import { FrameReader, tooLarge } from "../protocol/frame_reader.js";
import * as wire from "../protocol/wire.js";
import { helloFrame, readWelcome, type Claims, type Welcome } from "./greeting.js";
import type { Link, Settings } from "./settings.js";

/**
 * Silence is counted in ticks. A program that has been too busy to read then loses one tick, and
 * not the whole time-out.
 */
const TICKS_PER_TIMEOUT = 4;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Message = wire.Reply | wire.WatchUpdate | wire.LogLines;

export interface ConnectionEvents {
  welcomed(connection: Connection, welcome: Welcome): void;
  /** An error that it throws ends the connection. */
  received?(message: Message): void;
  /** Nothing has moved for the time-out. */
  silent?(connection: Connection): void;
  /** If the server `announced` it, then it has answered every request that it ran. */
  lost?(error: EcsdError, announced: boolean): void;
}

/** One link, as a stream of messages. */
export class Connection {
  /** Until it resolves, an error comes here and not to `lost`. */
  readonly greeted: Promise<void>;
  readonly pool: FramePool;
  readonly #settings: Settings;
  readonly #events: ConnectionEvents;
  readonly #link: Link;
  readonly #timer: ReturnType<typeof setInterval>;
  #greeting: { resolve(): void; reject(error: unknown): void } | undefined;
  #closed = false;
  #quietTicks = 0;
  #unsentBytes = 0;
  /** Of the reply or watch update that is arriving. */
  #receivedBytes = 0;

  constructor(settings: Settings, claims: Claims, events: ConnectionEvents) {
    this.#settings = settings;
    this.#events = events;
    this.greeted = new Promise((resolve, reject) => (this.#greeting = { resolve, reject }));
    const reader = new FrameReader(settings.maxReplyBytes, (message, bytes) => {
      if (!this.#closed) this.#receive(message, bytes);
    });
    this.pool = reader.pool;
    this.#link = settings.dial({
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
  }

  send(frame: Pieces): void {
    if (!this.#closed) this.#link.send(frame);
  }

  restartClock(): void {
    this.#quietTicks = 0;
  }

  /** Reports no loss. */
  close(reason?: unknown): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#timer);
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
    const message = `${what} ${this.#settings.address}: ${messageOf(cause).trim()}`;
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

  #receive(message: wire.Message, bytes: number): void {
    const kind = message.bodyType();
    const body = <T>(table: T) => message.body(table) as T;
    if (kind === wire.Body.Error) return this.fail(readError(body(new wire.Error())), true);
    if (this.#greeting) {
      if (kind !== wire.Body.Welcome) throw malformed("the server did not answer with Welcome");
      const welcome = readWelcome(body(new wire.Welcome()));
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
