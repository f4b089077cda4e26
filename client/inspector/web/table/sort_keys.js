// What the table can be sorted by. All of it comes from the schema, and the URL only picks one.

import { components, pathText, shortName, typeIn, valueAt } from "../core/schema.js";

/** @import {Component, Entity} from "../core/types.js" */
/** @import {Path, Type} from "../core/schema.js" */

const maxKeysEach = 64;
/** A document's tables may hold themselves. */
const maxTableDepth = 4;

/**
 * @typedef {object} SortKey
 * @property {string} text As ecsctl and the URL take it: `game.Health.hp`, `len(game.Bag)`.
 * @property {string} group
 * @property {string} label
 * @property {Type} type
 * @property {(row: Entity) => unknown} read Undefined if the entity has no such value.
 *
 * @typedef {{key: SortKey, descending: boolean}} Sort
 */

/** @type {Type} */
const lengthType = { kind: "integer", name: "uint" };

/**
 * @param {string} group
 * @param {Type} type
 * @param {SortKey["read"]} read
 * @returns {SortKey}
 */
const own = (group, type, read) => ({
  text: `@${group.toLowerCase()}`,
  group,
  label: "",
  type,
  read,
});

export const entityKey = own("Entity", { kind: "handle", name: "" }, (row) => row.entity);
export const nameKey = own("Name", { kind: "string", name: "" }, (row) => row.name);
export const ttlKey = own("TTL", lengthType, ({ ttl }) => ttl && `${Math.ceil(parseFloat(ttl))}s`);

/** @param {Component} component @returns {SortKey[]} */
export function keysOf(component) {
  const { name, kind } = component;
  const group = shortName(name);
  if (kind === "tag") {
    const read = (/** @type {Entity} */ row) => (name in row.components ? "yes" : undefined);
    return [{ text: name, group, label: "tag", type: { kind: "bool", name: "bool" }, read }];
  }
  if (kind === "collection") {
    const read = (/** @type {Entity} */ row) => row.lengths[name];
    return [{ text: `len(${name})`, group, label: "length", type: lengthType, read }];
  }

  /** @type {SortKey[]} */
  const keys = [];
  /** @param {Type} type @param {Path} path */
  function visit(type, path) {
    if (keys.length === maxKeysEach || type.kind === "union") return;
    if (type.kind === "struct") {
      if (kind === "document" && path.length > maxTableDepth) return;
      for (const field of type.fields.filter(({ deprecated }) => !deprecated)) {
        visit(typeIn(component, field.nested_flatbuffer ?? field.type), [...path, field.name]);
      }
    } else if (type.kind === "array" && type.length) {
      for (let i = 0; i < Math.min(type.length, maxKeysEach); i++)
        visit(type.element, [...path, i]);
    } else {
      const isVector = type.kind === "array";
      const [text, label] = [name + pathText(path), pathText(path).slice(1)];
      keys.push({
        text: isVector ? `len(${text})` : text,
        group,
        label: isVector ? `${label} length` : label,
        type: isVector ? lengthType : type,
        read(row) {
          if (name in row.omitted) return "(large)";
          if (!(name in row.components)) return undefined;
          const value = valueAt(row.components[name], path);
          return isVector ? (value?.length ?? 0) : value;
        },
      });
    }
  }
  visit(typeIn(component, name), []);
  return keys;
}

export const allKeys = () => [entityKey, nameKey, ttlKey, ...components().flatMap(keysOf)];

/**
 * Null if there is no such key, as after a migration that took it away.
 * @param {string} text As in the URL: a key, with `-` before it to descend.
 * @returns {Sort | null}
 */
export function findSort(text) {
  const descending = text.startsWith("-");
  const key = text && allKeys().find((each) => each.text === text.slice(Number(descending)));
  return key ? { key, descending } : null;
}

/**
 * What a click on the key leads to: ascending, then descending, then unsorted.
 * @param {string} text As in the URL.
 * @param {SortKey} key
 */
export const nextSort = (text, key) =>
  text === key.text ? `-${key.text}` : text === `-${key.text}` ? "" : key.text;
