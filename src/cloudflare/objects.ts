import { DurableObject } from "cloudflare:workers";
import { PLATFORMS } from "../../platforms/index.ts";
import { type Deployment, readDeployment, variablesOf } from "../config/deployment.ts";
import type { ReviewerRun } from "../domain/result.ts";
import type { Dismissal, RepositoryHistory } from "../ports/history.ts";
import type { Diagnosis, HostEvent, Network } from "../ports/platform.ts";
import type { Grant, PaceRequest, PaceSlot } from "../ports/quota.ts";
import type { Sql, SqlValue } from "../ports/sql.ts";
import { ResourcePool } from "../server/admission.ts";
import type { HistoryAnswer, HistoryQuery } from "../server/history/history.ts";
import type { HistoryRecord } from "../server/history/records.ts";
import { HistoryService, MAINTAIN_EVERY_MS } from "../server/history-service.ts";
import { type LeaseRequest, Ledger } from "../server/ledger.ts";
import { StoredHistory } from "../server/repository-history.ts";
import { jsonLog, type Runtime } from "../server/runtime.ts";
import { Scheduler } from "../server/scheduler.ts";
import { claimFormat } from "../server/store.ts";
import { LIMITS, MEMORY_BYTES, READERS } from "./limits.ts";

export interface Environment {
  MERGE_REQUESTS: DurableObjectNamespace<MergeRequestObject>;
  REPOSITORIES: DurableObjectNamespace<RepositoryObject>;
  LEDGER: DurableObjectNamespace<LedgerObject>;
  /** Absent under a configuration that was written for the first release. */
  HISTORY?: DurableObjectNamespace<HistoryObject>;
}

export const NETWORK: Network = {
  fetch: (url, init) => fetch(url, init),
  sleep: (milliseconds) => scheduler.wait(milliseconds),
};

/** A function that gives a new stub each time, because one stays broken after an error. Null without the binding. */
export function historyIn(
  { HISTORY }: Environment,
  { locationHint }: Deployment,
): (() => DurableObjectStub<HistoryObject>) | null {
  return HISTORY ? () => HISTORY.getByName("history", { locationHint }) : null;
}

// The only module state: the objects in an isolate share its 128 MB, so they must share the count.
const memory = new ResourcePool(MEMORY_BYTES);
const readers = new ResourcePool(READERS);

/** Serialises the work on one merge request, and drives it from its alarm. */
export class MergeRequestObject extends DurableObject<Environment> {
  readonly #scheduler: Scheduler;

  constructor(context: DurableObjectState, environment: Environment) {
    super(context, environment);
    const deployment = readDeployment(variablesOf(environment), PLATFORMS);
    // A stub stays broken after an error, so each call gets a new one.
    const ledger = (): DurableObjectStub<LedgerObject> => environment.LEDGER.getByName("day");
    const history = historyIn(environment, deployment);
    const runtime: Runtime = {
      store: context.storage.kv,
      deployment,
      platforms: PLATFORMS,
      network: NETWORK,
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
      writeHistory: history ? (records) => history().write(records) : undefined,
      log: jsonLog(deployment.secrets, console.log),
    };
    this.#scheduler = new Scheduler(runtime, {
      setAlarm: (at) => context.storage.setAlarm(at),
      deleteAll: () => context.storage.deleteAll(),
      defer: (work) => context.waitUntil(scheduler.wait(1).then(work)),
    });
  }

  accept(platform: string, event: HostEvent): Promise<string | null> {
    return this.#scheduler.accept(platform, event);
  }

  wake(): Promise<void> {
    return this.#scheduler.wake();
  }

  override alarm(): Promise<void> {
    return this.#scheduler.alarm();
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

/** Holds the history in SQLite. Its alarm does the upkeep. */
export class HistoryObject extends DurableObject<Environment> {
  readonly #service: HistoryService;

  constructor(context: DurableObjectState, environment: Environment) {
    super(context, environment);
    const { storage } = context;
    const deployment = readDeployment(variablesOf(environment), PLATFORMS);
    const sql: Sql = {
      run: <Row>(statement: string, ...values: SqlValue[]) => storage.sql.exec(statement, ...values).toArray() as Row[],
      transaction: (work) => storage.transactionSync(work),
    };
    const log = jsonLog(deployment.secrets, console.log);
    this.#service = new HistoryService({ sql, deployment, platforms: PLATFORMS, network: NETWORK, now: Date.now, log });
    void context.blockConcurrencyWhile(async () => {
      if ((await storage.getAlarm()) === null) await this.#arm();
    });
  }

  write(records: HistoryRecord[]): void {
    this.#service.write(records);
  }

  read(query: HistoryQuery): HistoryAnswer {
    return this.#service.read(query);
  }

  selfCheck(platform: string): Promise<Diagnosis[]> {
    return this.#service.selfCheck(platform);
  }

  override async alarm(): Promise<void> {
    await this.#service.maintain();
    await this.#arm();
  }

  #arm(): Promise<void> {
    return this.ctx.storage.setAlarm(Date.now() + MAINTAIN_EVERY_MS);
  }
}
