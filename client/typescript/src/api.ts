// What the package exports in Node and in a browser alike.

export { each } from "./commands/each.js";
export { Handles } from "./data/handles.js";
export { EcsdError } from "./protocol/errors.js";

export type { Batch } from "./client/batch.js";
export type { CallOptions } from "./client/call_options.js";
export type { LogFollower } from "./client/log_follower.js";
export type { Watch, WatchOptions } from "./client/watch.js";
export type { Departure, WatchUpdate } from "./client/watch_update.js";
export type { World } from "./client/world.js";
export type * from "./commands/arguments.js";
export type { Each } from "./commands/each.js";
export type { LogLine, LogOptions } from "./commands/log.js";
export type { Column, Strided } from "./data/column.js";
export type { Handle } from "./data/handles.js";
export type { TypedArray } from "./data/numbers.js";
export type { Pending } from "./data/pending.js";
export type { Entity, Explanation, Rows, Skipped } from "./data/rows.js";
export type { Component, Field, TableField, TableType, ValueType } from "./data/types.js";
export type { ErrorCode } from "./protocol/errors.js";
export type { WorldPosition } from "./protocol/position.js";
export type { Rights, Server } from "./transport/greeting.js";
export type { ConnectOptions } from "./transport/settings.js";
