const actions = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/**
 * Gives a function that takes the action back. A signal gets one listener however many calls share
 * it, since Node warns of a leak at eleven.
 */
export function onAbort(signal: AbortSignal | undefined, action: (reason: unknown) => void) {
  if (!signal) return () => {};
  signal.throwIfAborted();
  const all = actions.get(signal) ?? new Set();
  if (!actions.has(signal)) {
    actions.set(signal, all);
    signal.addEventListener("abort", () => all.forEach((each) => each(signal.reason)));
  }
  all.add(action);
  return () => void all.delete(action);
}
