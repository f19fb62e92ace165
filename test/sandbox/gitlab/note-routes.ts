import { mergeRequestHook, noteHook } from "./deliveries.ts";
import { addNote, holdsMerge, setResolver, startDiscussion } from "./discussions.ts";
import { type Call, found, json, MERGE_REQUEST, paged, Refusal, type Routes, required } from "./http.ts";
import { readNote } from "./markdown.ts";
import { place } from "./positions.ts";
import { accessLevelOf, type Discussion, type Note, USERS } from "./state.ts";

const MAX_NOTE_BYTES = 1024 * 1024;

const dateOf = (minutes?: number) => (minutes ? new Date(Date.UTC(2026, 0, 1, 0, minutes)).toISOString() : null);

function presentNote(
  { type, resolvedBy, resolvedAt, placement }: Discussion,
  { id, role, body, createdAt, system = false }: Note,
) {
  const resolution = type &&
    !system && {
      resolved: resolvedBy !== null,
      resolved_by: USERS[resolvedBy] ?? null,
      resolved_at: dateOf(resolvedAt),
    };
  const position = placement?.position;
  return {
    id,
    type,
    body,
    author: USERS[role],
    system,
    created_at: dateOf(createdAt),
    resolvable: type !== null && !system,
    position,
    ...resolution,
  };
}

function presentDiscussion(discussion: Discussion) {
  const notes = discussion.notes.map((note) => presentNote(discussion, note));
  return { id: discussion.id, individual_note: discussion.type === null, notes };
}

/** The body as it would be stored. */
function acceptBody({ server, params }: Call): string {
  const body = required(params, "body");
  if (!body.trim()) throw new Refusal(400, `400 Bad request - Note {:note=>["can't be blank"]}`);
  if (Buffer.byteLength(body) > MAX_NOTE_BYTES)
    throw new Refusal(400, '400 Bad request - Note {:note=>["is too long"]}');
  if (body.includes("\0")) throw new Refusal(400, "400 Bad request - string contains null byte");
  const { stored, effects } = readNote(body);
  server.violations.push(...effects);
  if (!stored) throw new Refusal(202, { commands_changes: {}, summary: effects });
  return stored;
}

function write({ server, mergeRequest }: Call, body: string, discussion: Discussion) {
  const note = addNote(server, discussion, "bot", body);
  server.echoes.push(noteHook(server, mergeRequest, discussion, note, "create"));
  return presentNote(discussion, note);
}

function namedDiscussion({ mergeRequest, path }: Call): Discussion {
  const discussion = mergeRequest.discussions.find(({ id }) => id === path.discussion);
  return found(discussion, "Discussion");
}

function namedNote({ mergeRequest, path }: Call): [Discussion, Note] {
  const isNamed = ({ id }: Note) => String(id) === path.note;
  const discussion = mergeRequest.discussions.find(({ notes }) => notes.some(isNamed));
  return [discussion, found(discussion?.notes.find(isNamed), "Note")];
}

export const noteRoutes: Routes = {
  [`GET ${MERGE_REQUEST}/discussions`]: (call) => paged(call, call.mergeRequest.discussions, presentDiscussion),

  [`POST ${MERGE_REQUEST}/notes`](call) {
    return json(write(call, acceptBody(call), startDiscussion(call.server, call.mergeRequest, null)), 201);
  },

  [`POST ${MERGE_REQUEST}/discussions`](call) {
    const placement = call.params.position ? place(call, call.params.position as Call["params"]) : undefined;
    const body = acceptBody(call);
    const discussion = startDiscussion(call.server, call.mergeRequest, placement ? "DiffNote" : "DiscussionNote");
    discussion.placement = placement;
    write(call, body, discussion);
    return json(presentDiscussion(discussion), 201);
  },

  [`POST ${MERGE_REQUEST}/discussions/:discussion/notes`](call) {
    const discussion = namedDiscussion(call);
    return json(write(call, acceptBody(call), discussion), 201);
  },

  [`PUT ${MERGE_REQUEST}/notes/:note`](call) {
    const [discussion, note] = namedNote(call);
    if (note.role !== "bot") throw new Refusal(403, "403 Forbidden");
    note.body = acceptBody(call);
    call.server.echoes.push(noteHook(call.server, call.mergeRequest, discussion, note, "update"));
    return json(presentNote(discussion, note));
  },

  [`DELETE ${MERGE_REQUEST}/notes/:note`](call) {
    const [discussion, note] = namedNote(call);
    if (note.role !== "bot") throw new Refusal(403, "403 Forbidden");
    discussion.notes.splice(discussion.notes.indexOf(note), 1);
    call.mergeRequest.discussions = call.mergeRequest.discussions.filter(({ notes }) => notes.length > 0);
    return new Response(null, { status: 204 });
  },

  [`PUT ${MERGE_REQUEST}/discussions/:discussion`](call) {
    const { server, mergeRequest } = call;
    const discussion = namedDiscussion(call);
    const mayResolve = discussion.notes[0].role === "bot" || accessLevelOf(server, "bot") >= 30;
    if (!discussion.type || !mayResolve) throw new Refusal(403, "403 Forbidden");
    const wasHeld = mergeRequest.discussions.some(holdsMerge);
    const resolves = required(call.params, "resolved") === "true";
    if (!resolves || !discussion.resolvedBy) setResolver(server, discussion, resolves ? "bot" : null);
    if (wasHeld && !mergeRequest.discussions.some(holdsMerge)) {
      server.echoes.push(mergeRequestHook(server, mergeRequest, "update", { role: "bot" }));
    }
    return json(presentDiscussion(discussion));
  },

  [`GET ${MERGE_REQUEST}/notes/:note/award_emoji`]: (call) =>
    paged(call, namedNote(call)[1].emojis, ({ name, role }) => ({ name, user: USERS[role] })),

  [`POST ${MERGE_REQUEST}/notes/:note/award_emoji`](call) {
    const [[, note], name] = [namedNote(call), required(call.params, "name")];
    if (note.emojis.some((emoji) => emoji.name === name && emoji.role === "bot"))
      throw new Refusal(404, "404 Award Emoji Name has already been taken Not Found");
    note.emojis.push({ name, role: "bot" });
    return json({ id: call.server.nextId(), name, user: USERS.bot }, 201);
  },
};
