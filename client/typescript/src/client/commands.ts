import type {
  AggregateOptions,
  AnySchema,
  Applied,
  Bounds,
  ElementOf,
  Elements,
  Expectation,
  Filter,
  GetOptions,
  Groups,
  Having,
  Input,
  LogLevel,
  Name,
  One,
  OneOrEach,
  Params,
  PopOptions,
  Query,
  Selection,
  Skip,
  SpawnOptions,
  Target,
  Values,
} from "../commands/arguments.js";
import * as collections from "../commands/collections.js";
import { writeLog } from "../commands/log.js";
import type { Context, Plan } from "../commands/plan.js";
import * as reads from "../commands/reads.js";
import * as writes from "../commands/writes.js";
import type { Handle, Handles } from "../data/handles.js";
import type { Pending } from "../data/pending.js";
import type { Entity, Rows } from "../data/rows.js";
import type { CallOptions } from "./call_options.js";

/** A command is a request of its own, or part of a batch. */
type Mode = "alone" | "batched";
type Result<M extends Mode, T> = M extends "alone" ? Promise<T> : Pending<T>;
type Options<M extends Mode, Own> = M extends "alone" ? Own & CallOptions : Own;

/** Checks a call's options and arguments. The schema's types mean nothing to it. */
export type Planner<Args extends unknown[]> = (
  context: Context,
  options: never,
  ...args: Args
) => Plan<unknown>;

/** The commands that a `World` and a `Batch` both have. */
export abstract class Commands<Schema, M extends Mode> {
  /** @internal */
  protected abstract submit<Args extends unknown[]>(
    planner: Planner<Args>,
    options: object | undefined,
    args: Args,
    spawns?: number,
  ): unknown;

  #add<T, Args extends unknown[]>(planner: Planner<Args>, options?: object, ...args: Args) {
    return this.submit(planner, options, args) as Result<M, T>;
  }

  spawn(values: Values<Schema> = {}, options?: Options<M, SpawnOptions>): Result<M, Handle> {
    return this.submit(writes.spawn, options, [values], 1) as Result<M, Handle>;
  }

  spawnMany(
    count: number,
    values: Values<Schema> = {},
    options?: Options<M, SpawnOptions>,
  ): Result<M, Handles> {
    return this.submit(writes.spawnMany, options, [count, values], count) as Result<M, Handles>;
  }

  /** A struct's fields that are left out keep their values. With all of them, it may be new. */
  set(
    target: Target<Schema>,
    values: Values<Schema>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(writes.set, options, target, values);
  }

  /** Computes on the server, as in `Position += Velocity * $dt`. */
  update(
    target: Target<Schema>,
    assignments: string,
    options?: Options<M, Skip & { params?: Params }>,
  ): Result<M, Applied> {
    return this.#add(writes.update, options, target, assignments);
  }

  remove(
    target: Target<Schema>,
    components: Name<Schema> | readonly Name<Schema>[],
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(writes.remove, options, target, components);
  }

  despawn(target: Target<Schema>, options?: Options<M, Skip>): Result<M, Applied> {
    return this.#add(writes.despawn, options, target);
  }

  /** Null takes the name away. */
  rename(
    target: Target<Schema>,
    name: OneOrEach<string | null>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(writes.rename, options, target, name);
  }

  /** Null takes the time to live away. */
  setTtl(
    target: Target<Schema>,
    ttlMs: OneOrEach<number | null>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(writes.setTtl, options, target, ttlMs);
  }

  /** With neither `components` nor `optional`, it reads all that the token may. */
  get<Sure extends Name<Schema> = never>(
    entity: One,
    options?: Options<M, Selection<Schema, Sure>>,
  ): Result<M, Entity<Having<Schema, Sure>>> {
    return this.#add(reads.get, options, entity);
  }

  getMany<Sure extends Name<Schema> = never>(
    target: Target<Schema>,
    options?: Options<M, GetOptions<Schema, Sure>>,
  ): Result<M, Rows<Having<Schema, Sure>>> {
    return this.#add(reads.getMany, options, target);
  }

  query<Sure extends Name<Schema> = never>(
    query?: Options<M, Query<Schema, Sure>>,
  ): Result<M, Rows<Having<Schema, Sure>>> {
    return this.#add(reads.query, query);
  }

  count(filter?: Options<M, Filter<Schema>>): Result<M, number> {
    return this.#add(reads.count, filter);
  }

  /** `aggregates` has commas between them, as in `sum(Wallet.gold) as gold, count() as n`. */
  aggregate<Group = AnySchema>(
    aggregates: string,
    options?: Options<M, AggregateOptions<Schema>>,
  ): Result<M, Groups<Group>> {
    return this.#add(reads.aggregate, options, aggregates);
  }

  /** Refuses the request unless every target is alive, and is as described. */
  expect(target: Target<Schema>, expectation?: Options<M, Expectation<Schema>>): Result<M, void> {
    return this.#add(reads.expect, expectation, target);
  }

  /** Refuses the request unless the number of matches is within bounds. */
  expectCount(filter: Options<M, Filter<Schema> & Bounds>): Result<M, void> {
    return this.#add(reads.expectCount, filter);
  }

  /** Adds at the newest end, and then drops the oldest until at most `keep` are left. */
  push<N extends Name<Schema>>(
    target: Target<Schema>,
    collection: N,
    elements: OneOrEach<Elements<ElementOf<Schema[N]>>>,
    options?: Options<M, Skip & { keep?: number }>,
  ): Result<M, Applied> {
    return this.#add(collections.push, options, target, collection, elements);
  }

  /** Removes the oldest elements, or the newest, and gives them from the oldest. */
  pop<N extends Name<Schema>>(
    entity: One,
    collection: N,
    options?: Options<M, PopOptions>,
  ): Result<M, Schema[N]> {
    return this.#add(collections.pop, options, entity, collection);
  }

  popMany<N extends Name<Schema>>(
    target: Target<Schema>,
    collection: N,
    options?: Options<M, PopOptions & Skip>,
  ): Result<M, Rows<Pick<Schema, N>>> {
    return this.#add(collections.popMany, options, target, collection);
  }

  /** Drops the oldest elements until at most `length` are left. */
  trim(
    target: Target<Schema>,
    collection: Name<Schema>,
    length: OneOrEach<number>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(collections.trim, options, target, collection, length);
  }

  /** Drops every element, and keeps the component. */
  clear(
    target: Target<Schema>,
    collection: Name<Schema>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.trim(target, collection, 0, options);
  }

  /** The element gets this index: 0 makes it the oldest, and -1 the newest. */
  insert<N extends Name<Schema>>(
    target: Target<Schema>,
    collection: N,
    index: OneOrEach<number>,
    element: OneOrEach<Input<ElementOf<Schema[N]>>>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(collections.insert, options, target, collection, index, element);
  }

  setAt<N extends Name<Schema>>(
    target: Target<Schema>,
    collection: N,
    index: OneOrEach<number>,
    element: OneOrEach<Input<ElementOf<Schema[N]>>>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(collections.setAt, options, target, collection, index, element);
  }

  eraseAt(
    target: Target<Schema>,
    collection: Name<Schema>,
    index: OneOrEach<number>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(collections.eraseAt, options, target, collection, index);
  }

  /** Removes the oldest element that is equal. */
  eraseValue<N extends Name<Schema>>(
    target: Target<Schema>,
    collection: N,
    element: OneOrEach<Input<ElementOf<Schema[N]>>>,
    options?: Options<M, Skip>,
  ): Result<M, Applied> {
    return this.#add(collections.eraseValue, options, target, collection, element);
  }

  /** Gives false if a rate limit suppressed the line. */
  writeLog(text: string, options?: Options<M, { level?: LogLevel }>): Result<M, boolean> {
    return this.#add(writeLog, options, text);
  }
}
