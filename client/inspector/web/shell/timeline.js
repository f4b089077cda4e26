// Moves a replayed world through its history.

import { messageOf, post } from "../core/api.js";
import { may, moment, sequence, server, stats } from "../core/connection.js";
import { byId, make, onSubmit, setText, typed } from "../core/dom.js";
import { count, localTime } from "../core/format.js";
import { tokenBadge } from "../core/token_badge.js";
import { markRow } from "./marks.js";

const scrub = typed("scrub", HTMLInputElement);
const seekTo = typed("seek-to", HTMLInputElement);

/** @type {string | null} Where to go once the seek that is under way has ended. */
let wanted = null;
let seeking = false;

/** Where the replay stands, or will once the seeks that were asked for have ended. */
export const destination = () => (seeking ? scrub.valueAsNumber : sequence.value);

/** @param {number | string} target A sequence number or, as it was typed, any moment. */
export async function seek(target) {
  if (!may("admin")) return;
  if (typeof target === "number") scrub.valueAsNumber = target;
  wanted = String(target);
  if (seeking) return;
  seeking = true;
  let refusal = "";
  while (wanted !== null) {
    const next = wanted;
    wanted = null;
    try {
      refusal = "";
      moment.set(await post("seek", {}, next));
    } catch (error) {
      refusal = messageOf(error);
    }
  }
  seeking = false;
  showPlace();
  if (refusal) byId("sender").replaceChildren(make("span", { className: "bad" }, refusal));
}

/** @param {number} change */
function step(change) {
  if (!server.value?.replay || !may("admin")) return;
  scrub.valueAsNumber += change;
  seek(scrub.value);
}

function showPlace() {
  if (seeking) return;
  scrub.valueAsNumber = sequence.value;
  if (document.activeElement !== seekTo) seekTo.value = String(sequence.value);
}

/** @param {import("../core/types.js").Moment | null} now */
function showMoment(now) {
  if (!now) return;
  if (now.sequence !== sequence.value) sequence.set(now.sequence);
  const muted = (/** @type {string} */ text) => make("span", { className: "muted" }, text);
  const sender = now.client
    ? [
        ...tokenBadge(now.token),
        make("strong", {}, now.client),
        muted(now.address),
        muted(localTime(now.time)),
      ]
    : [muted(now.sequence === 0 ? "The empty world" : "The request is not in the journal")];
  if (now.note) sender.push(make("span", { className: "chip" }, now.note));
  byId("sender").replaceChildren(...sender);
  setText(byId("request"), now.commands.join("\n"));
}

export function startTimeline() {
  const showMarks = markRow(byId("marks"), seek);
  server.watch((hello) => {
    byId("timeline").hidden = !hello?.replay || !may("log");
    byId("transport").inert = !may("admin");
    showMarks([], 0, 0);
  });
  stats.watch((now) => {
    if (!now?.history || !server.value?.replay) return;
    const { oldest_sequence: oldest, newest_sequence: newest, marks } = now.history;
    scrub.min = String(oldest);
    scrub.max = String(newest);
    setText(byId("last-sequence"), `of ${count(newest)}`);
    showMarks(marks, oldest, newest);
    showPlace();
  });
  moment.watch(showMoment);
  sequence.watch(showPlace);

  scrub.addEventListener("input", () => seek(scrub.value));
  byId("step-back").addEventListener("click", () => step(-1));
  byId("step-on").addEventListener("click", () => step(1));
  onSubmit(byId("seek"), () => {
    seek(seekTo.value.trim());
    seekTo.blur();
  });
}
