// The lines of an entity's history, from the newest.

import { canEdit, may, sequence, server } from "../core/connection.js";
import { keyedList, make, setText } from "../core/dom.js";
import { count, counted, dayAndClock, localTime } from "../core/format.js";
import { shortName } from "../core/schema.js";
import { tokenBadge } from "../core/token_badge.js";
import { pointLink } from "../panel/links.js";
import { seek } from "../shell/timeline.js";
import { offerRestore } from "./restore.js";

/** @import {Change, HistoryLine} from "../core/types.js" */

/**
 * Two stretches of history that meet. Samples on both sides of the seam become one line.
 * @param {HistoryLine[]} newer @param {HistoryLine[]} older
 */
export function joinFolded(newer, older) {
  const [late, early] = [newer.at(-1), older[0]];
  if (!late?.samples || !early?.samples || late.entity !== early.entity) {
    return [...newer, ...older];
  }
  const latest = new Map([...early.changes, ...late.changes].map((one) => [one.component, one]));
  const run = {
    ...late,
    first_sequence: early.first_sequence,
    first_time: early.first_time,
    samples: late.samples + early.samples,
    changes: [...latest.values()],
  };
  return [...newer.slice(0, -1), run, ...older.slice(1)];
}

/** @param {string} handle */
function linkTo(handle) {
  const anchor = make("a", { className: "link" }, handle);
  pointLink(anchor, handle);
  return anchor;
}

/** @param {Change} change @param {HistoryLine} line */
function changeItem({ kind, component, text, cause, former }, { entity }) {
  const words = former
    ? [linkTo(former), " came back as ", linkTo(entity)]
    : [...(cause ? ["along with ", linkTo(cause), " "] : []), make("code", {}, text)];
  const isPlain = kind === "set" || kind === "sample";
  return make(
    "li",
    { title: text },
    ...(isPlain ? [] : [make("span", { className: `kind ${kind}` }, kind), " "]),
    ...(component ? [make("strong", { title: component }, shortName(component)), " "] : []),
    ...words,
  );
}

const canRestore = () => canEdit() && may("spawn", "names") && !server.value?.writes;

/** @param {HistoryLine} first */
function lineWidget(first) {
  let line = first;
  const who = make("span", { className: "who", title: line.address });
  const when = make("time", { className: "muted" });
  const isReplay = server.value?.replay;
  const action = make(
    "button",
    { className: "quiet", onclick: () => (isReplay ? seek(line.sequence) : offerRestore(line)) },
    isReplay ? "Go" : "Restore…",
  );
  const changes = make("ul");
  const element = make(
    "li",
    { className: line.samples ? "samples" : "" },
    make("header", {}, ...tokenBadge(line.token), who, when, action),
    line.note ? make("p", { className: "chip" }, line.note) : "",
    changes,
  );

  function draw() {
    setText(who, line.samples ? counted(line.samples, "sample") : line.client);
    setText(when, dayAndClock(line.time));
    const from = line.samples > 1 ? `From ${localTime(line.first_time)} to ` : "";
    when.title = `${from}${localTime(line.time)}, sequence ${count(line.sequence)}`;
    changes.replaceChildren(...line.changes.map((change) => changeItem(change, line)));
    if (line.unlisted) changes.append(make("li", {}, `and ${count(line.unlisted)} more`));
  }

  draw();
  return {
    element,
    /** @param {{line: HistoryLine}} item */
    update({ line: now }) {
      if (now !== line) {
        line = now;
        draw();
      }
      action.hidden = isReplay ? !may("admin") : !canRestore();
      const isHere = line.first_sequence <= sequence.value && sequence.value <= line.sequence;
      element.ariaCurrent = isReplay && isHere ? "step" : null;
    },
  };
}

/** @param {HTMLElement} list @returns {(lines: HistoryLine[]) => void} */
export function lineList(list) {
  const show = keyedList(list, (/** @type {{key: string, line: HistoryLine}} */ { line }) =>
    lineWidget(line),
  );
  /** @param {HistoryLine} line */
  const keyOf = (line) => `${line.entity} ${line.first_sequence} ${line.first_time}`;
  return (lines) => show(lines.map((line) => ({ key: keyOf(line), line })));
}
