/** Smaller frames are cheap to make. Larger ones are rounded up to this, to fit one another. */
const STEP_BYTES = 64 * 1024;
const MAX_KEPT_BYTES = 128 * 1024 * 1024;

/** Memory for frames. Using it again spares the page faults and the collections that new costs. */
export class FramePool {
  readonly #kept: ArrayBuffer[] = [];
  #keptBytes = 0;

  take(size: number): Uint8Array {
    if (size < STEP_BYTES) return new Uint8Array(size);
    const kept = this.#kept.pop();
    this.#keptBytes -= kept?.byteLength ?? 0;
    if (kept && kept.byteLength >= size) return new Uint8Array(kept, 0, size);
    return new Uint8Array(new ArrayBuffer(Math.ceil(size / STEP_BYTES) * STEP_BYTES), 0, size);
  }

  /** Every view of these becomes empty, so that none can show a later frame. */
  give(buffers: ReadonlySet<ArrayBuffer>): void {
    const transfer = [...buffers].filter((buffer) => buffer.byteLength >= STEP_BYTES);
    for (const buffer of structuredClone(transfer, { transfer }).reverse()) {
      if (this.#keptBytes + buffer.byteLength > MAX_KEPT_BYTES) return;
      this.#kept.push(buffer);
      this.#keptBytes += buffer.byteLength;
    }
  }
}
