import { LogCursor, type LogLine, type LogOptions } from "../commands/log.js";
import { hasCode } from "../protocol/errors.js";
import * as wire from "../protocol/wire.js";
import type { Answer } from "../transport/request.js";
import type { Session } from "../transport/session.js";
import { Subscription } from "./subscription.js";

/** With more lines than this untaken, it stops following until they have all been taken. */
const MAX_LINES = 1024;

/** The log as it grows. A connection follows the log only once, so this has its own. */
export class LogFollower extends Subscription<LogLine> {
  readonly #cursor: LogCursor;
  #logId: bigint | undefined;
  #lines: LogLine[] = [];

  /** @internal */
  constructor(session: Session, options: LogOptions) {
    super(session);
    this.#cursor = new LogCursor(options);
  }

  /** @internal */
  protected async start(): Promise<void> {
    const onReply = ([answer]: Answer[]) => {
      this.live = true;
      answer.tables(wire.LogLines).forEach((table) => this.receive(table));
    };
    // After a restart a line's number means another line, so the log's id must be known first.
    await this.session.run([]);
    if (this.session.logId !== (this.#logId ?? this.session.logId)) this.#cursor.rewind();
    this.#logId = this.session.logId;
    try {
      await this.session.run([this.#cursor.command(true)], { once: true, onReply });
    } catch (error) {
      if (!hasCode(error, "no_connection")) throw error;
      await this.start();
    }
  }

  /** @internal */
  protected receive(message: wire.WatchUpdate | wire.LogLines): void {
    if (!(message instanceof wire.LogLines)) return;
    this.#lines = this.#lines.concat(this.#cursor.take(message));
    if (this.live && this.#lines.length > MAX_LINES) {
      // A browser cannot stop reading a socket, so the server is asked to stop sending.
      this.live = false;
      const pause = new LogCursor({ tail: 0 }).command(false);
      this.session.run([pause], { once: true }).catch(() => {});
    }
    this.wake();
  }

  /** @internal */
  protected take(): LogLine | undefined {
    return this.#lines.shift();
  }

  /** @internal */
  protected stop(): void {
    this.session.close();
    this.#lines = [];
  }
}
