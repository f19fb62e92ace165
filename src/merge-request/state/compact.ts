import { type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { isOpen } from "../../domain/lifecycle.ts";
import { folderOf } from "../../domain/paths.ts";
import type { Review } from "../../domain/result.ts";
import { truncate } from "../../text/strings.ts";
import { writeMarker } from "./marker.ts";
import { REPORT } from "./record.ts";
import type { ReportState } from "./schemas.ts";

export const MAX_STATE_LENGTH = 16_000;
const MAX_LISTED = 20;
const OVERFLOW = "There were more findings than the report can keep track of. Fix some, then comment `/review`.";

/** Each drops more detail than the one before. None of them changes the gate. */
const COMPACTIONS: ((review: Review) => Review)[] = [
  (review) => ({ ...review, coverage: { ...review.coverage, reviewed: [] } }),
  (review) => ({ ...review, findings: review.findings.map((one) => (one.thread ? withoutText(one) : one)) }),
  withShortLists,
  (review) => ({ ...review, findings: review.findings.filter(mustKeep).map((one) => withShortText(one, 400)) }),
  (review) => ({ ...review, findings: review.findings.map((one) => withShortText(one, 100)) }),
];

/** The report's marker, within its size. A marker is never cut: its state is made smaller. */
export function stateMarker(state: ReportState, secrets: readonly string[]): string {
  const { last } = state;
  if (!last) return writeMarker(REPORT, state, secrets);
  let { review } = last;
  for (const compact of COMPACTIONS) {
    review = compact(review);
    const marker = writeMarker(REPORT, { ...state, last: { ...last, review } }, secrets);
    if (marker.length <= MAX_STATE_LENGTH) return marker;
  }
  // From here on findings are dropped. One of them could block the merge, so the review becomes incomplete.
  const gaps = [...new Set([...review.gaps.slice(0, MAX_LISTED), OVERFLOW])];
  const ranked = review.findings.toSorted((a, b) => Number(isOpen(b)) - Number(isOpen(a)) || mostSeriousFirst(a, b));
  for (let kept = Math.min(ranked.length, 200); ; kept = Math.floor(kept * 0.7)) {
    const rest = kept > 0 ? { ...review, gaps, findings: ranked.slice(0, kept) } : withoutFindings(review, gaps);
    const smaller = { ...state, reviewed: null, posted: state.posted.slice(-500), voided: state.voided.slice(-200) };
    const marker = writeMarker(REPORT, { ...smaller, last: { ...last, review: rest } }, secrets);
    if (marker.length <= MAX_STATE_LENGTH) return marker;
    if (kept === 0) return writeMarker(REPORT, { ...smaller, last: null }, secrets);
  }
}

/** Its thread's marker has the text. */
function withoutText(finding: Finding): Finding {
  return { ...finding, problem: "", impact: "", suggestion: "", rule: null, replacement: null };
}

/** A closed finding with a thread is read back from that thread. */
function mustKeep(finding: Finding): boolean {
  if (!isOpen(finding)) return finding.decision !== null && !finding.fixed && !finding.thread;
  return finding.severity !== "MINOR" || finding.question !== null;
}

function withShortText(finding: Finding, length: number): Finding {
  const { problem, suggestion, question, verification, code, alsoAt } = finding;
  return {
    ...withoutText(finding),
    problem: truncate(problem, length),
    suggestion: truncate(suggestion, length),
    question: question && truncate(question, length),
    verification: { ...verification, reason: truncate(verification.reason, length) },
    code: code.join("").length > length * 4 ? [] : code,
    alsoAt: alsoAt.slice(0, 3),
  };
}

/** Past the first few, a file is known only by its top folder, which keeps the counts right and packs small. */
function withShortLists(review: Review): Review {
  const shortPath = (path: string, index: number): string =>
    index < MAX_LISTED ? truncate(path, 200) : `${folderOf(path) && `${path.split("/")[0]}/`}…`;
  const { shortened, skipped } = review.coverage;
  return {
    ...review,
    criticalPaths: review.criticalPaths.map(shortPath),
    coverage: {
      reviewed: [],
      shortened: shortened.map(shortPath),
      skipped: skipped.map((skip, index) => ({ ...skip, path: shortPath(skip.path, index) })),
    },
    warnings: review.warnings.slice(0, MAX_LISTED),
    checks: review.checks.map((hit) => ({ ...hit, spots: hit.spots.slice(0, MAX_LISTED) })),
  };
}

function withoutFindings(review: Review, gaps: string[]): Review {
  const checks = review.checks.map((hit) => ({ ...hit, spots: hit.spots.slice(0, 1) }));
  const coverage = { reviewed: [], shortened: [], skipped: [] };
  return { ...review, gaps, checks, coverage, findings: [], warnings: [], criticalPaths: [] };
}
