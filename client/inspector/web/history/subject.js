// What history is shown of: the selected entity, or one component of it.

import { make } from "../core/dom.js";
import { components, schema, shortName } from "../core/schema.js";
import { adjust, view, watchView } from "../core/view.js";
import { present } from "../panel/present.js";

/** Null until the panel has looked for the entity, and so has turned a name into a handle. */
export const entityInPanel = () => (present.value !== undefined && view.value.entity) || null;

/**
 * Leaves a list alone unless its options differ, so that an open one stays open.
 * @param {HTMLSelectElement} select
 * @param {string} blank What the empty choice is called.
 * @param {string[]} names
 * @param {string} chosen It is offered even if it is not among the names.
 */
export function offer(select, blank, names, chosen) {
  const values = [...new Set(["", ...names, chosen])];
  if (String(values) !== String([...select.options].map(({ value }) => value)) || !select.length) {
    select.replaceChildren(...values.map((value) => make("option", { value }, value || blank)));
  }
  if (select.value !== chosen) select.value = chosen;
}

/** Has the list choose the component whose changes are shown. @param {HTMLSelectElement} select */
export function chooseComponentWith(select) {
  const names = () => components().map(({ name }) => shortName(name));
  const show = () => offer(select, "all components", names(), view.value.only);
  select.addEventListener("change", () => adjust({ only: select.value }));
  schema.watch(show);
  watchView(["only"], show);
}

/**
 * The entity's present as text, with only some of its components.
 * @param {(component: import("../core/types.js").Component) => boolean} counts
 */
export function signOf(counts) {
  const entity = present.value;
  if (!entity) return "";
  const parts = components()
    .filter(counts)
    .map(({ name }) => [entity.components[name], entity.lengths[name], entity.fingerprints[name]]);
  return JSON.stringify([entity.name, Boolean(entity.ttl), parts]);
}
