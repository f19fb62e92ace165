import { ProjectMembers } from "@gitbeaker/rest";
import { remember } from "../../src/ports/memo.ts";
import type { Address, Description, HostTraits, MergeRequest } from "../../src/ports/platform.ts";
import { encodeSegment } from "../common/url-segment.ts";
import { readBackground } from "./background.ts";
import { fillInDiffs } from "./change.ts";
import type { Client } from "./client.ts";
import { nullIfNotFound } from "./failure.ts";
import { readReactions } from "./reactions.ts";
import { GitLabRepository } from "./repository.ts";
import { Revisions } from "./revisions.ts";
import { type MergeRequestReply, memberSchema, parseReply } from "./schema.ts";
import { Statuses } from "./status.ts";
import { Threads } from "./threads.ts";
import { pathUnder } from "./urls.ts";

/** GitLab silently shortens a suggestion that reaches further up than this. */
const MAX_LINES_ABOVE = 100;

export const traits: HostTraits = {
  maxCommentLength: 1_000_000,
  lengthUnit: "bytes",
  statusByDefault: false,
  suggestionFence: (path, lineCount) =>
    /\.ipynb$/i.test(path) || lineCount - 1 > MAX_LINES_ABOVE ? null : `suggestion:-${lineCount - 1}+0`,
  mentionsOf: ({ name }) => [`@${name}`],
  fileUrl: (repositoryUrl, commit, path, line) =>
    `${repositoryUrl}/-/blob/${commit}/${path.split("/").map(encodeSegment).join("/")}${line ? `#L${line}` : ""}`,
  commentUrl: (mergeRequestUrl, { commentId }) => `${mergeRequestUrl}#note_${commentId}`,
};

export function createMergeRequest(client: Client, address: Address): MergeRequest {
  const revisions = new Revisions(client, address);
  const statuses = new Statuses(client, address, revisions);
  const fullPath = remember(async () => descriptionOf(await revisions.latest(), client.baseUrl).project);
  const repository = new GitLabRepository(client, address.repository, fullPath);
  const threads = new Threads(client, address, revisions, repository);
  const levelOf = remember((personId: string) => accessLevel(client, address.repository, personId));
  return {
    repository,
    traits,
    async describe() {
      const reply = revisions.refresh();
      revisions.prefetch();
      return descriptionOf(await reply, client.baseUrl);
    },
    async change(revision) {
      const content = await revisions.content(revision);
      return (
        content && { revision, files: await fillInDiffs(content.files, revision, repository), partial: content.partial }
      );
    },
    async conversation() {
      const [self, list] = await Promise.all([client.self(), threads.list()]);
      return { self, threads: list };
    },
    background(description, revision) {
      // The caller lists the target branch next. Its tip is usually still the diff's start commit, so prefetch that.
      revisions.startOf(revision).then(
        (commit) => commit && repository.prefetchListing(commit),
        () => undefined,
      );
      return readBackground(client, address, revisions, description, revision);
    },
    mayCommand: async (personId) => (await levelOf(personId)) >= DEVELOPER,
    post: (body, place) => threads.post(body, place),
    edit: (comment, body) => threads.edit(comment, body),
    remove: (comment) => threads.remove(comment),
    setResolved: (threadId, resolved) => threads.setResolved(threadId, resolved),
    reactions: (comments) => readReactions(client, address, fullPath, comments),
    acknowledge: (commentId) => threads.acknowledge(commentId),
    setStatus: (revision, status) => statuses.set(revision, status),
    statusAuthors: (revision) => statuses.authors(revision),
    statusProblem: (revision) => statuses.problem(revision),
  };
}

function descriptionOf(reply: MergeRequestReply, baseUrl: string): Description {
  const url = reply.web_url.replaceAll(" ", "%20");
  const repositoryUrl = url.replace(/(\/-)?\/merge_requests\/\d+\/?$/, "");
  const refs = reply.diff_refs;
  // Just after a push, the merge request can name a head that its diff has not caught up with.
  const isReady = refs?.base_sha && refs.head_sha && (!reply.sha || reply.sha === refs.head_sha);
  return {
    project: reply.references?.full.replace(/!\d+$/, "") || pathUnder(baseUrl, repositoryUrl),
    url,
    repositoryUrl,
    title: reply.title,
    body: reply.description,
    author: reply.author,
    reviewerIds: (reply.reviewers ?? []).map(({ id }) => id),
    labels: reply.labels ?? [],
    open: reply.state === "opened",
    merged: reply.state === "merged",
    draft: reply.draft ?? reply.work_in_progress ?? false,
    sourceBranch: reply.source_branch,
    targetBranch: reply.target_branch,
    revision: isReady ? { base: refs.base_sha, head: refs.head_sha } : null,
  };
}

export const DEVELOPER = 30;

/** The highest of a person's direct and inherited roles; 0 for someone who is no member. */
export async function accessLevel(client: Client, project: string, personId: string): Promise<number> {
  const request = new ProjectMembers(client.options).show(project, Number(personId), { includeInherited: true });
  return (await parseReply(memberSchema, request).catch(nullIfNotFound))?.access_level ?? 0;
}
