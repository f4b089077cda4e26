import { checkOptions, mismatch, toInteger, toText } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import type { Pieces } from "../protocol/bytes.js";
import type { Address } from "./address.js";
import type { Roster } from "./roster.js";

export interface ConnectOptions {
  /**
   * `ws:HOST:PORT`, `wss:HOST:PORT` or a WebSocket URL. In Node also `HOST:PORT`, `tls:` or `unix:`.
   * Of a cluster, give the members' addresses with commas.
   */
  address?: string;
  /** The client's name in the log, the journal and refusals. */
  name?: string;
  token?: string;
  /** Node only: the path of a PEM file with the certificates to trust. */
  tlsCa?: string;
  /** Node only: accept any certificate, so that whoever intercepts the connection can read it. */
  tlsInsecure?: boolean;
  /** How long the server may be silent while a reply is due. */
  timeoutMs?: number;
  /** How long to keep trying to restore a lost connection. */
  reconnectTimeoutMs?: number;
  /** The most memory that one reply or watch update may take. */
  maxReplyBytes?: number;
  /** Gives up on this first connection. It has no effect afterwards. */
  signal?: AbortSignal;
}

/** A stream of bytes to the server. */
export interface Link {
  send(pieces: Pieces): void;
  unsentBytes(): number;
  close(): void;
}

/** A link calls none of these before it has been returned, and may call them after it has closed. */
export interface LinkEvents {
  /** Under TLS, only once the server has been verified. */
  opened(): void;
  /** Where the next bytes would best be read to. */
  space(): Uint8Array;
  received(bytes: Uint8Array): void;
  closed(cause: unknown): void;
}

export type Dial = (address: Address, events: LinkEvents) => Link;

export interface Settings {
  readonly roster: Roster;
  readonly dial: Dial;
  readonly crypto: { getRandomValues(array: BigUint64Array): BigUint64Array };
  readonly name: string;
  readonly token: string | undefined;
  readonly timeoutMs: number;
  readonly reconnectTimeoutMs: number;
  readonly maxReplyBytes: number;
}

/** What differs between Node and a browser. */
export type Route = (
  options: ConnectOptions,
) => Pick<Settings, "roster" | "dial" | "crypto" | "token">;

const OPTIONS = ["address", "name", "token", "tlsCa", "tlsInsecure", "signal"];
const DEFAULTS = { timeoutMs: 60_000, reconnectTimeoutMs: 30_000, maxReplyBytes: 2 ** 30 };

export function toSettings(options: ConnectOptions, route: Route): Settings {
  checkOptions(options, "connect", [...OPTIONS, ...Object.keys(DEFAULTS)]);
  const duration = (name: "timeoutMs" | "reconnectTimeoutMs", least: number) => {
    const value = options[name] ?? DEFAULTS[name];
    if (typeof value === "number" && value >= least) return value;
    throw mismatch(name, `a number from ${least} to Infinity`, value);
  };
  const { maxReplyBytes = DEFAULTS.maxReplyBytes } = options;
  return {
    name: toText(options.name ?? "typescript", "name"),
    timeoutMs: duration("timeoutMs", 1),
    reconnectTimeoutMs: duration("reconnectTimeoutMs", 0),
    // A joined column's offsets have 32 bits.
    maxReplyBytes: toInteger(maxReplyBytes, "maxReplyBytes", 4096, 2 ** 32 - 1),
    ...route(options),
  };
}

/** No message repeats any of it. */
export function toToken(text: unknown, source: string): string {
  const token = typeof text === "string" ? text.trim() : "";
  if (/^[!-~]{16,1024}$/.test(token)) return token;
  throw invalid(`the token in ${source} must be 16 to 1024 characters of ASCII, with no spaces`);
}
