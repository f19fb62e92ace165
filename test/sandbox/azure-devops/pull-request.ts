import type { Delivery, FakeMergeRequest, OpenOptions, Role } from "../fake-host.ts";
import { commitOf, mergeBase } from "../gitlab/git.ts";
import { commentHook, pullRequestHook } from "./deliveries.ts";
import { type PullRequest, type Server, type Thread, webUrl } from "./state.ts";
import { applySuggestion } from "./suggestions.ts";
import { addComment, addSystemThread, startThread, visibleThreads } from "./threads.ts";

export interface FakePullRequest extends FakeMergeRequest {
  /** Changes a thread's first comment, or with null deletes it. */
  editComment(threadId: string, body: string | null): Delivery;
  /** Null links an item that the token may not read. */
  linkWorkItem(fields: Record<string, string> | null): void;
}

type Commits = { source?: string; target?: string };

export function openPullRequest(server: Server, options: OpenOptions): FakePullRequest {
  const pullRequest: PullRequest = {
    ...options,
    id: server.pullRequests.length + 1,
    title: options.title ?? "Change files",
    target: options.target ?? "main",
    author: options.author ?? "author",
    draft: options.draft ?? false,
    status: "active",
    votes: new Map([["member", 0]]),
    iterations: [],
    trackedPaths: [],
    threads: [],
    statuses: [],
    workItemIds: [],
  };
  addIteration(server, pullRequest, "create", { source: options.sourceCommit, target: options.targetCommit });
  server.pullRequests.push(pullRequest);
  const linkWorkItem = (fields: Record<string, string> | null) => {
    pullRequest.workItemIds.push(server.nextId());
    const project = { "System.TeamProject": server.repos[0].project.name };
    server.workItems.set(pullRequest.workItemIds.at(-1), fields && { ...project, ...fields });
  };
  for (const { title, body } of options.issues ?? []) {
    linkWorkItem({ "System.Title": title, "System.Description": asHtml(body) });
  }
  return {
    number: pullRequest.id,
    url: `${webUrl(server)}/pullrequest/${pullRequest.id}`,
    opened: pullRequestHook(server, pullRequest, "created"),
    statuses: () => [...pullRequest.statuses],
    linkWorkItem,
    ...updates(server, pullRequest),
    ...conversation(server, pullRequest),
  };
}

function asHtml(text: string): string {
  return `<div>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>")}</div>`;
}

function addIteration(server: Server, pullRequest: PullRequest, reason: string, commits: Commits): void {
  const [{ git }] = server.repos;
  const resolve = (ref: string) => {
    const commit = server.pinnedBranches.get(ref) ?? commitOf(git, ref);
    if (!commit) throw new Error(`The repository has no commit or branch ${ref}`);
    return commit;
  };
  if (commits.target) server.pinnedBranches.set(pullRequest.target, resolve(commits.target));
  const [head, target] = [resolve(commits.source ?? pullRequest.source), resolve(pullRequest.target)];
  const { iterations } = pullRequest;
  iterations.push({ id: iterations.length + 1, base: mergeBase(git, target, head), target, head, reason });
}

/** One event serves for all of these, and only its message says which it was. */
function updates(server: Server, pullRequest: PullRequest) {
  const change = (fields: Partial<PullRequest>, did?: string) =>
    pullRequestHook(server, Object.assign(pullRequest, fields), did);
  return {
    push(commits: Commits = {}) {
      addIteration(server, pullRequest, "push", commits);
      addSystemThread(server, pullRequest, pullRequest.author, "RefUpdate");
      return change({}, "updated the source branch of");
    },
    retarget(branch: string) {
      pullRequest.target = branch;
      addIteration(server, pullRequest, "retarget", { source: pullRequest.iterations.at(-1).head });
      return change({});
    },
    vote(role: Role) {
      addSystemThread(server, pullRequest, role, "VoteUpdate");
      return change({ votes: pullRequest.votes.set(role, 10) }, "approved");
    },
    markReady: () => change({ draft: false }, "published the"),
    editTitle: (title: string) => change({ title }),
    close: () => change({ status: "abandoned" }, "abandoned"),
    merge: () => change({ status: "completed" }, "completed"),
    reopen: () => change({ status: "active" }, "reactivated"),
  };
}

function conversation(server: Server, pullRequest: PullRequest) {
  const named = (threadId: string): Thread => {
    const thread = pullRequest.threads.find(({ id }) => String(id) === threadId);
    if (!thread) throw new Error(`The pull request has no thread ${threadId}`);
    return thread;
  };
  return {
    comment(role: Role, body: string, threadId?: string) {
      const thread = threadId ? named(threadId) : startThread(server, pullRequest, "active");
      return commentHook(server, pullRequest, thread, addComment(server, thread, role, body));
    },
    editComment(threadId: string, content: string | null) {
      const thread = named(threadId);
      const edit = { content, isDeleted: content === null, edited: server.nextId() };
      return commentHook(server, pullRequest, thread, Object.assign(thread.comments[0], edit));
    },
    // No source says that this sends an event, so the bot learns of it with the next update.
    resolve(_role: Role, threadId: string, resolved = true) {
      const thread = Object.assign(named(threadId), { status: resolved ? "fixed" : "active" });
      if (server.quirks.repeatsCommentEvents) return commentHook(server, pullRequest, thread, thread.comments[0]);
      return pullRequestHook(server, pullRequest);
    },
    react(role: Role, threadId: string, thumb: "up" | "down") {
      if (thumb === "up") named(threadId).comments[0].likedBy.add(role);
    },
    deleteThread(threadId: string) {
      for (const comment of named(threadId).comments) comment.isDeleted = true;
    },
    threads: () => visibleThreads(pullRequest),
    applySuggestion: (threadId: string) => applySuggestion(server, pullRequest, named(threadId)),
  };
}
