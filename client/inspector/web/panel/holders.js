// What points at an entity through relations.

import { get } from "../core/api.js";
import { keyedList, make, setNotice, setText } from "../core/dom.js";
import { count, entities } from "../core/format.js";
import { navigate, view } from "../core/view.js";
import { pointLink } from "./links.js";

/** @import {Crowd, Holders} from "../core/types.js" */

/** @param {string} entity @returns {Promise<Holders[]>} */
export const findHolders = async (entity) => (await get("holders", { entity })).holders;

function exampleWidget() {
  const element = make("a", { className: "link" });
  return {
    element,
    /** @param {{key: string, name: string}} example */
    update({ key, name }) {
      setText(element, name || key);
      pointLink(element, key);
    },
  };
}

/** Links to the first of a crowd, and the number of the rest. */
export function examplesWidget() {
  const links = make("span");
  const rest = make("span", { className: "muted" });
  const showLinks = keyedList(links, exampleWidget);
  return {
    element: make("p", { className: "examples" }, links, rest),
    /** @param {Crowd} crowd */
    update({ count: all, first }) {
      showLinks(first.map(({ entity, name }) => ({ key: entity, name })));
      setNotice(rest, all > first.length ? `and ${count(all - first.length)} more` : "");
    },
  };
}

/** @param {Holders} holders */
function relationWidget({ path, where }) {
  const policy = make("span", { className: "muted", title: "What a despawn does to them" });
  const all = make("button", { className: "link", title: "Show them in the table" });
  all.onclick = () => {
    const params = `target=${view.value.entity}`;
    navigate({ view: "table", with: "", without: "", where, params, row: "" });
  };
  const examples = examplesWidget();
  const header = make("header", {}, make("h4", {}, path), policy, all);
  return {
    element: make("div", { className: "holders" }, header, examples.element),
    /** @param {Holders} now */
    update(now) {
      setText(policy, now.policy);
      setText(all, entities(now.count));
      examples.update(now);
    },
  };
}

/**
 * @param {HTMLElement} section It is hidden while nothing points at the entity.
 * @returns {(all: Holders[]) => void}
 */
export function holderList(section) {
  const show = keyedList(
    section.appendChild(make("div")),
    (/** @type {Holders & {key: string}} */ holders) => relationWidget(holders),
  );
  return (all) => {
    section.hidden = all.length === 0;
    show(all.map((holders) => ({ ...holders, key: holders.where })));
  };
}
