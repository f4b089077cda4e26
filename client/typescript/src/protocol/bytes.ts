/** Bytes that follow one another, wherever they are in memory. */
export type Pieces = readonly Uint8Array[];

export const NO_BYTES: Uint8Array = new Uint8Array(0);

export function byteLength(pieces: Pieces): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

/** A single piece is not copied. */
export function join(pieces: Pieces): Uint8Array {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(byteLength(pieces));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

export function slice(pieces: Pieces, from: number, to: number): Pieces {
  const within = [];
  let at = 0;
  for (const piece of pieces) {
    if (at < to && at + piece.length > from) {
      within.push(piece.subarray(Math.max(from - at, 0), to - at));
    }
    at += piece.length;
  }
  return within;
}

export function bytesOf(view: ArrayBufferView): Uint8Array {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Where each piece starts, and then where the last ends. */
export function offsetsOf(pieces: Pieces): Uint32Array {
  const offsets = new Uint32Array(pieces.length + 1);
  pieces.forEach((piece, i) => (offsets[i + 1] = offsets[i] + piece.length));
  return offsets;
}

const encoder = new TextEncoder();
// By default a decoder drops a byte order mark.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const encodeText = (text: string): Uint8Array => encoder.encode(text);
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);
