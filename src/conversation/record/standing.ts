import type { Description, HostTraits, Person } from "../../platform.ts";
import { type Decision, type Finding, mostSeriousFirst } from "../../review/finding.ts";
import type { Ruling } from "./formats.ts";
import type { MergeRequestRecord } from "./record.ts";

export interface Scene {
  record: MergeRequestRecord;
  description: Description;
  traits: HostTraits;
}

/** Every finding that the merge request knows of, as it stands now. A thread brings back what the state has lost. */
export function knownFindings(scene: Scene): Finding[] {
  const { record } = scene;
  const stored = (record.state.last?.review.findings ?? []).map((finding) => {
    const { problem, impact, suggestion, rule } =
      (!finding.problem && record.findingThreads.get(finding.id)?.finding) || finding;
    return { ...finding, problem, impact, suggestion, rule };
  });
  const ids = new Set(stored.map(({ id }) => id));
  const recovered = [...record.findingThreads].flatMap(([id, { finding }]) =>
    finding && !ids.has(id) ? [finding] : [],
  );
  return [...stored, ...recovered].map((finding) => standing(asRuled(finding, record), scene)).sort(mostSeriousFirst);
}

function asRuled(finding: Finding, record: MergeRequestRecord): Finding {
  const { fixed, refuted } = rulingOn(finding.id, record) ?? {};
  return { ...finding, ...(fixed && { fixed }), ...(refuted && { verification: { outcome: "refuted", ...refuted } }) };
}

/** The finding with its thread, and with what people have decided about it by now. */
export function standing(finding: Finding, { record, description, traits }: Scene): Finding {
  const home = record.findingThreads.get(finding.id);
  const [latest, ruling] = [record.rulings.get(finding.id), rulingOn(finding.id, record)];
  const wasReopened = !ruling && finding.fixed !== null && latest?.fixed?.head === finding.fixed.head;
  const isContested = !ruling && Boolean(latest?.refuted) && finding.verification.outcome === "refuted";
  // Deleting a thread decides nothing, so what was last known of it holds.
  let decision = home || latest ? (ruling?.decision ?? null) : finding.decision;
  const isClosed = decision !== null && decision.kind !== "accepted" && !decision.awaitsMember;
  if (home?.thread.resolved && !home.quiet && !ruling?.closed && !isClosed) {
    decision = decisionBy("resolved", home.thread.resolvedBy, decision?.reason ?? "", finding, description);
  }
  return {
    ...finding,
    ...(wasReopened && { fixed: null, code: finding.lines ? finding.code : [] }),
    ...(isContested && { verification: { ...finding.verification, outcome: "disputed" } }),
    decision,
    thread: home ? traits.commentUrl(description.url, home.ref) : null,
  };
}

/** An author cannot close a CRITICAL alone, and someone whom the host does not name may be the author. */
export function decisionBy(
  kind: Decision["kind"],
  by: Person | null,
  reason: string,
  { severity }: Finding,
  { author }: Description,
): Decision {
  const awaitsMember = kind !== "accepted" && severity === "CRITICAL" && (by === null || isSamePerson(by, author));
  return { kind, by, reason, awaitsMember };
}

export function isSamePerson(a: Person, b: Person): boolean {
  return a.id.toLowerCase() === b.id.toLowerCase();
}

/** The latest ruling, unless a person undid it. */
export function rulingOn(id: string, record: MergeRequestRecord): Ruling | undefined {
  const ruling = record.rulings.get(id);
  const isReopened = ruling?.closed && record.findingThreads.get(id)?.thread.resolved === false;
  return ruling && !isReopened && !record.state.voided.includes(ruling.key) ? ruling : undefined;
}

/** These are kept in the state, or resolving the thread again would bring the old ruling back. */
export function voidedRulings(record: MergeRequestRecord): string[] {
  return [...record.rulings].flatMap(([id, { key }]) => (rulingOn(id, record) ? [] : [key]));
}
