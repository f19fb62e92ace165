import { totalInput } from "../../src/model/budget/prices.ts";
import { paragraphs } from "../../src/review/prompt/text.ts";
import type { Claim } from "./claims.ts";
import { contribution, either, panel, plain, plainSerious, type Side, tally } from "./comparison.ts";
import { NEAR_LINES } from "./judge.ts";
import type { Judged } from "./run-case.ts";
import { beforeVerifier, median, type Output, score, sum, threads, wholeReport } from "./score.ts";

const OUTPUTS = {
  Threads: threads,
  "Threads without the verifier": beforeVerifier,
  "All open findings, MINOR too": wholeReport,
};

export function reviewReport(cases: Judged[], isEstimate: boolean): string {
  const shipped = ofKind(cases, "shipped");
  const found = (pick: Output): number => score(shipped, pick).matched;
  const anywhere = found(({ result }) => result.findings);
  return paragraphs(
    comparisonTable(cases),
    ofKind(cases, "labelled").length > 0 && scoresTable(cases.filter(({ kind }) => kind !== "shipped")),
    [
      shipped.length > 0 &&
        `- Shipped bugs in any open finding: ${found(wholeReport)}; with dismissed ones: ${anywhere}`,
      `- Threads per change: median ${tally(cases, panel).median}`,
      costLine(cases, isEstimate),
      ...cases.flatMap(({ id, result }) => result.gaps.map((gap) => `- Incomplete review of ${id}: ${gap}`)),
    ]
      .filter(Boolean)
      .join("\n"),
    reviewersTable(cases),
    casesTable(cases, isEstimate),
  );
}

function ofKind(cases: Judged[], kind: Judged["kind"]): Judged[] {
  return cases.filter((one) => one.kind === kind);
}

function comparisonTable(cases: Judged[]): string {
  const sides: Record<string, Side> = cases.some((one) => one.plain)
    ? { Panel: panel, "Plain pass": plain, "Plain pass, without what it calls minor": plainSerious }
    : { Panel: panel };
  const row = (name: string, some: Judged[], cell: (counts: ReturnType<typeof tally>) => string | number) =>
    some.length > 0 ? [[name, ...Object.values(sides).map((side) => cell(tally(some, side)))]] : [];
  const [shipped, labelled, ordinary] = [
    ofKind(cases, "shipped"),
    ofKind(cases, "labelled"),
    ofKind(cases, "ordinary"),
  ];
  const graded = cases.filter(({ grades }) => grades);
  const notShipped = labelled.length > 0 ? [...labelled, ...ordinary] : [];
  return table(
    ["", ...Object.keys(sides)],
    [
      ...row(`Shipped bugs in threads, of ${tally(shipped, panel).labels}`, shipped, (all) => all.matched),
      ...row(`Issues worth fixing, of the ${tally(graded, either).issues} found`, graded, (all) => all.issues),
      ...row("Threads", cases, (all) => all.threads),
      ...row("Worth fixing; wrong", graded, (all) => `${all.worthFixing}; ${all.wrong}`),
      ...row("Share worth fixing", graded, (all) => percent(all.threads > 0 ? all.worthFixing / all.threads : null)),
      ...row(`Threads on the ${ordinary.length} ordinary changes`, ordinary, (all) => all.threads),
      ...row("Of those, worth fixing", ofKind(graded, "ordinary"), (all) => all.worthFixing),
      ...row("Median threads on an ordinary change", ordinary, (all) => all.median),
      ...row("F1 against the labels", notShipped, (all) => percent((2 * all.matched) / (all.threads + all.labels))),
    ],
  );
}

function scoresTable(cases: Judged[]): string {
  const scores = Object.entries(OUTPUTS).map(([name, pick]) => {
    const { findings, labels, matched, precision, recall, f1 } = score(cases, pick);
    return [name, findings, `${matched} of ${labels}`, ...[precision, recall, f1].map(percent)];
  });
  return paragraphs(
    table(["Output", "Findings", "Labels found", "Precision", "Recall", "F1"], scores),
    `A match lies within ${NEAR_LINES} lines and is the same issue to a model judge. Each finding and label counts once.`,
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
  const plainCosts = cases.flatMap((one) => one.plain?.usage.usd ?? []);
  const baseline = plainCosts.length > 0 ? `. The plain pass: median ${median(plainCosts).toFixed(2)}` : "";
  return `- ${label}: ${sum(costs, Number).toFixed(2)} USD, median ${median(costs).toFixed(2)} a review; ${tokens}${baseline}`;
}

function reviewersTable(cases: Judged[]): string {
  const ids = new Set(cases.flatMap(({ result }) => result.reviewers.map(({ id }) => id)));
  const ifGraded = (count: number): number | string => (cases.some(({ grades }) => grades) ? count : "-");
  const rows = [...ids].sort().map((id) => {
    const its = contribution(cases, id);
    const alone = [its.threadsAlone, ifGraded(its.worthFixingAlone), its.matchedAlone];
    return [id, its.changes, its.reported, its.threads, ifGraded(its.worthFixing), its.matched, ...alone];
  });
  const alone = ["Threads from it alone", "Of those, worth fixing", "Labels from it alone"];
  return table(["Reviewer", "Changes", "Reported", "Threads", "Worth fixing", "Labels found", ...alone], rows);
}

function casesTable(cases: Judged[], isEstimate: boolean): string {
  const rows = cases.map((one) => {
    const cells = (side: Side): (string | number)[] => {
      const { threads, matched, labels } = tally([one], side);
      return [threads, `${matched} of ${labels}`];
    };
    const { route, verdict, statistics } = one.result;
    const baseline = one.plain ? cells(plain) : ["-", "-"];
    return [one.id, route.depth, verdict, ...cells(panel), ...baseline, statistics.usage.usd.toFixed(2)];
  });
  const counts = ["Threads", "Labels found", "Plain: comments", "Plain: labels found"];
  return table(["Case", "Route", "Verdict", ...counts, isEstimate ? "USD, estimated" : "USD"], rows);
}

function percent(share: number | null): string {
  return share === null ? "-" : (share * 100).toFixed(1);
}
