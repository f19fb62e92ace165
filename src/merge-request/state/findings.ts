import { type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { decisionBy } from "../../domain/lifecycle.ts";
import type { Description, HostTraits } from "../../ports/platform.ts";
import type { MergeRequestRecord } from "./record.ts";
import type { FindingUpdate } from "./schemas.ts";

export interface MergeRequestView {
  record: MergeRequestRecord;
  description: Description;
  traits: HostTraits;
}

/** Every finding that the merge request knows of, as it stands now. A thread brings back what the state has lost. */
export function knownFindings(view: MergeRequestView): Finding[] {
  const { record } = view;
  const stored = (record.state.last?.review.findings ?? []).map((finding) => {
    const { problem, impact, suggestion, rule } =
      (!finding.problem && record.findingThreads.get(finding.id)?.finding) || finding;
    return { ...finding, problem, impact, suggestion, rule };
  });
  const ids = new Set(stored.map(({ id }) => id));
  const recovered = [...record.findingThreads].flatMap(([id, { finding }]) =>
    finding && !ids.has(id) ? [finding] : [],
  );
  return [...stored, ...recovered].map((finding) => standing(asRuled(finding, record), view)).sort(mostSeriousFirst);
}

function asRuled(finding: Finding, record: MergeRequestRecord): Finding {
  const { fixed, refuted } = rulingOn(finding.id, record) ?? {};
  return { ...finding, ...(fixed && { fixed }), ...(refuted && { verification: { outcome: "refuted", ...refuted } }) };
}

/** The finding with its thread, and with what people have decided about it by now. */
export function standing(finding: Finding, { record, description, traits }: MergeRequestView): Finding {
  const home = record.findingThreads.get(finding.id);
  const [latest, update] = [record.updates.get(finding.id), rulingOn(finding.id, record)];
  const wasReopened = !update && finding.fixed !== null && latest?.fixed?.head === finding.fixed.head;
  const isContested = !update && Boolean(latest?.refuted) && finding.verification.outcome === "refuted";
  // Deleting a thread decides nothing, so what was last known of it holds.
  let decision = home || latest ? (update?.decision ?? null) : finding.decision;
  const isClosed = decision !== null && decision.kind !== "accepted" && !decision.awaitsMember;
  if (home?.thread.resolved && !home.quiet && !update?.closed && !isClosed) {
    decision = decisionBy("resolved", home.thread.resolvedBy, decision?.reason ?? "", finding, description.author);
  }
  return {
    ...finding,
    ...(wasReopened && { fixed: null, code: finding.lines ? finding.code : [] }),
    ...(isContested && { verification: { ...finding.verification, outcome: "disputed" } }),
    decision,
    thread: home ? traits.commentUrl(description.url, home.ref) : null,
  };
}

/** The latest ruling, unless a person undid it. */
export function rulingOn(id: string, record: MergeRequestRecord): FindingUpdate | undefined {
  const update = record.updates.get(id);
  const isReopened = update?.closed && record.findingThreads.get(id)?.thread.resolved === false;
  return update && !isReopened && !record.state.voided.includes(update.key) ? update : undefined;
}

/** These are kept in the state, or resolving the thread again would bring the old ruling back. */
export function voidedRulings(record: MergeRequestRecord): string[] {
  return [...record.updates].flatMap(([id, { key }]) => (rulingOn(id, record) ? [] : [key]));
}
