// Who changed the selected entity, how, and when.

import { messageOf } from "../core/api.js";
import { sequence, server, stats, status } from "../core/connection.js";
import { byId, setNotice, typed } from "../core/dom.js";
import { shortName } from "../core/schema.js";
import { keepSearching, search, whyNoPast } from "../core/search.js";
import { adjust, showsWorld, view, watchView } from "../core/view.js";
import { present } from "../panel/present.js";
import { joinFolded, lineList } from "./lines.js";
import { restored } from "./restore.js";
import { chooseComponentWith, entityInPanel, signOf } from "./subject.js";

/** @import {HistoryLine, HistoryPage} from "../core/types.js" */

/** While samples fill a page, each search goes further back, by this many sequence numbers. */
const tails = [50, 400, 3200, 25_600];
const enoughLines = 20;
const maxLines = 1000;

class History {
  /** @type {HistoryLine[]} */
  #lines = [];
  /** @type {number | null} The newest sequence number that has been searched. */
  #newest = null;
  #hasOlder = false;
  /** Someone has turned to older lines, so new ones must not push those out. */
  #isBrowsing = false;
  #hasNewer = false;
  /** @type {Set<string>} */
  #notes = new Set();
  #refusal = "";
  #searches = 0;
  #paging = new AbortController();

  #showLines = lineList(byId("history-lines"));
  #keeper = keepSearching({
    subject: () =>
      view.value.history && showsWorld() && entityInPanel()
        ? `${view.value.entity} ${view.value.only}`
        : null,
    reset: () => this.#reset(),
    read: (signal) => this.#read(signal),
    refused: (message) => this.#refuse(message),
    sign: () =>
      signOf(({ name, ecsd_sampled: isSampled }) =>
        view.value.only ? view.value.only === shortName(name) : !isSampled,
      ),
  });

  start() {
    const toggle = byId("history-toggle");
    toggle.onclick = () => {
      adjust({ history: view.value.history ? "" : "on" });
      if (view.value.history) byId("history").scrollIntoView();
    };
    watchView(["history"], () => {
      toggle.ariaExpanded = String(Boolean(view.value.history));
      byId("history").classList.toggle("open", Boolean(view.value.history));
      byId("history-body").hidden = !view.value.history;
    });
    chooseComponentWith(typed("history-only", HTMLSelectElement));
    watchView(["entity", "history", "only", "view"], this.#keeper.follow);
    present.watch(this.#keeper.follow);
    restored.watch(this.#keeper.again);
    for (const signal of [status, stats]) signal.watch(() => this.#draw());
    sequence.watch(() => server.value?.replay && this.#draw());
    byId("history-older").onclick = () => this.#turnBack();
    byId("history-retry").onclick = byId("history-newest").onclick = () => {
      this.#reset();
      this.#keeper.again();
    };
  }

  #reset() {
    this.#paging.abort();
    this.#paging = new AbortController();
    this.#lines = [];
    this.#newest = null;
    this.#hasOlder = this.#isBrowsing = this.#hasNewer = false;
    this.#notes.clear();
    this.#refusal = "";
    this.#draw();
  }

  /** @param {string} message */
  #refuse(message) {
    this.#refusal = message;
    this.#draw();
  }

  /**
   * @param {import("../core/api.js").Parameters} range @param {AbortSignal} signal
   * @returns {Promise<HistoryPage>}
   */
  async #search(range, signal) {
    const { entity, only } = view.value;
    this.#refusal = "";
    return search("history", { entity, component: only, ...range }, signal);
  }

  /** @param {HistoryLine[]} newer @param {HistoryLine[]} older */
  #join(newer, older) {
    return view.value.only ? [...newer, ...older] : joinFolded(newer, older);
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    if (this.#newest === null) await this.#readOlder(signal);
    // A name that is not turned into a handle has no entity, and so no news.
    else if (!this.#hasNewer && /^\d+v\d+$/.test(view.value.entity)) {
      await this.#readNewer(this.#newest, signal);
    }
  }

  /** @param {number} newest @param {AbortSignal} signal */
  async #readNewer(newest, signal) {
    // The sample of the newest moment may have been taken since.
    const page = await this.#search({ since: newest, tail: tails[2] }, signal);
    const [top] = this.#lines;
    const lines = page.lines.filter((line) => line.samples || line.sequence > newest);
    const last = lines.at(-1);
    if (last?.samples && top?.samples && last.first_time <= top.time) {
      if (last.samples === 1) lines.pop();
      else last.samples--;
    }
    const all = page.has_older ? lines : this.#join(lines, this.#lines);
    const losesOlder = page.has_older || all.length > maxLines;
    if (losesOlder && this.#isBrowsing) {
      this.#hasNewer = true;
    } else {
      this.#lines = all.slice(0, maxLines);
      this.#hasOlder ||= losesOlder;
      this.#newest = page.sequence;
    }
    this.#draw();
  }

  /** @param {AbortSignal} signal */
  async #readOlder(signal) {
    const enough = this.#lines.length + enoughLines;
    this.#searches++;
    try {
      for (const tail of tails) {
        this.#draw();
        const oldest = this.#lines.at(-1);
        const until = oldest ? oldest.first_sequence - 1 : "";
        const page = await this.#search({ until, tail }, signal);
        if (this.#lines.at(-1)?.first_sequence !== oldest?.first_sequence) return;
        this.#newest ??= page.sequence;
        for (const note of page.notes) this.#notes.add(note);
        const all = this.#join(this.#lines, page.lines);
        this.#hasOlder = page.has_older;
        this.#hasNewer ||= all.length > maxLines;
        this.#lines = all.slice(-maxLines);
        if (!page.has_older || all.length >= enough) return;
      }
    } finally {
      this.#searches--;
      this.#draw();
    }
  }

  #turnBack() {
    if (this.#searches > 0) return;
    const { signal } = this.#paging;
    this.#isBrowsing = true;
    this.#readOlder(signal).catch((error) => signal.aborted || this.#refuse(messageOf(error)));
  }

  #progress() {
    if (this.#refusal) return "";
    if (this.#newest !== null && this.#searches === 0) {
      return this.#lines.length === 0 ? "History has no change of it." : "";
    }
    return stats.value?.waiting_readers
      ? "Waiting: all of the server's readers are busy (--max-readers)."
      : "Searching…";
  }

  #draw() {
    const obstacle = server.value ? whyNoPast() : "";
    byId("history-tools").hidden = Boolean(obstacle);
    setNotice(byId("history-state"), obstacle || this.#progress());
    setNotice(byId("history-notes"), [...this.#notes].join("\n"));
    setNotice(byId("history-error"), this.#refusal);
    byId("history-retry").hidden = !this.#refusal;
    byId("history-newest").hidden = !this.#hasNewer;
    byId("history-older").hidden = !this.#hasOlder;
    this.#showLines(this.#lines);
  }
}

export const startHistory = () => new History().start();
