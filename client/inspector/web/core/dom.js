// Whatever comes from the world enters the page as a text node, through these.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

/**
 * Leaves equal text alone, so that a selection in it survives.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Shows the element only if there is something to say.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setNotice(element, text) {
  setText(element, text);
  element.hidden = text === "";
}

/**
 * @param {HTMLElement} form
 * @param {() => void} action
 */
export function onSubmit(form, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

/**
 * @template Item
 * @typedef {{element: HTMLElement, update: (item: Item) => void}} Widget
 */

/**
 * Keeps one widget for each item's key. Those that stay are not moved, and so keep the focus.
 * @template {{key: string}} Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => Widget<Item>} create
 * @returns {(items: Item[]) => void}
 */
export function keyedList(parent, create) {
  /** @type {Map<string, Widget<Item>>} */
  const widgets = new Map();
  return (items) => {
    const keys = new Set(items.map((item) => item.key));
    for (const [key, widget] of [...widgets]) {
      if (keys.has(key)) continue;
      widgets.delete(key);
      widget.element.remove();
    }
    let next = parent.firstElementChild;
    for (const item of items) {
      const widget = widgets.get(item.key) ?? create(item);
      widgets.set(item.key, widget);
      widget.update(item);
      if (widget.element === next) next = next.nextElementSibling;
      else parent.insertBefore(widget.element, next);
    }
  };
}
