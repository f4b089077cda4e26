import { scalarType } from "../data/descriptions.js";
import { Handles } from "../data/handles.js";
import { kindOfArray } from "../data/numbers.js";
import { Pending } from "../data/pending.js";
import type { ScalarType } from "../data/types.js";
import type { Encoder } from "../data/values.js";
import { encodeText } from "../protocol/bytes.js";
import { isArray, mismatch, toRecord, toText } from "../protocol/checks.js";
import { invalid } from "../protocol/errors.js";
import type { FrameBuilder } from "../protocol/frame_builder.js";
import * as wire from "../protocol/wire.js";
import type { Command } from "../transport/request.js";
import type { Params } from "./arguments.js";
import { buildPacked, pack } from "./lists.js";

export function isList(value: unknown): boolean {
  return isArray(value) || value instanceof Handles || kindOfArray(value) !== undefined;
}

/** The type that holds all of these exactly. Whatever does not fit it is refused later. */
function kindOf(items: readonly unknown[], place: string): ScalarType["kind"] | "text" {
  if (items.some((item) => item === null || item instanceof Pending)) return "handle";
  const first = items.length > 0 ? items[0] : 0;
  // The server reads a text as a handle wherever it expects an entity.
  if (typeof first === "string") return "text";
  if (typeof first === "boolean") return "bool";
  if (typeof first !== "number" && typeof first !== "bigint") {
    throw mismatch(place, "a number, a bool, a string, null or an array of such", first);
  }
  const isWhole = (item: unknown) =>
    typeof item === "bigint" || (Number.isSafeInteger(item) && !Object.is(item, -0));
  if (!items.every(isWhole)) return "float64";
  return items.some((item) => (item as bigint) >= 2n ** 63n) ? "uint64" : "int64";
}

function parameter(name: string, value: unknown, encoder: Encoder) {
  const place = `$${name}`;
  const list = isList(value);
  let items = list ? value : [value];
  let width = 1;
  if (isArray(items) && isArray(items[0])) {
    width = items[0].length;
    if (width < 2 || !items.every((item) => isArray(item) && item.length === width)) {
      throw invalid(`${place}: a list of vectors needs the same length for all, of 2 or more`);
    }
    items = items.flat();
  }
  const exact = isArray(items) ? kindOf(items, place) : (kindOfArray(items) ?? "handle");
  // Or else `/` would drop the fraction whenever a number happened to be whole.
  const kind = typeof value === "number" ? "float64" : exact;
  if (kind === "text") {
    const texts = pack((items as unknown[]).map((item) => encodeText(toText(item, place))));
    const span = { from: 0, to: texts.offsets.length - 1 };
    return (frame: FrameBuilder) => {
      const { data, offsets } = buildPacked(frame, texts, span);
      const fields = { name, text: true, list, width, data, offsets: list ? offsets : undefined };
      return frame.table(wire.Parameter, fields);
    };
  }
  const data = encoder.list(scalarType(kind), items, place);
  const type = wire.FieldType[(kind[0].toUpperCase() + kind.slice(1)) as Capitalize<typeof kind>];
  return (frame: FrameBuilder) =>
    frame.table(wire.Parameter, { name, type, list, width, data: frame.attach([data]) });
}

/** A command's texts share their parameters, wherever those were given. */
export function parameters(
  encoder: Encoder,
  ...all: (Params | undefined)[]
): Command["parameters"] {
  const given = all.flatMap((params) => Object.entries(toRecord(params ?? {}, "params")));
  const names = given.map(([name]) => name);
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice !== undefined) throw invalid(`the parameter $${twice} is given twice`);
  const builders = given.map(([name, value]) => parameter(name, value, encoder));
  if (builders.length === 0) return undefined;
  return (frame) => frame.list(builders.map((build) => build(frame)));
}
