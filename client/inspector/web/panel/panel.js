// The selected entity.

import { ApiError, messageOf, post, worldId } from "../core/api.js";
import { canEdit, isSilent, may, mayWrite, sequence, server, status } from "../core/connection.js";
import { byId, keyedList, make, onSubmit, setNotice, setText, typed } from "../core/dom.js";
import { keepLive } from "../core/live.js";
import { components, shortName } from "../core/schema.js";
import { adjust, navigate, showsWorld, sought, view, watchView } from "../core/view.js";
import { cardWidget } from "./card.js";
import { textControl } from "./controls.js";
import { confirmDespawn } from "./despawn.js";
import { noteList, noteOf } from "./draft_notes.js";
import { allDrafts, announce, draftsChanged, isOf, observeDrafts, written } from "./drafts.js";
import { findHolders, holderList } from "./holders.js";
import { followLinks, hasComeAlive, mayComeAlive } from "./links.js";
import { pageElements, takeSnapshot } from "./parts.js";
import { present } from "./present.js";

/** @import {Owner} from "./card.js" */
/** @import {Draft} from "./drafts.js" */
/** @import {Link} from "./links.js" */
/** @import {Card, Firsts, Snapshot} from "./parts.js" */

/** @param {Owner} owner */
function identityWidget(owner) {
  const fields = (may("names") ? ["name", "ttl"] : ["ttl"]).map((key) => {
    const control = textControl(make("input", { placeholder: "none", ariaLabel: key }));
    control.applyOnEnterOrLeaving();
    return { key, control, label: make("label", { className: "field" }, key, control.element) };
  });
  return {
    element: make("div", {}, ...fields.map(({ label }) => label)),
    update: () => fields.forEach(({ key, control }) => control.show(owner.partOf(key))),
  };
}

const writable = () => components().filter(({ name }) => mayWrite(name));

class Panel {
  /** @type {Snapshot | null} */
  #shown = null;
  /** @type {Map<string, Link>} */
  #links = new Map();
  /** @type {Firsts} */
  #firsts = new Map();
  /** @type {ApiError | null} Why the selected entity is not shown. */
  #absence = null;
  /** The last edit's. A read that was overtaken by it must not bring back the old value. */
  #leastSequence = 0;
  #isAskingToDespawn = false;

  /** @type {Owner} */
  #owner = {
    partOf: (key) => this.#shown?.parts.get(key),
    linkOf: (handle) => this.#links.get(handle),
    draftsOf: (component) =>
      allDrafts().filter((draft) => this.#hasPlaceFor(draft) && draft.seen.component === component),
    turnTo: (component, first) => {
      this.#firsts.set(component, first);
      this.#refresh();
    },
  };
  #showIdentity = keyedList(byId("identity"), () => identityWidget(this.#owner));
  #showIdentityNotes = noteList(byId("identity-notes"));
  #showCards = keyedList(byId("cards"), (/** @type {Card} */ card) =>
    cardWidget(card, this.#owner),
  );
  #showHolders = holderList(byId("holders"));
  #showOtherNotes = noteList(byId("drafts"), true);
  #refresh = keepLive({
    subject: () => (showsWorld() && view.value.entity) || null,
    read: () => this.#read(),
    show: ({ links, holders, ...snapshot }) => {
      this.#showHolders(holders);
      this.#links = links;
      this.#show(snapshot);
    },
    refused: (error) => this.#clear(error),
    mends: mayComeAlive,
    ages: ({ entity }) => Boolean(entity.ttl),
    pauseMs: 100,
  });

  start() {
    watchView(["entity"], () => {
      byId("panel").hidden = !view.value.entity;
      if (view.value.entity !== this.#shown?.entity.entity) this.#clear(null);
      this.#refresh();
    });
    watchView(["view"], () => {
      this.#refresh();
      announce();
    });
    sought.watch(this.#refresh);
    server.watch(() => (this.#leastSequence = 0));
    written.watch((after) => after && this.#showWritten(after));
    for (const signal of [draftsChanged, status, isSilent]) signal.watch(() => this.#draw());
    status.watch(() => this.#absence || this.#showError(""));
    byId("close-panel").onclick = () => {
      if (byId("panel").contains(document.activeElement)) byId("grid").focus();
      navigate({ entity: "" });
    };
    byId("despawn").onclick = () => this.#despawn();
    this.#listenForAdditions();
  }

  async #read() {
    const { entity } = view.value;
    const absence = this.#absence;
    if (absence && mayComeAlive(absence.code) && !(await hasComeAlive(entity))) {
      const atThisStep = `no entity has the handle ${entity} at this step`;
      throw server.value?.replay ? new ApiError(absence.code, atThisStep) : absence;
    }
    const snapshot = await takeSnapshot(entity, this.#firsts);
    const handles = snapshot.cards
      .flatMap((card) => card.lines.flatMap((line) => line.cells))
      .filter((cell) => cell.type.kind === "handle" && cell.value)
      .map((cell) => cell.value);
    const holders = await findHolders(snapshot.entity.entity);
    return { ...snapshot, holders, links: await followLinks(handles) };
  }

  async #despawn() {
    const shown = this.#shown;
    if (!shown || this.#isAskingToDespawn) return;
    this.#isAskingToDespawn = true;
    const isConfirmed = await confirmDespawn(
      shown.origin,
      shown.entity.name ?? shown.entity.entity,
    ).catch((error) => this.#showError(messageOf(error)));
    this.#isAskingToDespawn = false;
    if (!isConfirmed) return;
    if (!(await this.#edit(shown, "despawn", ""))) return;
    for (const draft of allDrafts()) if (isOf(draft, shown.origin)) draft.discard();
    if (view.value.entity === shown.entity.entity) navigate({ entity: "" });
  }

  #listenForAdditions() {
    const input = typed("add-component", HTMLInputElement);
    const absent = () =>
      writable().filter(({ name }) => !this.#shown?.cards.some((c) => c.component.name === name));
    input.onfocus = () =>
      byId("absent").replaceChildren(
        ...absent().map(({ name }) => make("option", { value: shortName(name) })),
      );
    input.oninput = () => this.#showError("");
    onSubmit(byId("add"), async () => {
      const text = input.value.trim();
      if (!text || !this.#shown) return;
      input.value = "";
      if (!(await this.#edit(this.#shown, "add", text))) input.value ||= text;
    });
  }

  /**
   * For an edit that replaces no value. Says whether it was applied.
   * @param {Snapshot} shown @param {string} action @param {string} operand
   */
  async #edit({ origin: { entity, world } }, action, operand) {
    try {
      sequence.set((await post("edit", { world, entity, action }, operand)).sequence);
      if (action !== "despawn") this.#refresh();
      this.#showError("");
      return true;
    } catch (error) {
      this.#showError(messageOf(error));
      return false;
    }
  }

  /** @param {string} message */
  #showError(message) {
    setNotice(byId("panel-error"), message);
  }

  /** @param {Snapshot} after */
  #showWritten(after) {
    this.#leastSequence = after.sequence;
    const isOnPage = String([...after.origin.firsts]) === String([...this.#firsts]);
    if (isOnPage && after.entity.entity === this.#shown?.entity.entity) this.#show(after);
    this.#refresh();
  }

  /** @param {Snapshot} snapshot */
  #show(snapshot) {
    if (snapshot.sequence < this.#leastSequence) return;
    const before = this.#shown;
    const keys = (/** @type {Snapshot | null} */ one) => one?.cards.map(({ key }) => key).join();
    if (keys(before) !== keys(snapshot)) this.#showError("");
    this.#shown = snapshot;
    this.#absence = null;
    present.set(snapshot.entity);
    // A name may move to another entity; a handle does not.
    if (view.value.entity !== snapshot.entity.entity) adjust({ entity: snapshot.entity.entity });
    for (const { component, first, size } of snapshot.cards) {
      if (first === 0 || (first < size && size > pageElements)) continue;
      this.#owner.turnTo(component.name, Math.max(0, size - pageElements));
    }
    observeDrafts(snapshot, before);
    this.#draw();
  }

  /** @param {ApiError | null} absence */
  #clear(absence) {
    this.#shown = null;
    this.#absence = absence;
    this.#firsts.clear();
    this.#showHolders([]);
    present.set(absence ? null : undefined);
    this.#showError(absence?.message ?? "");
    if (absence?.code === "stale_handle") {
      const origin = { world: worldId.value, entity: view.value.entity };
      for (const draft of allDrafts()) if (isOf(draft, origin)) draft.observe(null);
    }
    this.#draw();
  }

  /** Whether its note can stand by its component. @param {Draft} draft */
  #hasPlaceFor(draft) {
    const { component } = draft.seen;
    if (!this.#shown || !showsWorld() || !isOf(draft, this.#shown.origin)) return false;
    return !component || this.#shown.cards.some((card) => card.component.name === component);
  }

  #draw() {
    const focused = document.activeElement;
    const typedIn = allDrafts().find((draft) =>
      [draft.control, noteOf(draft)].some((one) => one === focused),
    );

    const entity = this.#shown?.entity;
    setText(byId("panel-title"), view.value.entity);
    byId("despawn").hidden = !entity || !canEdit() || !may("despawn");
    const canAdd = canEdit() && writable().length > 0;
    byId("add").hidden = !entity || !(canAdd || focused === byId("add-component"));
    this.#showIdentity(entity ? [{ key: entity.entity }] : []);
    this.#showIdentityNotes(this.#owner.draftsOf(""));
    this.#showCards(this.#shown?.cards ?? []);
    this.#showOtherNotes(allDrafts().filter((draft) => !this.#hasPlaceFor(draft)));

    // Otherwise the rest of what is being typed would be taken for shortcuts.
    if (typedIn && !focused?.isConnected) {
      (typedIn.control?.isConnected ? typedIn.control : noteOf(typedIn))?.focus();
    }
  }
}

export const startPanel = () => new Panel().start();
