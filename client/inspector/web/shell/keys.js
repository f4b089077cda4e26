// Keys that work anywhere outside a text field. The table and the plot have more of their own.

import { byId } from "../core/dom.js";
import { currentTab, navigate } from "../core/view.js";
import { switchTheme } from "./theme.js";

/** @param {string} id */
const press = (id) => () => byId(id).click();

/** @param {string} key */
const inTable = (key) => () => {
  byId("grid").focus();
  byId("grid").dispatchEvent(new KeyboardEvent("keydown", { key }));
};

/** @type {Record<string, (() => void) | undefined>} */
const actions = {
  "/"() {
    if (currentTab() === "server") navigate({ view: "" });
    byId(currentTab() === "log" ? "log" : "query")
      .querySelector("input")
      ?.focus();
  },
  g() {
    if (currentTab() !== "table") navigate({ view: "" });
    byId("find-entity").focus();
  },
  s() {
    if (currentTab() !== "table") navigate({ view: "" });
    /** @type {HTMLElement | null} */ (byId("grid-head").querySelector("[tabindex='0']"))?.focus();
  },
  j: inTable("ArrowDown"),
  k: inTable("ArrowUp"),
  f: press("plot-fit"),
  t: switchTheme,
  ",": press("step-back"),
  ".": press("step-on"),
  "[": press("previous-change"),
  "]": press("next-change"),
  h: press("history-toggle"),
  "?": press("show-keys"),
  Escape: press("close-panel"),
};

export function startKeys() {
  byId("tabs")
    .querySelectorAll("button")
    .forEach((tab, index) => (actions[index + 1] = () => tab.click()));

  addEventListener("keydown", (event) => {
    const { target, key } = event;
    // Many keyboards need AltGr or Option for a bracket.
    const isBracket = event.altKey && (key === "[" || key === "]");
    const isChord = event.metaKey || ((event.ctrlKey || event.altKey) && !isBracket);
    if (isChord || event.defaultPrevented) return;
    if (!(target instanceof HTMLElement) || document.querySelector("dialog[open]")) return;
    // A note takes the focus from a field that has gone, whose author may still be typing.
    if (target.closest(".draft")) return;
    if (target.matches("input:not([type=range], [type=checkbox]), textarea, select")) {
      if (key === "Escape") target.blur();
      // A component that has just been chosen is stepped through at once.
      if (target.matches("select.only") && (key === "[" || key === "]")) actions[key]?.();
    } else if (actions[key]) {
      event.preventDefault();
      actions[key]();
    }
  });
}
