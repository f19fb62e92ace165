import { type Finding, mostSeriousFirst, spotName } from "../../domain/finding.ts";
import { isOpen, statusOf } from "../../domain/lifecycle.ts";
import type { CheckHit, Gate, Result, WalkthroughGroup } from "../../domain/result.ts";
import { dotted, some } from "../../report/markdown/layout.ts";
import { ruleCounts } from "../../report/markdown/rules.ts";
import { count } from "../../text/strings.ts";
import { joinLines, placeOf, renderFinding } from "./finding.ts";
import type { Printer, Style } from "./printer.ts";

const GATE_STYLES: Record<Gate, Style> = { BLOCK: "red", "NEEDS DISCUSSION": "yellow", CLEAR: "green" };
const LEVEL_STYLES: Record<CheckHit["level"], Style> = { block: "red", flag: "yellow", note: "dim" };
const MAX_LISTED = 20;

/** The findings by file. The verdict comes last, so that it does not scroll out of sight. */
export function renderText(given: Result, printer: Printer): string {
  if (given.size.files === 0 && given.complete) return "No changes to review.";
  const result = printer.cleanAll(given);
  const { findings, checks, projectSummary: project } = result;
  const section = (heading: string, body: string): string => body && `${printer.paint("bold", heading)}\n${body}`;
  const list = (heading: string, items: string[] = []): string =>
    section(heading, items.map((item) => `  - ${printer.indented(joinLines(item), 4).trimStart()}`).join("\n"));
  const parts = [
    printer.indented(result.summary, 0),
    list("Walkthrough", result.walkthrough?.map(walkthroughLine)),
    list(
      "Needs your judgement",
      result.attention?.map((spot) => `${spotName(spot)}: ${spot.text}`),
    ),
    ...byFile(findings.filter(isOpen)).map(([path, group]) =>
      section(joinLines(path ?? "The change as a whole"), group.map((one) => renderFinding(one, printer)).join("\n\n")),
    ),
    section("Checks", checks.map((hit) => renderCheck(hit, printer)).join("\n")),
    list(`Scope check: ${result.scopeCheck?.outcome}`, result.scopeCheck?.deviations),
    list("Top issues", project?.topIssues),
    list("Module hotspots", project?.hotspots),
    list("Cross-cutting concerns", project?.crossCutting),
    list("Quick wins", project?.quickWins),
    list(
      "Closed",
      some(
        findings.filter((one) => !isOpen(one)),
        MAX_LISTED,
        closedLine,
      ),
    ),
    result.rules?.length ? `${printer.paint("bold", "Rules:")} ${ruleCounts(result.rules)}` : "",
    list("Not reviewed", skippedLines(result)),
    list("Warnings", warningLines(result)),
    list("This review is not complete", result.gaps),
    `${printer.paint("dim", printer.indented(facts(result), 0))}\n${verdictLine(result, printer)}`,
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** The file with the most serious finding first, and within a file by line. */
function byFile(findings: Finding[]): [string | null, Finding[]][] {
  const groups = new Map<string | null, Finding[]>();
  for (const finding of findings.toSorted(mostSeriousFirst)) {
    groups.set(finding.path, [...(groups.get(finding.path) ?? []), finding]);
  }
  return [...groups].map(([path, group]) => [
    path,
    group.sort((a, b) => (a.lines?.start ?? 0) - (b.lines?.start ?? 0)),
  ]);
}

function renderCheck({ id, level, message, fix, spots }: CheckHit, printer: Printer): string {
  const places = joinLines(some(spots, MAX_LISTED, spotName).join(", "));
  const rows = [
    `  ${printer.paint(LEVEL_STYLES[level], level.toUpperCase())} ${printer.paint("bold", id)}`,
    printer.paint("dim", printer.indented(places, 4)),
    printer.indented(message, 4),
    printer.indented(fix && `Fix: ${fix}`, 4),
  ];
  return rows.filter(Boolean).join("\n");
}

function walkthroughLine({ title, text, paths, skim }: WalkthroughGroup): string {
  return dotted(skim ? `${title} (skim)` : title, text, some(paths, MAX_LISTED, (path) => path).join(", "));
}

function closedLine(finding: Finding): string {
  const status = statusOf(finding);
  const line = `${finding.title} (${placeOf(finding)}), ${status === "refuted" ? "dismissed by a verifier" : status}`;
  if (status === "fixed") return line;
  const reason = status === "refuted" ? finding.verification.reason : finding.decision?.reason;
  return reason ? `${line}: ${reason}` : line;
}

function skippedLines({ coverage: { skipped } }: Result): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].map((reason) => {
    const files = skipped.filter((file) => file.reason === reason);
    return `${reason}: ${some(files, MAX_LISTED, ({ path }) => path).join(", ")}`;
  });
}

/** Adds each failed reviewer that `gaps` does not name, such as the second opinion, which is optional. */
function warningLines({ warnings, reviewers, gaps }: Result): string[] {
  const unmentioned = reviewers.filter(
    ({ id, state }) => state !== "reported" && !gaps.some((gap) => gap.includes(`\`${id}\``)),
  );
  return [
    ...warnings.map(({ file, message }) => (file === null ? message : `${file}: ${message}`)),
    ...unmentioned.map(({ id, reason }) => `\`${id}\` did not report. ${reason}`),
  ];
}

function facts({ size, route, reviewers, narrowed, since, statistics }: Result): string {
  const returned = reviewers.filter(({ state }) => state === "reported").length;
  return dotted(
    `${count(size.files, "file")}, +${size.added} −${size.removed}`,
    `route ${route.depth}: ${route.reason}`,
    narrowed !== null && `narrowed: ${narrowed}`,
    since !== null && `reviewed what is new since ${since.slice(0, 8)}`,
    reviewers.length > 0 && `${returned} of ${count(reviewers.length, "reviewer")} reported`,
    `${(statistics.milliseconds / 1000).toFixed(1)} s`,
    statistics.usage.calls > 0 && `${statistics.usage.usd.toFixed(2)} USD`,
  );
}

function verdictLine({ gate, verdict, gateCauses, override, route }: Result, printer: Printer): string {
  const label = route.depth === "SCAN" ? "Scan" : "Merge gate";
  const decision = printer.paint("bold", printer.paint(GATE_STYLES[gate], `${label}: ${gate}`));
  const lifted = override && `lifted by ${override.by}`;
  return joinLines(dotted(decision, `Verdict: ${verdict}`, gateCauses.join(", ").replaceAll("`", ""), lifted));
}
