// What the table shows of an entity. Structs and texts get columns; the rest become chips.
// Whatever the table is sorted by gets a column too.

import { make, setText } from "../core/dom.js";
import { briefFloat, count, exact, exactJson } from "../core/format.js";
import { schema, shortName } from "../core/schema.js";
import { allKeys, entityKey, keysOf, nameKey, ttlKey } from "./sort_keys.js";

/** @import {Component, Entity} from "../core/types.js" */
/** @import {Type} from "../core/schema.js" */
/** @import {SortKey} from "./sort_keys.js" */

const maxGroups = 12;
/** A struct with more scalars than this has one column for all of them. */
const maxColumnsEach = 4;

/**
 * @typedef {object} Column
 * @property {string} group
 * @property {string} label
 * @property {string} width
 * @property {string} className
 * @property {boolean} [startsGroup]
 * @property {SortKey} [key] What a click on its heading sorts by.
 * @property {SortKey[]} [choices] Or what that click offers.
 * @property {(cell: HTMLElement, row: Entity) => void} fill
 */

/** @param {Type} type */
function widthOf({ kind, name }) {
  if (kind === "string") return 170;
  if (kind === "enum" || kind === "handle") return 104;
  if (name.endsWith("long")) return 192;
  return kind === "float" ? 80 : 60;
}

/**
 * @param {SortKey} key
 * @param {number} [sharers] How many columns the name of its group stands over.
 * @returns {Column}
 */
function columnFor(key, sharers = 1) {
  const { group, label, type } = key;
  const room = Math.max(label.length * 6.5 + 34, (group.length * 7.5 + 22) / sharers);
  return {
    group,
    label,
    key,
    width: `${Math.ceil(Math.max(widthOf(type), room))}px`,
    className: type.kind === "float" || type.kind === "integer" ? "number" : "",
    fill(cell, row) {
      const part = key.read(row);
      const isFloat = type.kind === "float" && typeof part === "number";
      setText(cell, isFloat ? briefFloat(part) : part === null ? "null" : exact(part));
    },
  };
}

/** @param {Component} component @returns {Column[]} */
function columnsOf(component) {
  const keys = keysOf(component);
  if (keys.length <= maxColumnsEach) return keys.map((key) => columnFor(key, keys.length));
  /** @type {Column["fill"]} */
  const fill = (cell, row) => {
    const json = exactJson(row.components[component.name] ?? {});
    const text = json.replaceAll('"', "").replace(/[,:]/g, "$& ").slice(1, -1);
    setText(cell, component.name in row.omitted ? "(large)" : text);
  };
  const group = shortName(component.name);
  return [{ group, label: "", width: "240px", className: "", choices: keys, fill }];
}

/** Rows bring columns, the commonest first. Those stay, so that scrolling is calm. */
export class Columns {
  /** @type {Set<string>} */
  #grouped = new Set();
  #hasNames = false;
  #hasTtls = false;
  /** @type {SortKey | undefined} The last that needed a column. It stays when the sort ends. */
  #chosen;
  #wanted;

  /** @param {string} wanted Components that come first, with commas between them. */
  constructor(wanted) {
    this.#wanted = wanted.toLowerCase().split(/[, ]+/);
  }

  /**
   * Says whether the columns have changed.
   * @param {Entity[]} rows
   */
  learn(rows) {
    const size = () => this.#grouped.size + Number(this.#hasNames) + Number(this.#hasTtls);
    const before = size();
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const name of rows.flatMap(componentsOf)) uses.set(name, (uses.get(name) ?? 0) + 1);
    const names = [...uses].sort((a, b) => b[1] - a[1]).map(([name]) => name);
    const isWanted = (/** @type {string} */ name) =>
      [name, shortName(name)].some((spelling) => this.#wanted.includes(spelling.toLowerCase()));
    for (const name of [...names.filter(isWanted), ...names]) {
      const kind = schema.value.get(name)?.kind;
      const fits = kind === "value" || kind === "text";
      if (fits && this.#grouped.size < maxGroups) this.#grouped.add(name);
    }
    this.#hasNames ||= rows.some((row) => row.name);
    this.#hasTtls ||= rows.some((row) => row.ttl);
    return size() !== before;
  }

  /** The components that have columns, from left to right. */
  grouped() {
    return [...this.#grouped];
  }

  /** @param {SortKey} [sortKey] @returns {Column[]} */
  list(sortKey) {
    this.#hasNames ||= sortKey === nameKey;
    this.#hasTtls ||= sortKey === ttlKey;
    /** @type {Column[]} */
    const own = [{ ...columnFor(entityKey), width: "100px", className: "entity" }];
    if (this.#hasNames) own.push({ ...columnFor(nameKey), width: "116px", className: "name" });
    if (this.#hasTtls) own.push({ ...columnFor(ttlKey), width: "84px", className: "ttl" });
    const grouped = [...this.#grouped].flatMap((name) => {
      const component = schema.value.get(name);
      return component ? columnsOf(component) : [];
    });

    const usual = [...own, ...grouped];
    const hasColumn = (/** @type {SortKey} */ { text }) => usual.some((c) => c.key?.text === text);
    if (sortKey && !hasColumn(sortKey)) this.#chosen = sortKey;
    if (this.#chosen && !hasColumn(this.#chosen)) own.push(columnFor(this.#chosen));

    const columns = [...own, ...grouped];
    const offered = new Set(columns.flatMap((c) => c.choices ?? c.key ?? []).map((k) => k.text));
    columns.push({
      group: "Also",
      label: "",
      width: "minmax(200px, 1fr)",
      className: "also",
      choices: allKeys().filter(({ text }) => !offered.has(text)),
      fill: (cell, row) => this.#fillChips(cell, row),
    });
    return columns.map((column, i) => {
      const startsGroup = i <= own.length || column.group !== columns[i - 1].group;
      return {
        ...column,
        startsGroup,
        className: column.className + (startsGroup ? " first" : ""),
      };
    });
  }

  /** @param {HTMLElement} cell @param {Entity} row */
  #fillChips(cell, row) {
    const chips = componentsOf(row)
      .filter((name) => !this.#grouped.has(name))
      .sort((a, b) => Number(b in row.lengths) - Number(a in row.lengths))
      .map((name) => [shortName(name), name in row.lengths ? count(row.lengths[name]) : ""]);
    if (cell.textContent === chips.flat().join("")) return;
    cell.title = chips.map((chip) => chip.join(" ").trim()).join(", ");
    cell.replaceChildren(
      ...chips.map(([name, detail]) =>
        make("span", { className: "chip" }, name, make("small", {}, detail)),
      ),
    );
  }
}

/** @param {Entity} row */
const componentsOf = (row) => Object.keys({ ...row.components, ...row.omitted });
