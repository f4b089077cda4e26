import { themeColour } from "../shell/theme.js";
import { ownerWords, Scene } from "./scene.js";

/** @import {Camera} from "./camera.js" */

/** A trail fades in this many steps, each of which is one stroke for a whole series. */
const fadeSteps = 8;
/** Beyond these, round dots and wide lines cost too much, and would hide each other. */
const maxRoundDots = 3000;
const maxWideTrails = 800;
const seriesColours = 8;

export function readPalette() {
  return {
    series: Array.from({ length: seriesColours }, (_, i) => themeColour(`series-${i}`)),
    plain: themeColour("accent"),
    grid: themeColour("grid"),
    zero: themeColour("line"),
    label: themeColour("muted"),
    text: themeColour("text"),
    ground: themeColour("sunken"),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
  };
}

/**
 * Round numbers, about a hundred pixels apart.
 * @param {number} least @param {number} most @param {number} pixels
 */
function ticks(least, most, pixels) {
  const rough = ((most - least) * 70) / pixels;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(least / step);
  const length = Math.min(Math.floor(most / step) - first + 1, 100) || 0;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(14)));
}

/** @param {number} number */
const tickText = (number) => (Math.abs(number) < 1e9 ? String(number) : number.toExponential());

/** Draws one frame. */
export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {ReturnType<typeof readPalette>} palette
   * @param {number} stride One in this many dots and trails is drawn.
   */
  constructor(context, camera, palette, stride) {
    this.stride = stride;
    this.context = context;
    this.camera = camera;
    this.palette = palette;
  }

  grid() {
    const { context, camera, palette } = this;
    const [left, right, bottom, top] = camera.box();
    context.font = palette.font;
    /** @param {number} tick @param {[number, number, number, number]} line */
    const rule = (tick, line) => {
      context.fillStyle = tick === 0 ? palette.zero : palette.grid;
      context.fillRect(...line);
      context.fillStyle = palette.label;
    };
    for (const tick of ticks(left, right, camera.width)) {
      const x = Math.round(camera.toX(tick));
      rule(tick, [x, 0, 1, camera.height]);
      if (x > 40 && x < camera.width - 40)
        context.fillText(tickText(tick), x + 5, camera.height - 7);
    }
    for (const tick of ticks(bottom, top, camera.height)) {
      const y = Math.round(camera.toY(tick));
      rule(tick, [0, y, camera.width, 1]);
      if (y > 64 && y < camera.height - 20) context.fillText(tickText(tick), 8, y - 5);
    }
  }

  /**
   * @param {Scene} scene
   * @param {number} only The one trail to draw, boldly, or -1 for all.
   */
  trails({ trailOwners: owners, points, header }, only = -1) {
    const { context, camera } = this;
    const paths = header.series.map(() => Array.from({ length: fadeSteps }, () => new Path2D()));
    for (let at = 0, start = 0; at < owners.length; start += owners[at + 3], at += ownerWords) {
      if (only >= 0 ? at !== only * ownerWords : (at / ownerWords) % this.stride !== 0) continue;
      const segments = owners[at + 3] - 1;
      paths[owners[at + 2]].forEach((path, step) => {
        const first = start + Math.floor((segments * step) / fadeSteps);
        const last = start + Math.floor((segments * (step + 1)) / fadeSteps);
        for (let i = first; i <= last && first < last; i++) {
          const x = camera.toX(points[2 * i]);
          const y = camera.toY(points[2 * i + 1]);
          if (i === first) path.moveTo(x, y);
          else path.lineTo(x, y);
        }
      });
    }
    const width = only >= 0 ? 3 : header.trails > maxWideTrails ? 0 : 2;
    context.lineJoin = "round";
    paths.forEach((steps, series) => {
      context.strokeStyle = only >= 0 ? this.palette.text : this.palette.series[series];
      steps.forEach((path, step) => {
        const age = (step + 1) / fadeSteps;
        context.globalAlpha = 0.06 + 0.84 * age ** 1.5;
        context.lineWidth = width ? width * (0.5 + age / 2) : 1 / devicePixelRatio;
        context.stroke(path);
      });
    });
    context.globalAlpha = 1;
  }

  /** @param {Scene} scene */
  dots({ dots, dotOwners: owners, header }) {
    const { context, camera, palette } = this;
    const round = header.dots <= maxRoundDots;
    const radius = header.dots <= 100 ? 3.5 : 2.6;
    context.globalAlpha = round ? 1 : 0.6;
    for (let series = 0; series <= header.series.length; series++) {
      context.fillStyle = header.series[series]?.count ? palette.series[series] : palette.plain;
      for (let i = 0; i < header.dots; i += this.stride) {
        if (owners[i * ownerWords + 2] !== series) continue;
        const x = camera.toX(dots[2 * i]);
        const y = camera.toY(dots[2 * i + 1]);
        if (round) {
          context.beginPath();
          context.arc(x, y, radius, 0, 2 * Math.PI);
          context.fill();
        } else {
          context.fillRect(Math.round(x) - 1, Math.round(y) - 1, 2, 2);
        }
      }
    }
    context.globalAlpha = 1;
  }

  /**
   * A cross at the region's centre, and its outline if it has one.
   * @param {Scene} scene
   * @param {import("./camera.js").Box | null} outline
   */
  region({ centre }, outline) {
    const { context, camera, palette } = this;
    const [x, y] = [camera.toX(centre[0]), camera.toY(centre[1])];
    context.fillStyle = context.strokeStyle = palette.plain;
    context.lineWidth = 1.5;
    if (outline) {
      context.beginPath();
      context.ellipse(
        x,
        y,
        x - camera.toX(outline[0]),
        y - camera.toY(outline[3]),
        0,
        0,
        2 * Math.PI,
      );
      context.stroke();
      context.globalAlpha = 0.06;
      context.fill();
      context.globalAlpha = 1;
    }
    context.fillStyle = palette.text;
    context.fillRect(x - 14, y - 0.5, 28, 1);
    context.fillRect(x - 0.5, y - 14, 1, 28);
  }

  /**
   * Rings and labels an entity, if the scene has it.
   * @param {Scene} scene
   * @param {string} entity
   */
  highlight(scene, entity) {
    const { context, camera, palette } = this;
    const dot = Scene.find(scene.dotOwners, entity);
    if (dot < 0) return;
    const trail = Scene.find(scene.trailOwners, entity);
    if (trail >= 0) this.trails(scene, trail);
    const x = camera.toX(scene.dots[2 * dot]);
    const y = camera.toY(scene.dots[2 * dot + 1]);
    context.fillStyle = context.strokeStyle = palette.text;
    context.lineWidth = 1.5;
    context.beginPath();
    context.arc(x, y, 9, 0, 2 * Math.PI);
    context.stroke();
    context.font = `600 ${palette.font}`;
    context.beginPath();
    context.arc(x, y, 4, 0, 2 * Math.PI);
    context.roundRect(x + 14, y - 10, context.measureText(entity).width + 14, 20, 5);
    context.fill();
    context.fillStyle = palette.ground;
    context.fillText(entity, x + 21, y + 4);
  }
}
