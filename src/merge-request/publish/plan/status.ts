import type { Settings } from "../../../config/settings.ts";
import type { Revision } from "../../../domain/change.ts";
import type { Result } from "../../../domain/result.ts";
import type { Status } from "../../../ports/platform.ts";
import { type MergeRequestView, reportUrl } from "../../state/record.ts";
import type { StatusWrite } from "./writes.ts";

export type StatusUpdate = Omit<Status, "url">;

/** What earlier jobs noted about the status, which is not read back from the host. */
export interface StatusNotes {
  /** The revision whose status was left pending. */
  pending: Revision | null;
  /** The fingerprint of the last status. Null if its write may have failed; undefined if there never was one. */
  last: string | null | undefined;
}

export function statusFor(result: Result, settings: Settings | null): StatusUpdate {
  const description = `${result.gate}: ${result.gateCauses.join(", ").replaceAll("`", "")}`;
  if (result.override) return { state: "success", description: `Gate lifted by ${result.override.by}` };
  if (result.gate === "BLOCK") return { state: "failure", description };
  if (!result.complete) return { state: "error", description };
  if (result.size.files === 0) return { state: "not-applicable", description: "No changes to review" };
  const fails = result.gate === "NEEDS DISCUSSION" && settings?.status.fail_on === "needs-discussion";
  return { state: fails ? "failure" : "success", description };
}

/** The writes, in order, that set a revision's status where statuses are on. `settings` is null if they are unreadable. */
export function planStatus(
  view: MergeRequestView,
  notes: StatusNotes,
  revision: Revision,
  update: StatusUpdate,
  settings: Settings | null,
): StatusWrite[] {
  const { pending, last } = notes;
  const fingerprint = JSON.stringify([revision, view.description.targetBranch, update]);
  const write = statusWrite(view, revision, update, fingerprint);
  if (pending && pending.head !== revision.head) {
    return [...planEndOfPending(view, notes, "A newer push took the place of this review"), write];
  }
  // Without settings, a merge request that has had a status is assumed to need the next.
  const isOn = settings?.status.enabled ?? (view.traits.statusByDefault || (!settings && last !== undefined));
  return (pending || isOn) && last !== fingerprint ? [write] : [];
}

/** Ends a pending status whose review will never finish. */
export function planEndOfPending(view: MergeRequestView, { pending }: StatusNotes, description: string): StatusWrite[] {
  return pending ? [statusWrite(view, pending, { state: "error", description }, null)] : [];
}

function statusWrite(
  view: MergeRequestView,
  revision: Revision,
  update: StatusUpdate,
  fingerprint: string | null,
): StatusWrite {
  return { kind: "status", revision, status: { ...update, url: reportUrl(view) }, fingerprint };
}
