// The table's head. A click on a heading sorts by its key, or offers its choice of keys.

import { byId, make, typed } from "../core/dom.js";
import { navigate, view } from "../core/view.js";
import { nextSort } from "./sort_keys.js";

/** @import {Column} from "./columns.js" */
/** @import {Sort, SortKey} from "./sort_keys.js" */

const buttons = () => [...byId("grid-head").querySelectorAll("button")];

/** @param {string} sort */
const sortBy = (sort) => navigate({ sort, row: "" });

/** @param {SortKey[]} keys */
function offer(keys) {
  const dialog = typed("sort-choice", HTMLDialogElement);
  /** @type {Map<string, HTMLElement>} */
  const groups = new Map();
  for (const key of keys) {
    const ariaLabel = `${key.group} ${key.label}`.trim();
    const button = make("button", { ariaLabel }, key.label || key.text);
    button.onclick = () => {
      dialog.close();
      sortBy(key.text);
      buttons()
        .find(({ value }) => value === key.text)
        ?.focus();
    };
    groups.set(key.group, groups.get(key.group) ?? make("dd"));
    groups.get(key.group)?.append(button);
  }
  byId("sort-keys").replaceChildren(
    ...[...groups].flatMap(([title, choices]) => [make("dt", {}, title), choices]),
  );
  dialog.showModal();
}

/** @param {Column} column @param {Sort | null} sort */
function headingOf({ group, label, className, startsGroup, key, choices = [] }, sort) {
  const name = `${group} ${label}`.trim();
  const heading = make("div", { role: "columnheader", ariaLabel: name, className });
  const texts = [make("strong", {}, startsGroup ? group : ""), make("span", {}, label)];
  if (!key && choices.length === 0) {
    heading.append(...texts);
    return heading;
  }
  const button = make("button", { value: key?.text ?? name, tabIndex: -1 }, ...texts);
  button.title = button.ariaLabel = key ? `Sort by ${name}` : `Sort by one of ${name}…`;
  button.ariaHasPopup = key ? null : "dialog";
  button.onclick = () => (key ? sortBy(nextSort(view.value.sort, key)) : offer(choices));
  if (sort && sort.key.text === key?.text) {
    heading.ariaSort = sort.descending ? "descending" : "ascending";
  }
  heading.append(button);
  return heading;
}

/** @param {Column[]} columns @param {Sort | null} sort */
export function showHeadings(columns, sort) {
  const focused = buttons().find((button) => button === document.activeElement);
  byId("grid-head").replaceChildren(...columns.map((column) => headingOf(column, sort)));
  const wanted = focused?.value ?? sort?.key.text;
  const stop = buttons().find(({ value }) => value === wanted) ?? buttons()[0];
  stop.tabIndex = 0;
  if (focused) stop.focus({ preventScroll: true });
}

export function startHeadings() {
  // Together they are one stop of Tab, and arrows move among them.
  byId("grid-head").addEventListener("focusin", ({ target }) => {
    for (const button of buttons()) button.tabIndex = button === target ? 0 : -1;
  });
  byId("grid-head").addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons()[buttons().findIndex((button) => button === event.target) + step]?.focus();
  });
  byId("forget-sort").onclick = () => navigate({ sort: "" });
}
