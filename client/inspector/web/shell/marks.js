// The marks above a replay's slider.

import { keyedList, make } from "../core/dom.js";
import { count } from "../core/format.js";

/** @typedef {{label: string, sequence: number}} Mark */

const maxMarks = 200;
/** Marks that would be nearer than this are moved apart, so that each can be clicked. */
const markPixels = 12;

/**
 * Rising places, moved so that they are `gap` apart and still lie from 0 to `end`.
 * @param {number[]} places @param {number} gap @param {number} end
 */
function spread(places, gap, end) {
  const moved = [...places];
  for (let i = 1; i < moved.length; i++) moved[i] = Math.max(moved[i], moved[i - 1] + gap);
  return moved.map((place, i) => Math.min(place, end - (moved.length - 1 - i) * gap));
}

/**
 * @param {HTMLElement} row
 * @param {(sequence: number) => void} seek
 * @returns {(marks: Mark[], oldest: number, newest: number) => void}
 */
export function markRow(row, seek) {
  /** @type {(Mark & {key: string, share: number})[]} */
  let shown = [];
  const showButtons = keyedList(row, (/** @type {(typeof shown)[0]} */ { label, sequence }) => ({
    element: make(
      "button",
      { title: `${label}, at sequence ${count(sequence)}`, onclick: () => seek(sequence) },
      make("span", {}, label),
    ),
    update() {},
  }));

  function arrange() {
    const width = row.clientWidth;
    const gap = Math.min(markPixels, width / shown.length);
    const wanted = shown.map(({ share }) => share * width);
    const places = spread(wanted, gap, width);
    const buttons = [...row.querySelectorAll("button")];
    const labelWidths = [...row.querySelectorAll("span")].map((label) => label.offsetWidth);
    let labelsEnd = -Infinity;
    buttons.forEach((button, i) => {
      button.style.left = `${places[i]}px`;
      button.style.width = `${gap}px`;
      // A label that has no room is shown only when its mark is pointed at.
      const isCrowded = places[i] - labelWidths[i] / 2 < labelsEnd;
      button.classList.toggle("crowded", isCrowded);
      if (!isCrowded) labelsEnd = places[i] + labelWidths[i] / 2;
    });
  }

  new ResizeObserver(arrange).observe(row);
  return (marks, oldest, newest) => {
    shown = marks.slice(-maxMarks).map((mark) => ({
      ...mark,
      key: mark.label,
      share: Math.max(0, mark.sequence - oldest) / Math.max(1, newest - oldest),
    }));
    showButtons(shown);
    arrange();
  };
}
