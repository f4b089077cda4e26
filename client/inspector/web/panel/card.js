// One component of the entity.

import { canEdit } from "../core/connection.js";
import { keyedList, make, onSubmit, setNotice, setText } from "../core/dom.js";
import { bytes, count, counted, exactJson } from "../core/format.js";
import { elementsOf, shortName } from "../core/schema.js";
import { cellEditor } from "./editor.js";

/** @import {Widget} from "../core/dom.js" */
/** @import {Component} from "../core/types.js" */
/** @import {Line} from "./outline.js" */

/** As many as ecsctl sends of a collection. */
export const pageElements = 8;

/**
 * @typedef {object} Card
 * @property {string} key
 * @property {Component} component
 * @property {any} value Undefined if it was too large to send.
 * @property {number} size The bytes of such a value, or else a collection's length.
 * @property {number} first
 * @property {Line[]} lines
 *
 * @typedef {object} Owner
 * @property {(action: string, operand: string) => Promise<string>} edit Gives the refusal, if any.
 * @property {(component: string, first: number) => void} turnTo
 * @property {(handle: string) => import("./links.js").Link | undefined} linkOf
 *
 * @typedef {(action: string, operand: string) => Promise<boolean>} Edit
 */

/** @param {string} text @param {string} label @param {() => void} onclick */
const smallButton = (text, label, onclick) =>
  make(
    "button",
    { type: "button", className: "quiet", ariaLabel: label, title: label, onclick },
    text,
  );

/** @param {Line} line @param {Component} component @param {Edit} edit @param {Owner} owner */
function lineWidget({ label, depth, element: index }, { name }, edit, owner) {
  const heading = make("span", { className: "label", title: label }, label);
  heading.style.paddingLeft = `${Math.min(depth, 6) * 10}px`;
  const note = make("span", { className: "muted" });
  const cells = make("span", { className: "cells" });
  const showCells = keyedList(cells, (/** @type {Line["cells"][0]} */ cell) =>
    cellEditor(cell, (operand) => edit("set", operand), owner.linkOf),
  );
  const element = make("div", { className: "line" }, heading, note, cells);
  const erase = smallButton("×", `Erase ${shortName(name)}[${index}]`, () =>
    edit("erase", `${name}[${index}]`),
  );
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
      erase.hidden = !canEdit();
    },
  };
}

/** @param {Component} component @param {Edit} edit @param {Owner} owner @returns {Widget<Card>} */
function collectionFooter(component, edit, owner) {
  const name = shortName(component.name);
  const { type } = elementsOf(component);
  const example = type.kind === "struct" ? `{"${type.fields[0].name}": …}` : "an element";
  const input = make("input", { ariaLabel: `Push to ${name}`, placeholder: `Push ${example}` });
  const push = make("form", {}, input);
  onSubmit(push, async () => {
    if (await edit("set", `${component.name}+=${input.value.trim()}`)) input.value = "";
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
      push.hidden = !canEdit();
    },
  };
}

/**
 * For what lines cannot do, such as giving a document's vector another item.
 * @param {Component} component
 * @param {Edit} edit
 */
function jsonEditor({ name }, edit) {
  const text = make("textarea", { ariaLabel: `${shortName(name)} as JSON`, spellcheck: false });
  const close = () => (element.hidden = true);
  const element = make(
    "form",
    { className: "json", hidden: true },
    text,
    make("button", { className: "primary" }, "Apply"),
    make("button", { type: "button", onclick: close }, "Cancel"),
  );
  onSubmit(element, async () => (await edit("set", `${name}=${text.value.trim()}`)) && close());
  return {
    element,
    /** @param {unknown} value */
    open(value) {
      text.value = exactJson(value, 2);
      element.hidden = false;
      text.focus();
    },
  };
}

/** @param {Card} card @param {Owner} owner @returns {Widget<Card>} */
export function cardWidget(card, owner) {
  const { component } = card;
  const name = shortName(component.name);
  const error = make("p", { className: "error", role: "alert", hidden: true });
  /** @type {Edit} */
  const edit = async (action, operand) => {
    setNotice(error, await owner.edit(action, operand));
    return Boolean(error.hidden);
  };

  const json = jsonEditor(component, edit);
  const openJson = smallButton("{ }", `Edit ${name} as JSON`, () => json.open(card.value));
  const remove = smallButton("×", `Remove ${name}`, () => edit("remove", component.name));
  const kind = make("span", { className: "muted" });
  const title = make("h3", { title: component.name }, name);
  const lines = make("div", { className: "lines" });
  const showLines = keyedList(lines, (/** @type {Line} */ line) =>
    lineWidget(line, component, edit, owner),
  );
  const footer = component.kind === "collection" ? collectionFooter(component, edit, owner) : null;
  const element = make(
    "section",
    { className: `card ${component.kind}`, ariaLabel: name },
    make("header", {}, title, kind, openJson, remove),
    json.element,
    lines,
    footer?.element ?? "",
    error,
  );
  return {
    element,
    update(now) {
      card = now;
      const capacity = now.value?.capacity ?? component.capacity;
      const facts = [
        component.sparse && "sparse",
        component.collection ?? (component.kind !== "value" && component.kind),
        footer && capacity && `of ${count(capacity)}`,
        !now.value && `(${bytes(now.size)}: too large to show)`,
      ];
      setText(kind, facts.filter(Boolean).join(" "));
      // JSON replaces the whole value, so it must start from all of it.
      const isWhole = now.value && !(footer && now.size > pageElements);
      openJson.hidden = !canEdit() || !isWhole || component.kind === "tag";
      remove.hidden = !canEdit();
      showLines(now.lines);
      footer?.update(now);
    },
  };
}
