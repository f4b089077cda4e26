// What can be edited of an entity at one moment, and the request that edits each part.

import { ApiError, get, worldId } from "../core/api.js";
import { bytes, counted, exactJson } from "../core/format.js";
import { elementsOf, schema, shortName } from "../core/schema.js";
import { outline } from "./outline.js";

/** @import {Component, Entity, Listing} from "../core/types.js" */
/** @import {Line} from "./outline.js" */

/** As many as ecsctl sends of a collection. */
export const pageElements = 8;
/** A time to live is read at a moment that the page knows only this well. */
const ttlSlackMs = 1000;

/**
 * @typedef {Map<string, number>} Firsts The first element to read of each collection, if not 0.
 * @typedef {{world: string, entity: string, firsts: Firsts, askedAt: number}} Origin
 * @typedef {{action: string, body: string, length?: number, name?: string, ttl?: string,
 *   slack_ms?: number}} Change
 *
 * @typedef {object} Editable
 * @property {string} key It names the part to a person, as in `Health.hp` or `Erase Bag[1]`.
 * @property {any} [value] What its control shows. A button has none.
 * @property {string} basis What an edit replaces or depends on, for a person to read.
 * @property {string} [shape] The types on the way to it.
 * @property {number} [length] Of the list that it is in.
 * @property {boolean} [shifts] Editing it may move other elements.
 * @property {(seen: Part) => boolean} [follows] For a basis that changes by itself.
 * @property {(input: any, overAny: boolean) => Change} change With `overAny`, the request depends on
 *   nothing that it replaces.
 *
 * @typedef {Editable & {origin: Origin, owner: string, component: string}} Part
 *
 * @typedef {object} Card
 * @property {string} key
 * @property {Component} component
 * @property {any} value Undefined if it was too large to send.
 * @property {string | undefined} stamp For a text or a document: it tells ecsctl which value this is.
 * @property {number} size The bytes of such a value, or else a collection's length.
 * @property {boolean} isWhole All of the value is here.
 * @property {number} first
 * @property {Line[]} lines
 *
 * @typedef {object} Snapshot
 * @property {number} sequence
 * @property {Origin} origin
 * @property {Entity} entity
 * @property {Card[]} cards
 * @property {Map<string, Part>} parts
 */

/**
 * Whether an edit that was made to `seen` still means the same.
 * @param {Part | null | undefined} now
 * @param {Part} seen
 */
export function isAsSeen(now, seen) {
  if (!now || now.shape !== seen.shape || (now.length ?? 0) < (seen.length ?? 0)) return false;
  return now.follows?.(seen) ?? now.basis === seen.basis;
}

/** @param {string} action @param {string} seen @param {string} operand @returns {Change} */
const guarded = (action, seen, operand, length = 0) => ({
  action,
  body: `${seen}\n${operand}`,
  length,
});

/** @param {Entity} entity @param {Firsts} firsts @returns {Card[]} */
function cardsOf(entity, firsts) {
  const cards = Object.keys({ ...entity.components, ...entity.omitted }).flatMap((name) => {
    const component = schema.value.get(name);
    if (!component) return [];
    const value = entity.components[name];
    const first = firsts.get(name) ?? 0;
    const size = entity.omitted[name] ?? entity.lengths[name] ?? 0;
    const isWhole = Boolean(value) && first === 0 && size <= pageElements;
    const lines = value ? outline(component, value, first, size) : [];
    const key = `${entity.entity} ${JSON.stringify(component)}`;
    const stamp = entity.fingerprints[name] && `${name}#${entity.fingerprints[name]}`;
    return [{ key, component, value, stamp, size, isWhole, first, lines }];
  });
  const isTag = (/** @type {Card} */ card) => card.component.kind === "tag";
  return [...cards.filter((card) => !isTag(card)), ...cards.filter(isTag)];
}

/**
 * The path of a field that a struct has and `given` leaves out. `{}` resets, so it leaves out none.
 * @param {any} struct @param {any} given
 * @returns {string | undefined}
 */
function omittedField(struct, given) {
  if (!(struct instanceof Object && given instanceof Object)) return undefined;
  if (Object.keys(given).length === 0 || Array.isArray(struct) !== Array.isArray(given))
    return undefined;
  for (const [key, value] of Object.entries(struct)) {
    const step = Array.isArray(struct) ? `[${key}]` : `.${key}`;
    const spelt = Object.keys(given).find((one) => one.toLowerCase() === key.toLowerCase());
    const inner = spelt === undefined ? "" : omittedField(value, given[spelt]);
    if (inner !== undefined) return step + inner;
  }
  return undefined;
}

/** What a struct's JSON leaves out would become zero. @param {unknown} struct @param {string} text */
function checkComplete(struct, text) {
  let given;
  try {
    given = JSON.parse(text);
  } catch {
    // ecsctl says what is wrong with it, and where.
    return;
  }
  const omitted = omittedField(struct, given)?.slice(1);
  if (!omitted) return;
  throw new ApiError(
    "invalid_argument",
    `it leaves out ${omitted}. Give every field, or {} to reset them all`,
  );
}

/** @param {Card} card @returns {Editable[]} */
function wholeParts({ component: { name, kind }, value, stamp, size, isWhole }) {
  const basis = isWhole ? exactJson(value) : value ? counted(size, "element") : bytes(size);
  const seen = (/** @type {boolean} */ overAny) =>
    overAny ? name : (stamp ?? (isWhole && kind !== "tag" ? `${name}=${basis}` : name));
  return [
    {
      key: `${shortName(name)} as JSON`,
      value: isWhole ? exactJson(value, 2) : "",
      basis,
      change(text, overAny) {
        if (kind === "value") checkComplete(value, text);
        return guarded("set", seen(overAny), `${name}=${text.trim()}`);
      },
    },
    {
      key: `Remove ${shortName(name)}`,
      basis,
      change: (_, overAny) => guarded("remove", seen(overAny), name),
    },
  ];
}

/** @param {Card} card @returns {Editable[]} */
function fieldParts({ component: { name }, stamp, lines }) {
  return lines
    .flatMap((line) => line.cells)
    .map(({ key, value, basis, shape, length, seen, isAlone, operand }) => ({
      ...{ key, value, basis, shape, length },
      change: (input, overAny) =>
        guarded("set", overAny && isAlone ? name : (stamp ?? seen()), operand(input), length),
    }));
}

/** @param {Card} card @returns {Editable[]} */
function collectionParts({ component, value, size, first }) {
  if (component.kind !== "collection") return [];
  const { name } = component;
  /** @type {unknown[]} */
  const elements = value?.[elementsOf(component).field] ?? [];
  /** @type {Editable[]} */
  const erasures = elements.map((element, i) => {
    const [place, basis] = [`${name}[${first + i}]`, exactJson(element)];
    return {
      key: `Erase ${shortName(name)}[${first + i}]`,
      basis,
      length: size,
      shifts: true,
      change: (_, overAny) => guarded("erase", overAny ? name : `${place}=${basis}`, place, size),
    };
  });
  const change = (/** @type {string} */ text) => guarded("set", name, `${name}+=${text.trim()}`);
  const push = { key: `Push to ${shortName(name)}`, value: "", basis: "", shifts: true, change };
  return [...erasures, push];
}

/** @param {Entity} entity @param {Origin} origin @returns {Editable[]} */
function identityParts({ name = "", ttl = "" }, { askedAt }) {
  const answeredAt = Date.now();
  const brief = ttl.replace(/(\.\d)\d+/, "$1");
  return [
    {
      key: "name",
      value: name,
      basis: name,
      change: (text) => ({ action: "rename", body: text.trim(), name }),
    },
    {
      key: "ttl",
      value: brief,
      basis: brief,
      follows(seen) {
        if (!brief || !seen.basis) return brief === seen.basis;
        const spentMs = (parseFloat(seen.basis) - parseFloat(brief)) * 1000;
        return spentMs > -ttlSlackMs && spentMs < answeredAt - seen.origin.askedAt + ttlSlackMs;
      },
      change: (text, overAny) => ({
        action: "ttl",
        body: text.trim(),
        // It goes on counting down while the edit is on its way, which takes as long as the read.
        ...(overAny ? {} : { ttl, slack_ms: ttlSlackMs + 2 * Math.abs(Date.now() - askedAt) }),
      }),
    },
  ];
}

/**
 * Sends a request that is answered with the entity.
 * @param {string} entity
 * @param {Firsts} firsts
 * @param {(parameters: {entity: string, ranges: string}) => Promise<Listing>} [ask]
 * @returns {Promise<Snapshot>}
 */
export async function takeSnapshot(entity, firsts, ask = (where) => get("entity", where)) {
  const asked = { world: worldId.value, firsts: new Map(firsts), askedAt: Date.now() };
  const ranges = [...firsts].map(([name, first]) => `${name}[${first}:]`).join();
  const { sequence, rows } = await ask({ entity, ranges });
  const [row] = rows;
  const origin = { ...asked, entity: row.entity };
  const cards = cardsOf(row, origin.firsts);

  /** @type {Map<string, Part>} */
  const parts = new Map();
  /** @param {string} component @param {Editable[]} editables */
  const add = (component, editables) => {
    const owner = row.name ?? row.entity;
    for (const part of editables) parts.set(part.key, { ...part, origin, owner, component });
  };
  add("", identityParts(row, origin));
  for (const card of cards) {
    add(card.component.name, [...wholeParts(card), ...fieldParts(card), ...collectionParts(card)]);
  }
  return { sequence, origin, entity: row, cards, parts };
}
