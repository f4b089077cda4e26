import { Builder, type Offset } from "flatbuffers";

import { byteLength, join, viewOf, type Pieces } from "./bytes.js";
import * as wire from "./wire.js";

/** Writes a struct, which FlatBuffers wants in the middle of its table. */
export type Inline = () => Offset;

/** The fields of a generated table. An offset may also be given as a string or a struct. */
type Fields<Table> = {
  [
    Adder in keyof Table as Adder extends `add${infer Name}` ? Uncapitalize<Name> : never
  ]?: Table[Adder] extends (builder: Builder, value: infer Value) => void
    ? Offset extends Value
      ? Value | string | Inline
      : Value
    : never;
};

type Adders = Record<string, (builder: Builder, value: unknown) => void>;

/** No table of the protocol has more. */
const MAX_FIELDS = 32;
/** A smaller frame is cheaper to copy than to send in pieces. */
const JOINED_BYTES = 16 * 1024;
const ALIGNMENT = 8;

/**
 * Builds one frame. Its vectors of bytes are not copied into the FlatBuffer, but sent after it,
 * which is where offsets may point.
 */
export class FrameBuilder extends Builder {
  readonly #attached: Uint8Array[] = [];
  #attachedBytes = 0;

  constructor() {
    super(256);
  }

  table<Table>(type: Table, fields: Fields<Table>): Offset {
    const values = Object.entries<unknown>(fields as Record<string, unknown>);
    for (const entry of values) {
      if (typeof entry[1] === "string") entry[1] = this.createString(entry[1]);
    }
    this.startObject(MAX_FIELDS);
    for (const [name, value] of values) {
      if (value === undefined) continue;
      const add = (type as Adders)[`add${name[0].toUpperCase()}${name.slice(1)}`];
      add(this, typeof value === "function" ? (value as Inline)() : value);
    }
    return this.endObject();
  }

  /** A vector of tables or strings. An empty one is left out. */
  list(offsets: readonly Offset[]): Offset | undefined {
    if (offsets.length === 0) return undefined;
    this.startVector(4, offsets.length, 4);
    for (let i = offsets.length - 1; i >= 0; i--) this.addOffset(offsets[i]);
    return this.endVector();
  }

  /** A vector of numbers or structs. The pieces must stay as they are until they have been sent. */
  attach(pieces: Pieces, itemBytes = 1): Offset {
    const size = byteLength(pieces);
    const head = new Uint8Array(this.#padding() + ALIGNMENT);
    viewOf(head).setUint32(head.length - 4, size / itemBytes, true);
    const start = this.#attachedBytes + head.length;
    this.#attached.push(head, ...pieces);
    this.#attachedBytes = start + size;
    // A builder counts offsets backwards from the end of its buffer.
    return -(start - 4);
  }

  finishFrame(bodyType: wire.Body, body: Offset): Pieces {
    this.prep(ALIGNMENT, 0);
    wire.Message.finishSizePrefixedMessageBuffer(
      this,
      this.table(wire.Message, { bodyType, body }),
    );
    const pieces = [this.asUint8Array(), ...this.#attached, new Uint8Array(this.#padding())];
    const size = byteLength(pieces);
    viewOf(pieces[0]).setUint32(0, size - 4, true);
    return size <= JOINED_BYTES ? [join(pieces)] : pieces.filter((piece) => piece.length > 0);
  }

  #padding(): number {
    return -this.#attachedBytes & (ALIGNMENT - 1);
  }
}
