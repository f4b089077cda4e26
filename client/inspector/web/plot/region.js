// A filter that keeps what is near one entity, such as `distance(Position, $me->Position) < 100`.

import { parametersIn } from "../shell/parameters.js";

/** @import {Box} from "./camera.js" */
/** @import {Scene} from "./scene.js" */

/**
 * @typedef {object} Region
 * @property {string} centre A handle or a name.
 * @property {string} vector The struct that the distance is measured in.
 * @property {number} radius
 */

const entity = String.raw`(?<centre>\$\w+|\d+v\d+|"[^"\\]*"|'[^'\\]*')\s*->\s*`;
const struct = String.raw`(?<vector>[\w.]+)`;
const operands = [
  String.raw`${struct}\s*,\s*${entity}\k<vector>`,
  String.raw`${entity}${struct}\s*,\s*\k<vector>`,
];
/** Only a whole test counts, since arithmetic beside it would make it another shape. */
const tests = operands.map(
  (both) =>
    new RegExp(
      String.raw`(?:^|\(|&&|\band\b)\s*distance\s*\(\s*${both}\s*\)\s*<=?\s*` +
        String.raw`(?<radius>\$?[\w.]+)\s*(?:$|\)|&&|and\b)`,
      "i",
    ),
);

/**
 * @param {{where: string, params: string}} query
 * @returns {Region | null}
 */
export function regionOf({ where, params }) {
  const found = tests.map((test) => test.exec(where)?.groups).find(Boolean);
  if (!found) return null;
  const [centre, radius] = [found.centre, found.radius].map((text) =>
    text.startsWith("$")
      ? (parametersIn(params).get(text.slice(1)) ?? "")
      : text.replace(/^["']|["']$/g, ""),
  );
  return { centre, vector: found.vector, radius: Number(radius) };
}

/** @param {Region} region */
export const queryFor = ({ centre, vector, radius }) => ({
  where: `distance(${vector}, $me->${vector}) < $reach`,
  params: `me=${centre}\nreach=${radius}`,
});

/**
 * What just holds the region, or null if it has no outline along these axes.
 * @param {Region} region
 * @param {Scene} scene
 * @param {string} plane The struct that has both axes, if one does.
 * @returns {Box | null}
 */
export function outlineOf({ vector, radius }, { centre: [x, y] }, plane) {
  /** @type {Box} */
  const box = [x - radius, x + radius, y - radius, y + radius];
  const isInPlane = `.${vector}`.endsWith(`.${plane}`);
  return isInPlane && radius > 0 && box.every(Number.isFinite) ? box : null;
}

/** @param {Region} region @param {Scene} scene */
export function describeRegion({ centre, radius }, { header }) {
  if (!header.has_centre) return `The centre, ${centre}, is not alive`;
  if (!header.centres) return `The centre, ${centre}, has no place in this plot`;
  return radius >= 0 ? `Within ${radius} of ${centre}` : `Near ${centre}`;
}
