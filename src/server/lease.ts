import { type Checkpoints, Postponed } from "../ports/store.ts";
import type { Allowance } from "../review/input/jury.ts";
import { reach } from "./attempt.ts";
import type { Surroundings } from "./runtime.ts";

const POLL_MS = 500;
const POLLS = 60;
const SETTLE_WAITS_MS = [0, 1000, 4000];

/** One job's share of the day's money. */
export class Lease {
  readonly #id: string;
  readonly #checkpoints: Checkpoints;
  readonly #around: Surroundings;
  #asking: Promise<unknown> = Promise.resolve();

  constructor(id: string, checkpoints: Checkpoints, around: Surroundings) {
    this.#id = id;
    this.#checkpoints = checkpoints;
    this.#around = around;
  }

  /** Waits while other reviews hold the money, and throws `Postponed` if that takes long. */
  take(project: string, wanted: Allowance, signal: AbortSignal): Promise<Allowance> {
    const allowance = this.#poll(project, wanted, signal);
    this.#asking = Promise.allSettled([this.#asking, allowance]);
    return allowance;
  }

  /** Gives the unspent part back. False if the ledger is out of reach, which then charges all when the lease expires. */
  async settle(usd: number): Promise<boolean> {
    const { ledger, network } = this.#around;
    // An answer that is still on its way would open the lease again.
    await this.#asking;
    if (!this.#checkpoints.get("leased")) return true;
    for (const waitMs of SETTLE_WAITS_MS) {
      if (waitMs > 0) await network.sleep(waitMs);
      const [{ status }] = await Promise.allSettled([ledger.settle(this.#id, usd)]);
      if (status === "fulfilled") return true;
    }
    return false;
  }

  async #poll(project: string, wanted: Allowance, signal: AbortSignal): Promise<Allowance> {
    const { ledger, deployment, network } = this.#around;
    for (let poll = 0; poll < POLLS; poll++) {
      signal.throwIfAborted();
      if (poll === 0) this.#checkpoints.set("leased", true);
      const allowance = await reach(() => ledger.lease({ id: this.#id, project, wanted, caps: deployment.maxUsd }));
      if (allowance) return allowance;
      await network.sleep(POLL_MS);
    }
    throw new Postponed("Other reviews hold the day's budget.", 15_000);
  }
}
