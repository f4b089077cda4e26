/** @typedef {[left: number, right: number, bottom: number, top: number]} Box */
/** @typedef {{top: number, width: number, height: number}} Area Pixels, from the left edge. */

/** Doubles have 16 digits, and a pixel must still be a step in the last few. */
const leastRelativeSpan = 1e-10;
const mostSpan = 1e300;

/**
 * @param {string} text
 * @returns {Box | null}
 */
export function parseBox(text) {
  const [left, right, bottom, top] = text.split(",").map(Number);
  return isUsable(left, right) && isUsable(bottom, top) ? [left, right, bottom, top] : null;
}

/** @param {number} least @param {number} most */
function isUsable(least, most) {
  const span = most - least;
  return span < mostSpan && span > Math.max(Math.abs(least) * leastRelativeSpan, 1 / mostSpan);
}

/**
 * With no more digits than place it to a small part of a pixel.
 * @param {Box} box
 */
export function boxText(box) {
  return box
    .map((end, i) => {
      const span = i < 2 ? box[1] - box[0] : box[3] - box[2];
      const digits = Math.ceil(Math.log10(Math.abs(end) / span + 1)) + 5;
      return Number(end.toPrecision(Math.min(digits, 17)));
    })
    .join(",");
}

/**
 * Larger on every side by a share of its size. What has no size gets some.
 * @param {Box} box
 * @param {number} share
 * @returns {Box}
 */
export function padded([left, right, bottom, top], share) {
  /** @param {number} least @param {number} most */
  const pad = (least, most) =>
    isUsable(least, most) ? (most - least) * share : Math.max(1, Math.abs(least) * 1e-6);
  const [x, y] = [pad(left, right), pad(bottom, top)];
  return [left - x, right + x, bottom - y, top + y];
}

/** @param {Box} outer @param {Box} inner */
export const holds = (outer, inner) =>
  outer[0] <= inner[0] && outer[1] >= inner[1] && outer[2] <= inner[2] && outer[3] >= inner[3];

/** Maps a box of the plane onto a canvas, in CSS pixels. */
export class Camera {
  /**
   * @param {Box} box
   * @param {number} width
   * @param {number} height
   * @param {boolean} square Both axes have one scale, so more than the box may show.
   */
  constructor([left, right, bottom, top], width, height, square) {
    this.width = width;
    this.height = height;
    this.scaleX = width / (right - left);
    this.scaleY = height / (top - bottom);
    if (square) this.scaleX = this.scaleY = Math.min(this.scaleX, this.scaleY);
    this.left = (left + right) / 2 - width / 2 / this.scaleX;
    this.top = (bottom + top) / 2 + height / 2 / this.scaleY;
  }

  /**
   * A camera that shows all of the box within one of some areas of its canvas: the one in which the
   * box comes out largest.
   * @param {Box} box
   * @param {number} width
   * @param {number} height
   * @param {boolean} square
   * @param {Area[]} areas
   */
  static fitting(box, width, height, square, areas) {
    const size = (/** @type {Camera} */ camera) => camera.scaleX * camera.scaleY;
    const [{ camera, area }] = areas
      .map((one) => ({ area: one, camera: new Camera(box, one.width, one.height, square) }))
      .sort((a, b) => size(b.camera) - size(a.camera));
    return new Camera(camera.box(0, -area.top, width, height), width, height, square);
  }

  /** @param {number} x */
  toX(x) {
    return (x - this.left) * this.scaleX;
  }

  /** @param {number} y */
  toY(y) {
    return (this.top - y) * this.scaleY;
  }

  /**
   * What a rectangle of pixels shows; by default, the whole canvas.
   * @returns {Box}
   */
  box(x = 0, y = 0, width = this.width, height = this.height) {
    const left = this.left + x / this.scaleX;
    const top = this.top - y / this.scaleY;
    return [left, left + width / this.scaleX, top - height / this.scaleY, top];
  }

  /**
   * The point under the pixel stays there.
   * @param {number} factor Above 1 to see more.
   */
  zoomed(factor, x = this.width / 2, y = this.height / 2) {
    return this.box(x * (1 - factor), y * (1 - factor), this.width * factor, this.height * factor);
  }
}
