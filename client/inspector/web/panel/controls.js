// The controls that edit a part. Each follows the live value until somebody starts to edit it.

import { canEdit, may, mayWrite, server } from "../core/connection.js";
import { make } from "../core/dom.js";
import { exact } from "../core/format.js";
import { announce, Draft, draftOf } from "./drafts.js";

/** @import {Part} from "./parts.js" */

/** @type {Event | null} The press of Tab or of the mouse that is being handled. */
let gesture = null;

/** @param {Event} event */
function noteGesture(event) {
  gesture = event;
  setTimeout(() => gesture === event && (gesture = null));
}
addEventListener("mousedown", (event) => event.button === 0 && noteGesture(event), true);
addEventListener("keydown", (event) => event.key === "Tab" && noteGesture(event), true);

/**
 * A control also loses the focus when it is removed or hidden, or its window is left.
 * @param {HTMLElement} element
 */
function isLeftOnPurpose(element) {
  if (gesture instanceof KeyboardEvent) return gesture.target === element;
  if (!(gesture instanceof MouseEvent && gesture.target instanceof Element)) return false;
  const { target, offsetX } = gesture;
  const isOnScrollbar =
    target.clientWidth > 0 && offsetX >= target.clientWidth + 2 * target.clientLeft;
  return !isOnScrollbar && !target.closest(".draft") && !element.parentElement?.contains(target);
}

/** @param {Part} part */
function mayChange({ component, key }) {
  if (component) return mayWrite(component);
  return key === "name" ? may("names", "spawn") : may("despawn");
}

/** Ties an element to a part, and to the draft that editing it makes. */
class Control {
  /** @type {Part | null} The part whose value the element shows. */
  #seen = null;
  /** The value stays still, so that it can be selected and typed over. */
  #isHeld = false;
  #hadDraft = false;
  #paint;
  /** Called when its draft has been applied or dropped. */
  onDone = () => {};

  /**
   * @param {HTMLElement} element
   * @param {(value: any, isEnabled: boolean) => void} paint
   */
  constructor(element, paint) {
    this.element = element;
    this.#paint = paint;
    element.addEventListener("blur", () => {
      if (document.activeElement === element) return;
      this.#isHeld = false;
      announce();
    });
    element.addEventListener("focus", announce);
    element.addEventListener("keydown", (event) => event.key === "Escape" && this.draft?.discard());
  }

  get draft() {
    return this.#seen ? draftOf(this.#seen) : undefined;
  }

  hold() {
    this.#isHeld = canEdit() && (!this.#seen || mayChange(this.#seen));
  }

  /** @param {any} input */
  write(input) {
    if (this.#seen) (this.draft ?? new Draft(this.#seen)).write(input);
  }

  /** Enter applies the draft, and so does leaving by Tab or by a click elsewhere. */
  applyOnEnterOrLeaving() {
    const { element } = this;
    element.addEventListener("focus", () => this.hold());
    element.addEventListener("blur", () => {
      const { draft } = this;
      if (draft && !draft.refusal && isLeftOnPurpose(element)) draft.apply();
    });
    element.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.#isHeld = false;
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      if (this.draft || !(element instanceof HTMLSelectElement)) event.preventDefault();
      this.draft?.apply();
    });
  }

  /** @param {Part | undefined} part */
  show(part) {
    if (!part) return;
    const draft = draftOf(part);
    if (this.#hadDraft && !draft) {
      this.#isHeld = false;
      this.onDone();
    }
    this.#hadDraft = Boolean(draft);
    if (!this.#seen || !this.#isHeld || Object.is(part.value, this.#seen.value)) this.#seen = part;
    if (draft) draft.control = this.element;
    // An outage must not swallow what is being typed.
    const isInUse = Boolean(draft) || document.activeElement === this.element;
    const isEnabled = mayChange(part) && (canEdit() || (isInUse && !server.value?.read_only));
    this.#paint(draft ? draft.input : this.#seen.value, isEnabled);
    this.element.classList.toggle("drafted", Boolean(draft));
    const isWrong = draft && !draft.isSending && (draft.refusal || draft.isInConflict);
    this.element.ariaInvalid = isWrong ? "true" : null;
  }
}

/** @param {HTMLInputElement | HTMLTextAreaElement} element */
export function textControl(element) {
  const control = new Control(element, (value, isEnabled) => {
    if (element.value !== exact(value)) element.value = exact(value);
    element.readOnly = !isEnabled;
  });
  element.spellcheck = false;
  element.addEventListener("input", () => control.write(element.value));
  return control;
}

export function checkControl() {
  const element = make("input", { type: "checkbox" });
  const control = new Control(element, (value, isEnabled) => {
    element.checked = value === true;
    element.indeterminate = typeof value !== "boolean";
    element.disabled = !isEnabled;
  });
  // Not `change`: drawing between the click and that would undo the click.
  element.onclick = () => {
    control.write(element.checked);
    control.draft?.apply();
  };
  return control;
}

/**
 * Esc closes an open list as if its highlighted item had been picked, and the page hears of the key
 * only when it is released or repeats. So a pick waits this long to be sure.
 */
const escapeWaitMs = 700;

/** A pick from the open list applies. Keys on the closed list only make a draft. */
export function choiceControl(/** @type {string[]} */ choices) {
  const unnamed = make("option", { hidden: true });
  const options = choices.map((choice) => make("option", {}, choice));
  const element = make("select", {}, ...options, unnamed);
  const control = new Control(element, (value, isEnabled) => {
    const text = exact(value);
    if (!choices.includes(text)) unnamed.text = text;
    if (element.value !== text) element.value = text;
    element.disabled = !isEnabled;
  });
  let isBrowsing = false;
  let pick = 0;
  element.onkeydown = ({ key, altKey }) => {
    clearTimeout(pick);
    isBrowsing = !altKey && !["Enter", " ", "F4"].includes(key);
  };
  element.onkeyup = ({ key }) => key === "Escape" && control.draft?.discard();
  element.onmousedown = () => {
    clearTimeout(pick);
    isBrowsing = false;
    control.hold();
  };
  element.addEventListener("blur", () => (isBrowsing = false));
  element.onchange = () => {
    control.write(element.value);
    clearTimeout(pick);
    if (!isBrowsing) pick = setTimeout(() => control.draft?.apply(), escapeWaitMs);
  };
  control.applyOnEnterOrLeaving();
  return control;
}
