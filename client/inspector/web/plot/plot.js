// Two numbers of each match of the query, and their trails.

import { call, worldId } from "../core/api.js";
import { byId, make, typed } from "../core/dom.js";
import { keepLive } from "../core/live.js";
import { schema } from "../core/schema.js";
import {
  adjust,
  currentTab,
  goTo,
  navigate,
  query,
  queryAges,
  queryParts,
  requeried,
  view,
  watchView,
} from "../core/view.js";
import { showQueryError } from "../shell/query_bar.js";
import { theme } from "../shell/theme.js";
import { defaultAxes, listAxes } from "./axes.js";
import { boxText, Camera, holds, padded, parseBox } from "./camera.js";
import { showCaption } from "./caption.js";
import { listenForGestures } from "./gestures.js";
import { Painter, readPalette } from "./painter.js";
import { describeRegion, outlineOf, queryFor, regionOf } from "./region.js";
import { Scene } from "./scene.js";

/** @import {Box} from "./camera.js" */

const pickPixels = 12;
/** After a pan or zoom, until all is drawn, and a crowded plot asks for what is now in view. */
const settleMs = 200;
/** Until then about this many points are drawn, so that the plot keeps up with the pointer. */
const pointsWhileMoving = 20_000;

/** The key's size is rounded up to this, so that a count that gains a digit seldom moves the plot. */
const keyStepPixels = 24;

/**
 * The largest parts of the canvas that nothing lies over: beside the key, and above it.
 * @param {HTMLElement} canvas
 */
function clearAreas({ clientWidth, clientHeight }) {
  const [tools, key] = [byId("plot-tools"), byId("plot-key")];
  const top = tools.offsetTop + tools.offsetHeight;
  const covered = (/** @type {number} */ pixels) =>
    key.hidden ? 0 : Math.ceil(pixels / keyStepPixels) * keyStepPixels;
  return [
    [clientWidth - covered(clientWidth - key.offsetLeft), clientHeight - top],
    [clientWidth, clientHeight - top - covered(clientHeight - key.offsetTop)],
  ].map(([width, height]) => ({ top, width: Math.max(1, width), height: Math.max(1, height) }));
}

class Plot {
  #canvas = typed("canvas", HTMLCanvasElement);
  #selects = [typed("plot-x", HTMLSelectElement), typed("plot-y", HTMLSelectElement)];
  #palette = readPalette();
  /** @type {Scene | null} */
  #scene = null;
  /** @type {Box | null} What is shown until somebody pans or zooms. */
  #fitted = null;
  #square = false;
  /** The struct that has both axes, if one does. */
  #plane = "";
  #frame = 0;
  #settling = 0;

  #refresh = keepLive({
    subject: () => {
      const inSight = ["world", "plot"].includes(currentTab()) && this.#selects[0].value;
      return inSight ? JSON.stringify(this.#parameters()) : null;
    },
    read: () => this.#read(),
    show: (scene) => this.#show(scene),
    refused: ({ message }) => this.#clear(message),
    pauseMs: 30,
    ages: queryAges,
  });

  start() {
    schema.watch(() => this.#offerAxes());
    worldId.watch((now, before) => now !== before && this.#clear(""));
    watchView(["x", "y", ...queryParts, "trails"], () => {
      byId("plot-trails").ariaPressed = String(view.value.trails !== "off");
      this.#clear("");
      this.#offerAxes();
      this.#refresh();
    });
    watchView(["view"], this.#refresh);
    requeried.watch(this.#refresh);
    watchView(["entity"], () => {
      this.#offerRegion();
      this.#redraw();
    });
    watchView(["box"], () => {
      clearTimeout(this.#settling);
      this.#settling = setTimeout(() => this.#settle(), settleMs);
      this.#redraw();
    });
    theme.watch(() => {
      this.#palette = readPalette();
      this.#redraw();
    });
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#listen();
  }

  #listen() {
    const [x, y] = this.#selects;
    x.onchange = y.onchange = () => navigate({ x: x.value, y: y.value, box: "" });
    byId("plot-trails").onclick = () => navigate({ trails: view.value.trails ? "" : "off" });
    byId("plot-region").onclick = () => this.#showRegion();
    byId("plot-fit").onclick = () => {
      this.#fitted = null;
      navigate({ box: "" });
      this.#refresh();
    };
    listenForGestures(this.#canvas, {
      camera: () => this.#camera(),
      look: (box) => parseBox(box.join()) && adjust({ box: boxText(box) }),
      click: (left, top) => {
        const entity = this.#pick(left, top);
        if (entity) goTo(entity);
      },
      hover: (left, top) => (this.#canvas.style.cursor = this.#pick(left, top) ? "pointer" : ""),
    });
  }

  #offerRegion() {
    typed("plot-region", HTMLButtonElement).disabled = !(view.value.entity && this.#plane);
  }

  #showRegion() {
    const [left, right, bottom, top] = this.#camera().box();
    const quarter = Number((Math.min(right - left, top - bottom) / 4).toPrecision(1));
    const radius = regionOf(view.value)?.radius || quarter;
    const region = { centre: view.value.entity, vector: this.#plane, radius };
    navigate({ ...queryFor(region), box: "", row: "" });
  }

  #outline() {
    const region = regionOf(view.value);
    return region && this.#scene && outlineOf(region, this.#scene, this.#plane);
  }

  #settle() {
    this.#settling = 0;
    if (this.#scene?.header.crowded) this.#refresh();
    this.#redraw();
  }

  #offerAxes() {
    const axes = listAxes();
    const usual = defaultAxes(axes);
    const chosen = [view.value.x || usual[0]?.name || "", view.value.y || usual[1]?.name || ""];
    this.#selects.forEach((select, i) => {
      const names = new Set([...axes.map((axis) => axis.name), chosen[i]]);
      select.replaceChildren(...[...names].map((name) => make("option", {}, name)));
      select.value = chosen[i];
    });
    const [x, y] = chosen.map((name) => axes.find((axis) => axis.name === name));
    this.#square = Boolean(x?.isFloat && y?.isFloat && x.holder === y.holder);
    this.#plane = x && x.holder === y?.holder && !x.inCollection ? x.holder : "";
    this.#offerRegion();
    if (!chosen[0]) this.#clear("No component has a number to plot.");
  }

  #parameters() {
    const [x, y] = this.#selects.map((select) => select.value);
    return {
      ...query(),
      x,
      y,
      trails: view.value.trails,
      centre: regionOf(view.value)?.centre ?? "",
    };
  }

  async #read() {
    // With a margin, for trails that reach into view.
    const box = parseBox(view.value.box) ? padded(this.#camera().box(), 0.1).join() : "";
    const response = await call("plot", { ...this.#parameters(), box });
    return new Scene(await response.arrayBuffer());
  }

  /** @param {Scene} scene */
  #show(scene) {
    this.#scene = scene;
    const bounds = scene.bounds();
    if (bounds && this.#turnsToGround(bounds)) return;
    const outline = this.#outline();
    if (outline) {
      this.#fitted = padded(outline, 0.06);
    } else if (bounds && !(this.#fitted && holds(this.#fitted, bounds))) {
      // It only grows, so that the picture holds still while things move.
      const [left, right, bottom, top] = padded(bounds, 0.06);
      const old = this.#fitted ?? [left, right, bottom, top];
      const { min, max } = Math;
      this.#fitted = [min(left, old[0]), max(right, old[1]), min(bottom, old[2]), max(top, old[3])];
    }
    // The table, which is not being read, may have left an error about an earlier query.
    if (currentTab() === "plot") showQueryError("");
    const region = regionOf(view.value);
    showCaption(scene.header, region ? describeRegion(region, scene) : "");
    this.#draw();
  }

  /**
   * Where y is up, a flat world is a line. Unless axes have been chosen, z is then a better one.
   * @param {Box} bounds
   */
  #turnsToGround([left, right, bottom, top]) {
    const z = this.#selects[1].value.replace(/\.y$/, ".z");
    const isLine = left < right && bottom === top && z !== this.#selects[1].value;
    if (view.value.y || !isLine || !listAxes().some(({ name }) => name === z)) return false;
    adjust({ y: z });
    return true;
  }

  /** @param {string} reason */
  #clear(reason) {
    this.#scene = this.#fitted = null;
    showCaption(reason);
    this.#redraw();
  }

  #camera() {
    const chosen = parseBox(view.value.box);
    const [width, height] = [this.#canvas.clientWidth || 1, this.#canvas.clientHeight || 1];
    return chosen || !this.#fitted
      ? new Camera(chosen ?? [-10, 10, -10, 10], width, height, this.#square)
      : Camera.fitting(this.#fitted, width, height, this.#square, clearAreas(this.#canvas));
  }

  /** @param {number} x @param {number} y */
  #pick(x, y) {
    const camera = this.#camera();
    const dots = this.#scene?.dots ?? [];
    let [nearest, least] = [-1, pickPixels ** 2];
    for (let at = 0; at < dots.length; at += 2) {
      const distance = (camera.toX(dots[at]) - x) ** 2 + (camera.toY(dots[at + 1]) - y) ** 2;
      if (distance < least) [nearest, least] = [at / 2, distance];
    }
    return nearest < 0 ? undefined : this.#scene?.entityOf(nearest);
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const context = this.#canvas.getContext("2d");
    if (!context || this.#canvas.clientWidth === 0) return;
    const camera = this.#camera();
    const [width, height] = [camera.width, camera.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (this.#canvas.width !== width || this.#canvas.height !== height) {
      Object.assign(this.#canvas, { width, height });
    }
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, camera.width, camera.height);
    const { dots = 0, points = 0 } = this.#scene?.header ?? {};
    const stride = this.#settling ? Math.ceil((dots + points + 1) / pointsWhileMoving) : 1;
    const painter = new Painter(context, camera, this.#palette, stride);
    painter.grid();
    if (!this.#scene) return;
    if (this.#scene.header.centres) painter.region(this.#scene, this.#outline());
    painter.trails(this.#scene);
    painter.dots(this.#scene);
    painter.highlight(this.#scene, view.value.entity);
  }
}

export const startPlot = () => new Plot().start();
