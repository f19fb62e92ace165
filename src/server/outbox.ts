import { DRY_RUN_KEPT_MS } from "../merge-request/context/dry-run.ts";
import { redactData } from "../merge-request/state/marker.ts";
import { RETRY } from "../ports/retry.ts";
import type { HistoryRecord } from "./history/records.ts";
import type { Runtime } from "./runtime.ts";

/** A delivery that has no answer by then is made again. */
export const DELIVERY_MS = 30_000;
const BATCH = 50;

interface State {
  serial: number;
  failures: number;
  /** Null when no record waits. */
  dueAt: number | null;
}

/** Keeps one merge request's records in its own rows until the history has taken them. */
export class Outbox {
  readonly #runtime: Runtime;
  #delivery: Promise<void> = Promise.resolve();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** When `deliver` is to be called; null when no record waits. */
  get dueAt(): number | null {
    return this.#runtime.writeHistory ? this.#state.dueAt : null;
  }

  add(record: HistoryRecord): void {
    const { store, deployment, now } = this.#runtime;
    const { serial, dueAt } = this.#state;
    this.#update({ serial: serial + 1, dueAt: dueAt ?? now() });
    store.put(`outbox:${String(serial).padStart(12, "0")}`, redactData(record, deployment.secrets));
  }

  /** Starts a delivery if one is due. Resolves when the latest has ended, which may be never. It does not reject. */
  deliver(): Promise<void> {
    if ((this.dueAt ?? Infinity) <= this.#runtime.now()) this.#delivery = this.#deliverAll();
    return this.#delivery;
  }

  async #deliverAll(): Promise<void> {
    const { store, now, log, writeHistory } = this.#runtime;
    try {
      for (let batch = this.#nextBatch(); batch.length > 0; batch = this.#nextBatch()) {
        this.#update({ dueAt: now() + DELIVERY_MS });
        await writeHistory?.(batch.map(([, record]) => record));
        for (const [key] of batch) store.delete(key);
      }
      this.#update({ failures: 0, dueAt: null });
    } catch (error) {
      log("history not written", { reason: String(error) });
      this.#postpone();
    }
  }

  /** It never gives up: the longest wait is repeated. If this write fails too, the stored time still holds. */
  #postpone(): void {
    const { waitsMs } = RETRY.history;
    try {
      const { failures } = this.#state;
      const waitMs = waitsMs[Math.min(failures, waitsMs.length - 1)] ?? 0;
      this.#update({ failures: failures + 1, dueAt: this.#runtime.now() + waitMs });
    } catch (error) {
      this.#runtime.log("outbox not updated", { reason: String(error) });
    }
  }

  #nextBatch(): [string, HistoryRecord][] {
    const { store, now } = this.#runtime;
    const rows = [...store.list<HistoryRecord>({ prefix: "outbox:" })];
    const isExpired = ({ kind, at }: HistoryRecord): boolean => kind === "pilot" && at + DRY_RUN_KEPT_MS <= now();
    for (const [key, record] of rows) if (isExpired(record)) store.delete(key);
    return rows.filter(([, record]) => !isExpired(record)).slice(0, BATCH);
  }

  get #state(): State {
    return this.#runtime.store.get<State>("outbox") ?? { serial: 0, failures: 0, dueAt: null };
  }

  #update(changes: Partial<State>): void {
    this.#runtime.store.put("outbox", { ...this.#state, ...changes });
  }
}
