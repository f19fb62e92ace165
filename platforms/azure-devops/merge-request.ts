import { PullRequestStatus } from "azure-devops-node-api/interfaces/GitInterfaces.js";
import {
  type Address,
  type Description,
  HostError,
  type HostTraits,
  type MergeRequest,
} from "../../src/ports/platform.ts";
import { encodeSegment } from "../common/url-segment.ts";
import { readBackground } from "./background.ts";
import { diffEntries } from "./change.ts";
import type { Client } from "./client.ts";
import { nullIfUnsupported } from "./failure.ts";
import { AzureRepository, branchName, refOf } from "./repository.ts";
import { type PullRequestRef, Revisions } from "./revisions.ts";
import { labelsSchema, pullRequestSchema } from "./schema.ts";
import { Statuses } from "./status.ts";
import { Threads } from "./threads.ts";
import { repositoryUrl } from "./urls.ts";

export const traits: HostTraits = {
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

export function createMergeRequest(client: Client, address: Address): MergeRequest {
  const ref = { ...refOf(address.repository), number: address.number };
  const repository = new AzureRepository(client, ref);
  const revisions = new Revisions(client, ref);
  const threads = new Threads(client, ref, revisions, repository);
  const statuses = new Statuses(client, ref, revisions);
  return {
    repository,
    traits,
    describe: () => describe(client, ref, revisions),
    async change(revision) {
      const iteration = await revisions.find(revision);
      if (!iteration) return null;
      const { entries, partial } = await revisions.entries(iteration);
      return { revision, files: await diffEntries(repository, revision, entries), partial };
    },
    background: (description, revision) => readBackground(client, ref, revisions, repository, description, revision),
    async conversation() {
      const [self, list] = await Promise.all([client.self(), threads.list()]);
      return { self, threads: list };
    },
    mayCommand: async (personId, { author, reviewerIds }) =>
      [author.id, ...reviewerIds].includes(personId.toLowerCase()),
    post: (body, place) => threads.post(body, place),
    edit: (comment, body) => threads.edit(comment, body),
    remove: (comment) => threads.remove(comment),
    setResolved: (threadId, resolved) => threads.setResolved(threadId, resolved),
    reactions: (comments) => threads.reactions(comments),
    acknowledge: (commentId, threadId) => threads.acknowledge(commentId, threadId),
    statusAuthors: () => statuses.authors(),
    setStatus: (revision, status) => statuses.set(revision, status),
  };
}

async function describe(client: Client, ref: PullRequestRef, revisions: Revisions): Promise<Description> {
  const { id, number, project } = ref;
  const [pull, revision, labels] = await Promise.all([
    client.git(pullRequestSchema, (git) => git.getPullRequest(id, number, project)),
    revisions.current(),
    // A single pull request comes without its labels.
    client.git(labelsSchema, (git) => git.getPullRequestLabels(id, number, project)).catch(nullIfUnsupported),
    // This fails when the base URL wrongly ends with a project, which the calls above do not notice.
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
    merged: pull.status === PullRequestStatus.Completed,
    draft: pull.isDraft,
    sourceBranch: branchName(pull.forkSource?.name ?? pull.sourceRefName),
    targetBranch: branchName(pull.targetRefName),
    revision,
  };
}
