import { type Finding, isMoreSevere, mergeFindings, overlaps, sharesCategory } from "../../domain/finding.ts";
import { awaitsVerifier, isOpen, statusOf } from "../../domain/lifecycle.ts";
import type { Warning } from "../../domain/result.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { ReviewerReply } from "../panel/panel.ts";
import { type Reply, repair } from "../panel/reply.ts";
import type { SelectedReviewer } from "../panel/reviewers.ts";
import { isProtected } from "../plan/locks.ts";
import type { Plan } from "../plan/plan.ts";
import { sameCauses } from "./dedup.ts";
import { ground, pendingVerification } from "./ground.ts";
import { applyRepeat, matchEarlier, withIds } from "./identity.ts";
import { citeDifferentRules, mergeOverlapping, strongestFirst } from "./merge.ts";
import { type Verifier, verify } from "./verifier.ts";

const CRITICAL_FLOOR = 60;
/** A serious finding this far under the threshold is kept if a verifier confirms it. */
const BORDERLINE_POINTS = 15;

export interface Triaged {
  /** New and earlier ones together. */
  findings: Finding[];
  /** The reviewers of each finding that was reported now and kept, one entry for each. */
  keptSources: string[];
  filtered: number;
  merged: number;
  warnings: Warning[];
}

export interface TriageInput {
  replies: ReviewerReply[];
  /** Earlier findings, at their present places. */
  carried: Finding[];
  plan: Plan;
  request: ReviewRequest;
  verifier: Verifier;
}

/** Ground, filter, merge, verify. */
export async function triage(input: TriageInput): Promise<Triaged> {
  const { carried, plan, request, verifier } = input;
  const dismissals = request.recollection?.dismissals ?? [];
  const check = (finding: Finding): Promise<Finding> => verify(finding, verifier, dismissals);
  const grounded = await groundAll(input);
  const passing = await filter(
    grounded.flatMap(({ finding }) => finding ?? []),
    input,
    check,
  );
  const { fresh, repeats } = await deduplicate(mergeOverlapping(passing), carried, request);
  // An incomplete review may have run out of money for verifiers, and its reviewers are not asked again.
  const isResumed = plan.finished.size > 0 && plan.narrowed === null;
  const update = (known: Finding): Finding | Promise<Finding> => {
    const report = repeats.get(known);
    if (report) return applyRepeat(known, { ...report, verification: pendingVerification(report.severity) }, check);
    return isResumed && awaitsVerifier(known) ? check(known) : known;
  };
  const [verified, updated] = await Promise.all([
    Promise.all(fresh.sort(strongestFirst).map((finding) => (awaitsVerifier(finding) ? check(finding) : finding))),
    Promise.all(carried.map(update)),
  ]);
  const taken = [...carried.map(({ id }) => id), ...(request.earlier?.findings ?? []).map(({ id }) => id)];
  return {
    findings: [...updated, ...withIds(verified, taken)],
    keptSources: [...verified.filter(isOpen), ...repeats.values()].flatMap(({ sources }) => sources),
    filtered: grounded.length - passing.length,
    merged: passing.length - fresh.length - repeats.size,
    warnings: grounded.flatMap(({ warnings }) => warnings),
  };
}

function groundAll({
  replies,
  plan,
  request,
}: TriageInput): Promise<{ finding: Finding | null; warnings: Warning[] }[]> {
  const groundOne = async (given: Reply["findings"][number], reviewer: SelectedReviewer) => {
    const { reported, repaired = [] } = repair(given) ?? {};
    const about = (problem: string): Warning => ({
      file: null,
      message: `A finding of \`${reviewer.id}\` ${problem}.`,
    });
    if (!reported) return { finding: null, warnings: [about("could not be read, and was dropped")] };
    const { finding, warning } = await ground(reported, reviewer, plan, request);
    const repairs = repaired.map((key) => about(`had an invalid ${key}, which was taken as ${reported[key]}`));
    return { finding, warnings: warning ? [...repairs, warning] : repairs };
  };
  return Promise.all(
    replies.flatMap(({ reviewer, reply }) => reply.findings.map((given) => groundOne(given, reviewer))),
  );
}

/** Those that reach the threshold, and the borderline ones that a verifier confirms. */
async function filter(
  findings: Finding[],
  { carried, plan, request }: TriageInput,
  check: (finding: Finding) => Promise<Finding>,
): Promise<Finding[]> {
  const { loaded } = request.workspace;
  const reaches = (finding: Finding, margin: number): boolean => {
    const { confidence, severity } = finding;
    const threshold = isProtected(finding, loaded)
      ? Math.min(plan.threshold, loaded.company.threshold)
      : plan.threshold;
    return confidence >= threshold - margin || (severity === "CRITICAL" && confidence >= CRITICAL_FLOOR);
  };
  const passing = findings.filter((finding) => reaches(finding, 0));
  const isRaised = (finding: Finding): boolean =>
    [...passing, ...carried].some(
      (other) =>
        other.severity !== "MINOR" &&
        statusOf(other) !== "fixed" &&
        // Only a finding that cites a blocking rule can block by it.
        (!finding.rule?.blocking || other.rule?.id === finding.rule.id) &&
        overlaps(finding, other) &&
        sharesCategory(finding, other),
    );
  const borderline = findings.filter((finding) => {
    const isPlaced = finding.lines !== null || finding.path === null;
    const isNear = !reaches(finding, 0) && reaches(finding, BORDERLINE_POINTS);
    return isNear && finding.severity !== "MINOR" && isPlaced && !isRaised(finding);
  });
  // They are verified before the merge, so that an unconfirmed one cannot take the place of one that passed.
  const judged = await Promise.all(mergeOverlapping(borderline).map(check));
  return [...passing, ...judged.filter(({ verification }) => verification.outcome === "confirmed")];
}

/** Sorts the findings into new ones and repeats, the latter keyed by the earlier finding that each repeats. */
async function deduplicate(
  findings: Finding[],
  carried: Finding[],
  request: ReviewRequest,
): Promise<{ fresh: Finding[]; repeats: Map<Finding, Finding> }> {
  const matches = matchEarlier(findings, carried);
  const repeats = new Map([...matches].map(([finding, known]) => [known, finding]));
  const fresh = new Set(findings.filter((finding) => !matches.has(finding)).sort(strongestFirst));
  const paths = new Set([...fresh].flatMap(({ path, alsoAt }) => [path, ...alsoAt.map((spot) => spot.path)]));
  const isRelated = (known: Finding): boolean =>
    statusOf(known) !== "fixed" && (paths.has(known.path) || known.alsoAt.some((spot) => paths.has(spot.path)));
  for (const alike of await sameCauses([...fresh], carried.filter(isRelated), request)) {
    const cited = alike.find(({ rule }) => rule?.origin);
    const group = alike.filter((finding) => !cited || !citeDifferentRules(cited, finding));
    const known = group.find((finding) => !fresh.has(finding));
    const [first, ...rest] = group.filter((finding) => fresh.delete(finding)).sort(strongestFirst);
    if (!first) continue;
    // Among equally severe duplicates, prefer one that can be placed inline.
    const placed = [first, ...rest].find(({ lines, severity }) => lines && severity === first.severity) ?? first;
    const one = mergeFindings(
      placed,
      [first, ...rest].filter((finding) => finding !== placed),
    );
    const previousRepeat = known && repeats.get(known);
    if (!known) fresh.add(one);
    else if (!previousRepeat) repeats.set(known, one);
    else
      repeats.set(
        known,
        isMoreSevere(one, previousRepeat) ? mergeFindings(one, [previousRepeat]) : mergeFindings(previousRepeat, [one]),
      );
  }
  return { fresh: [...fresh], repeats };
}
