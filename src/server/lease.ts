import { RETRY } from "../ports/retry.ts";
import { type Checkpoints, Postponed } from "../ports/store.ts";
import type { Allowance } from "../review/input/jury.ts";
import { callShared, type Runtime } from "./runtime.ts";

const POLL_MS = 500;
const POLLS = 60;

/** Takes and settles one job's lease on the day's budget. */
export class LeaseClient {
  readonly #id: string;
  readonly #checkpoints: Checkpoints;
  readonly #runtime: Runtime;
  #asking: Promise<unknown> = Promise.resolve();

  constructor(id: string, checkpoints: Checkpoints, runtime: Runtime) {
    this.#id = id;
    this.#checkpoints = checkpoints;
    this.#runtime = runtime;
  }

  /** Waits while other reviews hold the money, and throws `Postponed` if that takes long. */
  take(project: string, wanted: Allowance, signal: AbortSignal): Promise<Allowance> {
    const allowance = this.#poll(project, wanted, signal);
    this.#asking = Promise.allSettled([this.#asking, allowance]);
    return allowance;
  }

  /** Gives the unspent part back. False if the ledger does not answer; it then charges the whole lease when that expires. */
  async settle(usd: number): Promise<boolean> {
    const { ledger, network } = this.#runtime;
    // An answer that is still on its way would open the lease again.
    await this.#asking;
    if (!this.#checkpoints.get("leased")) return true;
    for (const waitMs of [0, ...RETRY.ledger.waitsMs]) {
      if (waitMs > 0) await network.sleep(waitMs);
      const [{ status }] = await Promise.allSettled([ledger.settle(this.#id, usd)]);
      if (status === "fulfilled") return true;
    }
    return false;
  }

  async #poll(project: string, wanted: Allowance, signal: AbortSignal): Promise<Allowance> {
    const { ledger, deployment, network } = this.#runtime;
    for (let poll = 0; poll < POLLS; poll++) {
      signal.throwIfAborted();
      if (poll === 0) this.#checkpoints.set("leased", true);
      const allowance = await callShared(() =>
        ledger.lease({ id: this.#id, project, wanted, caps: deployment.maxUsd }),
      );
      if (allowance) return allowance;
      await network.sleep(POLL_MS);
    }
    throw new Postponed("Other reviews hold the day's budget.", 15_000);
  }
}
