import { keyedList, make, setText } from "../core/dom.js";
import { count } from "../core/format.js";

const maxRows = 100;

/**
 * @typedef {object} SheetRow
 * @property {string} key
 * @property {string[]} cells
 * @property {number} weight It orders the rows, and is drawn as a bar.
 * @property {() => void} [open] Makes the first cell a link.
 */

/** @param {SheetRow} row */
function rowWidget({ cells, open }) {
  const first = open ? make("button", { className: "link", onclick: open }) : make("span");
  const rest = cells.slice(1).map(() => make("td"));
  const bar = make("div", { className: "share" });
  return {
    element: make("tr", {}, make("td", {}, first, bar), ...rest),
    /** @param {SheetRow} now */
    update(now) {
      [first, ...rest].forEach((cell, i) => setText(cell, now.cells[i]));
      bar.style.width = `${now.weight * 100}%`;
    },
  };
}

/**
 * A titled table of the heaviest rows. It is hidden while it has none.
 * @param {HTMLElement} parent
 * @param {string} title
 * @param {string[]} headings
 * @returns {(rows: SheetRow[], total: number) => void}
 */
export function addSheet(parent, title, headings) {
  const body = make("tbody");
  const note = make("span", { className: "muted" });
  const head = make("tr", {}, ...headings.map((heading) => make("th", {}, heading)));
  const sheet = parent.appendChild(
    make(
      "section",
      { className: headings.length > 3 ? "sheet wide" : "sheet", ariaLabel: title },
      make("h2", {}, title, note),
      make("table", {}, make("thead", {}, head), body),
    ),
  );
  const showRows = keyedList(body, rowWidget);
  return (rows, total) => {
    const shown = rows.toSorted((a, b) => b.weight - a.weight).slice(0, maxRows);
    sheet.hidden = total === 0;
    const most = shown[0]?.weight || 1;
    showRows(shown.map((row) => ({ ...row, weight: row.weight / most })));
    setText(note, `${shown.length < total ? `${count(shown.length)} of ` : ""}${count(total)}`);
  };
}
