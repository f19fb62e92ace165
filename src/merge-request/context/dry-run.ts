import type { CommentRef, Conversation, MergeRequest, Place, Thread } from "../../ports/platform.ts";
import type { Checkpoints } from "../../ports/store.ts";
import { withoutMarker } from "../state/marker.ts";
import { LAST_SEEN, type Services } from "./services.ts";

const KEY = "dry-run";
/** The id under which the status is kept. No thread has it, so it is never read back as a comment. */
export const UNPOSTED_STATUS = "status";
const OWN_ID = "dry-run-";
export const DRY_RUN_KEPT_MS = 30 * 24 * 3_600_000;

/** A comment that a dry run would have posted, or the new text of a real one that it would have edited. */
export interface UnpostedComment extends CommentRef {
  /** Null once it is removed. */
  body: string | null;
  /** Of an inline comment. */
  path: string | null;
  line: number | null;
  /** When it was last written. */
  at: number;
}

interface Unposted {
  serial: number;
  comments: UnpostedComment[];
  /** The threads that it would have resolved or reopened, by id. */
  resolved: Record<string, boolean>;
}

export function unpostedComments(notes: Checkpoints): UnpostedComment[] {
  return read(notes).comments;
}

/** Deletes the comments that were written 30 days ago. Returns when the next is due, or Infinity. */
export function expireDryRun(notes: Checkpoints, now: number): number {
  const unposted = read(notes);
  const comments = unposted.comments.filter(({ at }) => at + DRY_RUN_KEPT_MS > now);
  if (comments.length < unposted.comments.length) notes.set(KEY, { ...unposted, comments });
  return Math.min(...comments.map(({ at }) => at + DRY_RUN_KEPT_MS));
}

/** Notes about what was written end with the attempt, so that the first real review finds none. */
export function dryRunNotes(notes: Checkpoints): Checkpoints {
  const passing = new Map<string, unknown>();
  const placeOf = (key: string): Checkpoints => (key === LAST_SEEN ? notes : passing);
  return { get: (key) => placeOf(key).get(key), set: (key, value) => placeOf(key).set(key, value) };
}

/** Reads as usual. Each write goes to `notes` in place of the host, and is read back as if it had been posted. */
export function withoutWrites(real: MergeRequest, { notes, log, now = Date.now }: Services): MergeRequest {
  const skip = async (write: string, fields: Record<string, unknown>): Promise<void> =>
    log("dry run: not written", { write, ...fields });
  const save = ({ threadId, commentId }: CommentRef, body: string | null, place?: Place): void => {
    const unposted = read(notes);
    const index = unposted.comments.findIndex((one) => one.threadId === threadId && one.commentId === commentId);
    const anchor = place?.kind === "inline" ? place.anchor : null;
    const known = unposted.comments[index] ?? {
      path: anchor?.path ?? null,
      line: anchor?.start[anchor.side === "old" ? "oldLine" : "newLine"] ?? null,
    };
    unposted.comments[index < 0 ? unposted.comments.length : index] = {
      ...known,
      threadId,
      commentId,
      body,
      at: now(),
    };
    notes.set(KEY, { ...unposted, serial: unposted.serial + Number(place !== undefined) });
  };
  return {
    ...real,
    conversation: async () => withUnposted(await real.conversation(), notes),
    async post(body, place) {
      const commentId = `${OWN_ID}${read(notes).serial}`;
      const ref = { threadId: place.kind === "reply" ? place.threadId : commentId, commentId };
      save(ref, body, place);
      const path = place.kind === "inline" ? place.anchor.path : undefined;
      await skip(place.kind, { path, body: withoutMarker(body) });
      return ref;
    },
    edit(comment, body) {
      save(comment, body);
      return skip("edit", { body: withoutMarker(body) });
    },
    remove(comment) {
      save(comment, null);
      return skip("remove", { ...comment });
    },
    setResolved(threadId, resolved) {
      const unposted = read(notes);
      notes.set(KEY, { ...unposted, resolved: { ...unposted.resolved, [threadId]: resolved } });
      return skip("resolve", { threadId, resolved });
    },
    reactions: undefined,
    acknowledge: (commentId) => skip("acknowledge", { commentId }),
    setStatus(_, status) {
      save({ threadId: UNPOSTED_STATUS, commentId: UNPOSTED_STATUS }, `${status.state}: ${status.description}`);
      return skip("status", { ...status });
    },
  };
}

/** The conversation as it would be if the dry run's writes had been made. */
export function withUnposted({ self, threads: real }: Conversation, notes: Checkpoints): Conversation {
  const { comments, resolved } = read(notes);
  const threads = new Map(real.map((thread): [string, Thread] => [thread.id, { ...thread }]));
  for (const { threadId: id, commentId, body, at } of comments) {
    if (id === commentId && id.startsWith(OWN_ID))
      threads.set(id, { id, resolved: false, resolvedBy: null, comments: [] });
    const thread = threads.get(id);
    if (!thread) continue;
    const added = { id: commentId, author: self, body: "", createdAt: new Date(at).toISOString() };
    thread.comments = [...thread.comments, ...(commentId.startsWith(OWN_ID) ? [added] : [])].flatMap((comment) =>
      comment.id !== commentId ? comment : body === null ? [] : { ...comment, body },
    );
  }
  for (const [id, isResolved] of Object.entries(resolved)) {
    const thread = threads.get(id);
    if (thread) Object.assign(thread, { resolved: isResolved, resolvedBy: isResolved ? self : null });
  }
  return { self, threads: [...threads.values()].filter(({ comments }) => comments.length > 0) };
}

function read(notes: Checkpoints): Unposted {
  return (notes.get(KEY) as Unposted | undefined) ?? { serial: 0, comments: [], resolved: {} };
}
