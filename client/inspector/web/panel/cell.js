// One scalar of a component: its control, and where a handle leads.

import { make, setNotice } from "../core/dom.js";
import { checkControl, choiceControl, textControl } from "./controls.js";
import { pointLink } from "./links.js";

/** @import {Widget} from "../core/dom.js" */
/** @import {Owner} from "./card.js" */
/** @import {Cell} from "./outline.js" */
/** @import {Link} from "./links.js" */

/** @param {Cell} cell */
function controlFor({ type }) {
  if (type.kind === "bool") return checkControl();
  if (type.kind === "enum" && type.choices) return choiceControl(type.choices);
  const control = textControl(
    type.kind === "string"
      ? make("textarea", { rows: 1 })
      : make("input", { placeholder: type.kind === "handle" ? "null" : "" }),
  );
  control.applyOnEnterOrLeaving();
  return control;
}

/** @returns {(handle: string | null, link: Link | undefined) => HTMLElement[]} */
function linkParts() {
  const anchor = make("a", { className: "link" });
  const badge = make("span", { className: "badge stale" });
  return (handle, link) => {
    setNotice(anchor, handle && !link?.broken ? `${link?.name || handle} →` : "");
    pointLink(anchor, handle ?? "");
    const isStale = link?.broken === "stale_handle";
    setNotice(badge, link?.broken ? (isStale ? "stale" : "never issued") : "");
    badge.title = isStale ? "Its entity has been despawned" : "No entity has had this handle";
    return [anchor, badge];
  };
}

/** @param {Cell} cell @param {Owner} owner @returns {Widget<Cell>} */
export function cellWidget(cell, owner) {
  const control = controlFor(cell);
  control.element.ariaLabel = cell.key;
  const element = make("span", { className: `cell ${cell.type.kind}`, title: cell.type.name });
  if (cell.prefix) element.append(make("small", {}, cell.prefix));
  element.append(control.element);
  const showLink = cell.type.kind === "handle" ? linkParts() : null;
  if (showLink) element.append(...showLink(null, undefined));
  return {
    element,
    update(now) {
      control.show(owner.partOf(now.key));
      showLink?.(now.value, owner.linkOf(now.value));
    },
  };
}
