import type { Log } from "../../merge-request/context/services.ts";
import type { Storage } from "./storage.ts";

/** A timer cannot wait 25 days, and does not follow the clock while the machine sleeps. */
const LONGEST_TIMER_MS = 3_600_000;
const RETRY_MS = 30_000;

/** One stored alarm for each object. It stays stored while it runs, so after a crash it runs again. */
export class Alarms {
  readonly #storage: Storage;
  readonly #run: (object: string) => Promise<void>;
  readonly #log: Log;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #running = new Map<string, Promise<void>>();
  #isStopped = false;

  constructor(storage: Storage, run: (object: string) => Promise<void>, log: Log) {
    this.#storage = storage;
    this.#run = run;
    this.#log = log;
  }

  /** Takes up the alarms that an earlier process left. */
  resume(): void {
    for (const { object, at } of this.#storage.alarms()) this.#wait(object, at);
  }

  set(object: string, at: number): void {
    this.#storage.setAlarm(object, at);
    this.#wait(object, at);
  }

  /** Starts no more alarms. Resolves when the running ones have ended. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await Promise.all(this.#running.values());
  }

  #wait(object: string, at: number): void {
    clearTimeout(this.#timers.get(object));
    if (this.#isStopped) return;
    const ring = (): void => (Date.now() < at ? this.#wait(object, at) : this.#start(object));
    this.#timers.set(object, setTimeout(ring, Math.max(0, Math.min(at - Date.now(), LONGEST_TIMER_MS))));
  }

  #start(object: string): void {
    this.#timers.delete(object);
    // An alarm that is running sets the next one when it ends.
    if (this.#running.has(object)) return;
    const retry = (error: unknown): void => {
      this.#log("alarm failed", { mergeRequest: object, reason: String(error) });
      this.#wait(object, Date.now() + RETRY_MS);
    };
    const running = this.#run(object).catch(retry);
    this.#running.set(
      object,
      running.finally(() => this.#running.delete(object)),
    );
  }
}
