import { Commits } from "@gitbeaker/rest";
import * as z from "zod";
import type { Revision } from "../../src/domain/change.ts";
import { remember } from "../../src/ports/memo.ts";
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

const MERGE_RESULT_REF = /^refs\/merge-requests\/\d+\/(merge|train)$/;
const versionSchema = z.object({ version: z.string() });

const USE_A_JOB = "To hold up merges, run mergejury as a job of that pipeline.";
export const MERGED_RESULTS = `The merge request's pipeline runs on the merged result, which is another commit, so the status cannot join it. ${USE_A_JOB}`;
const IN_FORK = `GitLab would not add the status to the pipeline of a fork's merge request. ${USE_A_JOB}`;
const NOT_ALLOWED =
  "GitLab would not add the status to the merge request's pipeline. Give the token's account the Developer role, and on a protected source branch allow it to merge or push there.";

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
  /** The commits whose last status GitLab refused in the pipeline that decides the merge. */
  readonly #refused = new Set<string>();
  readonly #newestPipelineDecides = remember(() => newestPipelineDecides(this.#client));

  constructor(client: Client, address: Address, revisions: Revisions) {
    this.#client = client;
    this.#commits = new Commits(client.options);
    this.#address = address;
    this.#revisions = revisions;
  }

  async set({ head }: Revision, status: Status): Promise<void> {
    if (status.state === "pending" && this.#running.has(head)) return;
    const mergeRequest = await this.#revisions.latest();
    if (runsOnMergedResult(mergeRequest, head) && (await this.#newestPipelineDecides())) {
      // The status would start a pipeline that takes the place of the real one, and hides its failure.
      if (status.state !== "pending") await this.#endOthers(this.#address.repository, head, status, null);
      return;
    }
    const targets = targetsFor(mergeRequest, this.#address, head);
    this.#refused.delete(head);
    for (const target of targets) {
      try {
        const id = await this.#post(target, head, status);
        if (status.state !== "pending") await this.#endOthers(target.project, head, status, id);
        else if (id) this.#running.set(head, id);
        return;
      } catch (error) {
        if (!failedWith(error, "not-found", "forbidden", "refused")) throw error;
        const isLast = target === targets.at(-1);
        if (isLast || target.pipelineId) this.#refused.add(head);
        // The bot seldom has a role in a fork, so a status refused there is no error.
        if (isLast && !isFork(mergeRequest)) throw error;
      }
    }
  }

  /** Makes no request: it goes by the merge request as last read, and by what became of the last status. */
  async problem({ head }: Revision): Promise<string | null> {
    const mergeRequest = await this.#revisions.latest();
    if (runsOnMergedResult(mergeRequest, head)) return MERGED_RESULTS;
    if (!this.#refused.has(head)) return null;
    return isFork(mergeRequest) ? IN_FORK : NOT_ALLOWED;
  }

  async authors({ head }: Revision): Promise<string[]> {
    const jobs = await this.#jobs(this.#address.repository, head);
    return [...new Set(jobs.flatMap(({ author }) => author?.id ?? []))];
  }

  async #jobs(project: string, commit: string): Promise<z.infer<typeof commitStatusSchema>[]> {
    const request = (page: { showExpanded: true }) =>
      this.#commits.allStatuses(project, commit, { name: NAME, ...page });
    const jobs = (await readPage(commitStatusSchema, request).catch(nullOnHostError))?.items ?? [];
    return jobs.filter(({ name }) => name === NAME);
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
    for (const { id, status: state, pipeline_id, ref } of await this.#jobs(project, commit)) {
      if (id === endedId || !["pending", "running"].includes(state)) continue;
      await this.#post({ project, pipelineId: pipeline_id ?? undefined, ref: ref || undefined }, commit, status);
    }
  }
}

/** A pipeline of an earlier push has another commit too, but on the branch or the merge request's head. */
function runsOnMergedResult({ head_pipeline: pipeline, sha }: MergeRequestReply, commit: string): boolean {
  if (!pipeline || pipeline.sha === commit || pipeline.sha === sha) return false;
  return pipeline.ref ? MERGE_RESULT_REF.test(pipeline.ref) : pipeline.source === "merge_request_event";
}

/** Up to 17.0, any new pipeline of the source branch becomes the merge request's. Later, its own come first. */
async function newestPipelineDecides(client: Client): Promise<boolean> {
  const reply = await client.get(versionSchema, "version").catch(nullOnHostError);
  const [major = Number.NaN, minor = 0] = reply?.version.split(".").map((part) => Number.parseInt(part, 10)) ?? [];
  return major < 17 || (major === 17 && minor === 0);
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
