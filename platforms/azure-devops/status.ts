import { GitStatusState } from "azure-devops-node-api/interfaces/GitInterfaces.js";
import * as z from "zod";
import type { Revision } from "../../src/domain/change.ts";
import { HostError, type Status } from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import type { Client } from "./client.ts";
import type { PullRequestRef, Revisions } from "./revisions.ts";
import { statusSchema } from "./schema.ts";

const STATES: Record<Status["state"], GitStatusState> = {
  pending: GitStatusState.Pending,
  success: GitStatusState.Succeeded,
  failure: GitStatusState.Failed,
  error: GitStatusState.Error,
  "not-applicable": GitStatusState.NotApplicable,
};

export class Statuses {
  readonly #client: Client;
  readonly #pullRequest: PullRequestRef;
  readonly #revisions: Revisions;

  constructor(client: Client, pullRequest: PullRequestRef, revisions: Revisions) {
    this.#client = client;
    this.#pullRequest = pullRequest;
    this.#revisions = revisions;
  }

  /** Of every iteration. */
  async authors(): Promise<string[]> {
    const { id, number, project } = this.#pullRequest;
    const statuses = await this.#client
      .git(z.array(statusSchema), (git) => git.getPullRequestStatuses(id, number, project))
      .catch(nullOnHostError);
    const ours = (statuses ?? []).filter(({ context }) => context?.name === "mergejury" && !context.genre);
    return [...new Set(ours.flatMap(({ createdBy }) => createdBy?.id ?? []))];
  }

  async set(revision: Revision, { state, description, url }: Status): Promise<void> {
    const { id, number, project } = this.#pullRequest;
    // A status without an iteration would also apply to later pushes.
    const iteration = await this.#revisions.find(revision);
    if (!iteration) throw new HostError("not-found", `The pull request has no iteration at ${revision.head}.`);
    const status = {
      context: { name: "mergejury" },
      state: STATES[state],
      description,
      targetUrl: url || undefined,
      iterationId: iteration.id,
    };
    await this.#client.git(z.unknown(), (git) => git.createPullRequestStatus(status, id, number, project));
  }
}
