/**
 * A value that views can follow.
 * @template T
 */
export class Signal {
  /** @type {Set<(value: T) => void>} */
  #watchers = new Set();

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  get watched() {
    return this.#watchers.size > 0;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const watcher of [...this.#watchers]) watcher(value);
  }

  /**
   * Calls watcher now and on every change, until the returned function is called.
   * @param {(value: T) => void} watcher
   */
  watch(watcher) {
    this.#watchers.add(watcher);
    watcher(this.value);
    return () => void this.#watchers.delete(watcher);
  }
}
