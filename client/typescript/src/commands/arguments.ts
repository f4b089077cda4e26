// The types of what commands take and give.

import type { Column } from "../data/column.js";
import type { Handle, Handles } from "../data/handles.js";
import type { TypedArray } from "../data/numbers.js";
import type { Pending } from "../data/pending.js";
import type { Explanation, Rows, Skipped } from "../data/rows.js";
import type { Each } from "./each.js";

/** The schema of a world that has been given none: any name, and any value. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type AnySchema = Record<string, any>;

export type Name<Schema> = keyof Schema & string;

/** An entity's components, of which `Sure` are known to be there. */
export type Having<Schema, Sure extends keyof Schema> = Pick<Schema, Sure> & Partial<Schema>;

/** What may be written where a `T` is read. */
export type Input<T> = T extends bigint
  ? bigint | number
  : T extends Handle
    ? Handle | Pending<Handle>
    : T extends readonly (infer Element)[] | (Uint8Array & Iterable<infer Element>)
      ? Elements<Element> | { elements: Elements<Element>; capacity: number }
      : T extends object
        ? { readonly [Field in keyof T]?: Input<T[Field]> }
        : T;

export type Elements<Element> = readonly Input<Element>[] | TypedArray | Handles;

export type ElementOf<Collection> = Collection extends readonly (infer Element)[] ? Element : never;

/** One value for all of a command's entities, or `each([...])` with a value for each. */
export type OneOrEach<T> = T | Each<T>;

type Written<T> =
  | OneOrEach<Input<T>>
  | (T extends readonly unknown[]
      ? never
      : T extends object
        ? { readonly [Field in keyof T]?: Written<T[Field]> }
        : never);

/** Values by the name of their component, or by a path such as `Health.hp`. */
export type Values<Schema> = {
  readonly [N in keyof Schema]?: Written<Schema[N]> | Column<Schema[N] | null | undefined>;
} & Readonly<Record<`${string}.${string}`, unknown>>;

type Scalar = number | bigint | boolean | string | null | Pending<Handle>;

export type Param =
  Scalar | readonly Scalar[] | readonly (readonly number[])[] | TypedArray | Handles;

/** The value of each `$name` in a command's expressions. */
export type Params = Readonly<Record<string, Param>>;

/** Matches the entities that pass all of its tests. */
export interface Filter<Schema = AnySchema, Sure extends Name<Schema> = Name<Schema>> {
  components?: readonly Sure[];
  without?: readonly Name<Schema>[];
  where?: string;
  params?: Params;
}

/** A handle, a name, a row that was read, or a spawn of the same batch. */
export type One = string | { readonly handle: Handle } | Pending<Handle>;

export type Many = readonly One[] | Handles | Pick<Rows<unknown>, "handles"> | Pending<Handles>;

/** The entities that a command works on. A filter with no test must say `all: true`. */
export type Target<Schema = AnySchema> = One | Many | (Filter<Schema> & { all?: true });

/** Part of a collection. `first` counts from 0 for the oldest, or from -1 for the newest. */
export interface Range {
  first?: number;
  count?: number;
}

export type Ranges<Schema> = Partial<Record<Name<Schema>, Range>>;

/** What to read. */
export interface Selection<Schema, Sure extends Name<Schema>> {
  /** Every entity must have these. */
  components?: readonly Sure[];
  optional?: readonly Name<Schema>[];
  /** Also every other component that the token may read. */
  others?: boolean;
  names?: boolean;
  ttls?: boolean;
  ranges?: Ranges<Schema>;
}

export interface Skip {
  /** Pass over a target that would refuse the request, such as a stale handle. */
  skip?: boolean;
}

export interface GetOptions<Schema, Sure extends Name<Schema>>
  extends Selection<Schema, Sure>, Skip {
  /** Also read all that would be despawned with the targets. */
  dependents?: boolean;
}

export interface Query<Schema, Sure extends Name<Schema>>
  extends Filter<Schema, Sure>, Selection<Schema, Sure> {
  /** Keys with commas between, such as `Score.xp desc, @name`. */
  orderBy?: string;
  offset?: number;
  limit?: number;
  explain?: boolean;
}

export interface AggregateOptions<Schema> extends Filter<Schema> {
  /** Keys with commas between, such as `Member.guild as guild`. */
  by?: string;
  explain?: boolean;
}

/** An object for each group, by the names of its keys and aggregates. */
export type Groups<Group> = Group[] & { explanation?: Explanation };

export interface SpawnOptions {
  template?: string;
  name?: OneOrEach<string | null>;
  ttlMs?: OneOrEach<number | null>;
}

export interface Expectation<Schema> extends Filter<Schema> {
  /** Each target must hold exactly what `set` would store. */
  values?: Values<Schema>;
  /** For these collections, `values` has only the elements in the range. */
  ranges?: Ranges<Schema>;
  name?: OneOrEach<string | null>;
}

export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

export interface PopOptions {
  count?: number;
  newest?: boolean;
}

/** What a write did. */
export interface Applied {
  count: number;
  skipped: Skipped[];
}

export type LogLevel = "debug" | "info" | "warn" | "error";
