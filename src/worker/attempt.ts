import type { Revision } from "../change/change.ts";
import { Postponed } from "../checkpoints.ts";
import type { Services } from "../conversation/services.ts";
import type { Allowance } from "../model/jury.ts";
import { HostError, type Network } from "../platform.ts";
import type { Job } from "./queue.ts";
import { Shelf } from "./store.ts";
import type { Surroundings } from "./surroundings.ts";

/** An alarm has 15 minutes and 10,000 subrequests. What is left over is for publishing. */
export const SLICE = { milliseconds: 14 * 60_000, subrequests: 9000 };
/** Verification may take seven minutes, so after a slower panel it gets an alarm of its own. */
const PANEL_MS = 6 * 60_000;
const BASE_BYTES = 2 * 1024 * 1024;
const LEASE_POLL_MS = 500;
const LEASE_POLLS = 60;

/** One slice of one job, inside one alarm. */
export class Attempt {
  readonly checkpoints: Shelf;
  readonly calls = { host: 0, model: 0 };
  /** What is being reviewed, once that is known. */
  reviewing: { revision: Revision; targetBranch: string } | null = null;
  readonly #job: Job;
  readonly #around: Surroundings;
  readonly #controller = new AbortController();
  readonly #startedAt: number;
  readonly #timer: ReturnType<typeof setTimeout>;

  constructor(job: Job, around: Surroundings) {
    this.#job = job;
    this.#around = around;
    this.#startedAt = around.now();
    this.checkpoints = new Shelf(around.store, `work:${job.id}`);
    this.#timer = setTimeout(() => this.abort(new Postponed("The alarm's time is up.", 0)), SLICE.milliseconds);
  }

  /** Throws when there is no room for the job, or its host is not configured. */
  services(onReview: () => void): Services {
    const { deployment, store, room, now, history } = this.#around;
    const { id, platform } = this.#job;
    const admit = (bytes: number): void => room.take(this.#name, bytes, now(), this.#startedAt + SLICE.milliseconds);
    admit(BASE_BYTES);
    return {
      jobId: id,
      deployment,
      host: connect(this.#job, this.#around, this.#counted("host")),
      network: { ...this.#counted("model"), signal: this.#controller.signal },
      checkpoints: this.checkpoints,
      notes: new Shelf(store, "notes"),
      memory: (project) => history(`${platform}:${project}`),
      lease: (project, wanted) => this.#lease(`${platform}:${project}`, wanted),
      log: (message, fields) => this.#around.log(message, { ...labelsOf(this.#job), ...fields }),
      admit,
      onReviewing: (revision, targetBranch) => {
        this.reviewing = { revision, targetBranch };
        onReview();
      },
      onPanelDone: () => {
        if (now() - this.#startedAt > PANEL_MS) throw new Postponed("Verification gets an alarm of its own.", 0);
      },
    };
  }

  /** Stops the model calls. They end by throwing `reason`. */
  abort(reason: Error): void {
    this.#controller.abort(reason);
  }

  end(): void {
    clearTimeout(this.#timer);
    this.abort(new Error("The attempt has ended."));
    this.checkpoints.seal();
    this.#around.room.leave(this.#name);
  }

  /** Gives the unspent part of the lease back to the day. */
  async settleLease(usd: number): Promise<void> {
    if (this.checkpoints.get("leased")) await this.#around.ledger.settle(this.#name, usd);
  }

  /** A comment's id is unique only within its merge request. */
  get #name(): string {
    return `${labelsOf(this.#job).mergeRequest}:${this.#job.id}`;
  }

  async #lease(project: string, wanted: Allowance): Promise<Allowance> {
    const { ledger, deployment, network } = this.#around;
    this.checkpoints.set("leased", true);
    for (let poll = 0; poll < LEASE_POLLS; poll++) {
      this.#controller.signal.throwIfAborted();
      const allowance = await ledger.lease({ id: this.#name, project, wanted, caps: deployment.maxUsd });
      if (allowance) return allowance;
      await network.sleep(LEASE_POLL_MS);
    }
    throw new Postponed("Other reviews hold the day's budget.", 15_000);
  }

  #counted(kind: "host" | "model"): Network {
    const { network } = this.#around;
    return {
      sleep: network.sleep,
      fetch: (url, init) => {
        this.calls[kind]++;
        if (this.calls.host + this.calls.model > SLICE.subrequests) {
          this.abort(new Postponed("The alarm's requests are used up.", 0));
        }
        return network.fetch(url, init);
      },
    };
  }
}

export function connect({ platform: name }: Job, around: Surroundings, network: Network): Services["host"] {
  const platform = around.platforms.find((one) => one.name === name);
  if (!platform) throw new HostError("misconfigured", `This release has no adapter named ${name}.`);
  return platform.connect(around.deployment.variables, network);
}

export function labelsOf({ id, platform, address }: Job): { review: string; mergeRequest: string } {
  return { review: id, mergeRequest: `${platform}:${address.repository}:${address.number}` };
}
