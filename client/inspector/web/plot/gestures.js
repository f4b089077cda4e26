/** @import {Box, Camera} from "./camera.js" */

/** A press that moves less than this is a click. */
const dragPixels = 4;
const keyPixels = 60;
const keyZoom = 1.4;

/**
 * @typedef {object} Subject
 * @property {() => Camera} camera
 * @property {(box: Box) => void} look
 * @property {(x: number, y: number) => void} click
 * @property {(x: number, y: number) => void} hover
 */

/**
 * Dragging pans; the wheel and a pinch zoom. The keyboard does both.
 * @param {HTMLElement} canvas
 * @param {Subject} subject
 */
export function listenForGestures(canvas, { camera, look, click, hover }) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let dragged = false;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    dragged = pressed.size > 1;
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const from = pressed.get(pointerId);
    if (!from) return hover(x, y);
    dragged ||= Math.hypot(x - from.x, y - from.y) >= dragPixels;
    if (!dragged) return;
    const other = [...pressed.values()].find((point) => point !== from);
    pressed.set(pointerId, { x, y });
    if (!other) return look(camera().box(from.x - x, from.y - y));
    const before = Math.hypot(from.x - other.x, from.y - other.y);
    look(camera().zoomed(before / Math.hypot(x - other.x, y - other.y), other.x, other.y));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && !dragged) click(event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
      look(camera().zoomed(Math.exp(pixels / 500), event.offsetX, event.offsetY));
    },
    { passive: false },
  );

  canvas.addEventListener("keydown", (event) => {
    const now = camera();
    const box = {
      ArrowLeft: now.box(-keyPixels, 0),
      ArrowRight: now.box(keyPixels, 0),
      ArrowUp: now.box(0, -keyPixels),
      ArrowDown: now.box(0, keyPixels),
      "+": now.zoomed(1 / keyZoom),
      "=": now.zoomed(1 / keyZoom),
      "-": now.zoomed(keyZoom),
    }[event.key];
    if (!box || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    look(box);
  });
}
