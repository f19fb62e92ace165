import type { Revision } from "../domain/change.ts";
import type { Services } from "../merge-request/context/services.ts";
import type { HistoryStore } from "../ports/history.ts";
import { type Host, HostError, type Network } from "../ports/platform.ts";
import { type Checkpoints, Postponed } from "../ports/store.ts";
import { MemoryReservation } from "./admission.ts";
import { LeaseClient } from "./lease.ts";
import { type Job, labelsOf } from "./queue.ts";
import { callShared, type Runtime, wakeAll } from "./runtime.ts";
import { Slice } from "./slice.ts";
import { CheckpointStore } from "./store.ts";
import type { Place, Waiting } from "./waiting.ts";

/** What one attempt at a job holds: its checkpoints, its slice of time and requests, its memory and its money. */
export class JobResources {
  readonly checkpoints: CheckpointStore;
  /** What is being reviewed, once that is known. */
  reviewing: { revision: Revision; targetBranch: string } | null = null;
  readonly #job: Job;
  readonly #place: Place;
  readonly #runtime: Runtime;
  readonly #lease: LeaseClient;
  readonly #slice: Slice;
  readonly #startedAt: number;
  readonly #memory: MemoryReservation;

  constructor(job: Job, runtime: Runtime) {
    const { limits } = runtime;
    const { mergeRequest } = labelsOf(job);
    // A comment's id is unique only within its merge request.
    this.#place = { id: `${mergeRequest}:${job.id}`, mergeRequest, since: job.startedAt ?? runtime.now() };
    this.#job = job;
    this.#runtime = runtime;
    this.#startedAt = runtime.now();
    this.#slice = new Slice(runtime.network, limits.slice);
    this.checkpoints = new CheckpointStore(runtime.store, `work:${job.id}`, limits.rowLength);
    this.#lease = new LeaseClient(this.#place, this.checkpoints, runtime);
    // Reporting a failure does not need the memory that the review asked for.
    const earlier = job.failure === null ? this.checkpoints : new Map();
    this.#memory = new MemoryReservation(this.#place, earlier, runtime, limits.slice.host.milliseconds);
  }

  /** Of this attempt and the earlier ones. */
  get hostCalls(): number {
    return this.#job.hostCalls + this.#slice.calls.host;
  }

  /**
   * Throws when the job's host is not configured. `onProgress` is called when a review
   * begins and before each model call, where a row is written anyway.
   */
  services(onProgress: () => void): Services {
    const runtime = this.#runtime;
    const { id, platform } = this.#job;
    const network = this.#slice.networkFor("model");
    return {
      jobId: id,
      deployment: runtime.deployment,
      host: this.#memory.limitReads(connectHost(this.#job, runtime, this.#slice.networkFor("host"))),
      network: {
        ...network,
        fetch(url, init) {
          onProgress();
          return network.fetch(url, init);
        },
      },
      checkpoints: this.checkpoints,
      notes: openNotes(runtime),
      history: (project) => remoteHistory(() => runtime.history(`${platform}:${project}`)),
      lease: (project, wanted, expectedUsd) =>
        this.#lease.take(`${platform}:${project}`, wanted, expectedUsd, network.signal),
      log: (message, fields) => runtime.log(message, { ...labelsOf(this.#job), ...fields }),
      now: runtime.now,
      admit: (bytes) => this.#memory.admit(bytes),
      onReviewing: (revision, targetBranch) => {
        this.reviewing = { revision, targetBranch };
        onProgress();
      },
      onPanelDone: () => {
        // An attempt that called no model spent its time on the host, and the next one would too.
        const isLate = this.#slice.calls.model > 0 && runtime.now() - this.#startedAt > runtime.limits.panelMs;
        if (isLate) throw new Postponed("Verification gets an alarm of its own.", 0);
      },
    };
  }

  /** Stops the model calls. They end by throwing `reason`. */
  abortModelCalls(reason: Error): void {
    this.#slice.abort("model", reason);
  }

  /** Frees the memory, and stops any work that is still running. Harmless to repeat. */
  release(): void {
    this.#slice.end();
    this.checkpoints.seal();
    this.#memory.release();
  }

  /** After `release`, when the job will go on: gives its money back, and puts it in line for what it waits for. */
  async pause(waiting: Waiting | null): Promise<void> {
    const { memory, now } = this.#runtime;
    if (waiting?.resource === "memory") memory.wait(this.#place, waiting.amount, now());
    await this.#lease.pause(waiting?.resource === "money" ? waiting.amount : null);
    await wakeAll(this.#runtime, memory.due(now()));
  }

  /** After `release`, when the job has ended. False if the ledger did not answer. */
  async settle(usd: number): Promise<boolean> {
    const isSettled = await this.#lease.settle(usd);
    await wakeAll(this.#runtime, this.#runtime.memory.due(this.#runtime.now()));
    return isSettled;
  }
}

export function connectHost({ platform: name }: Job, runtime: Runtime, network: Network): Host {
  const platform = runtime.platforms.find((one) => one.name === name);
  if (!platform) throw new HostError("misconfigured", `This release has no adapter named ${name}.`);
  return platform.connect(runtime.deployment.variables, network);
}

/** What one merge request's jobs keep from one to the next. */
export function openNotes({ store, limits }: Runtime): Checkpoints {
  return new CheckpointStore(store, "notes", limits.rowLength);
}

/** `open` is called for each call, because a connection stays broken after an error. */
function remoteHistory(open: () => HistoryStore): HistoryStore {
  return {
    recall: () => callShared(() => open().recall()),
    record: (reviewId, runs) => callShared(() => open().record(reviewId, runs)),
    remember: (dismissal) => callShared(() => open().remember(dismissal)),
    forget: (id) => callShared(() => open().forget(id)),
  };
}
