import type { CommentEvent, Place, Thread } from "../../ports/platform.ts";
import { line } from "../../report/safe-text/text.ts";
import { untrusted } from "../../review/prompt/text.ts";
import { redact } from "../../secrets/redact.ts";
import { shortId } from "../../text/hash.ts";
import { truncate } from "../../text/strings.ts";
import type { MergeRequestContext } from "../context/context.ts";
import { applyWrites } from "../publish/apply.ts";
import { publishScan } from "../publish/publish.ts";
import { withoutMarker } from "../state/marker.ts";
import { type MergeRequestView, nameOf } from "../state/record.ts";

const MAX_COMMENTS = 10;

/** Names a comment within its merge request. The thread is part of it, as Azure DevOps numbers comments per thread. */
export function commentKey({ threadId, commentId }: CommentEvent): string {
  return `${shortId(`${threadId}/${commentId}`)}-${commentId.replace(/\W/g, "").slice(-20)}`;
}

export function threadOf(
  { record }: MergeRequestView,
  { threadId, commentId, body }: CommentEvent,
): Thread | undefined {
  const holds = ({ comments }: Thread): boolean => comments.some((one) => one.id === commentId && one.body === body);
  return record.threads.find(({ id }) => id === threadId) ?? record.threads.find(holds);
}

/** The id of the finding whose thread the comment is in. */
export function findingIdAt(view: MergeRequestView, comment: CommentEvent): string | undefined {
  const thread = threadOf(view, comment);
  return [...view.record.findingThreads].find(([, posted]) => posted.thread === thread)?.[0];
}

/** Replying to a plain comment would make it a thread, which can hold up the merge. */
export function placeToAnswer(view: MergeRequestView, comment: CommentEvent): Place {
  const thread = threadOf(view, comment);
  const isThread = thread && (comment.inThread || thread.comments.length > 1);
  return isThread ? { kind: "reply", threadId: thread.id } : { kind: "comment" };
}

/** Answers a comment once. `text` is trusted Markdown. */
export async function reply(
  context: MergeRequestContext,
  comment: CommentEvent,
  text: string,
  key = commentKey(comment),
): Promise<void> {
  const draft = { marker: { kind: "note" as const, key }, text };
  await applyWrites(context, [{ kind: "comment", draft, place: placeToAnswer(context.view, comment) }]);
}

/** For a command that does not affect the gate. A scan's failure replaces its progress comment. */
export function replyWithFailure(context: MergeRequestContext, comment: CommentEvent, reason: string): Promise<void> {
  const text = `That command failed. ${line(reason, 2000)}`;
  const isScan = context.view.record.comments.has(nameOf({ kind: "scan", key: context.services.jobId }));
  return isScan ? publishScan(context, { notice: text }) : reply(context, comment, text);
}

export function isAnswered({ record }: MergeRequestView, key: string): boolean {
  return record.comments.has(nameOf({ kind: "note", key }));
}

/** The comments before this one in its thread, for a model, starting at index `from`. */
export function threadText(view: MergeRequestView, comment: CommentEvent, from = 0): string {
  const comments = threadOf(view, comment)?.comments ?? [];
  const at = comments.findIndex(({ id }) => id === comment.commentId);
  const rows = comments
    .slice(from, Math.max(0, at))
    .slice(-MAX_COMMENTS)
    .map(({ author, body }) => `${author.name}: ${truncate(redact(withoutMarker(body)), 2000)}`);
  return untrusted("thread", rows.join("\n---\n"));
}
