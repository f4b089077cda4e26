// One component of the entity.

import { canEdit, mayWrite } from "../core/connection.js";
import { keyedList, make, onSubmit, setNotice, setText } from "../core/dom.js";
import { bytes, count, counted } from "../core/format.js";
import { elementsOf, shortName } from "../core/schema.js";
import { cellWidget } from "./cell.js";
import { textControl } from "./controls.js";
import { noteList } from "./draft_notes.js";
import { press } from "./drafts.js";
import { pageElements } from "./parts.js";

/** @import {Widget} from "../core/dom.js" */
/** @import {Component} from "../core/types.js" */
/** @import {Line} from "./outline.js" */
/** @import {Card, Part} from "./parts.js" */

/**
 * The entity as it is shown.
 * @typedef {object} Owner
 * @property {(key: string) => Part | undefined} partOf
 * @property {(component: string) => import("./drafts.js").Draft[]} draftsOf
 * @property {(component: string, first: number) => void} turnTo
 * @property {(handle: string) => import("./links.js").Link | undefined} linkOf
 */

/** @param {string} text @param {string} label @param {() => void} onclick */
const smallButton = (text, label, onclick) =>
  make(
    "button",
    { type: "button", className: "quiet", ariaLabel: label, title: label, onclick },
    text,
  );

/** @param {string} key @param {Owner} owner */
function removeButton(key, owner) {
  const button = smallButton("×", key, () => {
    const part = owner.partOf(key);
    if (part) press(part);
  });
  button.dataset.once = "";
  return button;
}

/** @param {Line} line @param {Component} component @param {Owner} owner */
function lineWidget({ label, depth, element: index }, { name }, owner) {
  const heading = make("span", { className: "label", title: label }, label);
  heading.style.paddingLeft = `${Math.min(depth, 6) * 10}px`;
  const note = make("span", { className: "muted" });
  const cells = make("span", { className: "cells" });
  const showCells = keyedList(cells, (/** @type {Line["cells"][0]} */ cell) =>
    cellWidget(cell, owner),
  );
  const element = make("div", { className: "line" }, heading, note, cells);
  const erase = removeButton(`Erase ${shortName(name)}[${index}]`, owner);
  if (index !== undefined) {
    element.classList.add("element");
    element.append(erase);
  }
  return {
    element,
    /** @param {Line} now */
    update(now) {
      setNotice(note, now.note);
      showCells(now.cells);
      erase.hidden = !canEdit() || !mayWrite(name);
    },
  };
}

/** @param {Component} component @param {Owner} owner @returns {Widget<Card>} */
function collectionFooter(component, owner) {
  const name = shortName(component.name);
  const { type } = elementsOf(component);
  const example = type.kind === "struct" ? `{"${type.fields[0].name}": …}` : "an element";
  const key = `Push to ${name}`;
  const input = make("input", { ariaLabel: key, placeholder: `Push ${example}` });
  const control = textControl(input);
  input.addEventListener("input", () => input.value || control.draft?.discard());
  const push = make("form", {}, input);
  onSubmit(push, () => {
    const { draft } = control;
    if (!draft) return;
    draft.isDetached = true;
    draft.apply();
  });
  let first = 0;
  const turn = (/** @type {number} */ pages) => () =>
    owner.turnTo(component.name, Math.max(0, first + pages * pageElements));
  const older = smallButton("‹", `Older elements of ${name}`, turn(-1));
  const newer = smallButton("›", `Newer elements of ${name}`, turn(1));
  const place = make("span", { className: "muted" });
  return {
    element: make("footer", {}, push, older, place, newer),
    update(card) {
      first = card.first;
      const end = Math.min(first + pageElements, card.size);
      older.hidden = newer.hidden = card.size <= pageElements;
      older.disabled = first === 0;
      newer.disabled = end === card.size;
      const range = older.hidden ? "" : `${count(first)}–${count(end - 1)} of `;
      setText(place, range ? range + count(card.size) : counted(card.size, "element"));
      control.show(owner.partOf(key));
      push.hidden = input.readOnly;
    },
  };
}

/**
 * For what lines cannot do, such as giving a document's vector another item.
 * @param {Component} component
 * @param {Owner} owner
 */
function jsonEditor({ name }, owner) {
  const key = `${shortName(name)} as JSON`;
  const text = make("textarea", { ariaLabel: key });
  const control = textControl(text);
  const close = () => {
    control.draft?.discard();
    element.hidden = true;
  };
  const apply = make("button", { className: "primary" }, "Apply");
  const cancel = make("button", { type: "button", onclick: close }, "Cancel");
  apply.dataset.once = cancel.dataset.once = "";
  const element = make("form", { className: "json", hidden: true }, text, apply, cancel);
  onSubmit(element, () => (control.draft ? control.draft.apply() : close()));
  text.onfocus = () => control.hold();
  control.onDone = close;
  return {
    element,
    open() {
      element.hidden = false;
      text.focus();
    },
    /** @param {Card} card */
    update({ isWhole }) {
      control.show(owner.partOf(key));
      if (control.draft) element.hidden = false;
      else if (!isWhole) element.hidden = true;
    },
  };
}

/** @param {Card} card @param {Owner} owner @returns {Widget<Card>} */
export function cardWidget({ component }, owner) {
  const name = shortName(component.name);
  const notes = make("div", { className: "notes" });
  const showNotes = noteList(notes);
  const json = jsonEditor(component, owner);
  const openJson = smallButton("{ }", `Edit ${name} as JSON`, json.open);
  const remove = removeButton(`Remove ${name}`, owner);
  const kind = make("span", { className: "muted" });
  const title = make("h3", { title: component.name }, name);
  const lines = make("div", { className: "lines" });
  const showLines = keyedList(lines, (/** @type {Line} */ line) =>
    lineWidget(line, component, owner),
  );
  const footer = component.kind === "collection" ? collectionFooter(component, owner) : null;
  const element = make(
    "section",
    { className: `card ${component.kind}`, ariaLabel: name },
    make("header", {}, title, kind, openJson, remove),
    json.element,
    lines,
    footer?.element ?? "",
    notes,
  );
  return {
    element,
    update(now) {
      const capacity = now.value?.capacity ?? component.capacity;
      const facts = [
        component.sparse && "sparse",
        component.ecsd_sampled && `sampled every ${component.ecsd_sampled}`,
        component.collection ?? (component.kind !== "value" && component.kind),
        footer && capacity && `of ${count(capacity)}`,
        !now.value && `(${bytes(now.size)}: too large to show)`,
      ];
      setText(kind, facts.filter(Boolean).join(" "));
      remove.hidden = !canEdit() || !mayWrite(component.name);
      // JSON replaces the whole value, so it must start from all of it.
      openJson.hidden = remove.hidden || !now.isWhole || component.kind === "tag";
      showLines(now.lines);
      footer?.update(now);
      json.update(now);
      showNotes(owner.draftsOf(component.name));
    },
  };
}
