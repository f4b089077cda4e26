// What is being looked at. It lives in the URL's fragment, which a browser never sends.

import { Signal } from "./signal.js";

const blank = {
  view: "",
  with: "",
  without: "",
  where: "",
  params: "",
  sort: "",
  entity: "",
  history: "",
  only: "",
  chart: "",
  period: "",
  row: "",
  x: "",
  y: "",
  box: "",
  trails: "",
  level: "",
  text: "",
};

/** @typedef {typeof blank} View */

const keys = /** @type {(keyof View)[]} */ (Object.keys(blank));

/** Browsers refuse a flood of changes to the URL, such as scrolling would make. */
const writePauseMs = 200;
let pendingWrite = 0;

function fromUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = { ...blank };
  for (const key of keys) read[key] = given.get(key) ?? "";
  return read;
}

export const view = new Signal(fromUrl());

function url() {
  const fragment = new URLSearchParams(Object.entries(view.value).filter(([, text]) => text));
  return `${location.pathname}#${fragment}`.replaceAll("%2C", ",").replace(/#$/, "");
}

/** Also drops whatever else the URL holds. */
export function writeUrl() {
  clearTimeout(pendingWrite);
  pendingWrite = 0;
  history.replaceState(null, "", url());
}

/**
 * A change that Back undoes.
 * @param {Partial<View>} change
 */
export function navigate(change) {
  if (keys.every((key) => (change[key] ?? view.value[key]) === view.value[key])) return;
  writeUrl();
  history.pushState(null, "");
  view.set({ ...view.value, ...change });
  writeUrl();
}

/** Set when an entity is asked for from outside the table, even if it is selected already. */
export const sought = new Signal("");
/** Set when a query is submitted, even if it is the one that is shown. */
export const requeried = new Signal(null);

/** @param {string} entity A handle or a name. */
export function goTo(entity) {
  navigate({ entity });
  sought.set(entity);
}

/**
 * A change too small for the history.
 * @param {Partial<View>} change
 */
export function adjust(change) {
  view.set({ ...view.value, ...change });
  pendingWrite ||= setTimeout(writeUrl, writePauseMs);
}

/**
 * Calls the listener now, and whenever one of these parts changes.
 * @param {(keyof View)[]} parts
 * @param {() => void} listener
 */
export function watchView(parts, listener) {
  view.watch((now, before) => {
    if (now === before || parts.some((part) => now[part] !== before[part])) listener();
  });
}

export function currentTab() {
  const tab = view.value.view;
  return ["table", "plot", "log", "server"].includes(tab) ? tab : "world";
}

/** Whether the entity's panel has its place on the page. */
export const showsWorld = () => !["log", "server"].includes(currentTab());

export const queryParts = /** @type {const} */ (["with", "without", "where", "params"]);

export function query() {
  const { without, where, params } = view.value;
  return { with: view.value.with, without, where, params };
}

/** Whether the query's matches may change while the world stands still. */
export const queryAges = () => /@ttl/i.test(view.value.where);

addEventListener("popstate", () => view.set(fromUrl()));
