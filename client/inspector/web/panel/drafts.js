// Edits that have not been applied. A draft is kept apart from its control, so it outlasts that,
// and it is sent only when it is confirmed and only against the value that its author saw.

import { ApiError, isOutage, post, worldId } from "../core/api.js";
import { sequence, status } from "../core/connection.js";
import { Signal } from "../core/signal.js";
import { isAsSeen, takeSnapshot } from "./parts.js";

/** @import {Part, Snapshot} from "./parts.js" */

/** Past this, the oldest is dropped. */
const maxDrafts = 100;
/** How often an edit is sent while others keep changing what lies around its value. */
const maxAttempts = 8;
/** After this many changes under a draft, nobody could confirm its value before the next. */
const restlessChanges = 3;

/** Set whenever a draft comes, goes or changes. */
export const draftsChanged = new Signal(null);
/** The entity as the last edit left it. */
export const written = new Signal(/** @type {Snapshot | null} */ (null));

/** @type {Set<Draft>} */
const drafts = new Set();
/** Edits are sent one at a time, so that each builds on the one before. */
let queue = Promise.resolve();
let isAnnounced = false;

/** Later, since a browser may report a blur in the middle of drawing. */
export function announce() {
  if (isAnnounced) return;
  isAnnounced = true;
  queueMicrotask(() => {
    isAnnounced = false;
    draftsChanged.set(null);
  });
}

export class Draft {
  /** @type {any} What its control holds. A button's draft has none. */
  input;
  /** @type {Part | null} As last read, or null if it is no longer there. */
  now;
  /** @type {ApiError | null} */
  refusal = null;
  /** @type {HTMLElement | null} The control that last showed it. */
  control = null;
  /** It is on its way, and has left its control free for the next. */
  isDetached = false;
  /** @type {any[]} The inputs that are confirmed and not yet answered. */
  #sending = [];
  #changes = 0;

  /** @param {Part} seen */
  constructor(seen) {
    this.seen = this.now = seen;
    drafts.add(this);
    if (drafts.size > maxDrafts) [...drafts][0].discard();
  }

  get isSending() {
    return this.#sending.length > 0;
  }

  get isInConflict() {
    return !isAsSeen(this.now, this.seen);
  }

  get isRestless() {
    return this.#changes >= restlessChanges;
  }

  /** @param {any} input */
  write(input) {
    this.input = input;
    this.refusal = null;
    announce();
  }

  discard() {
    drafts.delete(this);
    announce();
  }

  /** @param {Part | null} now */
  observe(now) {
    if (now && this.now && !isAsSeen(now, this.now)) this.#changes++;
    this.now = now;
  }

  /** Replaces the value that is shown as the present one or, if that never rests, any. */
  overwrite() {
    if (this.now && !this.isRestless) this.seen = this.now;
    this.apply(this.isRestless);
  }

  apply(overAny = false) {
    const { input } = this;
    if (this.isSending && this.#sending.at(-1) === input) return;
    this.#sending.push(input);
    this.refusal = null;
    queue = queue.then(async () => {
      try {
        await this.#send(input, overAny);
      } catch (error) {
        if (!(error instanceof ApiError)) reportError(error);
        else if (error.code === "stale_handle") this.now = null;
        else this.refusal = error;
      }
      this.#sending.shift();
      if (!draftOf(this.seen)) this.isDetached = false;
      announce();
    });
    announce();
  }

  /** @param {any} input @param {boolean} overAny */
  async #send(input, overAny) {
    const { world, entity, firsts } = this.seen.origin;
    for (let attempt = 1; world === worldId.value; attempt++) {
      const before = await takeSnapshot(entity, firsts);
      this.observe(before.parts.get(this.seen.key) ?? null);
      if (!drafts.has(this) || !this.now || (this.isInConflict && !overAny)) return;
      try {
        return this.#settle(input, before, await write(this.now, input, overAny));
      } catch (error) {
        // The next read tells whether it was this value that changed, or only its surroundings.
        const isOvertaken = error instanceof ApiError && error.code === "expectation_failed";
        if (!isOvertaken || attempt === maxAttempts) throw error;
      }
    }
  }

  /** @param {any} input @param {Snapshot} before @param {Snapshot} after */
  #settle(input, before, after) {
    if (this.input === input) drafts.delete(this);
    // An author's own edit is no conflict for their other drafts, or for what they have typed since.
    for (const draft of draftsIn(after)) {
      const { key, value, component } = draft.seen;
      const now = after.parts.get(key);
      const isBeside =
        component === this.seen.component &&
        !this.seen.shifts &&
        isAsSeen(before.parts.get(key), draft.seen) &&
        Object.is(now?.value, value);
      if (now && (draft === this || isBeside)) draft.seen = draft.now = now;
    }
    written.set(after);
    sequence.set(after.sequence);
  }
}

/** @param {Part} part @param {any} input @param {boolean} overAny */
async function write(part, input, overAny) {
  const { world, entity, firsts } = part.origin;
  const { body, ...change } = part.change(input, overAny);
  try {
    return await takeSnapshot(entity, firsts, (where) =>
      post("edit", { ...where, ...change, world }, body),
    );
  } catch (error) {
    if (!isOutage(error)) throw error;
    throw new ApiError("outcome_unknown", "the connection was lost while it was on its way");
  }
}

export const allDrafts = () => [...drafts];

/** @param {Draft} draft @param {{world: string, entity: string}} origin */
export const isOf = ({ seen }, { world, entity }) =>
  seen.origin.world === world && seen.origin.entity === entity;

/** @param {Part} part */
export const draftOf = ({ key, origin }) =>
  allDrafts().find((draft) => draft.seen.key === key && isOf(draft, origin) && !draft.isDetached);

/**
 * The drafts of which a snapshot can tell: those of its entity, on the pages that it has read.
 * @param {Snapshot} snapshot
 */
const draftsIn = ({ origin, parts }) =>
  allDrafts().filter((draft) => {
    const { key, component, origin: own } = draft.seen;
    const isOnPage = (own.firsts.get(component) ?? 0) === (origin.firsts.get(component) ?? 0);
    return isOf(draft, origin) && (isOnPage || parts.has(key));
  });

/** @param {Snapshot} snapshot @param {Snapshot | null} before */
export function observeDrafts(snapshot, before) {
  for (const draft of draftsIn(snapshot)) {
    // One that is on its way may meet its own write.
    if (!draft.isSending) draft.observe(snapshot.parts.get(draft.seen.key) ?? null);
    const { component } = draft.seen;
    const hasRoom = snapshot.entity.lengths[component] < (before?.entity.lengths[component] ?? 0);
    if (hasRoom && draft.refusal?.code === "collection_full") draft.refusal = null;
  }
}

/** Does what a button stands for. @param {Part} part */
export function press(part) {
  const earlier = draftOf(part);
  if (earlier?.isSending) return;
  earlier?.discard();
  new Draft(part).apply();
}

status.watch(({ state }) => {
  if (state !== "live") return;
  for (const draft of drafts) {
    if (isOutage(draft.refusal)) draft.refusal = null;
    if (draft.seen.origin.world !== worldId.value) draft.now = null;
  }
  announce();
});
