// The server's log. Lines are gathered while other views are shown too.

import { newLogLines, server } from "../core/connection.js";
import { byId, make, setText, typed } from "../core/dom.js";
import { clock, count, counted, localTime } from "../core/format.js";
import { adjust, currentTab, view, watchView } from "../core/view.js";

/** @import {LogLine} from "../core/types.js" */

const maxEntries = 2000;
const levels = ["debug", "info", "warn", "error"];

/**
 * A line, or a marker between lines. Its element is made when it is first shown.
 * @typedef {{line?: LogLine, marker?: string, element?: HTMLElement}} Entry
 */

/** @param {Entry} entry */
function elementOf({ line, marker }) {
  if (!line) return make("div", { className: "marker" }, marker ?? "");
  return make(
    "div",
    { className: `entry ${line.level}` },
    make("time", { title: localTime(line.time) }, clock(line.time)),
    make("span", { className: "level" }, line.level),
    make("span", { className: "source", title: line.source }, line.source),
    make("span", { className: "text" }, line.text),
  );
}

/** Markers pass any filter, since the lines that they stand for might have. @param {Entry} entry */
function passes({ line }) {
  const { level, text } = view.value;
  return (
    !line ||
    (levels.indexOf(line.level) >= levels.indexOf(level) &&
      `${line.source} ${line.text}`.toLowerCase().includes(text.toLowerCase()))
  );
}

class Log {
  /** @type {Entry[]} */
  #entries = [];
  /** Lines are numbered from 1 with no gaps, so a gap here is what was missed. */
  #lastNumber = 0;
  #dropped = 0;
  #following = true;
  #list = byId("log-lines");

  start() {
    server.watch((now, before) => {
      if (!now || !before || now.log_id === before.log_id) return;
      this.#lastNumber = 0;
      this.#add([{ marker: "The server restarted" }]);
    });
    newLogLines.watch((lines) => this.#add(lines.flatMap((line) => this.#entriesOf(line))));

    const level = typed("log-level", HTMLSelectElement);
    const text = typed("log-text", HTMLInputElement);
    level.onchange = text.oninput = () => adjust({ level: level.value, text: text.value });
    watchView(["view", "level", "text"], () => {
      level.value = levels.includes(view.value.level, 1) ? view.value.level : "";
      text.value = view.value.text;
      this.#list.replaceChildren();
      this.#append(this.#entries);
    });
    byId("log-follow").onclick = () => this.#follow(!this.#following);
    this.#list.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#list;
      this.#following = scrollHeight - scrollTop - clientHeight < 8;
      byId("log-follow").ariaPressed = String(this.#following);
    };
  }

  /** @param {LogLine} line @returns {Entry[]} */
  #entriesOf(line) {
    const missed = line.line - this.#lastNumber - 1;
    this.#lastNumber = line.line;
    return missed > 0 ? [{ marker: `${counted(missed, "line")} missed` }, { line }] : [{ line }];
  }

  /** @param {Entry[]} entries */
  #add(entries) {
    this.#entries.push(...entries);
    // One more, so that a full page of lines keeps the marker before it.
    for (const old of this.#entries.splice(0, this.#entries.length - maxEntries - 1)) {
      old.element?.remove();
      this.#dropped++;
    }
    this.#append(entries.slice(-maxEntries - 1));
  }

  /** @param {Entry[]} entries */
  #append(entries) {
    if (currentTab() !== "log") return;
    this.#list.append(
      ...entries.filter(passes).map((entry) => (entry.element ??= elementOf(entry))),
    );
    const lines = this.#entries.filter((entry) => entry.line);
    const shown = lines.filter(passes).length;
    const all = `${this.#dropped ? "the newest " : ""}${counted(lines.length, "line")}`;
    setText(byId("log-count"), shown < lines.length ? `${count(shown)} of ${all}` : all);
    this.#follow(this.#following);
  }

  /** @param {boolean} following */
  #follow(following) {
    this.#following = following;
    byId("log-follow").ariaPressed = String(following);
    if (following) this.#list.scrollTop = this.#list.scrollHeight;
  }
}

export const startLog = () => new Log().start();
