// What the type checker must refuse, and what it must allow. It is compiled, and never run.

import { connect, each, EcsdError, type Handle } from "ecsd";

interface Game {
  Health: { hp: number; max: number };
  Account: { id: bigint };
  Allegiance: { faction: "Neutral" | "Raiders" };
  Target: { entity: Handle | null };
  Inventory: number[];
  Quest: { title?: string; steps?: string[]; blob?: Uint8Array };
  Label: string;
  Player: true;
}

const world = await connect<Game>();
const hero = await world.spawn({ Account: { id: 1 }, Quest: { blob: Uint8Array.of(1) } });
await world.set([hero], { Allegiance: each([{ faction: "Raiders" }]), "Health.hp": 1 });
await world.set([hero], { Health: { hp: each(Int32Array.of(1)) }, Target: { entity: null } });

// @ts-expect-error: there is no such component.
await world.spawn({ Helth: { hp: 1 } });
// @ts-expect-error: nor such a field.
await world.set(hero, { Health: { hq: 1 } });
// @ts-expect-error: nor such a value of the enum.
await world.set(hero, { Allegiance: { faction: "Pirates" } });
// @ts-expect-error: a text is no number.
await world.set(hero, { Label: each([1]) });
// @ts-expect-error: nor is a number a text.
await world.push(hero, "Inventory", ["sword"]);
// @ts-expect-error: a handle field takes no name.
await world.set(hero, { Target: { entity: "hero" } });
// @ts-expect-error: there is no such option.
await world.query({ were: "Health.hp > 0" });
// @ts-expect-error: a note belongs to the whole batch.
world.batch().despawn(hero, { note: "why" });

const [row] = await world.query({ components: ["Account"], optional: ["Health"] });
row.components.Account.id satisfies bigint;
// @ts-expect-error: it may be absent.
row.components.Health.hp satisfies number;
// @ts-expect-error: there is no such code.
"stale" satisfies EcsdError["code"];
"stale_handle" satisfies EcsdError["code"];

const untyped = await connect();
const rows = await untyped.query({ components: ["Anything"] });
await untyped.set(rows, { Anything: rows.column("Anything"), Other: { x: each([1]) } });
await untyped.push(hero, "Inventory", [1, 2]);
await untyped.setAt(hero, "Trail", 0, { x: 1 });
(await untyped.get(hero)).components.Health.hp satisfies number;
