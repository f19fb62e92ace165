import type { Revision } from "../change/change.ts";
import { Postponed } from "../checkpoints.ts";
import type { Services } from "../conversation/services.ts";
import { HostError, type Network } from "../platform.ts";
import { Lease } from "./lease.ts";
import type { Job } from "./queue.ts";
import { reachable } from "./reach.ts";
import { SLICE, Slice } from "./slice.ts";
import { Shelf } from "./store.ts";
import type { Surroundings } from "./surroundings.ts";

/** Verification may take seven minutes, so after a slower panel it gets an alarm of its own. */
const PANEL_MS = 6 * 60_000;
const BASE_BYTES = 2 * 1024 * 1024;
const ROOM_WAIT_MS = 2000;

/** One slice of one job, inside one alarm. */
export class Attempt {
  readonly checkpoints: Shelf;
  readonly lease: Lease;
  /** What is being reviewed, once that is known. */
  reviewing: { revision: Revision; targetBranch: string } | null = null;
  readonly #job: Job;
  readonly #around: Surroundings;
  readonly #slice: Slice;
  readonly #startedAt: number;
  /** A comment's id is unique only within its merge request. */
  readonly #name: string;
  /** The memory that an earlier attempt was refused. Asking for it first spares reading the change in vain. */
  readonly #knownNeed: number;
  #bytes = 0;
  #isOver = false;

  constructor(job: Job, around: Surroundings) {
    this.#job = job;
    this.#around = around;
    this.#startedAt = around.now();
    this.#name = `${labelsOf(job).mergeRequest}:${job.id}`;
    this.#slice = new Slice(around.network);
    this.checkpoints = new Shelf(around.store, `work:${job.id}`);
    this.lease = new Lease(this.#name, this.checkpoints, around);
    this.#knownNeed = job.failure === null ? Number(this.checkpoints.get("room:need") ?? 0) : 0;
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
    this.#admit(BASE_BYTES);
    return {
      jobId: id,
      deployment,
      host: connect(this.#job, this.#around, this.#slice.networkFor("host")),
      network: {
        ...network,
        fetch(url, init) {
          onProgress();
          return network.fetch(url, init);
        },
      },
      checkpoints: this.checkpoints,
      notes: new Shelf(store, "notes"),
      memory: (project) => reachable(() => history(`${platform}:${project}`)),
      lease: (project, wanted) => this.lease.take(`${platform}:${project}`, wanted, network.signal),
      log: (message, fields) => this.#around.log(message, { ...labelsOf(this.#job), ...fields }),
      admit: (bytes) => this.#admit(bytes),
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
    this.#isOver = true;
    this.#slice.end();
    this.checkpoints.seal();
    this.#around.room.leave(this.#name);
  }

  #admit(bytes: number): void {
    if (this.#isOver) return;
    const need = Math.max(this.#bytes + bytes, this.#knownNeed);
    if (!this.#around.room.hold(this.#name, need, this.#around.now(), this.#startedAt + SLICE.host.milliseconds)) {
      this.checkpoints.set("room:need", need);
      throw new Postponed("Other reviews are using the memory.", ROOM_WAIT_MS * (1 + Math.random()));
    }
    this.#bytes += bytes;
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
