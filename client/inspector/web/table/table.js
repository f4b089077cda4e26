// The matches of the query. Only the rows in sight, and a few screens around them, are ever fetched.

import { get } from "../core/api.js";
import { byId, setNotice, setText } from "../core/dom.js";
import { count, entities } from "../core/format.js";
import { keepLive } from "../core/live.js";
import { schema } from "../core/schema.js";
import {
  adjust,
  currentTab,
  navigate,
  query,
  queryAges,
  queryParts,
  requeried,
  sought,
  view,
  watchView,
} from "../core/view.js";
import { showQueryError } from "../shell/query_bar.js";
import { Columns } from "./columns.js";
import { startDownload } from "./download.js";
import { Grid } from "./grid.js";
import { showHeadings, startHeadings } from "./headings.js";
import { Scroller } from "./scroller.js";
import { findSort } from "./sort_keys.js";

/** @import {Page} from "../core/types.js" */
/** @import {Sort} from "./sort_keys.js" */

/** The most that ecsctl gives at once. */
const maxRows = 500;
/** A sorted page costs the daemon the same however long it is, so more is fetched to each side. */
const sortedMarginScreens = 3;
/** Sorted rows are fetched once scrolling has paused for this many times the last read's length. */
const settleFactor = 3;
const maxSettleMs = 500;

class Table {
  #grid = new Grid();
  #columns = new Columns("");
  #scroller = new Scroller(() => this.#onScroll());
  /** @type {Page | null} */
  #page = null;
  /** @type {number | null} A row that the keyboard has gone to, and that has not come yet. */
  #awaited = null;
  /** An entity to scroll to, once its row is known. */
  #sought = "";
  /** @type {Sort | null} */
  #sort = null;
  #lastReadMs = 0;
  #settling = 0;

  #refresh = keepLive({
    subject: () =>
      ["world", "table"].includes(currentTab()) ? JSON.stringify(this.#parameters()) : null,
    read: () => this.#read(),
    show: (page) => this.#show(page),
    refused: ({ message }) => {
      this.#reset();
      showQueryError(message);
    },
    pauseMs: 150,
    ages: queryAges,
    isCostly: () => this.#sort !== null,
  });

  start() {
    schema.watch(() => this.#resetColumns());
    watchView([...queryParts], () => {
      this.#reset();
      this.#refresh();
    });
    watchView(["sort"], () => {
      this.#forgetRows();
      this.#showColumns();
      this.#refresh();
    });
    watchView(["row"], () => {
      const row = Math.floor(Number(view.value.row)) || 0;
      if (row !== Math.floor(this.#scroller.top)) this.#scroller.moveTo(row, !this.#page);
    });
    watchView(["view"], this.#refresh);
    watchView(["entity"], () => this.#draw());
    requeried.watch(this.#refresh);
    sought.watch((entity) => {
      this.#sought = entity;
      this.#refresh();
    });
    startHeadings();
    startDownload(() => ({
      ...this.#parameters(),
      columns: [...this.#columns.grouped(), view.value.with].join(","),
    }));
    byId("grid").addEventListener("keydown", (event) => this.#onKey(event));
    // Not `click`, which is lost if a live cell changes between press and release.
    byId("grid").addEventListener("mousedown", (event) => {
      const place = Grid.placeOf(event);
      const entity = place === null ? undefined : this.#rowAt(place)?.entity;
      if (!entity || event.button !== 0) return;
      byId("grid").focus();
      navigate({ entity });
    });
  }

  #parameters() {
    return { ...query(), sort: this.#sort ? view.value.sort : "" };
  }

  #reset() {
    this.#forgetRows();
    this.#resetColumns();
  }

  #forgetRows() {
    this.#page = null;
    this.#awaited = null;
    this.#sought = "";
    this.#scroller.resize(0);
  }

  #resetColumns() {
    this.#columns = new Columns(view.value.with);
    this.#columns.learn(this.#page?.rows ?? []);
    this.#showColumns();
  }

  #showColumns() {
    this.#sort = findSort(view.value.sort);
    const columns = this.#columns.list(this.#sort?.key);
    this.#grid.setColumns(columns);
    showHeadings(columns, this.#sort);
    this.#draw();
  }

  async #read() {
    const span = Math.ceil(this.#scroller.span) + 1;
    const screens = this.#sort ? sortedMarginScreens : 1;
    const margin = Math.max(0, Math.min(screens * span, (maxRows - span) >> 1));
    const offset = Math.max(0, Math.min(Math.floor(this.#scroller.top), 2 ** 32) - margin);
    const limit = Math.min(span + 2 * margin, maxRows);
    const around = this.#sought;
    const start = performance.now();
    /** @type {Page} */
    const page = await get("rows", { ...this.#parameters(), offset, limit, around });
    this.#lastReadMs = performance.now() - start;
    return { ...page, around, moved: page.offset !== offset };
  }

  /** @param {Page & {around: string, moved: boolean}} page */
  #show(page) {
    showQueryError("");
    const recounted = page.count !== this.#page?.count;
    this.#page = page;
    if (this.#columns.learn(page.rows)) this.#showColumns();
    if (recounted) this.#scroller.resize(page.count);
    if (this.#awaited !== null) this.#select(this.#awaited);
    if (page.around) this.#scrollTo(page.around, page);
    this.#draw();
  }

  /** @param {string} entity A handle or a name. @param {Page & {moved: boolean}} page */
  #scrollTo(entity, { rows, offset, moved }) {
    if (this.#sought === entity) this.#sought = "";
    const found = rows.findIndex((row) => row.entity === entity || row.name === entity);
    const { top, span } = this.#scroller;
    // If its key changes quickly, it may have left these rows since it was found among them.
    const place = offset + (found < 0 ? rows.length >> 1 : found);
    const stays = (found < 0 && !moved) || (place >= top && place + 1 <= top + span);
    this.#scroller.moveTo(stays ? top : place - Math.floor((span - 1) / 2));
  }

  /** @param {number} place */
  #rowAt(place) {
    return this.#page?.rows[place - this.#page.offset];
  }

  #inSight() {
    const { top, span } = this.#scroller;
    const end = Math.min(Math.ceil(top + span), this.#page?.count ?? 0);
    const first = Math.floor(top);
    return Array.from({ length: Math.min(end - first, maxRows) }, (_, i) => this.#rowAt(first + i));
  }

  #onScroll() {
    if (!this.#page) return;
    const row = String(Math.floor(this.#scroller.top) || "");
    if (row !== view.value.row) adjust({ row });
    const fetchMissing = () => this.#inSight().includes(undefined) && this.#refresh();
    const settleMs = Math.min(settleFactor * this.#lastReadMs, maxSettleMs);
    clearTimeout(this.#settling);
    if (this.#sort) this.#settling = setTimeout(fetchMissing, settleMs);
    else fetchMissing();
    this.#draw();
  }

  #draw() {
    const rows = this.#inSight();
    const first = Math.floor(this.#scroller.top);
    const total = this.#page?.count;
    this.#grid.draw(this.#scroller.top, rows, view.value.entity);
    byId("grid").ariaRowCount = String((total ?? 0) + 1);
    setText(byId("count"), total === undefined ? "" : entities(total));
    const range = `rows ${count(first + 1)} to ${count(first + rows.length)}`;
    setText(byId("visible-rows"), rows.length < (total ?? 0) ? range : "");
    const nothing = Object.values(query()).some(Boolean)
      ? "No entity matches this query."
      : "This world has no entities yet.";
    setNotice(byId("grid-empty"), total === 0 ? nothing : "");
    const key = view.value.sort.replace(/^-/, "");
    setText(byId("sort-lost-text"), `The table is not sorted, because this world has no ${key}.`);
    byId("sort-lost").hidden = !key || !this.#page || this.#sort !== null;
  }

  /** @param {number} place */
  #select(place) {
    const nearest = Math.max(0, Math.min(place, (this.#page?.count ?? 0) - 1));
    const row = this.#rowAt(nearest);
    this.#awaited = row || !this.#page?.count ? null : nearest;
    this.#scroller.reveal(nearest);
    if (row) adjust({ entity: row.entity });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.key === "Enter" && event.target !== byId("grid")) return;
    const top = Math.ceil(this.#scroller.top);
    const found = this.#page?.rows.findIndex((row) => row.entity === view.value.entity) ?? -1;
    const selected = this.#page && found >= 0 ? this.#page.offset + found : null;
    const from = this.#awaited ?? selected;
    const screen = Math.floor(this.#scroller.span);
    const move = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: screen,
      PageUp: -screen,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (move !== undefined)
      this.#select(from === null && isFinite(move) ? top : (from ?? 0) + move);
    else if (event.key === "Enter") byId("panel").focus();
    else return;
    if (move !== undefined) byId("grid").focus();
    event.preventDefault();
  }
}

export const startTable = () => new Table().start();
