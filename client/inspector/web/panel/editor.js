// The control for one scalar. It follows the live value until somebody starts to edit it.

import { canEdit } from "../core/connection.js";
import { make, setNotice } from "../core/dom.js";
import { exact } from "../core/format.js";
import { navigate } from "../core/view.js";

/** @import {Widget} from "../core/dom.js" */
/** @import {Cell} from "./outline.js" */
/** @import {Link} from "./links.js" */

/**
 * Says whether the server took it.
 * @typedef {(input: string | boolean | null) => Promise<boolean>} Commit
 * @typedef {{element: HTMLElement, show: (value: any) => void}} Control
 */

/**
 * Enter or leaving the field applies an edit, and Escape drops it.
 * @param {HTMLInputElement | HTMLTextAreaElement} element
 * @param {(text: string) => Promise<boolean>} commit
 * @returns {Control}
 */
export function textControl(element, commit) {
  let live = "";
  let held = false;
  let edited = false;

  function release() {
    held = edited = false;
    element.value = live;
    element.ariaInvalid = null;
  }

  async function apply() {
    if (!edited) return;
    edited = false;
    const text = element.value;
    const taken = await commit(text);
    if (edited) return;
    if (taken) live = text;
    if (taken || document.activeElement !== element) release();
    else {
      element.ariaInvalid = "true";
      edited = true;
    }
  }

  element.spellcheck = false;
  element.onfocus = () => (held = !element.readOnly);
  element.oninput = () => (held = edited = true);
  element.onblur = () => {
    // Going to another window is not the end of an edit.
    if (document.activeElement === element) return;
    if (edited && !element.ariaInvalid) apply();
    else release();
  };
  element.addEventListener("input", () => (element.ariaInvalid = null));
  element.onkeydown = (event) => {
    if (event.key === "Escape") release();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    apply();
  };
  return {
    element,
    show(value) {
      live = exact(value);
      element.readOnly = !canEdit();
      if (!held && element.value !== live) element.value = live;
    },
  };
}

/** @param {Commit} commit @returns {Control} */
function checkControl(commit) {
  const element = make("input", { type: "checkbox", onchange: () => commit(element.checked) });
  return {
    element,
    show(value) {
      element.checked = value === true;
      element.indeterminate = typeof value !== "boolean";
      element.disabled = !canEdit();
    },
  };
}

/** @param {string[]} choices @param {Commit} commit @returns {Control} */
function choiceControl(choices, commit) {
  const unnamed = make("option", { hidden: true });
  const options = choices.map((choice) => make("option", {}, choice));
  const element = make("select", { onchange: () => commit(element.value) }, ...options, unnamed);
  return {
    element,
    show(value) {
      const text = exact(value);
      if (!choices.includes(text)) unnamed.text = text;
      if (element.value !== text) element.value = text;
      element.disabled = !canEdit();
    },
  };
}

/** @param {Cell} cell @param {Commit} commit */
function controlFor({ type }, commit) {
  if (type.kind === "bool") return checkControl(commit);
  if (type.kind === "enum" && type.choices) return choiceControl(type.choices, commit);
  if (type.kind === "string") return textControl(make("textarea", { rows: 1 }), commit);
  if (type.kind !== "handle") return textControl(make("input"), (text) => commit(text.trim()));
  return textControl(make("input", { placeholder: "null" }), (text) => {
    const given = text.trim();
    return commit(given === "" || given === "null" ? null : given);
  });
}

/** @returns {(handle: string | null, link: Link | undefined) => HTMLElement[]} */
function linkParts() {
  const anchor = make("a", { className: "link" });
  const badge = make("span", { className: "badge stale" });
  return (handle, link) => {
    setNotice(anchor, handle && !link?.broken ? `${link?.name || handle} →` : "");
    anchor.href = `#entity=${handle}`;
    anchor.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      navigate({ entity: handle ?? "" });
    };
    const isStale = link?.broken === "stale_handle";
    setNotice(badge, link?.broken ? (isStale ? "stale" : "never issued") : "");
    badge.title = isStale ? "Its entity has been despawned" : "No entity has had this handle";
    return [anchor, badge];
  };
}

/**
 * @param {Cell} cell
 * @param {(operand: string) => Promise<boolean>} set
 * @param {(handle: string) => Link | undefined} linkOf
 * @returns {Widget<Cell>}
 */
export function cellEditor(cell, set, linkOf) {
  const control = controlFor(cell, (input) => set(cell.operand(input)));
  control.element.ariaLabel = cell.key;
  const element = make("span", { className: `cell ${cell.type.kind}`, title: cell.type.name });
  if (cell.prefix) element.append(make("small", {}, cell.prefix));
  element.append(control.element);
  const showLink = cell.type.kind === "handle" ? linkParts() : null;
  if (showLink) element.append(...showLink(null, undefined));
  return {
    element,
    update(now) {
      cell = now;
      control.show(now.value);
      showLink?.(now.value, linkOf(now.value));
    },
  };
}
