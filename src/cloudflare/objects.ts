import { DurableObject } from "cloudflare:workers";
import { PLATFORMS } from "../../platforms/index.ts";
import { readDeployment, variablesOf } from "../config/deployment.ts";
import type { ReviewerRun } from "../domain/result.ts";
import type { Dismissal, RepositoryHistory } from "../ports/history.ts";
import type { HostEvent } from "../ports/platform.ts";
import type { Grant, PaceRequest, PaceSlot } from "../ports/quota.ts";
import { ResourcePool } from "../server/admission.ts";
import { type LeaseRequest, Ledger } from "../server/ledger.ts";
import { StoredHistory } from "../server/repository-history.ts";
import { Runner } from "../server/runner.ts";
import { jsonLog } from "../server/runtime.ts";
import { claimFormat } from "../server/store.ts";
import { LIMITS, MEMORY_BYTES, READERS } from "./limits.ts";

export interface Environment {
  MERGE_REQUESTS: DurableObjectNamespace<MergeRequestObject>;
  REPOSITORIES: DurableObjectNamespace<RepositoryObject>;
  LEDGER: DurableObjectNamespace<LedgerObject>;
}

const FORGET_AFTER_MS = 30 * 24 * 3_600_000;

// The only module state: the objects in an isolate share its 128 MB, so they must share the count.
const memory = new ResourcePool(MEMORY_BYTES);
const readers = new ResourcePool(READERS);

/** Serialises the work on one merge request, and drives it from its alarm. */
export class MergeRequestObject extends DurableObject<Environment> {
  readonly #runner: Runner;

  constructor(context: DurableObjectState, environment: Environment) {
    super(context, environment);
    const deployment = readDeployment(variablesOf(environment), PLATFORMS);
    // A stub stays broken after an error, so each call gets a new one.
    const ledger = (): DurableObjectStub<LedgerObject> => environment.LEDGER.getByName("day");
    this.#runner = new Runner({
      store: context.storage.kv,
      deployment,
      platforms: PLATFORMS,
      network: { fetch: (url, init) => fetch(url, init), sleep: (milliseconds) => scheduler.wait(milliseconds) },
      now: Date.now,
      limits: LIMITS,
      memory,
      readers,
      ledger: {
        lease: (request) => ledger().lease(request),
        pause: (...input) => ledger().pause(...input),
        settle: (...input) => ledger().settle(...input),
        pace: (request) => ledger().pace(request),
      },
      wake: (name) => environment.MERGE_REQUESTS.getByName(name).wake(),
      history: (name) => environment.REPOSITORIES.getByName(name),
      log: jsonLog(deployment.secrets, console.log),
    });
  }

  async accept(platform: string, event: HostEvent): Promise<string | null> {
    const { ignored, followUp } = this.#runner.accept(platform, event);
    if (!this.#runner.isRunning) await this.#arm();
    if (followUp) this.ctx.waitUntil(scheduler.wait(1).then(followUp));
    return ignored;
  }

  async wake(): Promise<void> {
    this.#runner.wake();
    if (!this.#runner.isRunning) await this.#arm();
  }

  override async alarm(): Promise<void> {
    const { storage } = this.ctx;
    const forgetAt = storage.kv.get<number>("forgetAt") ?? Infinity;
    if (this.#runner.dueAt === null && forgetAt <= Date.now()) return storage.deleteAll();
    await this.#runner.runNext();
    await this.#arm();
  }

  #arm(): Promise<void> {
    const { dueAt } = this.#runner;
    const forgetAt = Date.now() + FORGET_AFTER_MS;
    if (dueAt === null) this.ctx.storage.kv.put("forgetAt", forgetAt);
    // An alarm counts whole milliseconds, and one that is set to the time of the running one never fires.
    return this.ctx.storage.setAlarm(Math.max(Math.ceil(dueAt ?? forgetAt), Date.now() + 1));
  }
}

export class RepositoryObject extends DurableObject<Environment> {
  recall(): Promise<RepositoryHistory> {
    return this.#history().recall();
  }

  record(reviewId: string, runs: ReviewerRun[]): Promise<void> {
    return this.#history().record(reviewId, runs);
  }

  remember(dismissal: Dismissal): Promise<void> {
    return this.#history().remember(dismissal);
  }

  forget(id: string): Promise<void> {
    return this.#history().forget(id);
  }

  #history(): StoredHistory {
    claimFormat(this.ctx.storage.kv);
    return new StoredHistory(this.ctx.storage.kv);
  }
}

export class LedgerObject extends DurableObject<Environment> {
  lease(request: LeaseRequest): Grant | null {
    return this.#ledger().lease(request);
  }

  pause(...input: Parameters<Ledger["pause"]>): string[] {
    return this.#ledger().pause(...input);
  }

  settle(...input: Parameters<Ledger["settle"]>): string[] {
    return this.#ledger().settle(...input);
  }

  pace(request: PaceRequest): PaceSlot {
    return this.#ledger().pace(request);
  }

  #ledger(): Ledger {
    claimFormat(this.ctx.storage.kv);
    return new Ledger(this.ctx.storage.kv, Date.now);
  }
}
