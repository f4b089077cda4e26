import { make, setText } from "../core/dom.js";

/** @typedef {{key: string, figure: string, detail: string, isBad: boolean, past: number[]}} Tile */

/** @param {string} tag */
const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/**
 * A figure, and a chart of its recent past from zero up.
 * @param {Tile} tile
 * @returns {import("../core/dom.js").Widget<Tile>}
 */
export function tileWidget({ key }) {
  const [figure, detail] = [make("strong"), make("span", { className: "muted" })];
  const [chart, area, line] = ["svg", "polygon", "polyline"].map(svg);
  chart.setAttribute("viewBox", "0 0 1 1");
  chart.setAttribute("preserveAspectRatio", "none");
  chart.ariaHidden = "true";
  chart.append(area, line);
  const title = make("h2", {}, key);
  return {
    element: make("section", { className: "tile", ariaLabel: key }, title, figure, detail, chart),
    update(now) {
      setText(figure, now.figure);
      setText(detail, now.detail);
      figure.className = now.isBad ? "bad" : "";
      detail.className = now.isBad ? "bad" : "muted";
      const most = Math.max(...now.past) * 1.15 || 1;
      const steps = now.past.length - 1 || 1;
      const points = now.past.map((value, i) => `${i / steps},${1 - value / most}`).join(" ");
      line.setAttribute("points", points);
      area.setAttribute("points", now.past.length > 1 ? `0,1 ${points} 1,1` : "");
    },
  };
}
