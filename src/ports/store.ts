/** Work in progress that outlives a crash. Values are JSON. A `Map` is one, for the command line. */
export interface Checkpoints {
  get(key: string): unknown;
  set(key: string, value: unknown): unknown;
}

/** Synchronous key-value storage, such as a Durable Object's. A row holds 2 MB at most. */
export interface Store {
  get<Value>(key: string): Value | undefined;
  put(key: string, value: unknown): void;
  delete(key: string): unknown;
  /** In the order of their keys. */
  list<Value>(options: { prefix: string }): Iterable<[string, Value]>;
}

/** Runs `run` unless an earlier attempt at the same job finished it. */
export async function step<T>(checkpoints: Checkpoints, key: string, run: () => Promise<T>): Promise<T> {
  const saved = checkpoints.get(key) as { value: T } | undefined;
  if (saved) return saved.value;
  const value = await run();
  checkpoints.set(key, { value });
  return value;
}

/** Not a failure: the job stops here and is taken up again, from its checkpoints, after the wait. */
export class Postponed extends Error {
  readonly waitMs: number;

  constructor(reason: string, waitMs: number) {
    super(reason);
    this.name = "Postponed";
    this.waitMs = waitMs;
  }
}
