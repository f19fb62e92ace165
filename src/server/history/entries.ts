import type {
  FailureRecord,
  FeedbackRecord,
  FindingRecord,
  JobRecord,
  OverrideRecord,
  PilotRecord,
  ReviewRecord,
  SpendRecord,
  StateRecord,
} from "./records.ts";
import { type Counter, increase, type Outcome, type Part, partOf, type Totals } from "./totals.ts";

type Data<Record> = Omit<Record, "mergeRequest" | "at" | "id">;

/** A rule's text is stored once, under the key `wording`. */
export type ReviewEntry = Omit<Data<ReviewRecord>, "rules"> & {
  rules: [id: string, result: ReviewRecord["rules"][number]["result"], blocking: boolean, wording: string][];
};
/** `finding` is absent while only the feedback has arrived. */
export interface FindingEntry {
  kind: "finding";
  finding?: Omit<Data<FindingRecord>, "kind" | "rule"> & { rule: { id: string } | null };
  feedback?: Pick<FeedbackRecord, "up" | "down" | "at">;
}
export type FailureEntry = Data<FailureRecord>;
export type OverrideEntry = Data<OverrideRecord>;
export type JobEntry = Data<JobRecord>;
export type PilotEntry = Data<PilotRecord>;

/** A record as it is stored. */
export type Entry =
  ReviewEntry | FindingEntry | Data<SpendRecord> | FailureEntry | OverrideEntry | JobEntry | PilotEntry;
export type State = StateRecord["state"];
export type List = "critical" | "failure" | "override" | "job" | "pilot" | "review";

/** The upper ends of the bands in which the time to the report is counted. Above them, a band is an hour wide. */
const SECONDS = [5, 10, 15, 20, 30, 45, 60, 75, 90, 120, 150, 180, 240, 300, 420, 600, 900, 1200, 1800, 2700];

export function outcomeOf({ status }: Pick<FindingRecord, "status">, state: State): Outcome {
  if (status === "refuted") return "dismissed";
  if (status === "fixed" || status === "dismissed" || status === "deferred" || status === "resolved") return status;
  return state === "open" ? "open" : `${state}_open`;
}

/** The list that shows an entry, if any. */
export function listOf(entry: Entry, state: State): List | null {
  if (entry.kind === "finding") return isCriticalMerged(entry, state) ? "critical" : null;
  if (entry.kind === "job") return entry.state === "ended" ? null : "job";
  return entry.kind === "spend" ? null : entry.kind;
}

/** A dismissed finding was judged to be wrong, so it is no unfixed fault. */
function isCriticalMerged({ finding }: FindingEntry, state: State): boolean {
  if (state !== "merged" || finding?.severity !== "CRITICAL" || finding.pilot) return false;
  return !["fixed", "dismissed"].includes(outcomeOf(finding, state));
}

/** Adds an entry to the sums. A `sign` of -1 takes it out again. */
export function tally(totals: Totals, entry: Entry, state: State, sign: number): void {
  const add = (counter: Counter, amount: number, parts: Part[]): void => {
    increase(totals.overall, counter, sign * amount);
    for (const part of new Set(parts)) increase(partOf(totals, part), counter, sign * amount);
  };
  const reviewers = (ids: string[]): Part[] => ids.map((id): Part => `reviewer:${id}`);
  if (entry.kind === "review") {
    const seconds = entry.milliseconds / 1000;
    const band = SECONDS.find((end) => seconds <= end) ?? Math.ceil(seconds / 3600) * 3600;
    const checked = entry.rules.filter(([, result]) => result !== "not-checked").map(([id]): Part => `rule:${id}`);
    add("reviews", 1, [`time:${band}`, ...reviewers(entry.reviewers), ...checked]);
  } else if (entry.kind === "spend") {
    add("nanoUsd", Math.round(entry.usd * 1e9), [`purpose:${entry.purpose}`]);
    for (const [id, usd] of Object.entries(entry.byReviewer ?? {}))
      increase(partOf(totals, `reviewer:${id}`), "nanoUsd", sign * Math.round(usd * 1e9));
  } else if (entry.kind === "finding" && entry.finding && !entry.finding.pilot) {
    const { finding, feedback } = entry;
    const parts = [...reviewers(finding.reviewers), ...(finding.rule ? [`rule:${finding.rule.id}` as const] : [])];
    add(outcomeOf(finding, state), 1, parts);
    if (feedback?.up) add("up", feedback.up, parts);
    if (feedback?.down) add("down", feedback.down, parts);
    if (isCriticalMerged(entry, state)) add("criticalMerged", 1, []);
  } else if (entry.kind === "failure") add("failures", 1, [`cause:${entry.cause}`]);
  else if (entry.kind === "override") add("overrides", 1, []);
}
