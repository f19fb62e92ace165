import { totalInput } from "../../src/model/budget/prices.ts";
import { paragraphs } from "../../src/review/prompt/text.ts";
import type { Claim } from "./claims.ts";
import { NEAR_LINES } from "./judge.ts";
import type { Judged } from "./run-case.ts";
import { beforeVerifier, contribution, median, score, sum, threads, wholeReport } from "./score.ts";

const OUTPUTS = {
  Threads: threads,
  "Threads without the verifier": beforeVerifier,
  "All open findings, MINOR too": wholeReport,
};

export function reviewReport(cases: Judged[], isEstimate: boolean): string {
  const scores = Object.entries(OUTPUTS).map(([name, pick]) => {
    const { findings, labels, matched, precision, recall, f1 } = score(cases, pick);
    return [name, findings, `${matched} of ${labels}`, ...[precision, recall, f1].map(percent)];
  });
  const clean = cases.filter(({ labels }) => labels.length === 0);
  return paragraphs(
    table(["Output", "Findings", "Labels found", "Precision", "Recall", "F1"], scores),
    `A match lies within ${NEAR_LINES} lines and is the same issue to a model judge. Each finding and label counts once.`,
    [
      `- Threads per change: median ${median(cases.map((one) => threads(one).length))}`,
      `- Threads on clean changes: ${score(clean, threads).findings} (clean changes: ${clean.length})`,
      costLine(cases, isEstimate),
      ...cases.flatMap(({ id, result }) => result.gaps.map((gap) => `- Incomplete review of ${id}: ${gap}`)),
    ].join("\n"),
    reviewersTable(cases),
    casesTable(cases, isEstimate),
  );
}

export function claimsReport(claims: Claim[]): string {
  const outcomes = ["refuted", "mitigated", "disputed", "confirmed", "unverified"];
  const rows = [false, true].map((accepted) => {
    const group = claims.filter((claim) => claim.accepted === accepted);
    const counts = outcomes.map((name) => group.filter(({ outcome }) => outcome === name).length);
    return [accepted ? "Accepted" : "Rejected", group.length, ...counts];
  });
  return paragraphs(
    table(["Labelled comments", "All", "Dismissed", "Lowered", "Disputed", "Confirmed", "Unanswered"], rows),
    "Each was put to the verifier as IMPORTANT. A lowered or disputed one stays in the report and opens no thread.",
  );
}

export function table(header: string[], rows: (string | number)[][]): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function costLine(cases: Judged[], isEstimate: boolean): string {
  const usages = cases.map(({ result }) => result.statistics.usage);
  const costs = usages.map(({ usd }) => usd);
  const tokens = `${sum(usages, totalInput)} tokens in, ${sum(usages, (usage) => usage.outputTokens)} out`;
  const label = isEstimate ? "Estimated cost (2.5 characters a token, simulated cache, without thinking)" : "Cost";
  return `- ${label}: ${sum(costs, Number).toFixed(2)} USD, median ${median(costs).toFixed(2)} a review; ${tokens}`;
}

function reviewersTable(cases: Judged[]): string {
  const ids = new Set(cases.flatMap(({ result }) => result.reviewers.map(({ id }) => id)));
  const rows = [...ids].sort().map((id) => {
    const { changes, reported, threads, matched, threadsAlone, matchedAlone, f1Without } = contribution(cases, id);
    return [id, changes, reported, threads, matched, threadsAlone, matchedAlone, percent(f1Without)];
  });
  const alone = ["Threads from it alone", "Labels from it alone", "F1 without it"];
  return table(["Reviewer", "Changes", "Reported", "Threads", "Labels found", ...alone], rows);
}

function casesTable(cases: Judged[], isEstimate: boolean): string {
  const rows = cases.map((one) => {
    const { findings, matched, labels } = score([one], threads);
    const { route, verdict, statistics } = one.result;
    return [one.id, route.depth, verdict, findings, `${matched} of ${labels}`, statistics.usage.usd.toFixed(2)];
  });
  return table(["Case", "Route", "Verdict", "Threads", "Labels found", isEstimate ? "USD, estimated" : "USD"], rows);
}

function percent(share: number | null): string {
  return share === null ? "-" : (share * 100).toFixed(1);
}
