import type { CommentEvent } from "../../ports/platform.ts";
import { shortId } from "../../text/hash.ts";
import { findMarker } from "./marker.ts";
import type { MergeRequestRecord } from "./record.ts";

/** The state lists this many, so older comments are never acted on. */
const MAX_COMMENTS = 200;

/** The latest comments that may be meant for the bot, oldest first, as a webhook would have announced them. */
export function peoplesComments({ threads }: MergeRequestRecord): CommentEvent[] {
  return threads
    .flatMap(({ id: threadId, comments }) => {
      const isFinding = findMarker(comments[0]?.body ?? "")?.kind === "finding";
      return comments
        .map((comment, index) => ({ ...comment, threadId, inThread: index > 0 }))
        .filter(({ body }) => !findMarker(body) && (isFinding || /review|@/i.test(body)));
    })
    .sort((a, b) => (a.createdAt ?? "").localeCompare(b.createdAt ?? ""))
    .slice(-MAX_COMMENTS)
    .map(({ id, threadId, inThread, author, body }) => ({
      kind: "comment",
      commentId: id,
      threadId,
      inThread,
      author,
      body,
    }));
}

export function heardKey({ threadId, commentId }: CommentEvent): string {
  return shortId(`${threadId}/${commentId}`);
}
