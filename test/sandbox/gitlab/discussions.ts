import type { Role } from "../fake-host.ts";
import { filesOf, linesOf } from "./git.ts";
import { type Discussion, type MergeRequest, type Note, type Server, sha1 } from "./state.ts";

export function startDiscussion(server: Server, mergeRequest: MergeRequest, type: Discussion["type"]): Discussion {
  const discussion = { id: sha1(`discussion ${server.nextId()}`), notes: [], type, resolvedBy: null };
  mergeRequest.discussions.push(discussion);
  return discussion;
}

/** A reply turns a plain comment into a thread that can be resolved. */
export function addNote(server: Server, discussion: Discussion, role: Role, body: string): Note {
  const note = { id: server.nextId(), role, body, createdAt: server.now(), emojis: [] };
  if (discussion.notes.push(note) > 1) discussion.type ??= "DiscussionNote";
  return note;
}

export function setResolver(server: Server, discussion: Discussion, role: Role | null): void {
  Object.assign(discussion, { resolvedBy: role, resolvedAt: role ? server.now() : undefined });
}

/** After a push: notes which threads' lines it changed, and resolves them if the project is set to. */
export function outdateThreads(server: Server, { discussions, versions, author }: MergeRequest): void {
  for (const discussion of discussions) {
    const { anchor } = discussion.placement ?? {};
    if (!server.quirks.resolvesOutdatedThreads || anchor?.side !== "new" || discussion.isOutdated) continue;
    const blob = filesOf(server.projects[0].repository, versions[0].head, [anchor.path]).get(anchor.path);
    if (linesOf(blob).some((line) => line.replace(/\r?\n$/, "") === anchor.text.at(-1))) continue;
    const note = addNote(
      server,
      discussion,
      author,
      `changed this line in [version ${versions.length} of the diff](/)`,
    );
    note.system = true;
    discussion.isOutdated = true;
    if (!discussion.resolvedBy) Object.assign(discussion, { resolvedBy: author, resolvedAt: note.createdAt });
  }
}

export function holdsMerge({ type, resolvedBy }: Discussion): boolean {
  return type !== null && resolvedBy === null;
}
