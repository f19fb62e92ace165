/** Shares one load among all who ask for the same key. A failure is not kept. */
export class Memo<T> {
  readonly #loads = new Map<string, Promise<T>>();

  get(key: string, load: () => Promise<T>): Promise<T> {
    const known = this.#loads.get(key);
    if (known) return known;
    const started = load();
    this.#loads.set(key, started);
    started.catch(() => this.#loads.delete(key));
    return started;
  }

  /** The running or finished load for a key. Starts none. */
  peek(key: string): Promise<T> | undefined {
    return this.#loads.get(key);
  }
}

/** A function that loads once for each list of arguments. */
export function remember<Arguments extends unknown[], T>(
  load: (...values: Arguments) => Promise<T>,
): (...values: Arguments) => Promise<T> {
  const memo = new Memo<T>();
  return (...values) => memo.get(values.join("\0"), () => load(...values));
}
