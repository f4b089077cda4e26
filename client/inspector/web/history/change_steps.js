// On a replay: the selected entity's changes along the slider, and steps from one to the next.

import { server, stats } from "../core/connection.js";
import { byId, setText, typed } from "../core/dom.js";
import { count, counted } from "../core/format.js";
import { keepSearching, search, whyNoPast } from "../core/search.js";
import { view, watchView } from "../core/view.js";
import { present } from "../panel/present.js";
import { destination, seek } from "../shell/timeline.js";
import { chooseComponentWith, entityInPanel } from "./subject.js";

/** @import {Changes} from "../core/types.js" */

/** As in the drawing's viewBox. Changes that are nearer than one part share a tick. */
const parts = 1000;

export function startChangeSteps() {
  /** @type {Changes | null} Of a busy entity, only those around where the replay stood. */
  let known = null;
  /** @type {number[]} Steps that wait for the search, each 1 or -1. */
  let waiting = [];
  let isRefused = false;

  const say = (/** @type {string} */ text) => setText(byId("changes-note"), text);

  function showTicks() {
    const { oldest_sequence: oldest = 0, newest_sequence: newest = 0 } = stats.value?.history ?? {};
    const places = (known?.changes ?? []).map((sequence) =>
      Math.round((parts * (sequence - oldest)) / Math.max(1, newest - oldest)),
    );
    const ticks = [...new Set(places)].map((x) => `M${x} 0V1`);
    typed("change-ticks", SVGPathElement).setAttribute("d", ticks.join(""));
  }

  /** @param {Changes} found */
  function sayHowMany({ changes, has_earlier: hasEarlier, has_later: hasLater, notes }) {
    const isPart = hasEarlier || hasLater;
    const many = isPart
      ? `The nearest ${count(changes.length)}`
      : counted(changes.length, "change");
    say([many, ...notes].join("; "));
  }

  /** @param {number} direction */
  function step(direction) {
    if (!server.value?.replay || !view.value.entity) return;
    if (whyNoPast()) return say(whyNoPast());
    if (!known) {
      waiting.push(direction);
      if (isRefused) searchAgain();
      return;
    }
    const { changes, has_earlier: hasEarlier, has_later: hasLater } = known;
    const here = destination();
    const [earlier, later] = [changes.findLast((at) => at < here), changes.find((at) => at > here)];
    const next = direction > 0 ? later : earlier;
    if ((hasEarlier && earlier === undefined) || (hasLater && later === undefined)) {
      waiting.push(direction);
      searchAgain();
    } else if (next === undefined) {
      say(direction > 0 ? "No later change" : "No earlier change");
    } else {
      sayHowMany(known);
      seek(next);
    }
  }

  function searchAgain() {
    [known, isRefused] = [null, false];
    say("Searching…");
    again();
  }

  const { follow, again } = keepSearching({
    subject: () =>
      server.value?.replay && entityInPanel() ? `${view.value.entity} ${view.value.only}` : null,
    reset() {
      [known, isRefused] = [null, false];
      say("Searching…");
      showTicks();
    },
    async read(signal) {
      const { entity, only: component } = view.value;
      /** @type {Changes} */
      const found = await search("changes", { entity, component, around: destination() }, signal);
      known = found;
      showTicks();
      sayHowMany(found);
      // A step may have to search again, which it can only once this search is over.
      setTimeout(() => waiting.splice(0).forEach(step));
    },
    refused(message) {
      [waiting, isRefused] = [[], true];
      say(message);
    },
  });

  chooseComponentWith(typed("changes-only", HTMLSelectElement));
  watchView(["entity", "only"], () => {
    // A step that was asked for by name still holds once the name has become a handle.
    if (!entityInPanel()) waiting = [];
    byId("changes").hidden = !view.value.entity;
    follow();
  });
  present.watch(follow);
  stats.watch(() => known && showTicks());
  byId("previous-change").onclick = () => step(-1);
  byId("next-change").onclick = () => step(1);
}
