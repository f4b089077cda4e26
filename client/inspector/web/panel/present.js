import { Signal } from "../core/signal.js";

/** The selected entity as it was last read. Null if there is none, and undefined until it is known. */
export const present = new Signal(
  /** @type {import("../core/types.js").Entity | null | undefined} */ (undefined),
);
