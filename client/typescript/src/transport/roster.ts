import { toText } from "../protocol/checks.js";
import { EcsdError, hasCode, invalid } from "../protocol/errors.js";
import { parseAddress, type Address } from "./address.js";

const LEAST_ATTEMPT_MS = 1000;
const ROUND_PAUSE_MS = 50;
const MAX_HINTS = 8;

/** It is given a time limit if there are other addresses to try. */
export type Attempt<T> = (address: Address, limitMs: number | undefined) => Promise<T>;

/** After these, another greeting may do better. A server with too many waiting turns some away. */
export const mayPass = (error: unknown): error is EcsdError =>
  hasCode(error, "no_connection", "shutting_down", "timed_out") ||
  hasCode(error, "limit_exceeded", "behind", "not_leader");

/** The addresses at which a world may be served, and the search for the one that leads. */
export class Roster {
  readonly given: readonly Address[];
  /** The likeliest to lead comes first. */
  #order: readonly Address[];

  constructor(text: string) {
    // Every address has a colon, and a path may have a comma.
    const entries = toText(text, "address").split(/\s*,\s*(?=[^,]*:)/);
    this.#order = this.given = entries.map(parseAddress);
    if (this.given.some(({ tls }) => tls !== this.given[0].tls)) {
      throw invalid(`"${text}" mixes addresses with and without TLS; write tls: or wss: on each`);
    }
  }

  get hasChoice(): boolean {
    return this.#order.length > 1;
  }

  /** Puts first the leader that `source` has named, unless that is less safe to reach. */
  heed(hint: string | undefined, source: Address): void {
    const address = hint && (this.#order.find(({ text }) => text === hint) ?? like(source, hint));
    if (!address) return;
    let hints = 0;
    this.#order = [address, ...this.#without(address)].filter(
      (each) => this.given.includes(each) || ++hints <= MAX_HINTS,
    );
  }

  /** Tries each address, and goes round again until `deadline` while a leader may yet appear. */
  async find<T>(attempt: Attempt<T>, deadline: number): Promise<T> {
    for (const start = performance.now(); ;) {
      const began = performance.now();
      const limitMs = Math.max(LEAST_ATTEMPT_MS, (began - start) / 2);
      const failures = new Map<string, EcsdError>();
      const found = await this.#round(attempt, limitMs, failures);
      if (found) return found;
      const [errors, now] = [[...failures.values()], performance.now()];
      const metMember = errors.some(({ code }) => code === "not_leader");
      if (!this.hasChoice && !metMember) throw errors[0];
      // A timer may fire a little early.
      const wasSlow = now - began + ROUND_PAUSE_MS >= limitMs;
      const isHopeful = this.hasChoice ? metMember || wasSlow : !errors[0].leader;
      if (!isHopeful || now + ROUND_PAUSE_MS > deadline) {
        const reasons = [...failures].map(([text, { message }]) =>
          message.includes(text) ? message : `${text}: ${message}`,
        );
        throw new EcsdError("no_connection", `no leader was reached (${reasons.join("; ")})`);
      }
      await new Promise((resolve) => setTimeout(resolve, ROUND_PAUSE_MS));
    }
  }

  askOthers<T>(current: Address, attempt: Attempt<T>): Promise<T | undefined> {
    return this.#round(attempt, LEAST_ATTEMPT_MS, new Map([[current.text, undefined]]));
  }

  async #round<T>(
    attempt: Attempt<T>,
    limitMs: number,
    failures: Map<string, EcsdError | undefined>,
  ): Promise<T | undefined> {
    for (;;) {
      const address = this.#order.find(({ text }) => !failures.has(text));
      if (!address) return undefined;
      try {
        const found = await attempt(address, this.hasChoice ? limitMs : undefined);
        this.#order = [address, ...this.#without(address)];
        return found;
      } catch (error) {
        if (!mayPass(error)) throw error;
        failures.set(address.text, error);
        this.#order = [...this.#without(address), address];
        this.heed(error.leader, address);
      }
    }
  }

  #without(address: Address): Address[] {
    return this.#order.filter(({ text }) => text !== address.text);
  }
}

const isLocal = ({ place }: Address) =>
  "path" in place || /^(localhost|127(\.\d+){3}|::1)$/.test(place.host);

/**
 * Under TLS it must prove to be `source`. In clear it must be on the same side of loopback. Members
 * name each other by their TCP addresses, which are not for a client that came by WebSocket.
 */
function like(source: Address, hint: string): Address | undefined {
  let address: Address;
  try {
    address = parseAddress(hint);
  } catch {
    return undefined;
  }
  if (source.url || address.url || "path" in address.place) return undefined;
  const isAlike =
    address.tls === source.tls && (source.tls || isLocal(address) === isLocal(source));
  return isAlike ? { ...address, tlsName: source.tlsName } : undefined;
}
