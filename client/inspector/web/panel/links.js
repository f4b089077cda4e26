// What the handles in an entity's fields lead to.

import { post } from "../core/api.js";
import { server } from "../core/connection.js";
import { goTo } from "../core/view.js";

/** The most that ecsctl looks up at once. */
const maxHandles = 1000;
const maxRemembered = 10_000;

/** @typedef {{name?: string, broken?: string}} Link */

/**
 * Handles that have no entity, and why. The daemon counts and logs each use of one, so each is used
 * only once.
 * @type {Map<string, string>}
 */
const broken = new Map();
server.watch(() => broken.clear());

/**
 * @param {string[]} handles
 * @param {boolean} absent They had no entities, so ecsctl looks for them without using them.
 * @returns {Promise<{names: Record<string, string>, broken: Record<string, string>}>}
 */
const lookUp = async (handles, absent) =>
  handles.length
    ? post("links", absent ? { absent: 1 } : {}, handles.slice(0, maxHandles).join(" "))
    : { names: {}, broken: {} };

/** @param {HTMLAnchorElement} anchor @param {string} handle */
export function pointLink(anchor, handle) {
  anchor.href = `#entity=${handle}`;
  anchor.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(handle);
  };
}

/** A replay brings the dead back. @param {string | undefined} reason */
export const mayComeAlive = (reason) =>
  reason === "unissued_handle" || (reason === "stale_handle" && Boolean(server.value?.replay));

/** @param {string} handle One that had no entity. */
export const hasComeAlive = async (handle) =>
  Object.keys((await lookUp([handle], true)).names).length > 0;

/**
 * @param {string[]} handles
 * @returns {Promise<Map<string, Link>>}
 */
export async function followLinks(handles) {
  if (broken.size > maxRemembered) broken.clear();
  const distinct = [...new Set(handles)];
  const doubtful = distinct.filter((handle) => mayComeAlive(broken.get(handle)));
  for (const handle of Object.keys((await lookUp(doubtful, true)).names)) broken.delete(handle);
  const unknown = distinct.filter((handle) => !broken.has(handle));
  const found = await lookUp(unknown, false);
  for (const [handle, reason] of Object.entries(found.broken)) broken.set(handle, reason);
  return new Map(
    handles.map((handle) => [handle, { name: found.names[handle], broken: broken.get(handle) }]),
  );
}
