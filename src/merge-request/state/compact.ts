import { type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { isOpen } from "../../domain/lifecycle.ts";
import { folderOf } from "../../domain/paths.ts";
import type { Review, RuleResult } from "../../domain/result.ts";
import { truncate } from "../../text/strings.ts";
import { packMarker, redactData } from "./marker.ts";
import { REPORT } from "./record.ts";
import type { LeftOut, ReportState } from "./schemas.ts";

export const MAX_STATE_LENGTH = 16_000;
const MAX_LISTED = 20;
/** More than this never fit, so packing them is not tried. */
const MAX_FINDINGS = 1000;
const MAX_CODE = 400;
const OVERFLOW = "There were more findings than the report can keep track of. Fix some, then comment `/review`.";

type Compaction = (review: Review) => Review;

const eachFinding =
  (change: (finding: Finding) => Finding): Compaction =>
  (review) => ({ ...review, findings: review.findings.map(change) });

const onlyFindings =
  (isKept: (finding: Finding) => boolean): Compaction =>
  (review) => ({ ...review, findings: review.findings.filter(isKept) });

const eachRule =
  (change: (rule: RuleResult) => RuleResult | []): Compaction =>
  (review) => ({ ...review, rules: review.rules?.flatMap(change) });

/** These drop only what the report does not show, or what a thread's marker has. */
const LOSSLESS: Compaction[] = [
  (review) => ({ ...review, coverage: { ...review.coverage, reviewed: [] } }),
  eachFinding((one) => (one.thread ? withoutText(one) : one)),
];

/** Each drops more detail than the one before. None of them changes the gate. */
const LOSSY: Compaction[] = [
  eachRule((rule) => ({ ...rule, text: truncate(rule.text, 80) })),
  withShortLists,
  eachFinding((one) => (isOpen(one) && one.severity !== "MINOR" ? one : withShortText(one, 150))),
  eachRule((rule) => ({ ...rule, text: "" })),
  eachFinding((one) => withShortText(one, 400)),
  eachFinding((one) => withShortText(one, 100)),
  (review) => ({ ...review, finished: undefined, walkthrough: [], attention: [], strengths: [], mentoring: null }),
  onlyFindings((one) => (isOpen(one) ? one.severity !== "MINOR" || decidesGate(one) : mayComeBack(one))),
  eachRule((rule) => ({ ...rule, line: null, url: undefined })),
  // A closed finding with a thread is read back from that thread.
  onlyFindings((one) => isOpen(one) || !one.thread),
  eachFinding((one) => (one.code.join("").length > MAX_CODE ? { ...one, code: [] } : one)),
  eachRule((rule) => (rule.blocking ? rule : notChecked(rule))),
  eachRule((rule) => (rule.blocking ? rule : [])),
];

/** The report's marker, within its size. A marker is never cut: its state is made smaller. */
export function stateMarker(given: ReportState, secrets: readonly string[]): string {
  const state = redactData(given, secrets);
  const { last } = state;
  if (!last) return packMarker(REPORT, state);
  const markerOf = (rest: ReportState, review: Review, isLossy: boolean): string => {
    const leftOut = isLossy ? leftOutOf(last.review, review, last.leftOut) : last.leftOut;
    return packMarker(REPORT, { ...rest, last: { ...last, review, leftOut } });
  };
  let { review } = last;
  for (const compact of [...LOSSLESS, ...LOSSY]) {
    review = compact(review);
    if (review.findings.length > MAX_FINDINGS) continue;
    const marker = markerOf(state, review, LOSSY.includes(compact));
    if (marker.length <= MAX_STATE_LENGTH) return marker;
  }
  // From here on findings are dropped. One of them could block the merge, so the review becomes incomplete.
  const gaps = [...new Set([...review.gaps.slice(0, MAX_LISTED), OVERFLOW])];
  const ranked = review.findings.toSorted(mostNeededFirst);
  const smaller = { ...state, reviewed: null, posted: state.posted.slice(-500), voided: state.voided.slice(-200) };
  for (let kept = 200; ; kept = Math.floor(kept * 0.7)) {
    const some = { ...review, gaps, findings: ranked.slice(0, kept), rules: review.rules?.slice(0, kept) };
    const marker = markerOf(smaller, kept > 0 ? some : withoutLists(some), true);
    if (marker.length <= MAX_STATE_LENGTH) return marker;
    if (kept === 0) return packMarker(REPORT, { ...smaller, last: null });
  }
}

function notChecked(rule: RuleResult): RuleResult {
  return { ...rule, fingerprint: "", answer: "not-checked", result: "not-checked" };
}

function leftOutOf(whole: Review, kept: Review, before: LeftOut | undefined): LeftOut {
  const minor = ({ findings }: Review): number =>
    findings.filter((one) => isOpen(one) && one.severity === "MINOR").length;
  return {
    ...before,
    minor: (before?.minor ?? 0) + minor(whole) - minor(kept),
    rules: (before?.rules ?? 0) + (whole.rules?.length ?? 0) - (kept.rules?.length ?? 0),
    details: true,
  };
}

function decidesGate({ question, rule }: Finding): boolean {
  return question !== null || rule !== null;
}

/** A person's decision keeps it from being raised again, and a fixed one is looked for in later pushes. */
function mayComeBack({ decision, fixed, severity }: Finding): boolean {
  return fixed ? severity !== "MINOR" : decision !== null;
}

function mostNeededFirst(a: Finding, b: Finding): number {
  const rank = (one: Finding): number => (isOpen(one) ? 1 + Number(one.rule?.blocking === true) : 0);
  return rank(b) - rank(a) || mostSeriousFirst(a, b);
}

/** The rule's id and `blocking` stay, because they decide the gate. */
function withoutText(finding: Finding): Finding {
  const rule = finding.rule && { ...finding.rule, text: "", paths: [] };
  return { ...finding, problem: "", impact: "", suggestion: "", rule, replacement: null, contested: undefined };
}

function withShortText(finding: Finding, length: number): Finding {
  const { problem, suggestion, question, verification, alsoAt, fixed } = finding;
  return {
    ...withoutText(finding),
    problem: truncate(problem, length),
    suggestion: truncate(suggestion, length),
    question: question && truncate(question, length),
    verification: { ...verification, reason: truncate(verification.reason, length) },
    fixed: fixed && { ...fixed, reason: truncate(fixed.reason, length) },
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
    deleted: review.deleted?.slice(0, MAX_LISTED),
    coverage: {
      ...review.coverage,
      shortened: shortened.map(shortPath),
      skipped: skipped.map((skip, index) => ({ ...skip, path: shortPath(skip.path, index) })),
    },
    warnings: review.warnings.slice(0, MAX_LISTED),
    checks: review.checks.map((hit) => ({ ...hit, spots: hit.spots.slice(0, MAX_LISTED) })),
  };
}

function withoutLists(review: Review): Review {
  const checks = review.checks.map((hit) => ({ ...hit, spots: hit.spots.slice(0, 1) }));
  const coverage = { reviewed: [], shortened: [], skipped: [] };
  return { ...review, checks, coverage, warnings: [], criticalPaths: [] };
}
