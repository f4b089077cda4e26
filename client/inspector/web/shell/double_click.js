// A button with `data-once` changes what lies under the pointer. So the second half of a double
// click on it is dropped, whatever that would hit, and a key that is held presses it only once.

/** For a touch screen, whose taps some browsers do not count. */
const doubleClickMs = 400;
const doubleClickPixels = 8;

/** @param {Event} event */
const isOnce = ({ target }) => target instanceof Element && Boolean(target.closest("[data-once]"));

/** @param {Event} event */
function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function startDoubleClickGuard() {
  /** @type {MouseEvent | null} The last click, if it was on such a button. */
  let first = null;

  /** @param {MouseEvent} event */
  function isRepeat({ detail, timeStamp, clientX, clientY }) {
    if (!first || detail === 0) return false;
    const isNear = Math.hypot(clientX - first.clientX, clientY - first.clientY) < doubleClickPixels;
    return isNear && (detail > 1 || timeStamp - first.timeStamp < doubleClickMs);
  }

  addEventListener("input", () => (first = null), true);
  addEventListener("mousedown", (event) => isRepeat(event) && drop(event), true);
  addEventListener(
    "click",
    (event) => {
      if (isRepeat(event)) drop(event);
      else first = isOnce(event) ? event : null;
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && isOnce(event) && drop(event),
    true,
  );
}
