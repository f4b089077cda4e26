import { toText } from "../protocol/checks.js";
import { EcsdError } from "../protocol/errors.js";
import type * as wire from "../protocol/wire.js";
import { readComponent } from "./descriptions.js";
import type { Component } from "./types.js";

/** What the server has said of its components. It holds only those that the token may read. */
export class Catalog {
  readonly #world: string;
  /** An id always means the same layout, so these outlive migrations. */
  readonly #byId = new Map<number, Component>();
  readonly #byName = new Map<string, Component>();

  constructor(world: string) {
    this.#world = world;
  }

  /** Notes layouts, and leaves what names mean. */
  learn(tables: readonly wire.Component[]): Component[] {
    const components = tables.map((table) => readComponent(table, this.#world));
    for (const component of components) this.#byId.set(component.id, component);
    return components;
  }

  /** Takes the whole schema. */
  replace(tables: readonly wire.Component[]): Component[] {
    const components = this.learn(tables);
    this.forgetNames();
    for (const component of components) this.#byName.set(component.shortName, component);
    for (const component of components) this.#byName.set(component.name, component);
    return components;
  }

  forgetNames(): void {
    this.#byName.clear();
  }

  withId(id: number): Component | undefined {
    return this.#byId.get(id);
  }

  find(name: string): Component {
    return this.#byName.get(toText(name, "a component's name")) ?? this.#refuse(name);
  }

  /** Parts a name such as `game.Bounds.min.x` into a component and a path. */
  locate(name: string): [Component, string] {
    for (let end = name.length; end > 0; end = name.lastIndexOf(".", end - 1)) {
      const component = this.#byName.get(name.slice(0, end));
      if (component) return [component, name.slice(end + 1)];
    }
    return this.#refuse(name);
  }

  /** Whether a template, or one of its bases, has this component. */
  supplies(template: Component | undefined, component: Component): boolean {
    return (
      template?.kind === "template" &&
      (template.components.includes(component.name) ||
        template.bases.some((base) => this.supplies(this.#byName.get(base), component)))
    );
  }

  #refuse(name: string): never {
    const alike = [...this.#byName.keys()].find(
      (each) => each.toLowerCase() === name.toLowerCase(),
    );
    const hint = alike ? `; did you mean ${alike}?` : "";
    const message = `the world has no component ${JSON.stringify(name)} that this client may read`;
    throw new EcsdError("unknown_component", message + hint);
  }
}
