import { byId, make } from "../core/dom.js";
import { rowHeight } from "./scroller.js";

/** @import {Column} from "./columns.js" */
/** @import {Entity} from "../core/types.js" */

/** The elements of the rows that are in sight, which are used again as the table scrolls. */
export class Grid {
  /** @type {Column[]} */
  #columns = [];
  /** @type {HTMLElement[]} */
  #rows = [];

  /** @param {Column[]} columns */
  setColumns(columns) {
    this.#columns = columns;
    this.#rows = [];
    byId("grid").style.setProperty("--columns", columns.map((column) => column.width).join(" "));
    byId("grid-rows").replaceChildren();
  }

  /**
   * @param {number} top The first row's place among all, with the fraction that is hidden.
   * @param {(Entity | undefined)[]} entities Undefined for those that have not come yet.
   * @param {string} selected
   */
  draw(top, entities, selected) {
    const body = byId("grid-rows");
    while (this.#rows.length < entities.length) this.#rows.push(body.appendChild(this.#newRow()));
    for (const spare of this.#rows.splice(entities.length)) spare.remove();
    body.style.translate = `0 ${-Math.round((top % 1) * rowHeight)}px`;
    byId("grid").removeAttribute("aria-activedescendant");

    entities.forEach((entity, i) => {
      const row = this.#rows[i];
      row.ariaRowIndex = String(Math.floor(top) + i + 2);
      row.ariaBusy = String(!entity);
      row.ariaSelected = String(entity?.entity === selected);
      if (entity?.entity === selected) byId("grid").setAttribute("aria-activedescendant", row.id);
      this.#columns.forEach((column, place) => {
        const cell = /** @type {HTMLElement} */ (row.children[place]);
        if (entity) column.fill(cell, entity);
        else cell.replaceChildren();
      });
    });
  }

  /**
   * The place among all rows of the one that was clicked.
   * @param {Event} event
   */
  static placeOf({ target }) {
    const row = target instanceof Element ? target.closest("#grid-rows > *") : null;
    return row ? Number(row.ariaRowIndex) - 2 : null;
  }

  #newRow() {
    return make(
      "div",
      { role: "row", id: `row-${this.#rows.length}` },
      ...this.#columns.map(({ className }) => make("div", { role: "gridcell", className })),
    );
  }
}
