import { failedWith, type Place } from "../../platform.ts";
import { shortCommit } from "../../report/links.ts";
import { prose } from "../../report/text.ts";
import type { Finding } from "../../review/finding.ts";
import type { Ruling } from "../record/formats.ts";
import { writeMarker } from "../record/marker.ts";
import { nameOf } from "../record/record.ts";
import { rulingOn } from "../record/standing.ts";
import type { Visit } from "../visit.ts";
import { ensurePosted } from "./comments.ts";

export interface Pronouncement extends Pick<Ruling, "finding" | "decision" | "fixed" | "refuted"> {
  /** Names the note. */
  key: string;
  text: string;
  /** Whether the finding's thread is to be resolved. */
  closes: boolean;
}

/**
 * Records a ruling in the finding's thread, or at `elsewhere` if it has none. The thread's state is set first, since
 * a ruling that claims to have closed an open thread reads as undone.
 */
export async function pronounce(
  visit: Visit,
  said: Pronouncement,
  elsewhere: Place = { kind: "comment" },
): Promise<void> {
  const { record, services } = visit;
  const { key, text, closes, ...content } = said;
  const marker = { kind: "note" as const, key };
  if (record.comments.has(nameOf(marker))) return;
  const home = record.findingThreads.get(said.finding);
  if (home && (closes || !home.quiet)) await setResolved(visit, home.thread, closes);
  const serial = nextSerial(visit, said.finding);
  const ruling: Ruling = { ...content, serial, closed: closes && home?.thread.resolved === true };
  const firstLine = writeMarker(marker, ruling, services.deployment.secrets);
  await ensurePosted(
    visit,
    { marker, firstLine, text },
    home ? { kind: "reply", threadId: home.thread.id } : elsewhere,
  );
  record.rulings.set(said.finding, { ...ruling, key });
}

/** Says in a finding's thread what a review has changed: that it is fixed, was wrong, or is back. */
export async function settle(visit: Visit, { id, fixed, verification }: Finding, head: string): Promise<void> {
  if (!visit.record.findingThreads.has(id)) return;
  const refuted = !fixed && verification.outcome === "refuted" ? { reason: verification.reason } : null;
  const earlier = rulingOn(id, visit.record);
  if (Boolean(fixed) === Boolean(earlier?.fixed) && Boolean(refuted) === Boolean(earlier?.refuted)) return;
  const closing =
    (fixed && `✅ Fixed in ${shortCommit(fixed.head)}.\n\n${prose(fixed.reason, 2000)}`) ??
    (refuted && `Withdrawn: a verifier found it wrong.\n\n${prose(refuted.reason, 2000)}`);
  const text = closing ?? `This is back in ${shortCommit(head)}. The report says where.`;
  // Not named for the head, since a force push can bring the same head twice.
  const key = `ruling-${id}-${nextSerial(visit, id)}`;
  await pronounce(visit, { key, finding: id, decision: null, fixed, refuted, closes: closing !== null, text });
}

function nextSerial({ record }: Visit, id: string): number {
  return (record.rulings.get(id)?.serial ?? 0) + 1;
}

/** A host that will not allow it leaves the thread to people, and the ruling stands all the same. */
export async function setResolved(
  visit: Visit,
  thread: { id: string; resolved: boolean },
  resolved: boolean,
): Promise<void> {
  if (thread.resolved === resolved) return;
  try {
    await visit.mergeRequest.setResolved(thread.id, resolved);
    thread.resolved = resolved;
  } catch (error) {
    if (!failedWith(error, "refused", "forbidden", "not-found")) throw error;
    visit.services.log("thread state not set", { reason: error.message });
  }
}
