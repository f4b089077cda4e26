import * as wire from "./wire.js";

type Underscored<T extends string> = T extends `${infer Head}${infer Rest}`
  ? `${Head extends Lowercase<Head> ? Head : `_${Lowercase<Head>}`}${Underscored<Rest>}`
  : T;

/** `StaleHandle` as `stale_handle`. */
export type SnakeCase<T extends string> = Underscored<Uncapitalize<T>>;

export function snakeCase<T extends string>(name: T): SnakeCase<T> {
  return name.replace(/\B[A-Z]/g, "_$&").toLowerCase() as SnakeCase<T>;
}

/** The protocol's codes, and two of the client's own. */
export type ErrorCode = SnakeCase<keyof typeof wire.ErrorCode> | "no_connection" | "result_lost";

/** Every refusal, whether the server's or the client's. */
export class EcsdError extends Error {
  override readonly name = "EcsdError";
  readonly code: ErrorCode;
  /** In a batch: the command at fault, counted from 0. */
  command: number | undefined;
  /** If a replica has refused a write: the address of the server that it follows. */
  readonly leader: string | undefined;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown; leader?: string }) {
    super(message, options);
    this.code = code;
    this.leader = options?.leader;
  }
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is EcsdError {
  return error instanceof EcsdError && codes.includes(error.code);
}

export function invalid(message: string): EcsdError {
  return new EcsdError("invalid_argument", message);
}

export function malformed(message: string): EcsdError {
  return new EcsdError("malformed", message);
}

/** A code from a newer server is `unknown`. */
export function readCode(code: wire.ErrorCode): ErrorCode {
  return snakeCase((wire.ErrorCode[code] ?? "Unknown") as keyof typeof wire.ErrorCode);
}

export function readError(table: wire.Error): EcsdError {
  const leader = table.leader() ?? undefined;
  return new EcsdError(readCode(table.code()), table.message() ?? "", { leader });
}

export function messageOf(error: unknown): string {
  // Node reports a name with several addresses in this way.
  if (error instanceof AggregateError) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}
