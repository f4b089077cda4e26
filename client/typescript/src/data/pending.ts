import { toInteger } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";

/** Some of the entities that a batch spawns, by their numbers in it. */
export interface Spawned {
  readonly batch: object;
  readonly first: number;
  readonly count: number;
}

/**
 * The result of one command of a batch. That of a spawn can stand for its entities in the batch's
 * later commands.
 */
export class Pending<T> {
  readonly [Symbol.toStringTag] = "Pending";
  /** @internal */
  readonly spawned: Spawned | undefined;
  readonly #result: () => T;

  /** @internal */
  constructor(result: () => T, spawned?: Spawned) {
    this.#result = result;
    this.spawned = spawned;
  }

  /** Throws until the batch has been executed. */
  get value(): T {
    return this.#result();
  }

  /** One of the entities of a `spawnMany`. */
  at<Item>(this: Pending<{ at(index: number): Item }>, index: number): Pending<Item> {
    const { spawned } = this;
    if (!spawned) throw invalid("only the result of spawnMany has entities to pick from");
    const first = spawned.first + toInteger(index, "at", 0, spawned.count - 1);
    return new Pending(() => this.value.at(index), { ...spawned, first, count: 1 });
  }
}

export function spawnedIn(batch: object | undefined, pending: Pending<unknown>, place: string) {
  if (!pending.spawned || pending.spawned.batch !== batch) {
    throw invalid(`${place} is not a spawn of this batch; after a batch, use its result's value`);
  }
  return pending.spawned;
}
