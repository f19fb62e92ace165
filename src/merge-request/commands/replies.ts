import type { CommentEvent, Place, Thread } from "../../ports/platform.ts";
import { shortId } from "../../text/hash.ts";
import type { Visit } from "../context/context.ts";
import { ensurePosted } from "../publish/apply.ts";

/** Azure DevOps numbers comments anew in each thread. */
export function keyOf({ threadId, commentId }: CommentEvent): string {
  return `${shortId(`${threadId}/${commentId}`)}-${commentId.replace(/\W/g, "").slice(-20)}`;
}

export function threadOf({ record }: Visit, { threadId, commentId, body }: CommentEvent): Thread | undefined {
  const holds = ({ comments }: Thread): boolean => comments.some((one) => one.id === commentId && one.body === body);
  return record.threads.find(({ id }) => id === threadId) ?? record.threads.find(holds);
}

/** The id of the finding in whose thread the comment stands. */
export function findingIdAt(visit: Visit, comment: CommentEvent): string | undefined {
  const thread = threadOf(visit, comment);
  return [...visit.record.findingThreads].find(([, home]) => home.thread === thread)?.[0];
}

/** Replying to a plain comment would make it a thread, which can hold up the merge. */
export function placeToAnswer(visit: Visit, comment: CommentEvent): Place {
  const thread = threadOf(visit, comment);
  const isThread = thread && (comment.inThread || thread.comments.length > 1);
  return isThread ? { kind: "reply", threadId: thread.id } : { kind: "comment" };
}

/** Answers a comment once. `text` is trusted Markdown. */
export async function reply(visit: Visit, comment: CommentEvent, text: string, key = keyOf(comment)): Promise<void> {
  await ensurePosted(visit, { marker: { kind: "note", key }, text }, placeToAnswer(visit, comment));
}
