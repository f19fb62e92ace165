import type { Role } from "../fake-host.ts";
import { type Discussion, type MergeRequest, type Note, type Server, sha1 } from "./state.ts";

export function startDiscussion(server: Server, mergeRequest: MergeRequest, type: Discussion["type"]): Discussion {
  const discussion = { id: sha1(`discussion ${server.nextId()}`), notes: [], type, resolvedBy: null };
  mergeRequest.discussions.push(discussion);
  return discussion;
}

/** A reply turns a plain comment into a thread that can be resolved. */
export function addNote(server: Server, discussion: Discussion, role: Role, body: string): Note {
  const note = { id: server.nextId(), role, body, emojis: [] };
  if (discussion.notes.push(note) > 1) discussion.type ??= "DiscussionNote";
  return note;
}

export function holdsMerge({ type, resolvedBy }: Discussion): boolean {
  return type !== null && resolvedBy === null;
}
