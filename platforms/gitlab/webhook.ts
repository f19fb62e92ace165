import * as z from "zod";
import type { HostEvent, Ignored, Trigger } from "../../src/ports/platform.ts";
import { idSchema } from "./schema.ts";

const DRAFT_TITLE = /^\s*(draft:|\[draft\]|\(draft\))/i;
/** Keys of `changes` that come with a retarget or a resolved thread, and do not say which. */
const AMBIGUOUS_KEYS = new Set(["merge_status", "detailed_merge_status", "updated_at", "updated_by_id"]);

const iidSchema = idSchema.transform(Number).pipe(z.int().positive());
const projectSchema = z.object({ id: idSchema.nullish(), path_with_namespace: z.string() });
const changedSchema = z.object({ previous: z.unknown().optional(), current: z.unknown().optional() }).catch({});
type ChangedFields = Record<string, z.infer<typeof changedSchema>>;

const mergeRequestHookSchema = z.object({
  project: projectSchema,
  changes: z.record(z.string(), changedSchema).catch({}),
  object_attributes: z.object({
    iid: iidSchema,
    target_project_id: idSchema.nullish(),
    action: z.string().nullish(),
    state: z.string().nullish(),
    oldrev: z.string().nullish(),
    last_commit: z.object({ id: z.string() }).nullish().catch(null),
  }),
});

const noteHookSchema = z.object({
  project: projectSchema,
  project_id: idSchema.nullish(),
  user: z.object({ id: idSchema.nullish(), username: z.string().nullish() }).nullish(),
  merge_request: z.object({ iid: iidSchema }).nullish(),
  object_attributes: z.object({
    id: idSchema,
    note: z.string(),
    noteable_type: z.string(),
    author_id: idSchema.nullish(),
    action: z.string().nullish(),
    discussion_id: idSchema.nullish(),
    type: z.string().nullish(),
    system: z.boolean().nullish(),
    internal: z.boolean().nullish(),
  }),
});

export function parseWebhook(payload: unknown): HostEvent | Ignored {
  const kind = z.object({ object_kind: z.string() }).safeParse(payload).data?.object_kind;
  if (kind === "merge_request") return interpret(mergeRequestHookSchema, payload, mergeRequestEvent);
  if (kind === "note") return interpret(noteHookSchema, payload, noteEvent);
  return { ignored: "It is neither a merge request event nor a comment event." };
}

function interpret<T>(schema: z.ZodType<T>, payload: unknown, read: (hook: T) => HostEvent | Ignored) {
  const result = schema.safeParse(payload);
  if (result.success) return read(result.data);
  const field = result.error.issues[0]?.path.join(".");
  return { ignored: `The payload lacks a valid ${field}. Remove the webhook's custom template.` };
}

function mergeRequestEvent(hook: z.infer<typeof mergeRequestHookSchema>): HostEvent | Ignored {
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

function updateKind(changes: ChangedFields, isPush: boolean): Trigger | "changed" | null {
  if (becameReady(changes)) return "ready";
  if (changes.target_branch) return "retargeted";
  if (isPush) return "pushed";
  if (changes.blocking_discussions_resolved || changes.merge_status?.current === "unchecked") return "changed";
  return Object.keys(changes).every((key) => AMBIGUOUS_KEYS.has(key)) ? "changed" : null;
}

/** Older servers show it only in the title. */
function becameReady({ draft, work_in_progress, title }: ChangedFields): boolean {
  const flag = draft ?? work_in_progress;
  if (flag) return flag.previous === true && flag.current === false;
  return DRAFT_TITLE.test(String(title?.previous)) && !DRAFT_TITLE.test(String(title?.current));
}

function noteEvent(hook: z.infer<typeof noteHookSchema>): HostEvent | Ignored {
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
  // Without `type`, the payload does not say whether the note is a reply. It may be.
  const mayBeReply = note.type === undefined && Boolean(note.discussion_id);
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
