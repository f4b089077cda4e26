// Searches of history. Each starts a process at the daemon, so they are made sparingly.

import { call, messageOf } from "./api.js";
import { isLive, may, sequence, server, status } from "./connection.js";

/** A selection that only passes through, as with a held key, starts no search. */
const settleMs = 150;
/** The least pause after a search, if its subject is seen to have changed, and if it may have. */
const pauseMs = 2000;
const idlePauseMs = 15_000;
const restFactor = 9;

/** Empty if the server should be asked. */
export function whyNoPast() {
  const { features = [], replay } = server.value ?? {};
  if (!features.includes("past")) {
    return "This server is too old to show history. That needs release 1.1 or later.";
  }
  if (!replay && !features.includes("journal")) {
    return "This world has no history, because its server runs with --memory.";
  }
  return may("history") ? "" : "This token does not allow history.";
}

/** @type {Promise<unknown>} */
let latest = Promise.resolve();

/**
 * Searches take turns, since a browser has few connections and the present needs them too.
 * @param {string} route
 * @param {import("./api.js").Parameters} parameters
 * @param {AbortSignal} signal It cancels the search at the daemon too.
 * @returns {Promise<any>}
 */
export function search(route, parameters, signal) {
  const answer = latest.then(async () => {
    const found = await (await call(route, parameters, { signal })).json();
    signal.throwIfAborted();
    return found;
  });
  latest = answer.catch(() => {});
  return answer;
}

/**
 * @typedef {object} Inquiry
 * @property {() => string | null} subject What it is about, or null while it is out of sight.
 * @property {() => void} reset The subject is another now.
 * @property {(signal: AbortSignal) => Promise<void>} read Searches, and shows what it finds.
 * @property {(message: string) => void} refused No more searches follow until `again`.
 * @property {() => string} [sign] What the page knows of the subject's present. If that differs,
 *   a search is sure to find something.
 */

/**
 * Keeps a view of history up to date, and searches no more once the world stands still.
 * @param {Inquiry} inquiry
 * @returns {{follow: () => void, again: () => void}} Call `follow` when the subject or its sign may
 *   have changed. `again` searches as soon as it can.
 */
export function keepSearching(inquiry) {
  /** @type {string | null} */
  let subject = null;
  /** @type {AbortController | null} The search that is under way. */
  let attempt = null;
  /** @type {{sequence: number, sign?: string, isSettled: boolean, end: number, took: number} | null} */
  let last = null;
  let isRefused = false;
  let notBefore = 0;
  let timer = 0;

  function nextTime() {
    if (isRefused) return Infinity;
    if (!last) return notBefore;
    const isSure = inquiry.sign?.() !== last.sign;
    const mayHaveNews = isSure || !last.isSettled || sequence.value !== last.sequence;
    if (server.value?.replay || !mayHaveNews) return Infinity;
    return last.end + Math.max(isSure ? pauseMs : idlePauseMs, restFactor * last.took);
  }

  async function run() {
    const { signal } = (attempt = new AbortController());
    const start = performance.now();
    // A sample is taken some time after its write, so one more search follows the last change.
    const isSettled = !last || last.sequence === sequence.value;
    const seen = { sequence: sequence.value, sign: inquiry.sign?.(), isSettled };
    const refusal = await inquiry.read(signal).then(() => null, messageOf);
    if (signal.aborted) return;
    attempt = null;
    last = { ...seen, end: performance.now(), took: performance.now() - start };
    isRefused = refusal !== null;
    if (refusal !== null) inquiry.refused(refusal);
    follow();
  }

  function follow() {
    const wanted = whyNoPast() ? null : inquiry.subject();
    const now = wanted === null ? null : `${server.value?.epoch} ${wanted}`;
    if (now !== subject || !isLive()) {
      attempt?.abort();
      attempt = null;
    }
    if (now !== subject) {
      [subject, last, isRefused, notBefore] = [now, null, false, performance.now() + settleMs];
      inquiry.reset();
    }
    clearTimeout(timer);
    const wait = nextTime() - performance.now();
    if (subject !== null && !attempt && isLive() && wait < Infinity) timer = setTimeout(run, wait);
  }

  function again() {
    [last, isRefused] = [null, false];
    follow();
  }

  // The caller's own fields may not be ready yet.
  queueMicrotask(() => {
    sequence.watch(follow);
    status.watch(() => (isRefused ? again() : follow()));
    document.addEventListener("visibilitychange", follow);
  });
  return { follow, again };
}
