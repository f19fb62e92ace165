import { commentHook } from "./deliveries.ts";
import { type Call, enumName, found, invalid, list, Refusal, type Routes, requireRole } from "./http.ts";
import { effectsOf } from "./markdown.ts";
import { type Contexts, place } from "./positions.ts";
import { presentComment, presentThread } from "./present.ts";
import type { Comment, Server, Thread } from "./state.ts";
import { addComment, startThread } from "./threads.ts";

const STATUSES = ["unknown", "active", "fixed", "wontFix", "closed", "byDesign", "pending"];
const MAX_COMMENT_LENGTH = 150_000;
const MAX_COMMENTS = 500;

interface SentComment {
  content?: string;
  author?: object;
}

interface SentThread extends Contexts {
  comments?: SentComment[];
  status?: number | string;
  properties?: object;
}

export const threadRoutes: Routes = {
  "GET pullRequestThreads"(call) {
    const present = (thread: Thread) => presentThread(call.server, call.pullRequest, thread);
    return call.path.threadId ? Response.json(present(threadAt(call))) : list(call.pullRequest.threads.map(present));
  },
  "POST pullRequestThreads"(call: Call<SentThread>) {
    const { server, pullRequest, body } = call;
    const { comments, status, ...sent } = body;
    const content = contentOf(server, comments?.[0]);
    const placement = sent.threadContext ? place(server, pullRequest, sent) : undefined;
    const thread = startThread(server, pullRequest, enumName(STATUSES, status ?? 0, "status"), sent);
    if (typeof placement !== "string") thread.placement = placement;
    else server.violations.push(`orphaned anchor on ${sent.threadContext.filePath}: ${placement}`);
    announce(call, thread, addComment(server, thread, "bot", content));
    return Response.json(presentThread(server, pullRequest, thread));
  },
  "PATCH pullRequestThreads"(call: Call<SentThread>) {
    const thread = threadAt(call);
    requireRole(call.server, "PullRequestContribute");
    if (call.body.properties) throw invalid("properties");
    thread.status = enumName(STATUSES, call.body.status ?? thread.status, "status");
    if (call.server.quirks.repeatsCommentEvents) announce(call, thread, thread.comments[0]);
    return Response.json(presentThread(call.server, call.pullRequest, thread));
  },
  "POST pullRequestThreadComments"(call: Call<SentComment>) {
    const thread = threadAt(call);
    if (thread.comments.length >= MAX_COMMENTS) throw invalid("comment");
    return announce(call, thread, addComment(call.server, thread, "bot", contentOf(call.server, call.body)));
  },
  "PATCH pullRequestThreadComments"(call: Call<SentComment>) {
    const { server, pullRequest, body } = call;
    const [thread, comment] = commentAt(call);
    if (comment.role !== "bot") throw new Refusal(403, "UnauthorizedAccessException", "Only its author may edit it.");
    if (comment.isDeleted && !server.quirks.editsTombstones) throw invalid("commentId");
    if (comment.isDeleted) return Response.json(presentComment(server, pullRequest, thread, comment));
    return announce(
      call,
      thread,
      Object.assign(comment, { content: contentOf(server, body), edited: server.nextId() }),
    );
  },
  "DELETE pullRequestThreadComments"(call) {
    const [thread, comment] = commentAt(call);
    if (comment.role !== "bot") throw new Refusal(403, "UnauthorizedAccessException", "Only its author may delete it.");
    if (comment.isDeleted && !call.server.quirks.editsTombstones) throw invalid("commentId");
    announce(call, thread, Object.assign(comment, { isDeleted: true }));
    return new Response(null, { status: 200 });
  },
  "POST pullRequestCommentLikes"(call) {
    const [thread, comment] = commentAt(call);
    requireRole(call.server, "PullRequestContribute");
    const isNew = !comment.likedBy.has("bot");
    comment.likedBy.add("bot");
    if (isNew && call.server.quirks.repeatsCommentEvents) announce(call, thread, comment);
    return new Response(null, { status: 200 });
  },
};

function threadAt({ pullRequest, path }: Call<unknown>): Thread {
  const thread = pullRequest.threads.find(({ id }) => String(id) === path.threadId);
  return found(thread, "CommentThreadNotFoundException", `The comment thread ${path.threadId} does not exist.`);
}

function commentAt(call: Call<unknown>): [Thread, Comment] {
  const thread = threadAt(call);
  const comment = thread.comments[Number(call.path.commentId) - 1];
  return [thread, found(comment, "CommentNotFoundException", "The comment does not exist.")];
}

function contentOf(server: Server, { content, author }: SentComment = {}): string {
  requireRole(server, "PullRequestContribute");
  if (!content?.trim() || content.length > MAX_COMMENT_LENGTH) throw invalid("comment.Content");
  if (author) throw invalid("comment.Author");
  server.violations.push(...effectsOf(content));
  return content;
}

/** Sends the comment's event, and returns the comment as a reply. */
function announce({ server, pullRequest }: Call<unknown>, thread: Thread, comment: Comment): Response {
  server.echoes.push(commentHook(server, pullRequest, thread, comment));
  return Response.json(presentComment(server, pullRequest, thread, comment));
}
