import { ByteBuffer } from "flatbuffers";

import { viewOf } from "./bytes.js";
import { EcsdError, malformed } from "./errors.js";
import { FramePool } from "./frame_pool.js";
import * as wire from "./wire.js";

const HEADER_BYTES = 12;
const IDENTIFIER = 0x44534345; // "ECSD", read as a number
const LANDING_BYTES = 64 * 1024;

/**
 * Cuts a stream of bytes into messages. Each gets memory of its own, so its columns are aligned, and
 * results can be views of it.
 */
export class FrameReader {
  readonly pool = new FramePool();
  readonly #maxBytes: number;
  readonly #deliver: (message: wire.Message, bytes: number) => void;
  readonly #header = new Uint8Array(HEADER_BYTES);
  #landing: Uint8Array | undefined;
  /** The frame that is arriving, with room for the next one's header. */
  #frame: Uint8Array | undefined;
  /** Of the frame, or else of the header. */
  #filled = 0;

  constructor(maxBytes: number, deliver: (message: wire.Message, bytes: number) => void) {
    this.#maxBytes = maxBytes;
    this.#deliver = deliver;
  }

  /** Where to read the next bytes to, so that a run of large frames is never copied. */
  space(): Uint8Array {
    return this.#frame?.subarray(this.#filled) ?? (this.#landing ??= new Uint8Array(LANDING_BYTES));
  }

  /** Takes the next bytes, from the start of `space()` or from anywhere else. */
  push(bytes: Uint8Array): void {
    while (bytes.length > 0) {
      const place = this.#frame ?? this.#header;
      const size = this.#frame ? place.length - HEADER_BYTES : HEADER_BYTES;
      const count = Math.min(bytes.length, size - this.#filled);
      if (bytes.buffer !== place.buffer) place.set(bytes.subarray(0, count), this.#filled);
      bytes = bytes.subarray(count);
      this.#filled += count;
      if (this.#filled < size) return;
      if (this.#frame) this.#endFrame(place.subarray(0, size));
      else this.#startFrame();
    }
  }

  #startFrame(): void {
    const header = viewOf(this.#header);
    const size = 4 + header.getUint32(0, true);
    if (header.getUint32(8, true) !== IDENTIFIER || size <= HEADER_BYTES) {
      throw malformed("what answers at this address is not an ecsd server");
    }
    if (size > this.#maxBytes) throw tooLarge(this.#maxBytes);
    this.#frame = this.pool.take(size + HEADER_BYTES);
    this.#frame.set(this.#header);
  }

  #endFrame(frame: Uint8Array): void {
    this.#frame = undefined;
    this.#filled = 0;
    this.#deliver(wire.Message.getSizePrefixedRootAsMessage(new ByteBuffer(frame)), frame.length);
  }
}

export function tooLarge(maxBytes: number): EcsdError {
  const advice = "ask for less, or raise maxReplyBytes";
  return new EcsdError(
    "limit_exceeded",
    `the server sent over ${maxBytes} bytes at once; ${advice}`,
  );
}
