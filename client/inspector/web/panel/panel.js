// The selected entity.

import { get, messageOf, post } from "../core/api.js";
import { canEdit, sequence, status } from "../core/connection.js";
import { byId, keyedList, make, onSubmit, setNotice, setText, typed } from "../core/dom.js";
import { keepLive } from "../core/live.js";
import { components, schema, shortName } from "../core/schema.js";
import { adjust, currentTab, navigate, view, watchView } from "../core/view.js";
import { cardWidget, pageElements } from "./card.js";
import { textControl } from "./editor.js";
import { followLinks } from "./links.js";
import { outline } from "./outline.js";

/** @import {Entity, Listing} from "../core/types.js" */
/** @import {Card, Owner} from "./card.js" */

/** The first element that is shown of each collection, where that is not its oldest. */
const firsts = /** @type {Map<string, number>} */ (new Map());

/** @param {Entity} entity @param {Map<string, number>} from @returns {Card[]} */
function cardsOf(entity, from) {
  const cards = Object.keys({ ...entity.components, ...entity.omitted }).flatMap((name) => {
    const component = schema.value.get(name);
    if (!component) return [];
    const value = entity.components[name];
    const first = from.get(name) ?? 0;
    const size = entity.omitted[name] ?? entity.lengths[name] ?? 0;
    const lines = value ? outline(component, value, first) : [];
    return [{ key: `${entity.entity} ${name}`, component, value, size, first, lines }];
  });
  const isTag = (/** @type {Card} */ card) => card.component.kind === "tag";
  return [...cards.filter((card) => !isTag(card)), ...cards.filter(isTag)];
}

async function read() {
  const from = new Map(firsts);
  const ranges = [...from].map(([name, first]) => `${name}[${first}:]`).join();
  /** @type {Listing} */
  const listing = await get("entity", { entity: view.value.entity, ranges });
  const [entity] = listing.rows;
  const cards = cardsOf(entity, from);
  const handles = cards
    .flatMap((card) => card.lines.flatMap((line) => line.cells))
    .filter((cell) => cell.type.kind === "handle" && cell.value)
    .map((cell) => cell.value);
  return { sequence: listing.sequence, entity, cards, links: await followLinks(handles) };
}

class Panel {
  /** @type {Awaited<ReturnType<typeof read>> | null} */
  #shown = null;
  #showIdentity = keyedList(byId("identity"), (/** @type {Entity & {key: string}} */ entity) =>
    this.#identityWidget(entity.entity),
  );
  #showCards = keyedList(byId("cards"), (/** @type {Card} */ card) =>
    cardWidget(card, this.#ownerOf(card.key.split(" ")[0])),
  );
  #refresh = keepLive({
    subject: () => (["log", "server"].includes(currentTab()) ? null : view.value.entity || null),
    read,
    show: (answer) => this.#show(answer),
    refused: (message) => this.#clear(message),
    ages: ({ entity }) => Boolean(entity.ttl),
    pauseMs: 100,
  });

  start() {
    watchView(["entity"], () => {
      byId("panel").hidden = !view.value.entity;
      if (view.value.entity !== this.#shown?.entity.entity) this.#clear("");
      this.#refresh();
    });
    watchView(["view"], this.#refresh);
    schema.watch((now, before) => {
      if (JSON.stringify([...now]) !== JSON.stringify([...before])) this.#clear("");
    });
    status.watch(() => this.#draw());
    byId("close-panel").onclick = () => {
      if (byId("panel").contains(document.activeElement)) byId("grid").focus();
      navigate({ entity: "" });
    };
    byId("despawn").onclick = async () => {
      const entity = this.#shown?.entity;
      if (!entity || !confirm(`Despawn ${entity.name ?? entity.entity}?`)) return;
      if (await this.#editEntity(entity.entity, "despawn", "")) navigate({ entity: "" });
    };
    this.#listenForAdditions();
  }

  #listenForAdditions() {
    const input = typed("add-component", HTMLInputElement);
    const absent = () =>
      components().filter(({ name }) => !this.#shown?.cards.some((c) => c.component.name === name));
    input.onfocus = () =>
      byId("absent").replaceChildren(
        ...absent().map(({ name }) => make("option", { value: shortName(name) })),
      );
    onSubmit(byId("add"), async () => {
      const text = input.value.trim();
      if (!text || !this.#shown) return;
      const action = text.includes("=") ? "set" : "add";
      if (await this.#editEntity(this.#shown.entity.entity, action, text)) input.value = "";
    });
  }

  /**
   * Gives the refusal, if any.
   * @param {string} entity @param {string} action @param {string} operand
   */
  async #edit(entity, action, operand) {
    try {
      sequence.set((await post("edit", { entity, action }, operand)).sequence);
      return "";
    } catch (error) {
      return messageOf(error);
    } finally {
      if (action !== "despawn") this.#refresh();
    }
  }

  /** @param {string} entity @param {string} action @param {string} operand */
  async #editEntity(entity, action, operand) {
    const refusal = await this.#edit(entity, action, operand);
    setNotice(byId("panel-error"), refusal);
    return !refusal;
  }

  /** @param {string} entity @returns {Owner} */
  #ownerOf(entity) {
    return {
      edit: (action, operand) => this.#edit(entity, action, operand),
      linkOf: (handle) => this.#shown?.links.get(handle),
      turnTo: (component, first) => {
        firsts.set(component, first);
        this.#refresh();
      },
    };
  }

  /** @param {string} entity */
  #identityWidget(entity) {
    /** @param {string} label @param {string} action */
    const field = (label, action) => {
      const input = make("input", { placeholder: "none", ariaLabel: label });
      const { show } = textControl(input, (text) => this.#editEntity(entity, action, text.trim()));
      return { show, element: make("label", { className: "field" }, label, input) };
    };
    const [name, ttl] = [field("name", "rename"), field("ttl", "ttl")];
    return {
      element: make("div", {}, name.element, ttl.element),
      /** @param {Entity} now */
      update(now) {
        name.show(now.name);
        ttl.show(now.ttl?.replace(/(\.\d)\d+/, "$1"));
      },
    };
  }

  /** @param {Awaited<ReturnType<typeof read>>} answer */
  #show(answer) {
    if (!this.#shown) setNotice(byId("panel-error"), "");
    this.#shown = answer;
    // A name may move to another entity; a handle does not.
    if (view.value.entity !== answer.entity.entity) adjust({ entity: answer.entity.entity });
    for (const { component, first, size } of answer.cards) {
      if (first === 0 || first < size) continue;
      firsts.set(component.name, Math.max(0, size - pageElements));
      this.#refresh();
    }
    this.#draw();
  }

  /** @param {string} reason */
  #clear(reason) {
    this.#shown = null;
    firsts.clear();
    setNotice(byId("panel-error"), reason);
    this.#draw();
  }

  #draw() {
    const entity = this.#shown?.entity;
    setText(byId("panel-title"), view.value.entity);
    byId("despawn").hidden = byId("add").hidden = !entity || !canEdit();
    this.#showIdentity(entity ? [{ ...entity, key: entity.entity }] : []);
    this.#showCards(this.#shown?.cards ?? []);
  }
}

export const startPanel = () => new Panel().start();
