import { Commits } from "@gitbeaker/rest";
import type { Revision } from "../../src/domain/change.ts";
import { type Address, failedWith, type Status } from "../../src/ports/platform.ts";
import { RETRY, retryDelay } from "../../src/ports/retry.ts";
import { truncate } from "../../src/text/strings.ts";
import { nullOnHostError } from "../common/failure.ts";
import { type Client, readPage } from "./client.ts";
import type { Revisions } from "./revisions.ts";
import { commitStatusSchema, createdSchema, type MergeRequestReply } from "./schema.ts";

const NAME = "mergejury";
const MAX_FIELD_LENGTH = 255;
const STATES = {
  pending: "running",
  success: "success",
  failure: "failed",
  error: "failed",
  // A running job cannot become `skipped`, and a skipped pipeline holds up a merge.
  "not-applicable": "success",
} as const;

/** A status is a job, so it needs a pipeline to join or a ref to start one for. */
interface StatusTarget {
  project: string;
  pipelineId?: number;
  ref?: string;
}

export class Statuses {
  readonly #client: Client;
  readonly #commits: Commits;
  readonly #address: Address;
  readonly #revisions: Revisions;
  /** The id of the job that was started here, by commit. */
  readonly #running = new Map<string, string>();

  constructor(client: Client, address: Address, revisions: Revisions) {
    this.#client = client;
    this.#commits = new Commits(client.options);
    this.#address = address;
    this.#revisions = revisions;
  }

  async set({ head }: Revision, status: Status): Promise<void> {
    if (status.state === "pending" && this.#running.has(head)) return;
    const mergeRequest = await this.#revisions.latest();
    const targets = targetsFor(mergeRequest, this.#address, head);
    for (const target of targets) {
      try {
        const id = await this.#post(target, head, status);
        if (status.state !== "pending") await this.#endOthers(target.project, head, status, id);
        else if (id) this.#running.set(head, id);
        return;
      } catch (error) {
        // The bot seldom has a role in a fork, so a status refused there is no error.
        const hasAlternative = target !== targets.at(-1) || isFork(mergeRequest);
        if (!hasAlternative || !failedWith(error, "not-found", "forbidden", "refused")) throw error;
      }
    }
  }

  /** Gives the job's id, or null when it is in that state already. */
  async #post(
    { project, ...where }: StatusTarget,
    commit: string,
    status: Status,
    attempt = 1,
  ): Promise<string | null> {
    const description = truncate(status.description, MAX_FIELD_LENGTH);
    const targetUrl = status.url && status.url.length <= MAX_FIELD_LENGTH ? status.url : undefined;
    try {
      const options = { name: NAME, description, targetUrl, ...where };
      const reply = await this.#commits.editStatus(project, commit, STATES[status.state], options);
      return createdSchema.safeParse(reply).data?.id ?? null;
    } catch (error) {
      if (!failedWith(error, "refused")) throw error;
      if (error.message.includes("Cannot transition status")) return null;
      const waitMs = error.message.includes("(409 ") ? retryDelay(RETRY.statusConflict, attempt) : null;
      if (waitMs === null) throw error;
      await this.#client.network.sleep(waitMs);
      return this.#post({ project, ...where }, commit, status, attempt + 1);
    }
  }

  /**
   * Ends our jobs in other pipelines of the commit. If a pipeline starts during the review, the final status goes to
   * it, and the job in the earlier pipeline would never end.
   */
  async #endOthers(project: string, commit: string, status: Status, endedId: string | null): Promise<void> {
    const startedId = this.#running.get(commit);
    this.#running.delete(commit);
    if (startedId === endedId) return;
    const request = (page: { showExpanded: true }) =>
      this.#commits.allStatuses(project, commit, { name: NAME, ...page });
    const jobs = (await readPage(commitStatusSchema, request).catch(nullOnHostError))?.items ?? [];
    for (const { id, name, status: state, pipeline_id, ref } of jobs) {
      if (name !== NAME || id === endedId || !["pending", "running"].includes(state)) continue;
      await this.#post({ project, pipelineId: pipeline_id ?? undefined, ref: ref || undefined }, commit, status);
    }
  }
}

function isFork({ project_id, source_project_id }: MergeRequestReply): boolean {
  return source_project_id !== undefined && source_project_id !== project_id;
}

function targetsFor(mergeRequest: MergeRequestReply, { repository, number }: Address, commit: string): StatusTarget[] {
  const { head_pipeline: pipeline, source_project_id: source, source_branch: ref } = mergeRequest;
  const joined =
    pipeline?.sha === commit ? [{ project: pipeline.project_id ?? repository, pipelineId: pipeline.id }] : [];
  if (!isFork(mergeRequest)) return [...joined, { project: repository, ref }];
  // The target project may have a branch named like the fork's, such as `main`. The status must not join its pipeline.
  const inTarget = { project: repository, ref: `refs/merge-requests/${number}/head` };
  return [...joined, ...(source ? [{ project: source, ref }] : []), inTarget];
}
