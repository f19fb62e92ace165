import * as z from "zod";
import type { HostEvent, Ignored, Trigger } from "../../src/ports/platform.ts";
import { Id } from "./schema.ts";

const DRAFT_TITLE = /^\s*(draft:|\[draft\]|\(draft\))/i;
/** Keys of `changes` that come with a retarget or a resolved thread, and do not say which. */
const UNTELLING = new Set(["merge_status", "detailed_merge_status", "updated_at", "updated_by_id"]);

const Iid = Id.transform(Number).pipe(z.int().positive());
const Project = z.object({ id: Id.nullish(), path_with_namespace: z.string() });
const Changed = z.object({ previous: z.unknown().optional(), current: z.unknown().optional() }).catch({});
type Changes = Record<string, z.infer<typeof Changed>>;

const MergeRequestHook = z.object({
  project: Project,
  changes: z.record(z.string(), Changed).catch({}),
  object_attributes: z.object({
    iid: Iid,
    target_project_id: Id.nullish(),
    action: z.string().nullish(),
    state: z.string().nullish(),
    oldrev: z.string().nullish(),
    last_commit: z.object({ id: z.string() }).nullish().catch(null),
  }),
});

const NoteHook = z.object({
  project: Project,
  project_id: Id.nullish(),
  user: z.object({ id: Id.nullish(), username: z.string().nullish() }).nullish(),
  merge_request: z.object({ iid: Iid }).nullish(),
  object_attributes: z.object({
    id: Id,
    note: z.string(),
    noteable_type: z.string(),
    author_id: Id.nullish(),
    action: z.string().nullish(),
    discussion_id: Id.nullish(),
    type: z.string().nullish(),
    system: z.boolean().nullish(),
    internal: z.boolean().nullish(),
  }),
});

export function parseWebhook(payload: unknown): HostEvent | Ignored {
  const kind = z.object({ object_kind: z.string() }).safeParse(payload).data?.object_kind;
  if (kind === "merge_request") return interpret(MergeRequestHook, payload, mergeRequestEvent);
  if (kind === "note") return interpret(NoteHook, payload, noteEvent);
  return { ignored: "It is neither a merge request event nor a comment event." };
}

function interpret<T>(schema: z.ZodType<T>, payload: unknown, read: (hook: T) => HostEvent | Ignored) {
  const result = schema.safeParse(payload);
  if (result.success) return read(result.data);
  const field = result.error.issues[0]?.path.join(".");
  return { ignored: `The payload lacks a valid ${field}. Remove the webhook's custom template.` };
}

function mergeRequestEvent(hook: z.infer<typeof MergeRequestHook>): HostEvent | Ignored {
  const { iid, target_project_id, action, state, oldrev, last_commit } = hook.object_attributes;
  const project = hook.project.path_with_namespace;
  const about = { address: { repository: target_project_id ?? hook.project.id ?? project, number: iid }, project };
  if (action === "close" || action === "merge") return { ...about, kind: "closed" };
  if (state === "closed" || state === "merged") return { ignored: `The merge request is ${state}.` };
  const head = last_commit?.id ?? null;
  if (action === "open" || action === "reopen") return { ...about, kind: `${action}ed`, head };
  if (action && action !== "update") return { ignored: "An approval changes no code." };
  const kind = updateKind(hook.changes, Boolean(oldrev));
  if (kind) return { ...about, kind, head };
  return { ignored: "Only details changed, such as the title, labels or reviewers." };
}

function updateKind(changes: Changes, isPush: boolean): Trigger | "changed" | null {
  if (becameReady(changes)) return "ready";
  if (changes.target_branch) return "retargeted";
  if (isPush) return "pushed";
  if (changes.blocking_discussions_resolved || changes.merge_status?.current === "unchecked") return "changed";
  return Object.keys(changes).every((key) => UNTELLING.has(key)) ? "changed" : null;
}

/** Older servers show it only in the title. */
function becameReady({ draft, work_in_progress, title }: Changes): boolean {
  const flag = draft ?? work_in_progress;
  if (flag) return flag.previous === true && flag.current === false;
  return DRAFT_TITLE.test(String(title?.previous)) && !DRAFT_TITLE.test(String(title?.current));
}

function noteEvent(hook: z.infer<typeof NoteHook>): HostEvent | Ignored {
  const note = hook.object_attributes;
  if (note.noteable_type !== "MergeRequest" || !hook.merge_request) {
    return { ignored: "The comment is not on a merge request." };
  }
  if (note.system) return { ignored: "It is a system note." };
  if (note.internal) return { ignored: "It is an internal note, and an answer would be public." };
  if ((note.action ?? "create") !== "create") return { ignored: "The comment was edited, not written." };
  const authorId = note.author_id ?? hook.user?.id;
  if (!authorId) return { ignored: "The comment names no author." };
  const project = hook.project.path_with_namespace;
  // A payload with no `type` does not say whether the note is a reply, so one that addresses someone is looked up.
  const mayBeReply = note.type === undefined && Boolean(note.discussion_id) && note.note.trimStart().startsWith("@");
  return {
    kind: "comment",
    address: { repository: hook.project_id ?? hook.project.id ?? project, number: hook.merge_request.iid },
    project,
    commentId: note.id,
    threadId: note.discussion_id ?? null,
    inThread: note.type === "DiffNote" || note.type === "DiscussionNote" || mayBeReply,
    author: { id: authorId, name: hook.user?.username ?? "" },
    body: note.note,
  };
}
