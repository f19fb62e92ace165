import { MergeRequestDiscussions, MergeRequestNoteAwardEmojis, MergeRequestNotes } from "@gitbeaker/rest";
import * as z from "zod";
import type { Anchor, DiffLine, FileChange, Revision } from "../../src/domain/change.ts";
import { type Address, type CommentRef, HostError, type Place, type Thread } from "../../src/ports/platform.ts";
import type { Repository } from "../../src/ports/repository.ts";
import { type Client, readAll } from "./client.ts";
import { nullIfNotFound } from "./failure.ts";
import type { Revisions } from "./revisions.ts";
import { createdSchema, type Discussion, discussionSchema, idSchema } from "./schema.ts";
import { withoutHarmfulSuggestion } from "./suggestion.ts";

const newNoteSchema = z.object({ id: idSchema, discussion_id: idSchema.nullish() });
const newDiscussionSchema = z.object({ id: idSchema, notes: z.tuple([createdSchema], createdSchema) });

export class Threads {
  readonly #client: Client;
  readonly #discussions: MergeRequestDiscussions;
  readonly #notes: MergeRequestNotes;
  readonly #revisions: Revisions;
  readonly #repository: Repository;
  readonly #ids: [project: string, number: number];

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
    const position = await positionOf(anchor, revision, startSha, async () => (await listed())?.file.status);
    const body = await withoutHarmfulSuggestion(text, anchor, listed, async () =>
      (await this.#repository.readFiles(revision.head, [anchor.path])).get(anchor.path),
    );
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
  const written = notes.filter((note) => !note.system);
  const resolved = written[0]?.resolved === true;
  return {
    id,
    resolved,
    resolvedBy: (resolved && written[0]?.resolved_by) || null,
    comments: written.map(({ id, author, body }) => ({ id, author, body })),
  };
}

/** Where a thread goes. GitLab attaches it to the last line; the range only highlights the others. */
async function positionOf(
  anchor: Anchor,
  revision: Revision,
  startSha: string,
  statusOf: () => Promise<FileChange["status"] | undefined>,
) {
  const { path, start, end } = anchor;
  const position = {
    position_type: "text",
    base_sha: revision.base,
    start_sha: startSha,
    head_sha: revision.head,
    old_path: anchor.oldPath,
    new_path: path,
    ...linePair(end),
  };
  if (start.oldLine === end.oldLine && start.newLine === end.newLine) return position;
  const status = end.oldLine === 1 || end.newLine === 1 ? await statusOf() : undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-1", new TextEncoder().encode(path)));
  const pathHash = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const edge = (line: DiffLine) => ({
    // GitLab's counter stays at 0 on a side where the file does not exist.
    line_code: `${pathHash}_${status === "added" ? 0 : line.oldLine}_${status === "deleted" ? 0 : line.newLine}`,
    type: line.kind === "added" ? "new" : "old",
    ...linePair(line),
  });
  return { ...position, line_range: { start: edge(start), end: edge(end) } };
}

/** An unchanged line needs both of its numbers, and a changed line only its own. */
function linePair({ kind, oldLine, newLine }: DiffLine) {
  return { ...(kind !== "added" && { old_line: oldLine }), ...(kind !== "removed" && { new_line: newLine }) };
}
