import type { Settings } from "../../../config/settings.ts";
import type { Revision } from "../../../domain/change.ts";
import type { Result } from "../../../domain/result.ts";
import { failedWith, type Status } from "../../../ports/platform.ts";
import { plain } from "../../../report/safe-text/text.ts";
import { redact } from "../../../secrets/redact.ts";
import { truncate } from "../../../text/strings.ts";
import type { Visit } from "../../context/context.ts";
import { nameOf, REPORT } from "../../state/record.ts";

const PENDING = "status:pending";
const LAST = "status:last";

export type StatusUpdate = Omit<Status, "url">;

export function signalOf(result: Result, settings: Settings | null): StatusUpdate {
  const description = `${result.gate}: ${result.gateCauses.join(", ").replaceAll("`", "")}`;
  if (result.override) return { state: "success", description: `Gate lifted by ${result.override.by}` };
  if (result.gate === "BLOCK") return { state: "failure", description };
  if (!result.complete) return { state: "error", description };
  if (result.size.files === 0) return { state: "not-applicable", description: "No changes to review" };
  const fails = result.gate === "NEEDS DISCUSSION" && settings?.status.fail_on === "needs-discussion";
  return { state: fails ? "failure" : "success", description };
}

/** Sets the status on the visit's revision, where statuses are on. `settings` is null when they could not be read. */
export async function showStatus(visit: Visit, signal: StatusUpdate, settings: Settings | null): Promise<void> {
  const { notes } = visit.services;
  const { revision } = visit;
  const pending = notes.get(PENDING) as Revision | null | undefined;
  if (pending && pending.head !== revision.head)
    await abandonStatus(visit, "A newer push took the place of this review");
  // Without settings, a merge request that has had a status is owed the next.
  const isOn =
    settings?.status.enabled ?? (visit.traits.statusByDefault || (!settings && notes.get(LAST) !== undefined));
  const summary = JSON.stringify([revision, visit.description.targetBranch, signal]);
  if ((!pending && !isOn) || notes.get(LAST) === summary) return;
  // Noted before the write, so that whatever happens next, some job ends it.
  if (signal.state === "pending") notes.set(PENDING, revision);
  notes.set(LAST, null);
  if (!(await write(visit, revision, signal))) return;
  notes.set(LAST, summary);
  if (signal.state !== "pending") notes.set(PENDING, null);
}

/** Ends a pending status whose review will never finish. */
export async function abandonStatus(visit: Visit, description: string): Promise<void> {
  const { notes } = visit.services;
  const pending = notes.get(PENDING) as Revision | null | undefined;
  if (!pending) return;
  notes.set(LAST, null);
  if (await write(visit, pending, { state: "error", description })) notes.set(PENDING, null);
}

/** False if the host would not take it. The review stands, and the next event tries again. */
async function write(visit: Visit, revision: Revision, { state, description }: StatusUpdate): Promise<boolean> {
  const { url } = visit.description;
  const report = visit.record.comments.get(nameOf(REPORT));
  const text = truncate(redact(plain(description), visit.services.deployment.secrets).replace(/\s+/g, " "), 200);
  try {
    const target = report ? visit.traits.commentUrl(url, report) : url;
    await visit.mergeRequest.setStatus(revision, { state, description: text, url: target });
    return true;
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found", "unauthorized")) throw error;
    visit.services.log("status not set", { reason: error.message });
    return false;
  }
}
