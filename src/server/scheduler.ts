import { expireDryRun } from "../merge-request/context/dry-run.ts";
import type { HostEvent } from "../ports/platform.ts";
import { openNotes } from "./resources.ts";
import { Runner } from "./runner.ts";
import type { Runtime } from "./runtime.ts";

const FORGET_AFTER_MS = 30 * 24 * 3_600_000;

/** What holds one merge request's rows and its alarm. */
export interface ObjectHost {
  /** Has `alarm` called at this time, in place of any earlier one. It stays set until that call has ended. */
  setAlarm(at: number): Promise<void>;
  /** Deletes the merge request's rows and its alarm. */
  deleteAll(): Promise<void>;
  /** Runs this after the webhook is answered. */
  defer(work: () => Promise<void>): void;
}

/** Drives one merge request's runner from an alarm, and deletes its rows when they expire. */
export class Scheduler {
  readonly #runtime: Runtime;
  readonly #host: ObjectHost;
  readonly #runner: Runner;

  constructor(runtime: Runtime, host: ObjectHost) {
    this.#runtime = runtime;
    this.#host = host;
    this.#runner = new Runner(runtime);
  }

  /** Resolves once the work is stored, with null, or with the reason why there is none. */
  async accept(platform: string, event: HostEvent): Promise<string | null> {
    const { ignored, followUp } = this.#runner.accept(platform, event);
    if (!this.#runner.isRunning) await this.#arm(true);
    if (followUp) this.#host.defer(followUp);
    return ignored;
  }

  async wake(): Promise<void> {
    this.#runner.wake();
    if (!this.#runner.isRunning) await this.#arm(true);
  }

  async alarm(): Promise<void> {
    const { store, now } = this.#runtime;
    const hadWork = this.#runner.dueAt !== null;
    if (!hadWork && (store.get<number>("forgetAt") ?? Infinity) <= now()) return this.#host.deleteAll();
    await this.#runner.runNext();
    await this.#arm(hadWork);
  }

  /** Ends the running job's model calls, so that the process can exit. The job goes on at the next start. */
  stop(): void {
    this.#runner.stop();
  }

  /** Only work puts off the deletion of the rows. An alarm that expires a dry run's comments does not. */
  #arm(hadWork: boolean): Promise<void> {
    const { store, now } = this.#runtime;
    const { dueAt } = this.#runner;
    const forgetAt = (hadWork ? undefined : store.get<number>("forgetAt")) ?? now() + FORGET_AFTER_MS;
    if (dueAt === null) store.put("forgetAt", forgetAt);
    const at = Math.min(dueAt ?? forgetAt, expireDryRun(openNotes(this.#runtime), now()));
    // An alarm counts whole milliseconds, and one that is set to the time of the running one never fires.
    return this.#host.setAlarm(Math.max(Math.ceil(at), now() + 1));
  }
}
