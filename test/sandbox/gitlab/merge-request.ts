import type { Delivery, FakeMergeRequest, FakeThread, OpenOptions, Role } from "../fake-host.ts";
import { mergeRequestHook, noteHook } from "./deliveries.ts";
import { addNote, holdsMerge, outdateThreads, setResolver, startDiscussion } from "./discussions.ts";
import { commitOf, mergeBase } from "./git.ts";
import { type Discussion, type MergeRequest, type Server, sha1, webUrl } from "./state.ts";
import { applySuggestion } from "./suggestions.ts";

export function openMergeRequest(server: Server, options: OpenOptions): FakeMergeRequest {
  const mergeRequest: MergeRequest = {
    ...options,
    iid: server.mergeRequests.length + 1,
    title: `${options.draft ? "Draft: " : ""}${options.title ?? "Change files"}`,
    target: options.target ?? "main",
    author: options.author ?? "author",
    draft: options.draft ?? false,
    state: "opened",
    versions: [],
    discussions: [],
  };
  addVersion(server, mergeRequest, { source: options.sourceCommit, target: options.targetCommit });
  server.mergeRequests.push(mergeRequest);
  return {
    number: mergeRequest.iid,
    url: `${webUrl(server)}/-/merge_requests/${mergeRequest.iid}`,
    opened: mergeRequestHook(server, mergeRequest, "open"),
    statuses: () => server.statusLog.filter(({ commit }) => mergeRequest.versions.some(({ head }) => head === commit)),
    ...updates(server, mergeRequest),
    ...conversation(server, mergeRequest),
  };
}

function addVersion(server: Server, mergeRequest: MergeRequest, commits: { source?: string; target?: string }): void {
  const [{ repository }] = server.projects;
  const resolve = (ref: string) => {
    const commit = server.pinnedBranches.get(ref) ?? commitOf(repository, ref);
    if (!commit) throw new Error(`The repository has no commit or branch ${ref}`);
    return commit;
  };
  if (commits.target) server.pinnedBranches.set(mergeRequest.target, resolve(commits.target));
  const [head, target] = [resolve(commits.source ?? mergeRequest.source), resolve(mergeRequest.target)];
  const base = mergeBase(repository, target, head);
  // As if the target branch had gained an empty commit, so that mixing up the two is always noticed.
  const start = target === base ? sha1(`after ${target}`) : target;
  server.aliases.set(start, target);
  mergeRequest.versions.unshift({ id: server.nextId(), base, start, head });
}

function updates(server: Server, mergeRequest: MergeRequest) {
  const change = (action: string, fields: Partial<MergeRequest>, changes: object = {}): Delivery =>
    mergeRequestHook(server, Object.assign(mergeRequest, fields), action, { changes });
  const titleChange = (current: string) => ({ title: { previous: mergeRequest.title, current } });
  return {
    push(commits: { source?: string; target?: string } = {}) {
      const oldrev = mergeRequest.versions[0].head;
      addVersion(server, mergeRequest, commits);
      outdateThreads(server, mergeRequest);
      addNote(server, startDiscussion(server, mergeRequest, null), mergeRequest.author, "added commits").system = true;
      return mergeRequestHook(server, mergeRequest, "update", { oldrev });
    },
    markReady() {
      const title = mergeRequest.title.replace(/^Draft: /, "");
      const changes = { ...titleChange(title), draft: { previous: true, current: false } };
      return change("update", { title, draft: false }, changes);
    },
    retarget(branch: string) {
      const changes = { target_branch: { previous: mergeRequest.target, current: branch } };
      mergeRequest.target = branch;
      addVersion(server, mergeRequest, { source: mergeRequest.versions[0].head });
      return change("update", {}, changes);
    },
    editTitle: (title: string) => change("update", { title }, titleChange(title)),
    vote: (role: Role) => mergeRequestHook(server, mergeRequest, "approved", { role }),
    close: () => change("close", { state: "closed" }),
    merge: () => change("merge", { state: "merged" }),
    reopen: () => change("reopen", { state: "opened" }),
  };
}

function conversation(server: Server, mergeRequest: MergeRequest) {
  const named = (threadId: string): Discussion => {
    const discussion = mergeRequest.discussions.find(({ id }) => id === threadId);
    if (!discussion) throw new Error(`The merge request has no thread ${threadId}`);
    return discussion;
  };
  return {
    comment(role: Role, body: string, threadId?: string) {
      const discussion = threadId ? named(threadId) : startDiscussion(server, mergeRequest, null);
      const note = addNote(server, discussion, role, body.replaceAll("\r", "").trimEnd());
      return noteHook(server, mergeRequest, discussion, note, "create");
    },
    // GitLab sends this at once only for the last open thread. It never says which thread it was.
    resolve(role: Role, threadId: string, resolved = true) {
      if (!named(threadId).type) throw new Error("A plain comment cannot be resolved");
      setResolver(server, named(threadId), resolved ? role : null);
      return mergeRequestHook(server, mergeRequest, "update", { role });
    },
    react(role: Role, threadId: string, thumb: "up" | "down") {
      named(threadId).notes[0].emojis.push({ name: `thumbs${thumb}`, role });
    },
    deleteThread(threadId: string) {
      mergeRequest.discussions.splice(mergeRequest.discussions.indexOf(named(threadId)), 1);
    },
    threads: () => mergeRequest.discussions.filter(({ notes }) => !notes[0].system).map(presentThread),
    applySuggestion: (threadId: string) => applySuggestion(server, mergeRequest, named(threadId)),
  };
}

function presentThread(discussion: Discussion): FakeThread {
  return {
    id: discussion.id,
    resolved: discussion.resolvedBy !== null,
    holdsMerge: holdsMerge(discussion),
    anchor: discussion.placement?.anchor ?? null,
    comments: discussion.notes
      .filter(({ system }) => !system)
      .map(({ id, role, body, emojis }) => ({
        id: String(id),
        role,
        body,
        acknowledged: emojis.some((emoji) => emoji.role === "bot"),
      })),
  };
}
