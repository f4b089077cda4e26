// Turns a component's value into lines of editable scalars.

import { counted, exact, exactJson } from "../core/format.js";
import { elementsOf, pathText, shortName, typeIn, valueAt } from "../core/schema.js";

/** @import {Component, Field} from "../core/types.js" */
/** @import {Path, Type} from "../core/schema.js" */

/** The rest of a component can be edited as JSON. */
const maxLines = 200;
const maxCellsInLine = 4;

/**
 * @typedef {object} Cell
 * @property {string} key Its whole path, as in `Health.hp`.
 * @property {string} prefix Its name, where it shares a line.
 * @property {Type} type
 * @property {any} value
 * @property {string} basis Its value or, within an element, all of that element, since only the
 *   whole tells one element from the next.
 * @property {string} shape Its type, and the members of the unions that it is in.
 * @property {number} length Of the list that has that element, or else 0.
 * @property {boolean} isAlone Setting it writes nothing else.
 * @property {() => string} seen What `operand` replaces, in the same form.
 * @property {(input: string | boolean) => string} operand For `ecsctl set`.
 *
 * @typedef {object} Line
 * @property {string} key
 * @property {string} label
 * @property {number} depth
 * @property {Cell[]} cells
 * @property {string} note
 * @property {number} [element] Its index, if it is an element of the collection.
 */

/** @param {any} whole @param {Path} path @param {unknown} part */
function withPart(whole, path, part) {
  if (path.length === 0) return part;
  const copy = structuredClone(whole);
  valueAt(copy, path.slice(0, -1))[path[path.length - 1]] = part;
  return copy;
}

/** @param {Type} type @param {string | boolean} input */
function valueOf({ kind }, input) {
  if (typeof input === "boolean" || kind === "string") return input;
  const text = input.trim();
  return kind === "handle" && (text === "" || text === "null") ? null : text;
}

class Outline {
  /** @type {Line[]} */
  lines = [];
  /** @type {Map<unknown, string>} An element may be large, and have many cells. */
  #elementTexts = new Map();

  /**
   * @param {Component} component
   * @param {any} whole
   * @param {number} first The index of the first element that a collection's value has.
   * @param {number} size The length of all of that collection.
   */
  constructor(component, whole, first, size) {
    this.size = size;
    this.component = component;
    this.whole = whole;
    this.first = first;
  }

  /**
   * A struct's field and a collection's element are set alone, so that what others write to the
   * rest is kept. A text or document is set whole.
   * @param {Path} path
   * @param {unknown} input
   */
  #operand(path, input) {
    const { name, kind } = this.component;
    if (kind === "value") return `${name}${pathText(path)}=${exactJson(input)}`;
    if (kind !== "collection") return `${name}=${exactJson(withPart(this.whole, path, input))}`;
    const element = withPart(valueAt(this.whole, path.slice(0, 2)), path.slice(2), input);
    return `${name}[${this.first + Number(path[1])}]=${exactJson(element)}`;
  }

  /** @param {Path} path */
  #name(path) {
    const isElement = this.component.kind === "collection";
    const shown = isElement ? [this.first + Number(path[1]), ...path.slice(2)] : path;
    return shortName(this.component.name) + pathText(shown);
  }

  /** @param {unknown} element */
  #textOf(element) {
    const text = this.#elementTexts.get(element) ?? exactJson(element);
    this.#elementTexts.set(element, text);
    return text;
  }

  /** @param {Type} type @param {Path} path @returns {Cell} */
  #cell(type, path, prefix = "") {
    const { kind } = this.component;
    const value = valueAt(this.whole, path);
    const index = kind === "value" ? -1 : path.findIndex((step) => typeof step === "number");
    const isInElement = index >= 0 && index < path.length - 1;
    const list = index < 0 ? [] : valueAt(this.whole, path.slice(0, index));
    const members = path.map((step, i) =>
      kind === "document" ? valueAt(this.whole, [...path.slice(0, i), `${step}_type`]) : "",
    );
    return {
      key: this.#name(path),
      prefix,
      type,
      value,
      basis: isInElement ? this.#textOf(list[path[index]]) : exact(value),
      shape: [type.name, ...members.filter((member) => typeof member === "string")].join(),
      length: kind === "collection" ? this.size : list.length,
      isAlone: kind !== "document" && !isInElement,
      seen: () => this.#operand(path, value),
      operand: (input) => this.#operand(path, valueOf(type, input)),
    };
  }

  /** @param {Field[]} fields @param {Path} path @param {number} depth */
  addFields(fields, path, depth) {
    for (const field of fields.filter(({ deprecated }) => !deprecated)) {
      const type = typeIn(this.component, field.nested_flatbuffer ?? field.type);
      const member = valueAt(this.whole, [...path, `${field.name}_type`]);
      this.add(field.name, type, [...path, field.name], depth, member);
    }
  }

  /**
   * @param {string} label
   * @param {Type} type
   * @param {Path} path
   * @param {number} depth
   * @param {any} [member] For a union: the name of its member. For a vector of them: the names.
   */
  add(label, type, path, depth, member) {
    if (this.lines.length > maxLines) return;
    const value = valueAt(this.whole, path);
    /** @param {Cell[]} cells */
    const line = (cells, note = "") =>
      this.lines.push({ key: `${this.#name(path)} ${type.name}`, label, depth, cells, note });

    if (type.kind === "union") {
      const chosen = type.fields.find((field) => field.name === member);
      if (!chosen) line([], "none");
      else this.add(`${label} (${member})`, typeIn(this.component, chosen.type), path, depth);
    } else if (type.kind !== "array" && type.kind !== "struct") {
      line([this.#cell(type, path)]);
    } else if (value === undefined || value === null) {
      line([], "absent");
    } else if (type.kind === "array") {
      line([], counted(value.length, "item"));
      for (let i = 0; i < Math.min(value.length, maxLines); i++) {
        this.add(String(i), type.element, [...path, i], depth + 1, member?.[i]);
      }
    } else if (type.kind === "struct" && fitsOneLine(type.fields)) {
      const cell = (/** @type {Field} */ field) =>
        this.#cell(typeIn(this.component, field.type), [...path, field.name], field.name);
      line(type.fields.map(cell));
    } else if (type.kind === "struct") {
      line([], type.name);
      this.addFields(type.fields, path, depth + 1);
    }
  }
}

/** @param {Field[]} fields */
const fitsOneLine = (fields) =>
  fields.length <= maxCellsInLine &&
  fields.every(
    ({ name, type, deprecated }) =>
      name.length <= 2 && !deprecated && /^(float|double|u?(byte|short|int))$/.test(type),
  );

/**
 * @param {Component} component
 * @param {any} value
 * @param {number} first The index of the first element that a collection's value has.
 * @param {number} size The length of all of that collection.
 */
export function outline(component, value, first, size) {
  const made = new Outline(component, value, first, size);
  if (component.kind === "collection") {
    const { field, type } = elementsOf(component);
    for (let i = 0; i < value[field].length && made.lines.length <= maxLines; i++) {
      const place = made.lines.length;
      made.add(String(first + i), type, [field, i], 0);
      made.lines[place].element = first + i;
    }
  } else {
    made.addFields(component.fields ?? [], [], 0);
  }
  if (made.lines.length > maxLines) {
    const note = `Only the first ${maxLines} lines are shown`;
    made.lines.splice(maxLines, Infinity, { key: "", label: "…", depth: 0, cells: [], note });
  }
  return made.lines;
}
