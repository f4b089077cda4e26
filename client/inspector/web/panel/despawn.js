// Asks before a despawn, and says what else it would do.

import { get } from "../core/api.js";
import { byId, make, setText, typed } from "../core/dom.js";
import { entities } from "../core/format.js";
import { examplesWidget } from "./holders.js";

/** @import {Crowd, DespawnPreview, Holders} from "../core/types.js" */

/** @param {Holders} holders */
function effectOn({ path, policy, is_collection: isCollection, count }) {
  const them = entities(count);
  if (policy === "refuse") return `It is refused by ${path} of ${them}`;
  if (policy === "clear")
    return `It clears ${isCollection ? "elements of " : ""}${path} in ${them}`;
  if (isCollection) return `It removes elements from ${path} of ${them}`;
  return `It removes the component that has ${path} from ${them}`;
}

/** @param {string} text @param {Crowd} crowd @param {boolean} [isBad] */
function effectItem(text, crowd, isBad) {
  const examples = examplesWidget();
  examples.update(crowd);
  return make("li", {}, make("p", { className: isBad ? "bad" : "" }, text), examples.element);
}

/** @param {Holders} holders */
const refuses = (holders) => holders.policy === "refuse";

/** @param {DespawnPreview} preview */
function effectsOf({ dependents, has_more_dependents: hasMore, holders }) {
  const item = (/** @type {Holders} */ one) => effectItem(effectOn(one), one, refuses(one));
  const along = `It takes ${hasMore ? "at least " : ""}${entities(dependents.count)} along`;
  return [
    ...holders.filter(refuses).map(item),
    ...(dependents.count > 0 ? [effectItem(along, dependents)] : []),
    ...holders.filter((one) => !refuses(one)).map(item),
  ];
}

/**
 * @param {{entity: string, world: string}} origin
 * @param {string} label
 * @returns {Promise<boolean>}
 */
export async function confirmDespawn({ entity, world }, label) {
  /** @type {DespawnPreview} */
  const preview = await get("despawn-preview", { world, entity });
  const effects = effectsOf(preview);
  const question = `Despawn ${label}?`;
  if (effects.length === 0) return confirm(question);

  const dialog = typed("despawn-preview", HTMLDialogElement);
  setText(byId("despawn-title"), question);
  byId("despawn-effects").replaceChildren(...effects);
  byId("despawn-doubt").hidden = preview.is_complete;
  // The daemon has the last word, and the world may have changed.
  setText(byId("despawn-confirm"), preview.holders.some(refuses) ? "Try anyway" : "Despawn");
  dialog.onclick = ({ target }) => {
    if (target instanceof HTMLAnchorElement) dialog.close();
  };
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => (dialog.onclose = resolve));
  return dialog.returnValue === "despawn";
}
