import { MergeRequestDiscussions, MergeRequestNoteAwardEmojis, MergeRequestNotes } from "@gitbeaker/rest";
import * as z from "zod";
import type { Anchor, DiffLine, FileChange, Revision } from "../../src/domain/change.ts";
import { remember } from "../../src/ports/memo.ts";
import {
  type Address,
  type CommentRef,
  failedWith,
  HostError,
  type Place,
  type Thread,
} from "../../src/ports/platform.ts";
import type { Repository } from "../../src/ports/repository.ts";
import { type Client, readAll } from "./client.ts";
import { nullIfNotFound } from "./failure.ts";
import type { Revisions } from "./revisions.ts";
import { createdSchema, type Discussion, discussionSchema, idSchema } from "./schema.ts";
import { withoutHarmfulSuggestion } from "./suggestion.ts";

const newNoteSchema = z.object({ id: idSchema, discussion_id: idSchema.nullish() });
const newDiscussionSchema = z.object({ id: idSchema, notes: z.tuple([createdSchema], createdSchema) });

const OUTDATED_NOTE = /^changed this (line|file) in /;
/** How long after a push resolved a thread its system note may be dated. */
const SAME_PUSH_MS = { from: -1000, to: 10_000 };
const RANGE_REFUSED = /json schema|line_range/i;

export class Threads {
  readonly #client: Client;
  readonly #discussions: MergeRequestDiscussions;
  readonly #notes: MergeRequestNotes;
  readonly #revisions: Revisions;
  readonly #repository: Repository;
  readonly #ids: [project: string, number: number];
  readonly #read = remember(async (commit: string, path: string) =>
    (await this.#repository.readFiles(commit, [path])).get(path),
  );
  #takesRanges = true;

  constructor(client: Client, { repository, number }: Address, revisions: Revisions, files: Repository) {
    this.#client = client;
    this.#discussions = new MergeRequestDiscussions(client.options);
    this.#notes = new MergeRequestNotes(client.options);
    this.#revisions = revisions;
    this.#repository = files;
    this.#ids = [repository, number];
  }

  async list(): Promise<Thread[]> {
    const discussions = await readAll(discussionSchema, (page) => this.#discussions.all(...this.#ids, page));
    return discussions.map(threadOf).filter(({ comments }) => comments.length > 0);
  }

  async post(body: string, place: Place): Promise<CommentRef> {
    if (place.kind === "inline") return this.#postInline(body, place.revision, place.anchor);
    if (place.kind === "reply") {
      const reply = await this.#discussions.addNote(...this.#ids, place.threadId, body);
      return { threadId: place.threadId, commentId: saved(newNoteSchema, reply).id };
    }
    const note = saved(newNoteSchema, await this.#notes.create(...this.#ids, body));
    return { threadId: note.discussion_id ?? "", commentId: note.id };
  }

  async edit({ commentId }: CommentRef, body: string): Promise<void> {
    await this.#notes.edit(...this.#ids, Number(commentId), { body });
  }

  async remove({ commentId }: CommentRef): Promise<void> {
    await this.#notes.remove(...this.#ids, Number(commentId)).catch(nullIfNotFound);
  }

  async setResolved(threadId: string, resolved: boolean): Promise<void> {
    // gitbeaker puts the flag in the query alone; this repeats it in the body.
    const options = { resolved, showExpanded: false };
    await this.#discussions.resolve(...this.#ids, threadId, resolved, options);
  }

  /** GitLab answers 404 to an emoji that is already there. */
  async acknowledge(commentId: string): Promise<void> {
    const emojis = new MergeRequestNoteAwardEmojis(this.#client.options);
    await emojis.award(...this.#ids, Number(commentId), "eyes").catch(nullIfNotFound);
  }

  async #postInline(text: string, revision: Revision, anchor: Anchor): Promise<CommentRef> {
    const startSha = await this.#revisions.startOf(revision);
    if (!startSha) throw new HostError("refused", `GitLab has no diff at ${revision.head} to put a thread on.`);
    const listed = async () =>
      (await this.#revisions.content(revision))?.files.find(({ file }) => file.path === anchor.path);
    const position = positionOf(anchor, revision, startSha);
    const range = this.#takesRanges && (await rangeOf(anchor, async () => (await listed())?.file.status));
    const body = await withoutHarmfulSuggestion(text, anchor, listed, () => this.#read(revision.head, anchor.path));
    if (!range) return this.#startThread(body, position);
    return this.#startThread(body, { ...position, line_range: range }).catch((error) => {
      // Servers such as 17.7 refuse every range. A suggestion counts its lines from the last one, so it needs none.
      if (!failedWith(error, "refused") || !RANGE_REFUSED.test(error.message)) throw error;
      this.#takesRanges = false;
      return this.#startThread(body, position);
    });
  }

  async #startThread(body: string, position: object): Promise<CommentRef> {
    // gitbeaker's `create` sends a form, which cuts a path at `&`.
    const [project, number] = this.#ids;
    const endpoint = `${encodeURIComponent(project)}/merge_requests/${number}/discussions`;
    const reply = await this.#discussions.requester.post(endpoint, { body: { body, position } });
    const { id, notes } = saved(newDiscussionSchema, reply.body);
    return { threadId: id, commentId: notes[0].id };
  }
}

function saved<T>(schema: z.ZodType<T>, reply: unknown): T {
  const result = schema.safeParse(reply);
  if (result.success) return result.data;
  throw new HostError("uncertain", "GitLab accepted the comment but did not say where it was saved.");
}

function threadOf({ id, notes }: Discussion): Thread {
  // An answer to an internal note would be public.
  const written = notes.filter((note) => !note.system && !note.internal && !note.confidential);
  const resolved = written[0]?.resolved === true;
  return {
    id,
    resolved,
    resolvedBy: (resolved && written[0]?.resolved_by) || null,
    resolvedByPush: resolved && isResolvedByPush(notes),
    comments: written.map(({ id, author, body, created_at }) => ({
      id,
      author,
      body,
      createdAt: created_at === undefined ? undefined : new Date(created_at).toISOString(),
    })),
  };
}

/** GitLab names the pusher as the resolver. The only other sign is a system note by that person at that time. */
function isResolvedByPush(notes: Discussion["notes"]): boolean {
  const { resolved_by, resolved_at = Number.NaN } = notes.find((note) => !note.system) ?? {};
  return notes.some(({ system, author, body, created_at = Number.NaN }) => {
    const isSameTime = created_at - resolved_at >= SAME_PUSH_MS.from && created_at - resolved_at <= SAME_PUSH_MS.to;
    return system && isSameTime && author.id === resolved_by?.id && OUTDATED_NOTE.test(body);
  });
}

/** Where a thread goes. GitLab attaches it to the last line. */
function positionOf({ path, oldPath, end }: Anchor, revision: Revision, startSha: string) {
  return {
    position_type: "text",
    base_sha: revision.base,
    start_sha: startSha,
    head_sha: revision.head,
    old_path: oldPath,
    new_path: path,
    ...linePair(end),
  };
}

/** The lines that a thread highlights. Null for a single one. */
async function rangeOf({ path, start, end }: Anchor, statusOf: () => Promise<FileChange["status"] | undefined>) {
  if (start.oldLine === end.oldLine && start.newLine === end.newLine) return null;
  const status = end.oldLine === 1 || end.newLine === 1 ? await statusOf() : undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode(path)));
  const pathHash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const edge = (line: DiffLine) => ({
    // GitLab's counter stays at 0 on a side where the file does not exist.
    line_code: `${pathHash}_${status === "added" ? 0 : line.oldLine}_${status === "deleted" ? 0 : line.newLine}`,
    type: line.kind === "added" ? "new" : "old",
    ...linePair(line),
  });
  return { start: edge(start), end: edge(end) };
}

/** An unchanged line needs both of its numbers, and a changed line only its own. */
function linePair({ kind, oldLine, newLine }: DiffLine) {
  return { ...(kind !== "added" && { old_line: oldLine }), ...(kind !== "removed" && { new_line: newLine }) };
}
