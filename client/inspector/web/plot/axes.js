// The numbers that can be plotted.

import { components, elementsOf, pathText, scalarsOf, shortName } from "../core/schema.js";

const maxFieldsEach = 64;

/**
 * @typedef {object} Axis
 * @property {string} name
 * @property {string} holder The struct that has it. Two axes of one may be a point in space.
 * @property {boolean} isFloat
 * @property {boolean} inCollection
 */

/** @returns {Axis[]} Those of structs, then those of collections of structs. */
export function listAxes() {
  const axes = components().flatMap((component) => {
    const inCollection = component.kind === "collection";
    const root = inCollection ? elementsOf(component).type : undefined;
    if (component.kind !== "value" && root?.kind !== "struct") return [];
    const owner = shortName(component.name);
    return scalarsOf(component, maxFieldsEach, root)
      .filter(({ type }) => type.kind === "float" || type.kind === "integer")
      .map(({ path, type }) => ({
        name: owner + pathText(path),
        holder: owner + pathText(path.slice(0, -1)),
        isFloat: type.kind === "float",
        inCollection,
      }));
  });
  return [...axes.filter((axis) => !axis.inCollection), ...axes.filter((a) => a.inCollection)];
}

/**
 * A position if there is one, or else the first two numbers.
 * @param {Axis[]} axes
 * @returns {(Axis | undefined)[]}
 */
export function defaultAxes(axes) {
  const points = axes.filter((axis) => axis.name.endsWith(".x"));
  const x = points.find((axis) => /pos|loc|trans/i.test(axis.holder)) ?? points[0] ?? axes[0];
  const others = axes.filter((axis) => axis !== x);
  return [x, others.find((axis) => axis.holder === x?.holder) ?? others[0] ?? x];
}
