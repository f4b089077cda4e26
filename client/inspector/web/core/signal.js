/**
 * A value that tells its listeners each time that it is set.
 * @template T
 */
export class Signal {
  /** @type {((value: T, previous: T) => void)[]} */
  #listeners = [];

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    const previous = this.value;
    this.value = value;
    for (const listener of this.#listeners) listener(value, previous);
  }

  /**
   * The listener is also called at once.
   * @param {(value: T, previous: T) => void} listener
   */
  watch(listener) {
    this.#listeners.push(listener);
    listener(this.value, this.value);
  }
}
