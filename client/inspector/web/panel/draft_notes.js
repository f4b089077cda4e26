// Says why a draft has not been applied, and offers what can be done about it.

import { canEdit, isSilent } from "../core/connection.js";
import { keyedList, make, setNotice, setText } from "../core/dom.js";
import { exact } from "../core/format.js";

/** @import {Draft} from "./drafts.js" */

/** What is short enough to stand in a sentence. */
const briefInput = /^.{1,24}$/;

/** @type {WeakMap<Draft, HTMLElement>} */
const notes = new WeakMap();
/** @type {WeakMap<Draft, string>} */
const keys = new WeakMap();
let nextKey = 0;

/** @param {Draft} draft */
export const noteOf = (draft) => notes.get(draft);

/**
 * Empty while there is nothing to say: its author is at work on it, or it is on its way.
 * @param {Draft} draft
 */
function problemOf(draft) {
  const { seen, now, refusal, control } = draft;
  if (draft.isSending) return isSilent.value ? "is waiting for the server to answer." : "";
  if (refusal?.code === "outcome_unknown") return `may have been applied: ${refusal.message}.`;
  if (!now) return "is not applied, since what it edits is no longer there.";
  if (draft.isInConflict) {
    if (draft.isRestless) return "is not applied, since the value keeps changing.";
    const isShorter = now.basis === seen.basis && (now.length ?? 0) < (seen.length ?? 0);
    const cause = isShorter ? "the list has lost elements" : "the value has changed";
    return `is not applied, since ${cause}.`;
  }
  if (refusal) return `is not applied: ${refusal.message}`;
  const isInForm = control?.closest("form") && control.checkVisibility();
  return control === document.activeElement || isInForm ? "" : "is not applied yet.";
}

/** @param {string} title */
function valueRow(title) {
  const text = make("dd");
  const element = make("div", {}, make("dt", {}, title), text);
  return {
    element,
    /** @param {string | undefined} value */
    show(value) {
      element.hidden = value === undefined;
      setText(text, value ?? "");
    },
  };
}

/** @param {Draft} draft @param {boolean} namesOwner */
function noteWidget(draft, namesOwner) {
  const problem = make("p", { role: "alert" });
  const [was, now, yours] = ["Was", "Now", "Yours"].map(valueRow);
  const apply = make("button", {
    type: "button",
    onclick: () => (draft.isInConflict ? draft.overwrite() : draft.apply()),
  });
  const discard = make("button", { type: "button", onclick: () => draft.discard() }, "Discard");
  apply.dataset.once = discard.dataset.once = "";
  const element = make(
    "div",
    { className: "draft error", tabIndex: -1 },
    problem,
    make("dl", {}, was.element, now.element, yours.element),
    make("div", { className: "choices" }, apply, discard),
  );
  element.onkeydown = (event) => event.key === "Escape" && draft.discard();
  notes.set(draft, element);

  const isButton = draft.input === undefined;
  function action() {
    if (!draft.now || draft.isSending || !canEdit()) return "";
    if (!draft.isInConflict) {
      // A value that is wrong in itself would only be refused again.
      if (["invalid_argument", "out_of_bounds"].includes(draft.refusal?.code ?? "")) return "";
      return draft.refusal ? "Try again" : "Apply";
    }
    if (isButton) return `${draft.seen.key.split(" ")[0]} anyway`;
    return draft.isRestless ? "Overwrite any value" : "Overwrite";
  }
  return {
    element,
    update() {
      const { seen, isInConflict } = draft;
      const input = exact(draft.input);
      const isBrief = briefInput.test(input);
      const subject = isBrief ? `“${input}”` : isButton ? "this" : "your edit";
      const place = namesOwner ? `${seen.key} (${seen.owner})` : seen.key;
      setText(problem, `${place}: ${subject} ${problemOf(draft)}`);
      was.show(isInConflict && (seen.basis || draft.now) ? seen.basis : undefined);
      now.show(isInConflict ? draft.now?.basis : undefined);
      yours.show(!isButton && (isInConflict || !isBrief) ? input : undefined);
      setNotice(apply, action());
      discard.hidden = draft.isSending;
    },
  };
}

/**
 * Keeps a note in `parent` for each of the drafts that needs one.
 * @param {HTMLElement} parent
 * @param {boolean} [namesOwner] The notes stand apart from their entities.
 * @returns {(drafts: Draft[]) => void}
 */
export function noteList(parent, namesOwner = false) {
  const show = keyedList(parent, (/** @type {{key: string, draft: Draft}} */ { draft }) =>
    noteWidget(draft, namesOwner),
  );
  return (drafts) =>
    show(
      drafts.filter(problemOf).map((draft) => {
        const key = keys.get(draft) ?? String(nextKey++);
        keys.set(draft, key);
        return { key, draft };
      }),
    );
}
