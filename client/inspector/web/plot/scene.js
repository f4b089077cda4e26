// Reads what plot_scene.hpp writes.

/**
 * @typedef {object} Header
 * @property {number} sequence
 * @property {number} matches
 * @property {boolean} crowded There are too many matches to send them all.
 * @property {number} in_view The matches in the box that was asked for, if crowded.
 * @property {boolean} sampled There are too many even of those.
 * @property {boolean} cut Some trail has more points than the `newest` that were sent.
 * @property {number} newest
 * @property {{name: string, count: number}[]} series The kinds of trail.
 * @property {number} dots
 * @property {number} trails
 * @property {number} points
 * @property {boolean} has_centre The centre that was asked for is alive.
 * @property {number} centres 1 if it also has a place in the plot.
 */

/** Words in an owner: an entity's slot and generation, a series, and a number of points. */
export const ownerWords = 4;

export class Scene {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    let at = new Uint8Array(buffer).indexOf(10) + 1;
    /** @type {Header} */
    this.header = JSON.parse(new TextDecoder().decode(buffer.slice(0, at)));
    const { dots, trails, points, centres, sequence } = this.header;
    const take = (/** @type {number} */ items) => buffer.slice(at, (at += 16 * items));
    this.sequence = sequence;
    /** x, y, x, y and so on. */
    this.dots = new Float64Array(take(dots));
    /** All trails' points, each trail from its oldest. */
    this.points = new Float64Array(take(points));
    this.dotOwners = new Uint32Array(take(dots));
    this.trailOwners = new Uint32Array(take(trails));
    /** Its x and y, or nothing. */
    this.centre = new Float64Array(take(centres));
  }

  /** @param {number} dot */
  entityOf(dot) {
    return `${this.dotOwners[dot * ownerWords]}v${this.dotOwners[dot * ownerWords + 1]}`;
  }

  /**
   * Its place among the owners, or -1.
   * @param {Uint32Array} owners
   * @param {string} entity
   */
  static find(owners, entity) {
    const [slot, generation] = entity.split("v").map(Number);
    for (let at = 0; at < owners.length; at += ownerWords) {
      if (owners[at] === slot && owners[at + 1] === generation) return at / ownerWords;
    }
    return -1;
  }

  /**
   * Of all that is finite, or null if nothing is.
   * @returns {import("./camera.js").Box | null}
   */
  bounds() {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const numbers of [this.dots, this.points]) {
      for (let at = 0; at < numbers.length; at += 2) {
        const x = numbers[at];
        const y = numbers[at + 1];
        if (!Number.isFinite(x) || !Number.isFinite(y)) continue;
        left = Math.min(left, x);
        right = Math.max(right, x);
        bottom = Math.min(bottom, y);
        top = Math.max(top, y);
      }
    }
    return left <= right ? [left, right, bottom, top] : null;
  }
}
