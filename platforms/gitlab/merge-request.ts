import type { Person } from "../../src/domain/finding.ts";
import type { Address, Description, MergeRequest } from "../../src/ports/platform.ts";
import { remember } from "../memo.ts";
import { readBackground } from "./background.ts";
import { rebuild } from "./change.ts";
import type { Client } from "./client.ts";
import { accessLevel, DEVELOPER } from "./members.ts";
import { createRepository } from "./repository.ts";
import { Revisions } from "./revisions.ts";
import type { MergeRequestReply } from "./schema.ts";
import { Statuses } from "./status.ts";
import { Threads } from "./threads.ts";
import { traits } from "./traits.ts";

export function createMergeRequest(client: Client, address: Address, self: () => Promise<Person>): MergeRequest {
  const revisions = new Revisions(client, address);
  const statuses = new Statuses(client, address, revisions);
  const fullPath = remember(async () => descriptionOf(await revisions.latest(), client.baseUrl).project);
  const repository = createRepository(client, address.repository, fullPath);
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
        content && { revision, files: await rebuild(content.files, revision, repository), partial: content.partial }
      );
    },
    async conversation() {
      const [account, listed] = await Promise.all([self(), threads.list()]);
      return { self: account, threads: listed };
    },
    background(description, revision) {
      // The target branch is listed next. It has seldom moved since the diff was made, and a wrong guess costs one call.
      revisions.startOf(revision).then(
        (commit) => commit && repository.expectListing(commit),
        () => undefined,
      );
      return readBackground(client, address, revisions, description, revision);
    },
    mayCommand: async (personId) => (await levelOf(personId)) >= DEVELOPER,
    post: (body, place) => threads.post(body, place),
    edit: (comment, body) => threads.edit(comment, body),
    setResolved: (threadId, resolved) => threads.setResolved(threadId, resolved),
    acknowledge: (commentId) => threads.acknowledge(commentId),
    setStatus: (revision, status) => statuses.set(revision, status),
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
    draft: reply.draft ?? reply.work_in_progress ?? false,
    sourceBranch: reply.source_branch,
    targetBranch: reply.target_branch,
    revision: isReady ? { base: refs.base_sha, head: refs.head_sha } : null,
  };
}

function pathUnder(baseUrl: string, url: string): string {
  const prefix = new URL(`${baseUrl}/`).pathname;
  const { pathname } = new URL(url, baseUrl);
  return decodeURIComponent(pathname.slice(pathname.startsWith(prefix) ? prefix.length : 1));
}
