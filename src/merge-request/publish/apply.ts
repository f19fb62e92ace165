import type { Revision } from "../../domain/change.ts";
import type { Warning } from "../../domain/result.ts";
import { type CommentRef, failedWith, type Place, type Thread } from "../../ports/platform.ts";
import { RETRY, retryDelay } from "../../ports/retry.ts";
import { makeSafe } from "../../report/safe-text/exit.ts";
import { plain } from "../../report/safe-text/text.ts";
import { redact } from "../../secrets/redact.ts";
import { shortId } from "../../text/hash.ts";
import { truncate } from "../../text/strings.ts";
import type { MergeRequestContext } from "../context/context.ts";
import type { Services } from "../context/services.ts";
import { saveBackup } from "../state/backup.ts";
import { renamedMarker, writeMarker } from "../state/marker.ts";
import { nameOf, readRecord } from "../state/record.ts";
import type { ReportState } from "../state/schemas.ts";
import type { StatusNotes } from "./plan/status.ts";
import type { Draft, StatusWrite, ThreadWrite, UpdateWrite, Write } from "./plan/writes.ts";

const PENDING_STATUS = "status:pending";
const LAST_STATUS = "status:last";
const MAX_STATUS_LENGTH = 200;

/** Makes writes side by side, and adds them to `context.view`. Returns a warning for each thread or status that was refused. */
export async function applyWrites(context: MergeRequestContext, writes: Write[]): Promise<Warning[]> {
  return (await settleAll(writes.map((write) => applyWrite(context, write)))).flatMap((warning) => warning ?? []);
}

/** Like `Promise.all`, but it waits for all before it throws, so that no write is in flight when a job is retried. */
export async function settleAll<Value>(writes: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(writes);
  return Promise.all(writes);
}

export function readStatusNotes({ notes }: Services): StatusNotes {
  const pending = notes.get(PENDING_STATUS) as Revision | null | undefined;
  return { pending: pending ?? null, last: notes.get(LAST_STATUS) as StatusNotes["last"] };
}

async function applyWrite(context: MergeRequestContext, write: Write): Promise<Warning | undefined> {
  if (write.kind === "thread") return openThread(context, write);
  if (write.kind === "status") return setStatus(context, write);
  if (write.kind === "comment") await ensurePosted(context, write.draft, write.place);
  else if (write.kind === "finding-update") await postUpdate(context, write);
  else if (write.kind === "resolve") await setResolved(context, write.thread, write.resolved);
  else if (write.kind === "report") await writeReport(context, write.draft, write.state);
  else if (write.kind === "verdict-note") await postVerdictNote(context, write.draft);
  else if (write.kind === "remove-duplicate") await removeDuplicate(context, write.comment, write.isThread);
  else await ensureText(context, write.draft);
  return undefined;
}

/** Writes the report, then the two copies of its state that outlive it if it is deleted. */
async function writeReport(context: MergeRequestContext, draft: Required<Draft>, state: ReportState): Promise<void> {
  const { services, view, mergeRequest } = context;
  await forgetUndoneDismissals(context, state);
  await ensureText(context, draft);
  view.record.state = state;
  const isProgress = state.gist === "";
  if (isProgress || context.isDryRun) return;
  saveBackup(services.notes, draft.firstLine);
  const note = view.record.verdictNote;
  if (!note) return;
  const marker = { kind: "verdict" as const, key: note.key };
  const comment = view.record.comments.get(nameOf(marker));
  const body = bodyOf(context, { marker, firstLine: renamedMarker(draft.firstLine, marker), text: note.text });
  if (comment?.editable) await unlessRefused(context, "state not copied", () => mergeRequest.edit(comment, body));
}

/** Reopening a thread takes its dismissal back, so later verifiers must not be shown it. */
async function forgetUndoneDismissals(
  { services, view, isDryRun }: MergeRequestContext,
  { voided }: ReportState,
): Promise<void> {
  const { updates, state } = view.record;
  for (const [id, { key, decision }] of updates) {
    const isNewlyUndone = voided.includes(key) && !state.voided.includes(key);
    if (isNewlyUndone && decision?.kind === "dismissed" && !isDryRun)
      await services.history(view.description.project).forget(id);
  }
}

/** It is posted without the state, which would fill the top of the mail. */
async function postVerdictNote(context: MergeRequestContext, draft: Draft): Promise<void> {
  await unlessRefused(context, "verdict not announced", async () => {
    await ensurePosted(context, draft, { kind: "comment" });
    context.view.record.verdictNote = { key: draft.marker.key, text: draft.text };
  });
}

/** It is emptied and resolved first, so that it misleads nobody if the host does not let it be deleted. */
function removeDuplicate(context: MergeRequestContext, comment: CommentRef, isThread: boolean): Promise<void> {
  const { mergeRequest } = context;
  const marker = { kind: "note" as const, key: `duplicate-${shortId(`${comment.threadId}/${comment.commentId}`)}` };
  return unlessRefused(context, "duplicate not removed", async () => {
    await mergeRequest.edit(comment, bodyOf(context, { marker, text: "This was posted twice. See the other one." }));
    if (isThread) await mergeRequest.setResolved(comment.threadId, true);
    await mergeRequest.remove?.(comment);
  });
}

/** For a write that nothing depends on. */
async function unlessRefused(context: MergeRequestContext, message: string, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found")) throw error;
    context.services.log(message, { reason: error.message });
  }
}

async function openThread(context: MergeRequestContext, write: ThreadWrite): Promise<Warning | undefined> {
  const { draft, place, finding, quiet } = write;
  try {
    const ref = await ensurePosted(context, draft, place);
    const thread = { id: ref.threadId, resolved: false, resolvedBy: null, comments: [] };
    context.view.record.findingThreads.set(finding.id, { thread, ref, finding, quiet });
    return undefined;
  } catch (error) {
    if (!failedWith(error, "refused", "not-found", "forbidden", "uncertain")) throw error;
    return {
      file: finding.path,
      message: `A thread was not accepted, so its finding is here in full. ${error.message}`,
    };
  }
}

/** The thread's state is set first. An update that says `closed` in an open thread would read as undone by a person. */
async function postUpdate(context: MergeRequestContext, write: UpdateWrite): Promise<void> {
  const { key, text, place, threadState } = write;
  if (threadState) await setResolved(context, threadState.thread, threadState.resolve);
  const update = { ...write.update, closed: Boolean(threadState?.resolve && threadState.thread.resolved) };
  const marker = { kind: "note" as const, key };
  const firstLine = writeMarker(marker, update, context.services.deployment.secrets);
  await ensurePosted(context, { marker, firstLine, text }, place);
  context.view.record.updates.set(update.finding, { ...update, key });
}

/** If the host refuses, the thread is left to people. The finding's status does not depend on it. */
async function setResolved(context: MergeRequestContext, thread: Thread, resolved: boolean): Promise<void> {
  if (thread.resolved === resolved) return;
  await unlessRefused(context, "thread state not set", async () => {
    await context.mergeRequest.setResolved(thread.id, resolved);
    thread.resolved = resolved;
  });
}

/** If the host refuses, the review is published all the same, and the next event tries again. */
async function setStatus(
  { services, mergeRequest }: MergeRequestContext,
  write: StatusWrite,
): Promise<Warning | undefined> {
  const { notes, deployment, log } = services;
  const { revision, status, fingerprint } = write;
  const text = redact(plain(status.description), deployment.secrets).replace(/\s+/g, " ");
  // Noted before the write, so that a later job ends the pending status even if this one crashes.
  if (status.state === "pending") notes.set(PENDING_STATUS, revision);
  notes.set(LAST_STATUS, null);
  try {
    await mergeRequest.setStatus(revision, { ...status, description: truncate(text, MAX_STATUS_LENGTH) });
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found", "unauthorized")) throw error;
    log("status not set", { reason: error.message });
    return { file: null, message: `The status could not be set. ${error.message}` };
  }
  notes.set(LAST_STATUS, fingerprint);
  if (status.state !== "pending") notes.set(PENDING_STATUS, null);
  return undefined;
}

async function ensurePosted(context: MergeRequestContext, draft: Draft, place: Place): Promise<CommentRef> {
  return context.view.record.comments.get(nameOf(draft.marker)) ?? post(context, draft, place);
}

/** Edits the plain comment with this marker, or posts it if it is missing, deleted or a former account's. */
async function ensureText(context: MergeRequestContext, draft: Draft): Promise<void> {
  const existing = context.view.record.comments.get(nameOf(draft.marker));
  try {
    if (existing?.editable) return await context.mergeRequest.edit(existing, bodyOf(context, draft));
  } catch (error) {
    if (!failedWith(error, "not-found")) throw error;
  }
  await post(context, draft, { kind: "comment" });
}

/** After a write whose outcome is unknown, it looks for the comment before it tries again. */
async function post(context: MergeRequestContext, draft: Draft, place: Place): Promise<CommentRef> {
  const { mergeRequest, services } = context;
  const name = nameOf(draft.marker);
  for (let failures = 1; ; failures++) {
    const saved = await mergeRequest.post(bodyOf(context, draft), place).catch(async (error) => {
      if (!failedWith(error, "uncertain")) throw error;
      await services.network.sleep(RETRY.uncertainWrite.waitsMs[0] ?? 0);
      const found = readRecord(await mergeRequest.conversation(), []).comments.get(name);
      if (!found && retryDelay(RETRY.uncertainWrite, failures) === null) throw error;
      return found;
    });
    if (!saved) continue;
    context.view.record.comments.set(name, { ...saved, editable: true });
    return saved;
  }
}

/** Every comment passes through here, so all posted text is made safe in one place. */
function bodyOf({ services }: MergeRequestContext, { marker, firstLine, text }: Draft): string {
  return makeSafe(`${firstLine ?? writeMarker(marker)}\n\n${text}`, services.deployment.secrets);
}
