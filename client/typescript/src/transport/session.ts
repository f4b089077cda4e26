import type { Pieces } from "../protocol/bytes.js";
import { EcsdError, hasCode, malformed, messageOf } from "../protocol/errors.js";
import type { Position } from "../protocol/position.js";
import { onAbort } from "../protocol/signals.js";
import * as wire from "../protocol/wire.js";
import { Connection, type ConnectionEvents, type Destination, type Message } from "./connection.js";
import { randomId, type Claims, type Server, type Welcome } from "./greeting.js";
import { Request, type Answer, type Command, type Remarks } from "./request.js";
import { mayPass, type Attempt } from "./roster.js";
import type { Settings } from "./settings.js";

/** Fewer than the changes that a server remembers of each client, so that each can be recalled. */
const MAX_SENT = 1024;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 500;

/** After these, another connection may do better. */
const isLoss = (error: unknown) => hasCode(error, "no_connection", "shutting_down", "timed_out");
/** After these, the client must not carry on by itself. */
const isFinal = (error: unknown) => hasCode(error, "wrong_world", "history_lost", "superseded");

export interface RunOptions extends Remarks {
  readonly signal?: AbortSignal;
  /** It means nothing on another connection, and so fails with this one. */
  readonly once?: boolean;
  /** Hears of success before any later message is read. */
  readonly onReply?: (answers: Answer[]) => void;
}

/** Takes the messages that are not replies. */
export interface Listener {
  received(message: wire.WatchUpdate | wire.LogLines): void;
  /** With a `fault`, starting again would not help. */
  lost(fault: EcsdError | undefined): void;
}

interface Call {
  readonly request: Request;
  readonly options: RunOptions;
  resolve(answers: Answer[]): void;
  reject(error: unknown): void;
  /** An aborted call keeps its place, so that its reply is expected. */
  settled: boolean;
  /** While it may have run: the position that had been seen when it was first sent. */
  sentAt?: Position;
  isRetry?: boolean;
  /** From the first loss that it meets. */
  deadline?: number;
  silences: number;
}

/** A client's conversation with one world, over as many connections as it takes. */
export class Session {
  readonly listeners = new Set<Listener>();
  /** The latest moment that the server has shown. */
  position: Position;
  #welcome: Welcome;
  readonly #settings: Settings;
  readonly #id: string;
  #number = 0n;
  #connection: Connection | undefined;
  readonly #opening = new Set<Connection>();
  #isAskingOthers = false;
  #reconnecting = false;
  #ended: EcsdError | undefined;
  #sent: Call[] = [];
  #unsent: Call[] = [];

  private constructor(settings: Settings, id: string, welcome: Welcome) {
    this.#settings = settings;
    this.#id = id;
    this.#welcome = welcome;
    this.position = welcome.position;
  }

  static async connect(settings: Settings, signal?: AbortSignal): Promise<Session> {
    signal?.throwIfAborted();
    const id = randomId(settings);
    let session!: Session;
    const events: ConnectionEvents = {
      welcomed(connection, welcome) {
        session = new Session(settings, id, welcome);
        session.#connection = connection;
        Object.assign(events, session.#events());
      },
    };
    const attempt: Attempt<Session> = async (address, limitMs) => {
      signal?.throwIfAborted();
      const first = new Connection(settings, { address, limitMs }, { id }, events);
      await first.greeted.finally(onAbort(signal, (reason) => first.close(reason)));
      return session;
    };
    return settings.roster.find(attempt, performance.now() + settings.reconnectTimeoutMs);
  }

  /** Another client of the same world. It connects when it is used. */
  sibling(): Session {
    const session = new Session(this.#settings, randomId(this.#settings), this.#welcome);
    session.#ended = this.#ended;
    return session;
  }

  get server(): Server {
    return this.#welcome.server;
  }

  get epoch(): bigint {
    return this.#welcome.position.epoch;
  }

  get logId(): bigint {
    return this.#welcome.logId;
  }

  /** Whether the server has shown this position. Each later connection is held to it. */
  hasSeen({ epoch, sequence }: Position): boolean {
    return !this.#ended && epoch === this.position.epoch && sequence <= this.position.sequence;
  }

  /** Runs a request exactly once, or rejects with an error that says if it may have run. */
  run(commands: readonly Command[], options: RunOptions = {}): Promise<Answer[]> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw new EcsdError(this.#ended.code, this.#ended.message);
      if (options.once && !this.#connection)
        throw new EcsdError("no_connection", "the connection is lost");
      const request = new Request(++this.#number, commands, options, this.server);
      const forgetSignal = onAbort(options.signal, (reason) => this.#fail(call, reason));
      const settle =
        <T>(how: (outcome: T) => void) =>
        (outcome: T) => {
          call.settled = true;
          forgetSignal();
          how(outcome);
        };
      const call: Call = {
        request,
        options,
        resolve: settle(resolve),
        reject: settle(reject),
        settled: false,
        silences: 0,
      };
      this.#unsent.push(call);
      this.#pump();
    });
  }

  /** Sends a message that has no reply, and that means nothing on another connection. */
  tell(frame: Pieces): void {
    this.#connection?.send(frame);
  }

  /** Takes back the memory of a reply, unless a request may be sending from it. */
  recycle(frames: ReadonlySet<ArrayBuffer>): void {
    if (this.#sent.length + this.#unsent.length === 0) this.#connection?.pool.give(frames);
  }

  close(): void {
    this.#end(new EcsdError("no_connection", "the connection has been closed"));
  }

  #events(): ConnectionEvents {
    return {
      welcomed: (connection, welcome) => {
        [this.#connection, this.#welcome] = [connection, welcome];
        this.#pump();
      },
      received: (message) => this.#receive(message),
      silent: (connection) => this.#onSilence(connection),
      quiet: (connection) => void this.#onQuiet(connection),
      lost: (error, announced) => this.#lose(error, announced),
    };
  }

  #pump(): void {
    const connection = this.#connection;
    if (!connection) {
      if (this.#unsent.length > 0 && !this.#reconnecting) void this.#reconnect();
      return;
    }
    if (this.#sent.length === 0) connection.restartClock();
    while (this.#unsent.length > 0 && this.#sent.length <= MAX_SENT / 2) {
      for (const call of this.#unsent.splice(0, MAX_SENT / 2)) {
        if (call.settled) continue;
        call.isRetry = call.sentAt !== undefined;
        call.sentAt ??= this.position;
        this.#sent.push(call);
        for (const frame of call.request.start(call.isRetry)) connection.send(frame);
      }
    }
  }

  #receive(message: Message): void {
    if (!(message instanceof wire.Reply)) {
      if (message instanceof wire.WatchUpdate && !message.error()) this.#saw(message.sequence());
      for (const listener of this.listeners) listener.received(message);
      return;
    }
    const call = this.#sent.at(0);
    if (call?.request.number !== message.number()) {
      throw malformed(`the server answered request ${message.number()} out of turn`);
    }
    const refusal = message.error();
    if (refusal) {
      const error = call.request.refusal(refusal);
      const lookedUp =
        error.command !== undefined || hasCode(error, "not_applied", "too_few_copies");
      if (call.isRetry && !lookedUp) this.#fail(call, error);
      else call.reject(error);
    } else {
      call.request.take(message);
      if (message.more()) return;
      this.#saw(message.sequence());
      if (!call.settled) call.options.onReply?.(call.request.answers);
      call.resolve(call.request.answers);
    }
    this.#sent.shift();
    this.#pump();
  }

  #saw(sequence: bigint): void {
    // A recalled reply shows a moment that may be past.
    const isPast = sequence < this.position.sequence && !this.server.features.includes("replay");
    this.position = { epoch: this.epoch, sequence: isPast ? this.position.sequence : sequence };
  }

  #onSilence(connection: Connection): void {
    const call = this.#sent.at(0);
    if (call) {
      call.silences++;
      connection.timeOut();
    } else {
      this.#ping();
    }
  }

  async #onQuiet(connection: Connection): Promise<void> {
    if (this.#sent.length === 0) return this.#ping();
    if (this.#isAskingOthers) return;
    this.#isAskingOthers = true;
    const other = await this.#settings.roster
      .askOthers(connection.address, (address, limitMs) => this.#look({ address, limitMs }))
      .catch(() => undefined);
    this.#isAskingOthers = false;
    if (other && other.position.epoch !== this.epoch) {
      const message = "the server is silent, and another member leads";
      connection.fail(new EcsdError("no_connection", message));
    }
  }

  /** A watcher only reads, and so would never notice a host that has vanished. */
  #ping(): void {
    if (this.listeners.size > 0) this.run([], { once: true }).catch(() => {});
  }

  #lose(error: EcsdError, announced: boolean): void {
    const [sent, now] = [this.#sent.splice(0), performance.now()];
    this.#connection = undefined;
    this.#unsent = sent.concat(this.#unsent);
    for (const call of sent) {
      if (announced && !call.isRetry) call.sentAt = undefined;
      call.deadline ??= now + this.#settings.reconnectTimeoutMs;
    }
    if (isFinal(error)) return this.#end(error);
    // If the token's rights have only changed, the next connection has the new ones.
    const fault = isLoss(error) || hasCode(error, "access_denied") ? undefined : error;
    for (const call of this.#unsent) {
      // A server that is merely slow would run a request again for each try. A write gets one
      // more all the same, which learns what came of it.
      const isTooSlow = call.silences > Number(call.request.writes);
      const isLate = now >= (call.deadline ?? Infinity);
      if (call.options.once || isTooSlow || isLate || (fault && call === sent[0])) {
        this.#fail(call, error);
      }
    }
    for (const listener of this.listeners) listener.lost(fault);
    this.#pump();
  }

  #fail(call: Call, cause: unknown): void {
    if (call.request.writes && call.sentAt && !isFinal(cause)) {
      const message = `the request may or may not have been applied: ${messageOf(cause)}`;
      const leader = cause instanceof EcsdError ? cause.leader : undefined;
      call.reject(new EcsdError("outcome_unknown", message, { cause, leader }));
    } else if (hasCode(cause, "shutting_down", "timed_out")) {
      call.reject(new EcsdError("no_connection", cause.message, { cause }));
    } else {
      call.reject(cause);
    }
  }

  #end(error: EcsdError): void {
    this.#ended ??= error;
    for (const opening of this.#opening) opening.close(error);
    this.#connection?.close();
    this.#connection = undefined;
    for (const call of this.#sent.splice(0).concat(this.#unsent.splice(0))) this.#fail(call, error);
    for (const listener of this.listeners) listener.lost(error);
  }

  async #reconnect(): Promise<void> {
    this.#reconnecting = true;
    const deadline = performance.now() + this.#settings.reconnectTimeoutMs;
    for (let pause = FIRST_PAUSE_MS; !this.#connection; pause *= 2) {
      pause = Math.min(pause, LONGEST_PAUSE_MS);
      this.#unsent = this.#unsent.filter((call) => !call.settled);
      if (this.#unsent.length === 0) break;
      try {
        const position = this.#unsent[0].sentAt ?? this.position;
        await this.#settings.roster.find(
          (address, limitMs) => this.#resume({ address, limitMs }, position),
          deadline,
        );
      } catch (cause) {
        // A replica that has yet to catch up with this client is as good as absent.
        const error = hasCode(cause, "behind")
          ? new EcsdError("no_connection", cause.message, { cause })
          : cause;
        if (isFinal(error)) {
          this.#end(error);
        } else if (!mayPass(error) || this.#ended || performance.now() + pause > deadline) {
          for (const call of this.#unsent.splice(0)) this.#fail(call, error);
        } else {
          await new Promise((resolve) => setTimeout(resolve, pause));
        }
      }
    }
    this.#reconnecting = false;
  }

  async #resume(to: Destination, position: Position): Promise<Welcome> {
    const latest = this.position;
    // The later position could be lost while the earlier one survives.
    if (position.epoch !== latest.epoch || position.sequence !== latest.sequence) {
      await this.#look(to, latest);
    }
    await this.#open(to, { id: this.#id, world: this.server.world, position }, this.#events());
    return this.#welcome;
  }

  /** Greets a server on a connection of its own. */
  async #look(to: Destination, position?: Position): Promise<Welcome> {
    let seen!: Welcome;
    const welcomed = (probe: Connection, welcome: Welcome) => {
      seen = welcome;
      probe.close();
    };
    await this.#open(to, { world: this.server.world, position }, { welcomed });
    return seen;
  }

  #open(to: Destination, claims: Claims, events: ConnectionEvents): Promise<void> {
    if (this.#ended) throw this.#ended;
    const connection = new Connection(this.#settings, to, claims, events);
    this.#opening.add(connection);
    return connection.greeted.finally(() => this.#opening.delete(connection));
  }
}
