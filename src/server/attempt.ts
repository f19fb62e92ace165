import type { Revision } from "../domain/change.ts";
import type { Services } from "../merge-request/context/services.ts";
import type { HistoryStore } from "../ports/history.ts";
import { HostError, type Network } from "../ports/platform.ts";
import { Postponed } from "../ports/store.ts";
import { Hold } from "./admission.ts";
import { Lease } from "./lease.ts";
import type { Job } from "./queue.ts";
import type { Surroundings } from "./runtime.ts";
import { Slice } from "./slice.ts";
import { CheckpointStore } from "./store.ts";

/** Verification may take seven minutes, so after a slower panel it gets an alarm of its own. */
const PANEL_MS = 6 * 60_000;
const BASE_BYTES = 2 * 1024 * 1024;

/** One slice of one job, inside one alarm. */
export class Attempt {
  readonly checkpoints: CheckpointStore;
  readonly lease: Lease;
  /** What is being reviewed, once that is known. */
  reviewing: { revision: Revision; targetBranch: string } | null = null;
  readonly #job: Job;
  readonly #around: Surroundings;
  readonly #slice: Slice;
  readonly #startedAt: number;
  readonly #hold: Hold;

  constructor(job: Job, around: Surroundings) {
    // A comment's id is unique only within its merge request.
    const name = `${labelsOf(job).mergeRequest}:${job.id}`;
    this.#job = job;
    this.#around = around;
    this.#startedAt = around.now();
    this.#slice = new Slice(around.network);
    this.checkpoints = new CheckpointStore(around.store, `work:${job.id}`);
    this.lease = new Lease(name, this.checkpoints, around);
    // Saying that a review failed needs none of the memory that the review needed.
    this.#hold = new Hold(name, job.failure === null ? this.checkpoints : new Map(), around);
  }

  /** Of this attempt and the earlier ones. */
  get hostCalls(): number {
    return this.#job.hostCalls + this.#slice.calls.host;
  }

  /**
   * Throws when there is no room for the job, or its host is not configured. `onProgress` is called when a review
   * begins and before each model call, where a row is written anyway.
   */
  services(onProgress: () => void): Services {
    const { deployment, store, now, history } = this.#around;
    const { id, platform } = this.#job;
    const network = this.#slice.networkFor("model");
    this.#hold.admit(BASE_BYTES);
    return {
      jobId: id,
      deployment,
      host: this.#hold.readingInTurn(connect(this.#job, this.#around, this.#slice.networkFor("host"))),
      network: {
        ...network,
        fetch(url, init) {
          onProgress();
          return network.fetch(url, init);
        },
      },
      checkpoints: this.checkpoints,
      notes: new CheckpointStore(store, "notes"),
      memory: (project) => reachable(() => history(`${platform}:${project}`)),
      lease: (project, wanted) => this.lease.take(`${platform}:${project}`, wanted, network.signal),
      log: (message, fields) => this.#around.log(message, { ...labelsOf(this.#job), ...fields }),
      admit: (bytes) => this.#hold.admit(bytes),
      onReviewing: (revision, targetBranch) => {
        this.reviewing = { revision, targetBranch };
        onProgress();
      },
      onPanelDone: () => {
        if (now() - this.#startedAt > PANEL_MS) throw new Postponed("Verification gets an alarm of its own.", 0);
      },
    };
  }

  /** Stops the model calls. They end by throwing `reason`. */
  abort(reason: Error): void {
    this.#slice.abort("model", reason);
  }

  /** Stops whatever was begun and is no longer awaited. Harmless to repeat. */
  end(): void {
    this.#slice.end();
    this.checkpoints.seal();
    this.#hold.end();
  }
}

export function connect({ platform: name }: Job, around: Surroundings, network: Network): Services["host"] {
  const platform = around.platforms.find((one) => one.name === name);
  if (!platform) throw new HostError("misconfigured", `This release has no adapter named ${name}.`);
  return platform.connect(around.deployment.variables, network);
}

export function labelsOf({ logId, platform, address }: Job): { review: string; mergeRequest: string } {
  return { review: logId, mergeRequest: `${platform}:${address.repository}:${address.number}` };
}

/** A deploy or a move resets an object in the middle of a call. That passes, as a host's outage does. */
export async function reach<Value>(call: () => Promise<Value>): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    throw new HostError("unavailable", `One of the Worker's Durable Objects did not answer (${error}).`);
  }
}

/** A stub stays broken after an error, so each call opens a new one. */
export function reachable(open: () => HistoryStore): HistoryStore {
  return {
    recall: () => reach(() => open().recall()),
    record: (reviewId, runs) => reach(() => open().record(reviewId, runs)),
    remember: (dismissal) => reach(() => open().remember(dismissal)),
    forget: (id) => reach(() => open().forget(id)),
  };
}
