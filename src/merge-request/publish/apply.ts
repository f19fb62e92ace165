import type { Revision } from "../../domain/change.ts";
import type { Warning } from "../../domain/result.ts";
import { type CommentRef, failedWith, type Place, type Thread } from "../../ports/platform.ts";
import { RETRY, retryDelay } from "../../ports/retry.ts";
import { makeSafe } from "../../report/safe-text/exit.ts";
import { plain } from "../../report/safe-text/text.ts";
import { redact } from "../../secrets/redact.ts";
import { truncate } from "../../text/strings.ts";
import type { MergeRequestContext } from "../context/context.ts";
import type { Services } from "../context/services.ts";
import { writeMarker } from "../state/marker.ts";
import { nameOf, readRecord } from "../state/record.ts";
import type { StatusNotes } from "./plan/status.ts";
import type { Draft, StatusWrite, ThreadWrite, UpdateWrite, Write } from "./plan/writes.ts";

const PENDING_STATUS = "status:pending";
const LAST_STATUS = "status:last";
const MAX_STATUS_LENGTH = 200;

/** Makes writes side by side, and adds them to `context.view`. Returns a warning for each thread that was refused. */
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
  if (write.kind === "comment") await ensurePosted(context, write.draft, write.place);
  else if (write.kind === "finding-update") await postUpdate(context, write);
  else if (write.kind === "resolve") await setResolved(context, write.thread, true);
  else if (write.kind === "status") await setStatus(context, write);
  else await ensureText(context, write.draft);
  if (write.kind === "report") context.view.record.state = write.state;
  return undefined;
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
  try {
    await context.mergeRequest.setResolved(thread.id, resolved);
    thread.resolved = resolved;
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found")) throw error;
    context.services.log("thread state not set", { reason: error.message });
  }
}

/** If the host refuses, the review is published all the same, and the next event tries again. */
async function setStatus({ services, mergeRequest }: MergeRequestContext, write: StatusWrite): Promise<void> {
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
    return log("status not set", { reason: error.message });
  }
  notes.set(LAST_STATUS, fingerprint);
  if (status.state !== "pending") notes.set(PENDING_STATUS, null);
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
