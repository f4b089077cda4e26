// One number of the selected entity, over time.

import { sequence, server } from "../core/connection.js";
import { byId, setNotice, setText, typed } from "../core/dom.js";
import { briefNumber, dayAndClock } from "../core/format.js";
import { schema, shortName } from "../core/schema.js";
import { keepSearching, search } from "../core/search.js";
import { adjust, showsWorld, view, watchView } from "../core/view.js";
import { present } from "../panel/present.js";
import { listAxes } from "../plot/axes.js";
import { seek } from "../shell/timeline.js";
import { entityInPanel, offer, signOf } from "./subject.js";

/** @import {Point, Series} from "../core/types.js" */

const periodsMs = new Map([
  ["1m", 60e3],
  ["10m", 600e3],
  ["1h", 3600e3],
  ["1d", 86_400e3],
]);
/** As in the drawing's viewBox. */
const size = 1000;

/** Empty for all of history. A replay has no present to count back from. */
const period = () =>
  periodsMs.has(view.value.period) && !server.value?.replay ? view.value.period : "";

/** @param {string} component @param {string} field */
const hasField = (component, field) => field.startsWith(`${shortName(component)}.`);

/**
 * A series, spread over its period.
 * @typedef {{points: Point[], start: number, end: number, least: number, most: number}} Chart
 */

/**
 * @param {Series} series @param {number} askedAt What came after that is not known.
 * @returns {Chart | null} Null if there is nothing to draw.
 */
function chartOf({ before, points }, askedAt) {
  const values = [before, ...points.map(([, value]) => value)].filter((value) => value !== null);
  if (values.length === 0) return null;
  const [first, last] = [points[0], points[points.length - 1]];
  const latest = server.value?.replay ? last[0] : Math.max(last[0], askedAt);
  const earliest = Math.min(first[0], latest - (periodsMs.get(period()) ?? 0));
  // A value that has only just come, or gone, needs some width to be seen.
  const margin = Math.max(1, (latest - earliest) / 50);
  const start = Math.min(earliest, first[0] - margin);
  return {
    points: [[start, before, first[2] - 1], ...points],
    start,
    end: Math.max(latest, last[0] + margin),
    least: Math.min(...values),
    most: Math.max(...values),
  };
}

/** @param {Chart} chart @param {number} time */
const xOf = ({ start, end }, time) => (size * (time - start)) / (end - start);

/** A value holds until the next, so the line goes in steps. @param {Chart} chart */
function pathOf(chart) {
  const { points, least, most } = chart;
  const steps = points.map(([time, value], i) => {
    if (value === null) return "";
    const y = most > least ? size * ((most - value) / (most - least)) : size / 2;
    const isJoined = (points[i - 1]?.[1] ?? null) !== null;
    const until = xOf(chart, points[i + 1]?.[0] ?? chart.end);
    return `${isJoined ? "V" : `M${xOf(chart, time)} `}${y}H${until}`;
  });
  return steps.join("");
}

export function startChart() {
  const fields = typed("chart-field", HTMLSelectElement);
  const periods = typed("chart-period", HTMLSelectElement);
  const drawing = typed("chart-drawing", SVGSVGElement);
  /** @type {Chart | null} */
  let chart = null;
  /** @type {Point | undefined} */
  let pointedAt;

  function showCursor() {
    const inReplay = server.value?.replay
      ? chart?.points.findLast(([, , at]) => at <= sequence.value)
      : undefined;
    const point = pointedAt ?? inReplay;
    const path = chart && point ? `M${xOf(chart, point[0])} 0V${size}` : "";
    typed("chart-cursor", SVGPathElement).setAttribute("d", path);
    setText(byId("chart-value"), point ? briefNumber(point[1]) : "");
  }

  /** @param {Chart | null} now @param {string} note */
  function show(now, note) {
    [chart, pointedAt] = [now, undefined];
    setNotice(byId("chart-note"), note);
    byId("chart").hidden = !chart;
    if (!chart) return;
    const [least, most] = [chart.least, chart.most].map(briefNumber);
    typed("chart-line", SVGPathElement).setAttribute("d", pathOf(chart));
    drawing.ariaLabel = `${view.value.chart}, from ${least} to ${most}`;
    setText(byId("chart-least"), least);
    setText(byId("chart-most"), most);
    setText(byId("chart-start"), dayAndClock(chart.start).slice(0, -4));
    setText(byId("chart-end"), dayAndClock(chart.end).slice(0, -4));
    showCursor();
  }

  const { follow } = keepSearching({
    subject: () =>
      view.value.history && view.value.chart && showsWorld() && entityInPanel()
        ? `${view.value.entity} ${view.value.chart} ${period()}`
        : null,
    reset: () => show(null, view.value.chart ? "Searching…" : ""),
    async read(signal) {
      const { entity, chart: field } = view.value;
      const askedAt = Date.now();
      /** @type {Series} */
      const series = await search("series", { entity, field, since: period() }, signal);
      const found = chartOf(series, askedAt);
      const notes = found ? series.notes : ["It has no change in this period.", ...series.notes];
      show(found, notes.join("\n"));
    },
    refused: (message) => show(null, message),
    sign: () => signOf(({ name }) => hasField(name, view.value.chart)),
  });

  let owned = "";
  function showChoices() {
    const own = Object.keys(present.value?.components ?? {});
    const names = listAxes()
      .filter((axis) => !axis.inCollection)
      .map((axis) => axis.name)
      .filter((name) => !present.value || own.some((component) => hasField(component, name)));
    offer(fields, "none", names, view.value.chart);
    periods.value = period();
    byId("chart-span").hidden = !view.value.chart || Boolean(server.value?.replay);
  }

  fields.onchange = () => adjust({ chart: fields.value });
  periods.onchange = () => adjust({ period: periods.value });
  schema.watch(showChoices);
  watchView(["chart", "period"], showChoices);
  watchView(["entity", "history", "chart", "period", "view"], follow);
  present.watch((entity) => {
    const now = entity ? String(Object.keys(entity.components)) : "?";
    if (now !== owned) showChoices();
    owned = now;
    follow();
  });
  sequence.watch(showCursor);

  drawing.onpointermove = drawing.onpointerdown = ({ clientX }) => {
    const [shown, { left, width }] = [chart, drawing.getBoundingClientRect()];
    const x = (size * (clientX - left)) / width;
    pointedAt = shown?.points.findLast(([time]) => xOf(shown, time) <= x);
    showCursor();
  };
  drawing.onpointerleave = () => {
    pointedAt = undefined;
    showCursor();
  };
  drawing.onclick = () => server.value?.replay && pointedAt && seek(pointedAt[2]);
}
