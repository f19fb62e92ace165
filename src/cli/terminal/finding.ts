import { type Finding, type Severity, spotName } from "../../domain/finding.ts";
import { isDisputed } from "../../domain/lifecycle.ts";
import { dotted } from "../../report/markdown/layout.ts";
import type { Printer, Style } from "./printer.ts";

const SEVERITY_STYLES: Record<Severity, Style> = { CRITICAL: "red", IMPORTANT: "yellow", MINOR: "green" };
const MAX_QUOTED_LINES = 8;
const INDENT = 4;

export function joinLines(text: string): string {
  return text.replace(/\s*\n\s*/g, " ");
}

/** `path:line`, which terminals and editors can open. */
export function placeOf({ path, lines }: Finding): string {
  if (path === null) return "the change as a whole";
  return joinLines(spotName({ path, line: lines?.start ?? null })) + (lines?.side === "old" ? " (removed code)" : "");
}

/** Takes an open finding that has passed `Printer.cleanAll`. */
export function renderFinding(finding: Finding, printer: Printer): string {
  const { severity, verification, rule, alsoAt } = finding;
  const labelled = (label: string, text: string | null): string =>
    text ? printer.indented(`${label}: ${text}`, INDENT).replace(`${label}:`, printer.paint("bold", `${label}:`)) : "";
  const showsVerifier = isDisputed(finding) || verification.outcome === "mitigated";
  const rows = [
    `  ${printer.paint(SEVERITY_STYLES[severity], severity)} ${printer.paint("bold", joinLines(finding.title))}`,
    printer.paint("dim", printer.indented(provenance(finding), INDENT)),
    printer.indented(finding.problem, INDENT),
    labelled("Why it matters", finding.impact),
    labelled("The verifier", showsVerifier ? verification.reason : null),
    labelled("Rule", rule && `[${rule.id}] ${rule.text}`),
    labelled("Also at", alsoAt.map(spotName).join(", ")),
    labelled("Question", finding.question),
    labelled("Fix", finding.suggestion),
    ...excerpt(finding, printer).map((row) => " ".repeat(INDENT) + row),
    labelled("Thread", finding.thread),
  ];
  return rows.filter(Boolean).join("\n");
}

function provenance(finding: Finding): string {
  const { categories, confidence, verification, sources, criticalPath } = finding;
  return dotted(
    finding.path !== null && placeOf(finding),
    categories.join(", "),
    `confidence ${confidence}`,
    verification.outcome === "confirmed" ? "verified" : verification.outcome !== "not-needed" && verification.outcome,
    `found by ${sources.join(", ")}`,
    criticalPath && "critical path",
  );
}

/** The quoted lines, or a diff if there is a replacement. Shared indentation is removed. */
function excerpt({ code, replacement }: Finding, printer: Printer): string[] {
  const added = replacement ? replacement.split("\n") : [];
  const margin = Math.min(...[...code, ...added].map((line) => line.search(/\S/)).filter((start) => start >= 0));
  const marked = (style: Style, sign: string, lines: string[]): string[] =>
    lines.map((line) => printer.paint(style, `${sign} ${line.slice(margin)}`));
  if (replacement !== null) return [...marked("red", "-", code), ...marked("green", "+", added)];
  const more = code.length > MAX_QUOTED_LINES ? [printer.paint("dim", "…")] : [];
  return [...marked("dim", "|", code.slice(0, MAX_QUOTED_LINES)), ...more];
}
