import { totalSpent } from "../model/budget/spending.ts";
import type { Cap, Grant, Quota } from "../ports/quota.ts";
import { RETRY } from "../ports/retry.ts";
import type { Checkpoints } from "../ports/store.ts";
import type { Allowance } from "../review/input/jury.ts";
import { callShared, type Runtime, wakeAll } from "./runtime.ts";
import { type Place, Waiting } from "./waiting.ts";

/** The checkpoint for the amount that a call was refused, which the next attempt must get before it starts. */
const REFUSED_USD = "lease:need";

/** Takes, raises, pauses and settles one job's lease on the day's budget. */
export class LeaseClient {
  readonly #place: Place;
  readonly #checkpoints: Checkpoints;
  readonly #runtime: Runtime;
  #project = "";
  #asking: Promise<unknown> = Promise.resolve();

  constructor(place: Place, checkpoints: Checkpoints, runtime: Runtime) {
    this.#place = place;
    this.#checkpoints = checkpoints;
    this.#runtime = runtime;
  }

  /** Leases `expectedUsd` to start with, and throws `Waiting` if other jobs hold the money. */
  async take(project: string, wanted: Cap, expectedUsd: number, signal: AbortSignal): Promise<Allowance> {
    const { ledger, deployment } = this.#runtime;
    const ask = (usd: number, spentUsd: number, acceptsPart: boolean): Promise<Grant | null> => {
      const request = { ...this.#place, project, usd, spentUsd, wanted, caps: deployment.maxUsd, acceptsPart };
      const grant = callShared(() => ledger.lease(request));
      this.#asking = Promise.allSettled([this.#asking, grant]);
      return grant;
    };
    const spentUsd = totalSpent(this.#checkpoints).usd;
    const waiting = (usd: number): Waiting => {
      const { usd: spentNow } = totalSpent(this.#checkpoints);
      return new Waiting("money", Math.min(spentNow + Math.max(usd, expectedUsd), wanted.usd));
    };
    const refusedUsd = Number(this.#checkpoints.get(REFUSED_USD) ?? 0);
    signal.throwIfAborted();
    this.#project = project;
    this.#checkpoints.set("leased", true);
    const first = await ask(spentUsd + Math.max(refusedUsd, expectedUsd), spentUsd, false);
    if (!first) throw waiting(refusedUsd);
    const quota: Quota = {
      leasedUsd: first.leasedUsd,
      async extend(usd, spent) {
        signal.throwIfAborted();
        return (await ask(usd, spent, true)) ?? first;
      },
      waitFor: (usd) => {
        this.#checkpoints.set(REFUSED_USD, usd);
        return waiting(usd);
      },
      // Without the ledger the call is sent at once. At worst the API answers 429.
      pace: (request) => ledger.pace(request).catch(() => ({ waitMs: 0, outcome: "unpaced" })),
    };
    return { ...first.cap, quota };
  }

  /** Gives the unspent part back between two attempts. With `usd`, the job waits in line to lease that much in all. */
  async pause(usd: number | null): Promise<void> {
    const { ledger, deployment } = this.#runtime;
    const spentUsd = totalSpent(this.#checkpoints).usd;
    const demand = usd === null ? null : { ...this.#place, project: this.#project, usd, spentUsd };
    await this.#giveBack(() => ledger.pause(this.#place.id, spentUsd, demand, deployment.maxUsd));
  }

  /** Ends the lease. False if the ledger does not answer; it then charges the whole lease when that expires. */
  settle(usd: number): Promise<boolean> {
    const { ledger, deployment } = this.#runtime;
    return this.#giveBack(() => ledger.settle(this.#place.id, usd, deployment.maxUsd));
  }

  async #giveBack(call: () => Promise<string[]>): Promise<boolean> {
    // An answer that is still on its way would open the lease again.
    await this.#asking;
    if (!this.#checkpoints.get("leased")) return true;
    for (const waitMs of [0, ...RETRY.ledger.waitsMs]) {
      if (waitMs > 0) await this.#runtime.network.sleep(waitMs);
      const due = await call().catch(() => null);
      if (due) return wakeAll(this.#runtime, due).then(() => true);
    }
    return false;
  }
}
