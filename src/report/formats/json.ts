import { type Finding, mostSeriousFirst } from "../../domain/finding.ts";
import { isDisputed, isOpen, statusOf } from "../../domain/lifecycle.ts";
import type { Result } from "../../domain/result.ts";
import { withoutSecrets } from "../safe-text/exit.ts";
import { fixList } from "./fix-entries.ts";
import type { FindingJson, ResultJson } from "./json-schema.ts";

export function toJson(result: Result): ResultJson {
  const { coverage, reviewers, gaps, since, narrowed, projectSummary: project } = result;
  const findings = result.findings.toSorted(mostSeriousFirst);
  return redacted<ResultJson>({
    schema_version: 1,
    status: resultStatus(result),
    verdict: result.verdict,
    verdict_reason: result.verdictReason,
    gate: result.gate,
    gate_causes: result.gateCauses,
    override: result.override,
    complete: result.complete,
    base: result.revision.base,
    head: result.revision.head,
    route: result.route,
    overview: result.summary,
    scope_check: result.scopeCheck,
    walkthrough: result.walkthrough ?? [],
    attention: result.attention ?? [],
    summary: counts(result),
    findings: findings.filter(isOpen).map(findingJson),
    closed_findings: findings.filter((finding) => !isOpen(finding)).map(findingJson),
    checks: result.checks.map(({ id, level, message, fix, spots }) => ({ id, level, message, fix, locations: spots })),
    rules: (result.rules ?? []).map(({ id, text, source, line, blocking, result }) => ({
      id,
      text,
      source,
      line,
      blocking,
      result,
    })),
    fix_list: fixList(result),
    coverage: { ...coverage, reviewers, gaps, since, narrowed },
    warnings: warnings(result),
    project_summary: project && {
      top_issues: project.topIssues,
      hotspots: project.hotspots,
      cross_cutting: project.crossCutting,
      quick_wins: project.quickWins,
    },
    usage: usage(result),
  });
}

/** A copy of plain data with the keys taken out of every string. */
export function redacted<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? withoutSecrets(value) : value)));
}

function resultStatus(result: Result): ResultJson["status"] {
  if (!result.complete) return "completed_with_errors";
  if (result.size.files === 0) return "skipped";
  return result.warnings.length > 0 ? "completed_with_warnings" : "success";
}

/** The gaps are repeated here, so that a status of `completed_with_errors` comes with its reasons. */
function warnings(result: Result): ResultJson["warnings"] {
  return [
    ...result.warnings.map(({ file, message }) => ({ file, message })),
    ...result.gaps.map((message) => ({ file: null, message })),
  ];
}

function counts({ size, findings, checks }: Result): ResultJson["summary"] {
  const open = findings.filter(isOpen);
  const fixed = findings.filter((finding) => statusOf(finding) === "fixed").length;
  return {
    files: size.files,
    lines_added: size.added,
    lines_removed: size.removed,
    findings: open.length,
    critical: open.filter(({ severity }) => severity === "CRITICAL").length,
    important: open.filter(({ severity }) => severity === "IMPORTANT").length,
    minor: open.filter(({ severity }) => severity === "MINOR").length,
    disputed: open.filter(isDisputed).length,
    dismissed: findings.length - open.length - fixed,
    fixed,
    blockers: checks.filter(({ level }) => level === "block").length,
    flags: checks.filter(({ level }) => level === "flag").length,
  };
}

function findingJson(finding: Finding): FindingJson {
  return {
    finding_id: finding.id,
    state: state(finding),
    path: finding.path,
    side: finding.lines?.side ?? null,
    start_line: finding.lines?.start ?? null,
    end_line: finding.lines?.end ?? null,
    evidence: finding.code.join("\n"),
    title: finding.title,
    problem: finding.problem,
    impact: finding.impact,
    suggestion: finding.suggestion,
    // With a key taken out, it is no longer code that can be applied.
    replacement: withoutSecrets(finding.replacement ?? "") === finding.replacement ? finding.replacement : null,
    rule_id: finding.rule?.id ?? null,
    also_at: finding.alsoAt,
    question: finding.question,
    task_ids: finding.taskIds,
    category: finding.categories[0],
    categories: finding.categories,
    tag: "NEW",
    severity: finding.severity,
    confidence: finding.confidence,
    sources: finding.sources,
    verification: finding.verification,
    critical_path: finding.criticalPath,
    thread: finding.thread,
  };
}

function state(finding: Finding): FindingJson["state"] {
  const status = statusOf(finding);
  return status === "refuted" ? "dismissed" : status;
}

function usage({ statistics: { usage, milliseconds } }: Result): ResultJson["usage"] {
  return {
    calls: usage.calls,
    input_tokens: usage.inputTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    cache_read_tokens: usage.cacheReadTokens,
    output_tokens: usage.outputTokens,
    usd: usage.usd,
    milliseconds,
  };
}
