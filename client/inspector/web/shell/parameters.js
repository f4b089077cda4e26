// A field for each `$name` in the filter. The view keeps their values as lines of NAME=VALUE.

import { byId, keyedList, make } from "../core/dom.js";

const maxFields = 64;

/** A quoted text, in which `$` means nothing, or else a parameter. */
const token = /"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\$(\w+)/gs;

/** @param {string} where */
function namesIn(where) {
  const names = [...where.matchAll(token)].map(([, name]) => name).filter(Boolean);
  return [...new Set(names)].slice(0, maxFields);
}

/** @param {string} lines */
export function parametersIn(lines) {
  const pairs = [...lines.matchAll(/(?:^|\n)(\w+)=([^\n]*)/g)];
  return new Map(pairs.map(([, name, value]) => [name, value]));
}

export class ParameterFields {
  /** @type {Map<string, string>} A value outlives its field, whose name may be half retyped. */
  #values = new Map();
  /** @type {string[]} */
  #names = [];

  #show = keyedList(byId("parameters"), ({ key }) => {
    const input = make("input", { placeholder: "value" });
    input.title = "A text or an entity as it is. Anything else as JSON: 5, true, [1, 2]";
    input.oninput = () => this.#values.set(key, input.value);
    return {
      element: make("label", { className: "field" }, make("span", {}, `$${key}`), input),
      update: () => (input.value = this.#values.get(key) ?? ""),
    };
  });

  /** @param {string} where */
  follow(where) {
    this.#names = namesIn(where);
    this.#show(this.#names.map((key) => ({ key })));
  }

  /** @param {string} where @param {string} lines */
  load(where, lines) {
    this.#values = parametersIn(lines);
    this.follow(where);
  }

  lines() {
    return this.#names.map((name) => `${name}=${this.#values.get(name) ?? ""}`).join("\n");
  }
}
