import type { FakeThread, Role } from "../fake-host.ts";
import type { Comment, PullRequest, Server, Thread } from "./state.ts";

export function startThread(server: Server, pullRequest: PullRequest, status?: string, sent = {}): Thread {
  const thread = { id: server.nextId(), status, comments: [], sent };
  pullRequest.threads.push(thread);
  return thread;
}

/** Comment ids start again in each thread. */
export function addComment(server: Server, { comments }: Thread, role: Role, content: string): Comment {
  const now = server.nextId();
  const ids = { id: comments.length + 1, parentCommentId: Math.min(comments.length, 1) };
  comments.push({ ...ids, role, content, commentType: "text", published: now, edited: now, likedBy: new Set() });
  return comments.at(-1);
}

export function addSystemThread(server: Server, pullRequest: PullRequest, role: Role, kind: string): void {
  const properties = { CodeReviewThreadType: { $type: "System.String", $value: kind } };
  addComment(server, startThread(server, pullRequest, undefined, { properties }), role, kind).commentType = "system";
}

/** The threads as a person sees them. */
export function visibleThreads({ threads }: PullRequest): FakeThread[] {
  const shown = threads.map(({ id, status, placement, comments }) => ({
    id: String(id),
    resolved: ["fixed", "wontFix", "closed", "byDesign"].includes(status),
    holdsMerge: ["active", "pending"].includes(status),
    anchor: placement?.anchor ?? null,
    comments: comments
      .filter(({ commentType, isDeleted }) => commentType !== "system" && !isDeleted)
      .map(({ id, role, content, likedBy }) => ({
        id: String(id),
        role,
        body: content,
        acknowledged: likedBy.has("bot"),
      })),
  }));
  return shown.filter(({ comments }) => comments.length > 0);
}
