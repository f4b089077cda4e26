import { Signal } from "./signal.js";

/** @import {Component, Field} from "./types.js" */

/** The world's components and templates, by full name. */
export const schema = new Signal(/** @type {Map<string, Component>} */ (new Map()));

/** @param {string} name */
export const shortName = (name) => schema.value.get(name)?.short_name ?? name;

export const components = () => [...schema.value.values()].filter((c) => c.kind !== "template");

/**
 * @typedef {{kind: "integer" | "float" | "bool" | "string" | "handle", name: string}
 *   | {kind: "enum", name: string, choices: string[] | null}
 *   | {kind: "struct" | "union", name: string, fields: Field[]}
 *   | {kind: "array", name: string, element: Type, length: number | null}} Type
 *
 * A table counts as a struct. Bit flags have no choices, and a vector has no length.
 */

/** @type {Map<string, "float" | "bool" | "string" | "handle">} */
const builtIn = new Map([
  ["float", "float"],
  ["double", "float"],
  ["bool", "bool"],
  ["string", "string"],
  ["ecsd_types.Handle", "handle"],
]);

/**
 * @param {Component} component
 * @param {string} name As its schema writes it: `int`, `game.Faction`, `[ubyte:4]`.
 * @returns {Type}
 */
export function typeIn(component, name) {
  const [, element, length] = /^\[([^:]+)(?::(\d+))?\]$/.exec(name) ?? [];
  if (element) {
    return { kind: "array", name, element: typeIn(component, element), length: +length || null };
  }
  const kind = builtIn.get(name);
  if (kind) return { kind, name };
  const named = (/** @type {{name: string}} */ type) => type.name === name;
  const struct = [component, ...(component.structs ?? []), ...(component.tables ?? [])].find(named);
  if (struct) return { kind: "struct", name, fields: struct.fields ?? [] };
  const union = component.unions?.find(named);
  if (union) return { kind: "union", name, fields: union.fields };
  const listed = component.enums?.find(named);
  if (!listed) return { kind: "integer", name };
  return { kind: "enum", name, choices: listed.bit_flags ? null : Object.keys(listed.values) };
}

/** @typedef {(string | number)[]} Path */

/**
 * As it follows a component's name: `.min.x`, `.percent[2]`.
 * @param {Path} path
 */
export const pathText = (path) =>
  path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");

/** @param {any} value @param {Path} path */
export const valueAt = (value, path) => path.reduce((part, step) => part?.[step], value);

/**
 * The first scalars of a struct, at any depth, or the one of a text.
 * @param {Component} component
 * @param {number} limit
 * @param {Type} [root]
 */
export function scalarsOf(component, limit, root = typeIn(component, component.name)) {
  /** @type {{path: Path, type: Type}[]} */
  const found = [];
  /** @param {Type} type @param {Path} path */
  function visit(type, path) {
    if (found.length === limit) return;
    if (type.kind === "struct") {
      for (const field of type.fields) visit(typeIn(component, field.type), [...path, field.name]);
    } else if (type.kind === "array") {
      for (let i = 0; i < Math.min(type.length ?? 0, limit); i++) visit(type.element, [...path, i]);
    } else {
      found.push({ path, type });
    }
  }
  visit(root, []);
  return found;
}

/**
 * A collection's one field, and the type of its elements.
 * @param {Component} component
 */
export function elementsOf(component) {
  const [{ name, type }] = component.fields ?? [];
  return { field: name, type: typeIn(component, type.slice(1, -1)) };
}
