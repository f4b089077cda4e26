import { make, setText } from "../core/dom.js";

/** How many figures a tile's chart holds: one a second. */
export const chartLength = 60;

/** @typedef {{key: string, figure: string, detail: string, past: number[]}} Tile */

/** @param {string} tag */
const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/**
 * A figure, and a chart of its last minute from zero up.
 * @param {Tile} tile
 * @returns {import("../core/dom.js").Widget<Tile>}
 */
export function tileWidget({ key }) {
  const [figure, detail] = [make("strong"), make("span", { className: "muted" })];
  const [chart, area, line] = ["svg", "polygon", "polyline"].map(svg);
  chart.setAttribute("viewBox", `0 0 ${chartLength - 1} 1`);
  chart.setAttribute("preserveAspectRatio", "none");
  chart.ariaHidden = "true";
  chart.append(area, line);
  const title = make("h2", {}, key);
  return {
    element: make("section", { className: "tile", ariaLabel: key }, title, figure, detail, chart),
    update(now) {
      setText(figure, now.figure);
      setText(detail, now.detail);
      const most = Math.max(...now.past) * 1.15 || 1;
      const start = chartLength - now.past.length;
      const points = now.past.map((value, i) => `${start + i},${1 - value / most}`).join(" ");
      line.setAttribute("points", points);
      area.setAttribute("points", `${start},1 ${points} ${chartLength - 1},1`);
    },
  };
}
