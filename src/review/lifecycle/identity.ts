import { type Finding, isMoreSevere, isOpen, overlaps, sharesCategory } from "../finding.ts";
import { shortId } from "../short-id.ts";
import { squeeze } from "../triage/locate.ts";
import { absorb } from "../triage/merge.ts";

const ALIKE = 0.5;

/** Pairs each new finding that plainly repeats an earlier one with it, best matches first. Wording may differ. */
export function matchEarlier(fresh: Finding[], earlier: Finding[]): Map<Finding, Finding> {
  const candidates = earlier.flatMap((known) =>
    fresh.flatMap((finding) => {
      const score = finding.path === known.path ? likeness(finding, known) : 0;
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

/** The earlier finding after it was reported again. It keeps its id, thread and decision. */
export async function repeated(
  known: Finding,
  finding: Finding,
  verify: (finding: Finding) => Promise<Finding>,
): Promise<Finding> {
  const { id, thread, decision } = known;
  const isDecided = decision !== null && decision.kind !== "accepted";
  if (!isDecided && changesTheCase(finding, known)) {
    const judged = await verify(finding);
    const isBack = known.fixed !== null && isOpen(judged) && judged.severity !== "MINOR";
    if (isBack || judged.verification.outcome === "confirmed") return { ...judged, id, thread, decision };
  }
  if (!isOpen(known)) return known;
  const { lines, code, replacement } = known.lines || finding.path !== known.path ? known : finding;
  const joined = { ...absorb({ ...known, lines, code, replacement }, [finding]), alsoAt: known.alsoAt };
  // Its own claim is judged, since a weaker one on the same lines could be refuted while it stands.
  return !isDecided && known.verification.outcome === "unverified" ? verify(joined) : joined;
}

/** Whether a repeat must be verified: it brings back what was fixed or refuted, or claims worse than is known. */
function changesTheCase(finding: Finding, known: Finding): boolean {
  const { outcome } = known.verification;
  // What refuted it, such as a guard elsewhere, may have gone since.
  if (known.fixed !== null || (outcome === "refuted" && known.seenAt !== finding.seenAt)) return true;
  return outcome !== "mitigated" && isMoreSevere(finding, known);
}

/** An id comes from the code and not the wording, so that it is the same if the finding is ever made anew. */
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

function likeness(finding: Finding, known: Finding): number {
  if (known.lines && finding.lines && !overlaps(finding, known)) return 0;
  const wording = similarity(finding.title, known.title);
  const isSameKind = sharesCategory(finding, known);
  if (overlaps(finding, known)) return isSameKind || wording >= ALIKE ? 2 + Number(isSameKind) + wording : 0;
  // Its code was rewritten, and a verifier found the fault still there.
  const outlivedItsCode = known.path !== null && known.code.length === 0 && isOpen(known);
  return isSameKind && (wording >= ALIKE || (outlivedItsCode && wording > 0)) ? wording : 0;
}

function similarity(a: string, b: string): number {
  const [first, second] = [a, b].map((text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu)));
  const common = [...(first ?? [])].filter((word) => second?.has(word)).length;
  return a === b ? 1 : common / Math.max(first?.size ?? 0, second?.size ?? 0, 1);
}
