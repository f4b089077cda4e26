import { byId, make, onSubmit, setNotice } from "../core/dom.js";
import { components, pathText, scalarsOf, shortName } from "../core/schema.js";
import { navigate, queryParts, requeried, view, watchView } from "../core/view.js";
import { ParameterFields } from "./parameters.js";

const maxSuggestions = 30;
const maxFieldsEach = 32;
const parts = /** @type {const} */ (["with", "without", "where"]);

/** @param {string} message Empty if the query is good. */
export function showQueryError(message) {
  setNotice(byId("query-error"), message);
}

/**
 * Offers ways to finish the last word.
 * @param {HTMLInputElement} input
 */
function suggest(input) {
  const [, before, word] = /^(.*?)([$@]?[\w.]*)$/s.exec(input.value) ?? [];
  const words = components().flatMap((component) => {
    const name = shortName(component.name);
    if (input.name !== "where" || component.kind !== "value") return [name];
    return scalarsOf(component, maxFieldsEach).map(({ path }) => name + pathText(path));
  });
  if (input.name === "where") words.push("@entity", "@name", "@ttl");
  const offers = words
    .filter((offer) => offer !== word && offer.toLowerCase().startsWith(word.toLowerCase()))
    .slice(0, word || input.name !== "where" || !before ? maxSuggestions : 0);
  byId("suggestions").replaceChildren(
    ...offers.map((offer) => make("option", { value: before + offer })),
  );
}

export function startQueryBar() {
  const form = byId("query");
  const inputs = [...form.querySelectorAll("input")];
  const where = inputs[parts.indexOf("where")];
  const parameters = new ParameterFields();
  watchView([...queryParts], () => {
    parts.forEach((part, i) => (inputs[i].value = view.value[part]));
    parameters.load(view.value.where, view.value.params);
  });
  where.addEventListener("input", () => parameters.follow(where.value));
  onSubmit(form, () => {
    const given = Object.fromEntries(parts.map((part, i) => [part, inputs[i].value.trim()]));
    navigate({ ...given, params: parameters.lines(), row: "" });
    requeried.set(null);
  });
  for (const input of inputs) {
    input.addEventListener("focus", () => suggest(input));
    input.addEventListener("input", () => suggest(input));
  }
}
