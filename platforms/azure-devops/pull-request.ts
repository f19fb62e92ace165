import { GitStatusState, PullRequestStatus } from "azure-devops-node-api/interfaces/GitInterfaces.js";
import * as z from "zod";
import type { Revision } from "../../src/domain/change.ts";
import {
  type Description,
  HostError,
  type HostTraits,
  type MergeRequest,
  type Status,
} from "../../src/ports/platform.ts";
import { encodeSegment } from "../url-segment.ts";
import { commitMessages, workItems } from "./background.ts";
import { diffEntries } from "./change.ts";
import { type Client, dispensable, optional } from "./client.ts";
import { Iterations, type PullRequestRef } from "./iterations.ts";
import { AzureRepository } from "./repository.ts";
import { labelsSchema, pullRequestSchema } from "./schema.ts";
import { withoutHarmfulSuggestion } from "./suggestion.ts";
import { Threads } from "./threads.ts";
import { repositoryUrl } from "./urls.ts";

const STATES: Record<Status["state"], GitStatusState> = {
  pending: GitStatusState.Pending,
  success: GitStatusState.Succeeded,
  failure: GitStatusState.Failed,
  error: GitStatusState.Error,
  "not-applicable": GitStatusState.NotApplicable,
};

const TRAITS: HostTraits = {
  maxCommentLength: 150_000,
  lengthUnit: "characters",
  statusByDefault: true,
  suggestionFence: () => "suggestion",
  mentionsOf: ({ id, name }) => [`@<${id}>`, `@${name}`],
  fileUrl(repository, commit, path, line) {
    const lines = line === null ? "" : `&line=${line}&lineEnd=${line + 1}&lineStartColumn=1&lineEndColumn=1`;
    return `${repository}?path=/${path.split("/").map(encodeSegment).join("/")}&version=GC${commit}${lines}`;
  },
  commentUrl: (pullRequest, { threadId }) => `${pullRequest}?discussionId=${threadId}`,
};

export function pullRequestAt(client: Client, ref: PullRequestRef): MergeRequest {
  const repository = new AzureRepository(client, ref);
  const iterations = new Iterations(client, ref);
  const threads = new Threads(client, ref, iterations);
  return {
    repository,
    traits: TRAITS,
    describe: () => describe(client, ref, iterations),
    async change(revision) {
      const iteration = await iterations.find(revision);
      if (!iteration) return null;
      const { entries, partial } = await iterations.entries(iteration);
      return { revision, files: await diffEntries(repository, revision, entries), partial };
    },
    async background({ targetBranch, project }, revision) {
      const [tip, messages, issues] = await Promise.all([
        dispensable(repository.tipOf(targetBranch)),
        commitMessages(client, ref),
        dispensable(workItems(client, ref, project.split("/")[0] ?? "")),
      ]);
      const targetCommit = tip ?? (await iterations.find(revision))?.targetRefCommit ?? revision.base;
      return { targetCommit, commitMessages: messages, issues: issues ?? [] };
    },
    async conversation() {
      const [self, list] = await Promise.all([client.self(), threads.list()]);
      return { self, threads: list };
    },
    mayCommand: async (personId, { author, reviewerIds }) =>
      [author.id, ...reviewerIds].includes(personId.toLowerCase()),
    async post(body, place) {
      if (place.kind !== "inline") return threads.post(body, place);
      return threads.post(await withoutHarmfulSuggestion(body, place.anchor, place.revision.head, repository), place);
    },
    edit: (comment, body) => threads.edit(comment, body),
    setResolved: (threadId, resolved) => threads.setResolved(threadId, resolved),
    acknowledge: (commentId, threadId) => threads.like(commentId, threadId),
    setStatus: (revision, status) => setStatus(client, ref, iterations, revision, status),
  };
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

async function describe(client: Client, ref: PullRequestRef, iterations: Iterations): Promise<Description> {
  const { id, number, project } = ref;
  const [pull, revision, labels] = await Promise.all([
    client.git(pullRequestSchema, (git) => git.getPullRequest(id, number, project)),
    iterations.current(),
    // A single pull request comes without its labels.
    optional(client.git(labelsSchema, (git) => git.getPullRequestLabels(id, number, project))),
    // A base URL that ends with a project serves the routes above, but not this one.
    client.self(),
  ]);
  if (!revision && !pull.supportsIterations) {
    throw new HostError("refused", "Azure DevOps does not list the files of a pull request this large. Split it.");
  }
  const { repository } = pull;
  const webUrl = repositoryUrl(client.baseUrl, repository.project.name, repository.name);
  return {
    project: `${repository.project.name}/${repository.name}`,
    url: `${webUrl}/pullrequest/${number}`,
    repositoryUrl: webUrl,
    title: pull.title,
    body: pull.description,
    author: pull.createdBy,
    reviewerIds: pull.reviewers.map((reviewer) => reviewer.id),
    labels: (labels ?? pull.labels).filter((label) => label.active).map((label) => label.name),
    open: pull.status === PullRequestStatus.Active,
    draft: pull.isDraft,
    sourceBranch: branchName(pull.forkSource?.name ?? pull.sourceRefName),
    targetBranch: branchName(pull.targetRefName),
    revision,
  };
}

async function setStatus(
  client: Client,
  { id, number, project }: PullRequestRef,
  iterations: Iterations,
  revision: Revision,
  { state, description, url }: Status,
): Promise<void> {
  // Without its iteration, a status would speak for whatever is pushed later too.
  const iteration = await iterations.find(revision);
  if (!iteration) throw new HostError("not-found", `The pull request has no iteration at ${revision.head}.`);
  const status = {
    context: { name: "mergejury" },
    state: STATES[state],
    description,
    targetUrl: url || undefined,
    iterationId: iteration.id,
  };
  await client.git(z.unknown(), (git) => git.createPullRequestStatus(status, id, number, project));
}
