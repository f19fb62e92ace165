import { type Decision, type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { closesFinding, decisionBy, type FindingEvent, isClosedByReview, transition } from "../../domain/lifecycle.ts";
import type { MergeRequestRecord, MergeRequestView } from "./record.ts";
import type { FindingUpdate } from "./schemas.ts";

/** Every finding that the merge request knows of, in its present state. One that the report lacks is read from its thread. */
export function knownFindings(view: MergeRequestView): Finding[] {
  const { record } = view;
  const stored = (record.state.last?.review.findings ?? []).map((finding) =>
    withThreadText(finding, record.findingThreads.get(finding.id)?.finding),
  );
  const ids = new Set(stored.map(({ id }) => id));
  const recovered = [...record.findingThreads].flatMap(([id, { finding }]) =>
    finding && !ids.has(id) ? [finding] : [],
  );
  return [...stored, ...recovered]
    .map((finding) => applyDecisions(applyUpdate(finding, record), view))
    .sort(mostSeriousFirst);
}

/** The finding with its thread's address, after what people have done: decided, resolved or reopened. */
export function applyDecisions(finding: Finding, view: MergeRequestView): Finding {
  const { record, description, traits } = view;
  const posted = record.findingThreads.get(finding.id);
  const current = reopenings(finding, record).reduce(transition, finding);
  const thread = posted ? traits.commentUrl(description.url, posted.ref) : null;
  const objection = record.objections.get(finding.id);
  const contested = objection && { by: objection.by, reason: objection.reason };
  return transition({ ...current, thread, contested }, { kind: "decided", decision: decisionOn(current, view) });
}

/** The bot's latest update on a finding, unless a person undid it by reopening the thread. */
export function activeUpdate(id: string, record: MergeRequestRecord): FindingUpdate | undefined {
  const update = record.updates.get(id);
  const isReopened = update?.closed && record.findingThreads.get(id)?.thread.resolved === false;
  return update && !isReopened && !record.state.voided.includes(update.key) ? update : undefined;
}

/** The keys of the updates that people undid. They are stored, or resolving the thread again would restore the update. */
export function undoneUpdates(record: MergeRequestRecord): string[] {
  return [...record.updates].flatMap(([id, { key }]) => (activeUpdate(id, record) ? [] : [key]));
}

/** The report's marker leaves out text that the thread's marker has. */
function withThreadText(stored: Finding, posted: Finding | null | undefined): Finding {
  if (!posted) return stored;
  // A fixed finding is recognised by its code if it comes back.
  const code = stored.fixed && stored.code.length === 0 ? posted.code : stored.code;
  if (stored.problem) return { ...stored, code };
  const { problem, impact, suggestion } = posted;
  const text = stored.rule?.text || (stored.rule?.id === posted.rule?.id && posted.rule?.text) || "";
  return { ...stored, code, problem, impact, suggestion, rule: stored.rule ? { ...stored.rule, text } : posted.rule };
}

/** The thread may say "fixed" or "withdrawn" before the report does, if a job stopped between the two writes. */
function applyUpdate(finding: Finding, record: MergeRequestRecord): Finding {
  // Once a thread's first comment is deleted it gets no more updates, so its last one may be out of date.
  if (!record.findingThreads.has(finding.id)) return finding;
  const { fixed, refuted } = activeUpdate(finding.id, record) ?? {};
  const next = fixed ? transition(finding, { kind: "fixed", ...fixed }) : finding;
  return refuted ? transition(next, { kind: "withdrawn", ...refuted }) : next;
}

function reopenings({ id, fixed, verification }: Finding, record: MergeRequestRecord): FindingEvent[] {
  const undone = activeUpdate(id, record) ? undefined : record.updates.get(id);
  const events: FindingEvent[] = [];
  if (fixed && undone?.fixed?.head === fixed.head) events.push({ kind: "reopened", closedAs: "fixed" });
  if (undone?.refuted && verification.outcome === "refuted") events.push({ kind: "reopened", closedAs: "withdrawn" });
  return events;
}

function decisionOn(finding: Finding, { record, description }: MergeRequestView): Decision | null {
  const posted = record.findingThreads.get(finding.id);
  const update = activeUpdate(finding.id, record);
  // Deleting a thread decides nothing, so the stored decision is kept.
  const given = posted || record.updates.has(finding.id) ? (update?.decision ?? null) : finding.decision;
  // The finding may have become the breach of a blocking rule since its author closed it.
  const decision =
    given && closesFinding(given) ? decisionBy(given.kind, given.by, given.reason, finding, description.author) : given;
  // The reply that says that the bot resolved the thread may have been deleted.
  const isResolvedByBot = posted?.quiet || update?.closed || isClosedByReview(finding);
  const isResolvedByPerson = posted?.thread.resolved && !posted.thread.resolvedByPush && !isResolvedByBot;
  if (!isResolvedByPerson || (decision && closesFinding(decision))) return decision;
  return decisionBy("resolved", posted.thread.resolvedBy, decision?.reason ?? "", finding, description.author);
}
