// Shows what a restore would do, asks, and says what it did.

import { ApiError, messageOf, post, worldId } from "../core/api.js";
import { byId, make, setNotice, setText, typed } from "../core/dom.js";
import { count, dayAndClock, entities, localTime } from "../core/format.js";
import { shortName } from "../core/schema.js";
import { Signal } from "../core/signal.js";
import { goTo, view } from "../core/view.js";

/** @import {HistoryLine, Restoration, Restored} from "../core/types.js" */

const maxListed = 100;
/** Failures that may have come after the daemon applied the request, such as a proxy's. */
const unanswered = ["no_connection", "outcome_unknown", "busy", "http"];

const dialog = typed("restore", HTMLDialogElement);
const options = typed("restore-options", HTMLFieldSetElement);
const [before, after, takeBack] = ["before", "after", "take-back"].map((id) =>
  typed(`restore-${id}`, HTMLInputElement),
);
const confirmButton = typed("restore-confirm", HTMLButtonElement);

/** Set when this page has restored an entity. */
export const restored = new Signal(null);

/** @typedef {{world: string, entity: string, at: number, take_back: string}} Order */

/** @type {{world: string, line: HistoryLine} | null} */
let origin = null;
/** @type {Order | null} What the dialog's choices ask for. */
let order = null;
let isPlanning = false;
let isRestoring = false;

/** @param {{entity: string | null, name?: string}} one */
const label = ({ entity, name }) => (name ? `${name} (${entity})` : `${entity}`);

/** @param {Restored} one @param {boolean} isPlan */
function fateOf(one, isPlan) {
  const place = (one.holders ?? []).map((holder) => `in ${label(holder)}`).join(" ");
  const where = place || "in nothing";
  const names = (/** @type {string[]} */ list) => list.map(shortName).join(", ");
  const parts = [
    one.taken_back && `${isPlan ? "is" : "was"} taken back from ${where}`,
    one.outcome === "revived" &&
      (isPlan ? "comes back under a new handle" : `came back as ${one.present}`),
    one.changed && `${isPlan ? "gets" : "got"} back its ${names(one.changed)}`,
    one.removed && `${isPlan ? "loses" : "lost"} ${names(one.removed)}`,
    one.outcome === "elsewhere" && `has changed hands, and stays ${where}`,
    one.outcome === "gone" && `was despawned while ${where}, and stays dead`,
    one.outcome === "acquired" && `has come since, and stays ${where}`,
  ];
  return parts.filter(Boolean).join("; ");
}

/** @param {Restoration} report @param {string[]} outcomes */
const countOf = (report, ...outcomes) =>
  report.entities.filter(({ outcome }) => outcomes.includes(outcome)).length;

/** @param {Restoration} report */
function summaryOf(report) {
  const changed = countOf(report, "reverted", "revived");
  const left = countOf(report, "elsewhere", "gone");
  const moment = `sequence ${count(report.sequence)}, ${localTime(report.time)}`;
  const verb = report.dry_run ? "This would restore" : "Restored";
  const done = changed
    ? `${verb} ${entities(changed)} to ${moment}.`
    : `There is nothing to restore to ${moment}.`;
  return left ? `${done} It leaves ${entities(left)} that changed hands.` : done;
}

/** @param {Restoration | null} report @param {string} summary @param {string} [refusal] */
function show(report, summary, refusal = "") {
  const fates = (report?.entities ?? []).filter(({ outcome }) => outcome !== "unchanged");
  const remarks = report?.remarks ?? [];
  const items = [
    ...fates.slice(0, maxListed).map((one) => {
      const who = make("strong", {}, label({ entity: one.past ?? one.present, name: one.name }));
      return make("li", {}, who, " ", fateOf(one, Boolean(report?.dry_run)));
    }),
    ...remarks
      .slice(0, maxListed)
      .map(({ entity, text }) => make("li", { className: "remark" }, `${entity}: ${text}`)),
  ];
  const unlisted = fates.length + remarks.length + (report?.unlisted ?? 0) - items.length;
  if (unlisted > 0) items.push(make("li", { className: "muted" }, `and ${count(unlisted)} more`));
  byId("restore-effects").replaceChildren(...items);
  setNotice(byId("restore-summary"), summary);
  setNotice(byId("restore-error"), refusal);
  confirmButton.disabled = !report?.dry_run || countOf(report, "reverted", "revived") === 0;
}

/** One dry run at a time. Only that of the present choices is shown. */
async function plan() {
  if (!origin) return;
  const { entity, first_sequence: first, sequence: last } = origin.line;
  const at = before.checked ? first - 1 : last;
  order = { world: origin.world, entity, at, take_back: takeBack.checked ? "1" : "" };
  show(null, "Reading the past…");
  if (isPlanning) return;
  isPlanning = true;
  for (let asked = null; asked !== order && dialog.open;) {
    asked = order;
    try {
      const report = await post("restore", { ...asked, dry_run: 1 }, "");
      if (asked === order) show(report, summaryOf(report));
    } catch (error) {
      if (asked === order) show(null, "", messageOf(error));
    }
  }
  isPlanning = false;
}

/** @param {boolean} isAsking */
function setAsking(isAsking) {
  options.hidden = confirmButton.hidden = !isAsking;
  setText(byId("restore-close"), isAsking ? "Cancel" : "Close");
}

async function restore() {
  if (!order) return;
  const selected = view.value.entity;
  isRestoring = true;
  setAsking(false);
  byId("restore-close").focus();
  show(null, "Restoring…");
  try {
    /** @type {Restoration} */
    const report = await post("restore", order, "");
    setText(byId("restore-title"), `Restored ${order.entity}`);
    show(report, summaryOf(report));
    if (view.value.entity === selected) goTo(report.entities[0].present ?? selected);
    restored.set(null);
  } catch (error) {
    const isDoubtful = !(error instanceof ApiError) || unanswered.includes(error.code);
    const doubt = "It may have been restored all the same, so look at its history.";
    show(null, isDoubtful ? doubt : "Nothing was restored.", messageOf(error));
  }
  isRestoring = false;
  // Closing the dialog does not stop a restore, so its report must still be seen.
  if (!dialog.open) dialog.showModal();
}

/** @param {HistoryLine} line */
export function offerRestore(line) {
  dialog.showModal();
  if (isRestoring) return;
  origin = { world: worldId.value, line };
  const kinds = line.changes.map(({ kind }) => kind);
  before.disabled = kinds.includes("spawn");
  after.disabled = kinds.includes("despawn");
  (before.disabled ? after : before).checked = true;
  takeBack.checked = false;
  const what = line.samples ? "the samples up to" : `the change by ${line.client} at`;
  setText(byId("restore-title"), `Restore ${line.entity}?`);
  setText(byId("restore-line"), `${what} ${dayAndClock(line.time)}`);
  setAsking(true);
  options.onchange = plan;
  confirmButton.onclick = restore;
  plan();
}
