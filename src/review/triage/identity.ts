import { type Finding, overlaps, sharesCategory } from "../../domain/finding.ts";
import { awaitsVerifier, isOpen, mustVerifyRepeat, transition } from "../../domain/lifecycle.ts";
import { shortId } from "../../text/hash.ts";
import { squeeze } from "../../text/strings.ts";
import { citeDifferentRules } from "./merge.ts";

const ALIKE = 0.5;

/** Pairs each new finding that plainly repeats an earlier one with it, best matches first. Wording may differ. */
export function matchEarlier(fresh: Finding[], earlier: Finding[]): Map<Finding, Finding> {
  const candidates = earlier.flatMap((known) =>
    fresh.flatMap((finding) => {
      const score = finding.path === known.path && !citeDifferentRules(finding, known) ? matchScore(finding, known) : 0;
      return score > 0 ? [{ finding, known, score }] : [];
    }),
  );
  const matches = new Map<Finding, Finding>();
  const taken = new Set<Finding>();
  for (const { finding, known } of candidates.sort((a, b) => b.score - a.score)) {
    if (matches.has(finding) || taken.has(known)) continue;
    matches.set(finding, known);
    taken.add(known);
  }
  return matches;
}

/** Applies a repeated report to the earlier finding, and verifies either one where needed. */
export async function applyRepeat(
  known: Finding,
  report: Finding,
  verify: (finding: Finding) => Promise<Finding>,
): Promise<Finding> {
  const judged = mustVerifyRepeat(known, report) ? await verify(report) : report;
  const next = transition(known, { kind: "reported-again", report: judged });
  // The known claim is verified, not the repeat: a weaker claim on the same lines could be refuted while this one holds.
  return awaitsVerifier(known) && awaitsVerifier(next) ? verify(next) : next;
}

/** An id comes from the code and not the wording, so that a finding gets the same id if its state is ever lost. */
export function withIds(findings: Finding[], taken: Iterable<string>): Finding[] {
  const used = new Set(taken);
  return findings.map((finding) => {
    const { path, code, title, categories } = finding;
    const subject = JSON.stringify([path, squeeze(code.join("")) || title, categories[0]]);
    let id = shortId(subject);
    for (let attempt = 2; used.has(id); attempt++) id = shortId(subject + attempt);
    used.add(id);
    return { ...finding, id };
  });
}

function matchScore(finding: Finding, known: Finding): number {
  if (known.lines && finding.lines && !overlaps(finding, known)) return 0;
  const wording = similarity(finding.title, known.title);
  const isSameKind = sharesCategory(finding, known);
  if (overlaps(finding, known)) return isSameKind || wording >= ALIKE ? 2 + Number(isSameKind) + wording : 0;
  // Its code was rewritten, and a verifier found the fault still there.
  const wasRewritten = known.path !== null && known.code.length === 0 && isOpen(known);
  return isSameKind && (wording >= ALIKE || (wasRewritten && wording > 0)) ? wording : 0;
}

function similarity(a: string, b: string): number {
  const [first, second] = [a, b].map((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu)));
  const common = [...(first ?? [])].filter((word) => second?.has(word)).length;
  return a === b ? 1 : common / Math.max(first?.size ?? 0, second?.size ?? 0, 1);
}
