// What the handles in an entity's fields lead to.

import { post } from "../core/api.js";
import { sequence, server } from "../core/connection.js";

/** The most that ecsctl looks up at once. */
const maxHandles = 1000;
const maxRemembered = 10_000;

/** @typedef {{name?: string, broken?: string}} Link */

/**
 * The daemon counts and logs each use of a dead handle, so each is asked about only once.
 * @type {Map<string, string>}
 */
const broken = new Map();
server.watch(() => broken.clear());
// A replay brings the dead back.
sequence.watch(() => server.value?.replay && broken.clear());

/**
 * @param {string[]} handles
 * @returns {Promise<Map<string, Link>>}
 */
export async function followLinks(handles) {
  if (broken.size > maxRemembered) broken.clear();
  const unknown = [...new Set(handles)].filter((handle) => !broken.has(handle));
  /** @type {{names: Record<string, string>, broken: Record<string, string>}} */
  const found = unknown.length
    ? await post("links", {}, unknown.slice(0, maxHandles).join(" "))
    : { names: {}, broken: {} };
  for (const [handle, reason] of Object.entries(found.broken)) broken.set(handle, reason);
  return new Map(
    handles.map((handle) => [handle, { name: found.names[handle], broken: broken.get(handle) }]),
  );
}
