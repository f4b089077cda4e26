// Says what the plot shows, and what it leaves out.

import { byId, keyedList, make, setNotice, setText } from "../core/dom.js";
import { count, counted, entities } from "../core/format.js";
import { shortName } from "../core/schema.js";

/** @import {Header} from "./scene.js" */

/** @returns {import("../core/dom.js").Widget<{key: string, series: number, total: number}>} */
function legendEntry() {
  const [name, number] = [make("span"), make("small")];
  const element = make("li", {}, name, number);
  return {
    element,
    update({ key, series, total }) {
      element.style.setProperty("--swatch", `var(--series-${series})`);
      setText(name, shortName(key));
      setText(number, count(total));
    },
  };
}

const showLegend = keyedList(byId("legend"), legendEntry);

/** @param {Header} header */
function describe({ dots, trails, matches, in_view: near, sampled, cut, newest, series }) {
  const allTrails = series.reduce((sum, kind) => sum + kind.count, 0);
  const lines = [
    sampled && dots < near ? `Sample: ${count(dots)} of ${entities(near)}` : entities(dots),
  ];
  if (near < matches) lines[0] += ` near this view, of ${count(matches)}`;
  if (sampled && trails < allTrails) {
    lines.push(`Sample: ${count(trails)} of ${counted(allTrails, "trail")}`);
  }
  if (cut) lines.push(`The newest ${count(newest)} points of each trail`);
  if (sampled) lines.push("Zoom in or narrow the query to see all");
  return lines.join("\n");
}

/**
 * @param {Header | string} shown A scene's header, or why there is none.
 * @param {string} [heading]
 */
export function showCaption(shown, heading) {
  const series = typeof shown === "string" ? [] : shown.series;
  showLegend(
    series
      .map((kind, index) => ({ key: kind.name, series: index, total: kind.count }))
      .filter((kind) => kind.total > 0),
  );
  const note = typeof shown === "string" ? shown : describe(shown);
  setNotice(byId("plot-note"), heading ? `${heading}\n${note}` : note);
  byId("plot-key").hidden = shown === "";
}
