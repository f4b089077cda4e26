import type { Handle } from "ecsd";

/** The components of samples/realm.fbs that the page's token may read. */
export interface Realm {
  Position: { x: number; y: number; z: number };
  Health: { hp: number; max: number };
  Target: { entity: Handle | null };
  Player: true;
  Label: string;
  Score: { xp: bigint };
  Item: { price: number; rarity: "Common" | "Rare" | "Epic" };
  Inside: { parent: Handle | null };
}

/** What a watch has told of each of its entities. */
export type Known = Map<Handle, Partial<Realm>>;
