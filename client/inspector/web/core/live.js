import { ApiError, isOutage } from "./api.js";
import { isLive, sequence, server, status } from "./connection.js";
import { schema } from "./schema.js";

/** A view rests this many times as long as its last read took, so a slow server is asked less. */
const restFactor = 3;
const costlyRestFactor = 9;

/**
 * @template T
 * @typedef {object} Source
 * @property {() => string | null} subject What it is about, or null while it is out of sight. An
 *   answer about an earlier subject is dropped.
 * @property {() => Promise<T>} read
 * @property {(answer: T) => void} show
 * @property {(error: ApiError) => void} refused
 * @property {(code: string) => boolean} [mends] Whether a refusal, besides that of an unknown name,
 *   may end when the world changes. The daemon must not log the reads that find out.
 * @property {number} pauseMs The least time between reads that nobody has asked for.
 * @property {() => boolean} [isCostly] Whether a read is nearly all work for the daemon, whose other
 *   clients wait meanwhile.
 * @property {(answer: T) => boolean} [ages] Whether it changes even while the world does not.
 */

/**
 * Keeps a view up to date with one request at a time, and none while the world stands still.
 * @template {{sequence: number}} T
 * @param {Source<T>} source
 * @returns {() => void} Reads again as soon as it can.
 */
export function keepLive(source) {
  let asked = false;
  let behind = false;
  /** The last read was refused, and would be again until the subject or the schema changes. */
  let isStuck = false;
  let running = false;
  let shownSequence = -1;
  let endRest = () => {};

  /** @param {string} subject */
  async function readOnce(subject) {
    asked = behind = isStuck = false;
    try {
      const answer = await source.read();
      if (source.subject() !== subject) return;
      // A world that has just changed is likely to go on, so do not wait to be told.
      behind ||= answer.sequence !== shownSequence || Boolean(source.ages?.(answer));
      shownSequence = answer.sequence;
      source.show(answer);
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      else if (isOutage(error) || error.code === "schema_changed") behind = true;
      else if (source.subject() === subject) {
        isStuck = error.code !== "unknown_name" && !source.mends?.(error.code);
        behind &&= !isStuck;
        shownSequence = -1;
        source.refused(error);
      }
    }
  }

  async function run() {
    if (running) return;
    running = true;
    for (let subject; (asked || behind) && isLive() && (subject = source.subject()) !== null;) {
      const start = performance.now();
      await readOnce(subject);
      if (asked) continue;
      const factor = source.isCostly?.() ? costlyRestFactor : restFactor;
      await new Promise((resolve) => {
        endRest = () => resolve(undefined);
        setTimeout(endRest, Math.max(source.pauseMs, factor * (performance.now() - start)));
      });
    }
    running = false;
  }

  function refresh() {
    asked = true;
    endRest();
    queueMicrotask(run);
  }

  sequence.watch((now) => {
    if (now === shownSequence || isStuck) return;
    if (server.value?.replay) refresh();
    else {
      behind = true;
      queueMicrotask(run);
    }
  });
  schema.watch(refresh);
  status.watch(refresh);
  return refresh;
}
