import { type Finding, isMoreSevere, mergeFindings } from "../../domain/finding.ts";
import { isOpen, statusOf } from "../../domain/lifecycle.ts";
import type { Warning } from "../../domain/result.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { ReviewerReply } from "../panel/panel.ts";
import type { Plan } from "../plan/plan.ts";
import { sameCauses } from "./dedup.ts";
import { ground } from "./ground.ts";
import { applyRepeat, matchEarlier, withIds } from "./identity.ts";
import { mergeOverlapping, strongestFirst } from "./merge.ts";
import { type Verifier, verify } from "./verifier.ts";

const CRITICAL_FLOOR = 60;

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
export async function triage({ replies, carried, plan, request, verifier }: TriageInput): Promise<Triaged> {
  const grounded = await Promise.all(
    replies.flatMap(({ reviewer, reply }) =>
      reply.findings.map((reported) => ground(reported, reviewer, plan, request)),
    ),
  );
  const passing = grounded.flatMap(({ finding }) => (finding && passes(finding, plan.threshold) ? [finding] : []));
  const { fresh, repeats } = await deduplicate(mergeOverlapping(passing), carried, request);
  const dismissals = request.recollection?.dismissals ?? [];
  const check = (finding: Finding): Promise<Finding> => verify(finding, verifier, dismissals);
  const [verified, updated] = await Promise.all([
    Promise.all(fresh.sort(strongestFirst).map(check)),
    Promise.all(
      carried.map((known) => {
        const finding = repeats.get(known);
        return finding ? applyRepeat(known, finding, check) : known;
      }),
    ),
  ]);
  const taken = [...carried.map(({ id }) => id), ...(request.earlier?.findings ?? []).map(({ id }) => id)];
  return {
    findings: [...updated, ...withIds(verified, taken)],
    keptSources: [...verified.filter(isOpen), ...repeats.values()].flatMap(({ sources }) => sources),
    filtered: grounded.length - passing.length,
    merged: passing.length - fresh.length - repeats.size,
    warnings: grounded.flatMap(({ warning }) => warning ?? []),
  };
}

function passes({ confidence, severity }: Finding, threshold: number): boolean {
  return confidence >= threshold || (severity === "CRITICAL" && confidence >= CRITICAL_FLOOR);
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
  for (const group of await sameCauses([...fresh], carried.filter(isRelated), request)) {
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
