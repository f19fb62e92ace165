import {
  type CommentThreadContext,
  CommentThreadStatus,
  CommentType,
  type GitPullRequestCommentThread,
} from "azure-devops-node-api/interfaces/GitInterfaces.js";
import * as z from "zod";
import { type Anchor, lineNumber, type Revision } from "../../src/domain/change.ts";
import {
  type CommentRef,
  failedWith,
  HostError,
  type Place,
  type Reactions,
  type Thread,
} from "../../src/ports/platform.ts";
import { nullOnHostError } from "../common/failure.ts";
import type { Client } from "./client.ts";
import type { AzureRepository } from "./repository.ts";
import type { PullRequestRef, Revisions } from "./revisions.ts";
import { commentSchema, threadSchema } from "./schema.ts";
import { withoutHarmfulSuggestion } from "./suggestion.ts";

const { Active, Fixed, WontFix, Closed, ByDesign } = CommentThreadStatus;
const RESOLVED = [Fixed, WontFix, Closed, ByDesign];
/** Comment ids start again in each thread. */
const FIRST_COMMENT = 1;

/** The comments of one pull request. */
export class Threads {
  readonly #client: Client;
  readonly #pullRequest: PullRequestRef;
  readonly #revisions: Revisions;
  readonly #repository: AzureRepository;

  constructor(client: Client, pullRequest: PullRequestRef, revisions: Revisions, repository: AzureRepository) {
    this.#client = client;
    this.#pullRequest = pullRequest;
    this.#revisions = revisions;
    this.#repository = repository;
  }

  async list(): Promise<Thread[]> {
    return (await this.#read()).sort((a, b) => a.id - b.id).flatMap(threadOf);
  }

  async reactions(comments: readonly CommentRef[]): Promise<Reactions[]> {
    if (comments.length === 0) return [];
    const [self, threads] = await Promise.all([this.#client.self(), this.#read()]);
    return comments.map(({ threadId, commentId }) => {
      const thread = threads.find(({ id }) => String(id) === threadId);
      const comment = thread?.comments?.find(({ id, isDeleted }) => String(id) === commentId && !isDeleted);
      return { up: comment?.usersLiked.filter(({ id }) => id !== self.id).length ?? 0, down: 0 };
    });
  }

  #read(): Promise<z.infer<typeof threadSchema>[]> {
    const { id, number, project } = this.#pullRequest;
    return this.#client.git(z.array(threadSchema), (git) => git.getThreads(id, number, project));
  }

  async post(text: string, place: Place): Promise<CommentRef> {
    const content =
      place.kind === "inline"
        ? await withoutHarmfulSuggestion(text, place.anchor, place.revision.head, this.#repository)
        : text;
    const { id, number, project } = this.#pullRequest;
    if (place.kind === "reply") {
      const reply = { content, parentCommentId: FIRST_COMMENT, commentType: CommentType.Text };
      const saved = await this.#client.git(
        commentSchema,
        (git) => git.createComment(reply, id, number, Number(place.threadId), project),
        "uncertain",
      );
      return { threadId: place.threadId, commentId: String(saved.id) };
    }
    // Every comment is a thread here, and an open one can block the merge, so a plain comment is closed.
    const placing = place.kind === "inline" ? await this.#inline(place.revision, place.anchor) : { status: Closed };
    const thread = { comments: [{ content, parentCommentId: 0, commentType: CommentType.Text }], ...placing };
    const saved = await this.#client.git(
      threadSchema,
      (git) => git.createThread(thread, id, number, project),
      "uncertain",
    );
    return { threadId: String(saved.id), commentId: String(saved.comments?.[0]?.id ?? FIRST_COMMENT) };
  }

  /** The host keeps a deleted comment. It may refuse an edit of one, or accept the edit and change nothing. */
  async edit(comment: CommentRef, content: string): Promise<void> {
    const { id, number, project } = this.#pullRequest;
    const [threadId, commentId] = [Number(comment.threadId), Number(comment.commentId)];
    try {
      const saved = await this.#client.git(commentSchema, (git) =>
        git.updateComment({ content }, id, number, threadId, commentId, project),
      );
      if (!saved.isDeleted) return;
    } catch (error) {
      if (!failedWith(error, "refused", "forbidden") || !(await this.#isDeleted(comment))) throw error;
    }
    throw new HostError("not-found", `Comment ${commentId} of thread ${threadId} was deleted.`);
  }

  async remove(comment: CommentRef): Promise<void> {
    const { id, number, project } = this.#pullRequest;
    const [threadId, commentId] = [Number(comment.threadId), Number(comment.commentId)];
    try {
      await this.#client.git(z.unknown(), (git) => git.deleteComment(id, number, threadId, commentId, project));
    } catch (error) {
      if (!failedWith(error, "not-found", "refused", "forbidden") || !(await this.#isDeleted(comment))) throw error;
    }
  }

  async #isDeleted({ threadId, commentId }: CommentRef): Promise<boolean> {
    const threads = await this.list().catch(nullOnHostError);
    const thread = threads?.find(({ id }) => id === threadId);
    return threads !== null && !thread?.comments.some(({ id }) => id === commentId);
  }

  async setResolved(threadId: string, resolved: boolean): Promise<void> {
    const { id, number, project } = this.#pullRequest;
    const update = { status: resolved ? Fixed : Active };
    await this.#client.git(z.unknown(), (git) => git.updateThread(update, id, number, Number(threadId), project));
  }

  async acknowledge(commentId: string, threadId: string | null): Promise<void> {
    if (!threadId) throw new HostError("not-found", "Azure DevOps finds a comment only through its thread.");
    const { id, number, project } = this.#pullRequest;
    await this.#client.git(z.unknown(), (git) =>
      git.createLike(id, number, Number(threadId), Number(commentId), project),
    );
  }

  /** The host would accept a wrong path or tracking id, and show the thread on another file or on none. */
  async #inline(revision: Revision, anchor: Anchor): Promise<GitPullRequestCommentThread> {
    const iteration = await this.#revisions.find(revision);
    const entries = iteration ? (await this.#revisions.entries(iteration)).entries : [];
    const entry = entries.find(({ path }) => path === anchor.path);
    if (!iteration || !entry) {
      throw new HostError("refused", `The pull request has no change to ${anchor.path} at ${revision.head}.`);
    }
    return {
      status: Active,
      threadContext: spanOf(anchor),
      pullRequestThreadContext: {
        changeTrackingId: entry.trackingId,
        // The same iteration twice makes the merge base the left side.
        iterationContext: { firstComparingIteration: iteration.id, secondComparingIteration: iteration.id },
      },
    };
  }
}

/** A suggestion replaces exactly this span, so it ends just past the last line's last UTF-16 unit. */
function spanOf({ path, side, start, end }: Anchor): CommentThreadContext {
  const from = { line: lineNumber(start, side), offset: 1 };
  const to = { line: lineNumber(end, side), offset: end.text.length + 1 };
  const span = side === "new" ? { rightFileStart: from, rightFileEnd: to } : { leftFileStart: from, leftFileEnd: to };
  return { filePath: `/${path}`, ...span };
}

function threadOf(thread: z.infer<typeof threadSchema>): Thread[] {
  const comments = (thread.comments ?? [])
    .sort((a, b) => a.id - b.id)
    .flatMap(({ id, author, content, commentType, isDeleted, publishedDate }) =>
      author && !isDeleted && commentType !== CommentType.System
        ? [{ id: String(id), author, body: content, createdAt: publishedDate?.toISOString() }]
        : [],
    );
  if (thread.isDeleted || comments.length === 0) return [];
  return [{ id: String(thread.id), resolved: RESOLVED.includes(thread.status), resolvedBy: null, comments }];
}
