import { type Finding, mostSeriousFirst, type Severity } from "../../domain/finding.ts";
import { isDisputed, isOpen } from "../../domain/lifecycle.ts";
import type { CheckHit, Result } from "../../domain/result.ts";
import { plain } from "../safe-text/text.ts";
import { describeFinding, identifyChecks } from "./fix-entries.ts";
import { redacted } from "./json.ts";

type Level = "error" | "warning" | "note";

interface Location {
  physicalLocation: { artifactLocation: { uri: string }; region?: { startLine: number; endLine: number } };
}

interface SarifResult {
  ruleId: string;
  level: Level;
  message: { text: string };
  locations: Location[];
  relatedLocations?: Location[];
  partialFingerprints: { "findingId/v1": string };
  properties?: Record<string, unknown>;
}

interface Run {
  tool: { driver: { name: string; version: string; rules: { id: string }[] } };
  invocations: {
    executionSuccessful: boolean;
    toolExecutionNotifications: { level: Level; message: { text: string } }[];
  }[];
  results: SarifResult[];
  properties: Record<string, unknown>;
}

export interface Sarif {
  $schema: string;
  version: "2.1.0";
  runs: [Run];
}

const LEVELS: Record<Severity | CheckHit["level"], Level> = {
  CRITICAL: "error",
  IMPORTANT: "warning",
  MINOR: "note",
  block: "error",
  flag: "warning",
  note: "note",
};

/** The open findings and the checks that fired. `version` is mergejury's own. */
export function toSarif(result: Result, version: string): Sarif {
  const results = [
    ...result.findings.filter(isOpen).sort(mostSeriousFirst).map(findingResult),
    ...identifyChecks(result.checks).map(({ hit, id }) => checkResult(hit, id)),
  ];
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const toolExecutionNotifications = [
    ...result.gaps.map((gap) => ({ level: "error" as const, message: message(gap) })),
    ...result.warnings.map((warning) => ({
      level: "warning" as const,
      message: message(warning.file === null ? warning.message : `${warning.file}: ${warning.message}`),
    })),
  ];
  const run: Run = {
    tool: { driver: { name: "mergejury", version, rules } },
    invocations: [{ executionSuccessful: result.complete, toolExecutionNotifications }],
    results,
    properties: { verdict: result.verdict, gate: result.gate, complete: result.complete, head: result.revision.head },
  };
  return redacted<Sarif>({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

function findingResult(finding: Finding): SarifResult {
  const { path, lines, impact, suggestion, severity, confidence, sources, verification } = finding;
  // A region is read against the head, where removed lines do not exist.
  const [start, end] = lines?.side === "new" ? [lines.start, lines.end] : [null, null];
  const others = new Map(finding.alsoAt.map((spot) => [`${spot.path}:${spot.line}`, location(spot.path, spot.line)]));
  return {
    ruleId: finding.rule?.id ?? finding.categories[0],
    level: isDisputed(finding) ? "note" : LEVELS[severity],
    message: message(describeFinding(finding), impact, suggestion && `Fix: ${suggestion}`),
    locations: path === null ? [] : [location(path, start, end)],
    relatedLocations: [...others.values()],
    partialFingerprints: { "findingId/v1": finding.id },
    properties: { severity, confidence, sources, verification: verification.outcome },
  };
}

function checkResult(hit: CheckHit, id: string): SarifResult {
  return {
    ruleId: `check/${hit.id}`,
    level: LEVELS[hit.level],
    message: message(hit.message, hit.fix && `Fix: ${hit.fix}`),
    locations: hit.spots.map(({ path, line }) => location(path, line)),
    partialFingerprints: { "findingId/v1": id },
  };
}

/** In SARIF's plain text, `[text](target)` is a link. */
function message(...paragraphs: string[]): { text: string } {
  return { text: plain(paragraphs.filter(Boolean).join("\n\n")).replaceAll("](", "] (") };
}

function location(path: string, startLine: number | null, endLine = startLine): Location {
  const artifactLocation = { uri: plain(path).split("/").map(encodeURIComponent).join("/") };
  if (startLine === null || endLine === null || startLine < 1) return { physicalLocation: { artifactLocation } };
  return { physicalLocation: { artifactLocation, region: { startLine, endLine } } };
}
