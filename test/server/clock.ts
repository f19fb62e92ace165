import { createHash } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import type { InProcess } from "../sandbox/in-process.ts";

/** Noon, so that a run stays within one day's budget. */
export const START = Date.UTC(2026, 0, 5, 12);
const MAX_STEPS = 200_000;

/** Time and chance for one run. Time moves only when all work waits for it, so a seed always gives the same run. */
export class Clock {
  now = START;
  readonly #timers = new Set<{ at: number; fire(): void }>();
  #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
  }

  /** Mulberry32. */
  readonly random = (): number => {
    this.#seed = (this.#seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#seed ^ (this.#seed >>> 15), this.#seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };

  readonly pick = <Item>(items: readonly Item[]): Item => items[Math.floor(this.random() * items.length)];

  readonly after = (milliseconds: number, fire: () => unknown) => {
    const timer = { at: this.now + Math.ceil(milliseconds), fire, unref: () => timer };
    this.#timers.add(timer);
    return timer;
  };

  readonly sleep = (milliseconds: number): Promise<void> => new Promise((resolve) => this.after(milliseconds, resolve));

  /** Takes the place of the process's timers, date and chance, until the function that it returns is called. */
  install(): () => void {
    const replacements = [
      [globalThis, "setTimeout", (fire, milliseconds = 0, ...args) => this.after(milliseconds, () => fire(...args))],
      [globalThis, "clearTimeout", (timer) => this.#timers.delete(timer)],
      [Date, "now", () => this.now],
      [performance, "now", () => this.now - START],
      [Math, "random", this.random],
      // The real one ends on another thread, whenever that is.
      [crypto.subtle, "digest", async (name, bytes) => createHash(name.replace("-", "")).update(bytes).digest()],
    ] as const;
    const originals = replacements.map(([owner, name]) => owner[name]);
    for (const [owner, name, replacement] of replacements) owner[name] = replacement;
    return () => {
      for (const [index, [owner, name]] of replacements.entries()) owner[name] = originals[index];
    };
  }

  /** Runs until no timer and no alarm is left. */
  async run(worker: InProcess): Promise<void> {
    for (let step = 0; step < MAX_STEPS; step++) {
      await tick();
      const wasBusy = worker.isBusy;
      const started = worker.alarms.length;
      const alarmAt = worker.wake();
      if (worker.isBusy) await tick();
      if (worker.isBusy !== wasBusy || worker.alarms.length !== started) continue;
      let first = { at: alarmAt, fire: () => {} };
      for (const timer of this.#timers) if (timer.at < first.at) first = timer;
      if (first.at === Infinity && worker.isBusy) throw new Error("The Worker waits for something that never comes.");
      if (first.at === Infinity) return;
      this.#timers.delete(first);
      this.now = Math.max(this.now, first.at);
      first.fire();
    }
    throw new Error("The Worker never comes to rest.");
  }
}
