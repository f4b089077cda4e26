// What the table shows of an entity. Structs and texts get columns; the rest become chips.

import { make, setText } from "../core/dom.js";
import { briefFloat, count, exact, exactJson } from "../core/format.js";
import { pathText, scalarsOf, schema, shortName, valueAt } from "../core/schema.js";

/** @import {Component, Entity} from "../core/types.js" */
/** @import {Type} from "../core/schema.js" */

const maxGroups = 12;
/** A struct with more scalars than this has one column for all of them. */
const maxColumnsEach = 4;

/**
 * @typedef {object} Column
 * @property {string} group
 * @property {string} label
 * @property {string} width
 * @property {string} className
 * @property {(cell: HTMLElement, row: Entity) => void} fill
 */

/** @param {Type} type */
function widthOf({ kind, name }) {
  if (kind === "string") return 170;
  if (kind === "enum" || kind === "handle") return 104;
  if (name.endsWith("long")) return 192;
  return kind === "float" ? 80 : 60;
}

/** @param {Component} component @returns {Column[]} */
function columnsOf(component) {
  const group = shortName(component.name);
  const scalars = scalarsOf(component, maxColumnsEach + 1);
  /** @param {(value: any) => string} text @returns {Column["fill"]} */
  const fillWith = (text) => (cell, row) => {
    const value = row.components[component.name];
    setText(cell, component.name in row.omitted ? "(large)" : value ? text(value) : "");
  };
  if (scalars.length > maxColumnsEach) {
    const fill = fillWith((value) =>
      exactJson(value).replaceAll('"', "").replace(/[,:]/g, "$& ").slice(1, -1),
    );
    return [{ group, label: "", width: "240px", className: "", fill }];
  }
  return scalars.map(({ path, type }) => {
    const label = pathText(path).slice(1);
    const room = Math.max(label.length * 6 + 22, (group.length * 7.5 + 22) / scalars.length);
    return {
      group,
      label,
      width: `${Math.ceil(Math.max(widthOf(type), room))}px`,
      className: type.kind === "float" || type.kind === "integer" ? "number" : "",
      fill: fillWith((value) => {
        const part = valueAt(value, path);
        const isFloat = type.kind === "float" && typeof part === "number";
        return isFloat ? briefFloat(part) : part === null ? "null" : exact(part);
      }),
    };
  });
}

/** Rows bring columns, the commonest first. Those stay, so that scrolling is calm. */
export class Columns {
  /** @type {Set<string>} */
  #grouped = new Set();
  #hasNames = false;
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
    const size = () => this.#grouped.size + Number(this.#hasNames);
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
    return size() !== before;
  }

  /** @returns {Column[]} */
  list() {
    /** @param {string} group @param {string} width @param {Column["fill"]} fill */
    const own = (group, width, fill) => ({
      group,
      width,
      fill,
      label: "",
      className: group.toLowerCase(),
    });
    const name = own("Name", "116px", (cell, row) => setText(cell, row.name ?? ""));
    return [
      own("Entity", "100px", (cell, row) => setText(cell, row.entity)),
      ...(this.#hasNames ? [name] : []),
      ...[...this.#grouped].flatMap((full) => {
        const component = schema.value.get(full);
        return component ? columnsOf(component) : [];
      }),
      own("Also", "minmax(200px, 1fr)", (cell, row) => this.#fillChips(cell, row)),
    ];
  }

  /** @param {HTMLElement} cell @param {Entity} row */
  #fillChips(cell, row) {
    const chips = componentsOf(row)
      .filter((name) => !this.#grouped.has(name))
      .sort((a, b) => Number(b in row.lengths) - Number(a in row.lengths))
      .map((name) => [shortName(name), name in row.lengths ? count(row.lengths[name]) : ""]);
    if (row.ttl) chips.unshift(["ttl", `${Math.ceil(parseFloat(row.ttl))}s`]);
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
