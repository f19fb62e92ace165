import type { Finding } from "../../src/domain/finding.ts";
import type { Result } from "../../src/domain/result.ts";
import type { HostTraits } from "../../src/ports/platform.ts";
import type { Page } from "../../src/report/markdown/links.ts";
import { newFinding } from "../../src/review/triage/ground.ts";

export const HEAD = "9f2c41d7be0a53c86e14f7a09b3d25c8e6710f4a";
export const BASE = "41b7e09c2d6f83a5170ce94b6d28f3a70c5e19db";
export const REPOSITORY_URL = "https://git.example.com/shop/api";

export function samplePage(overrides: Partial<HostTraits> = {}): NonNullable<Page> {
  const traits: HostTraits = {
    maxCommentLength: 150_000,
    lengthUnit: "characters",
    statusByDefault: false,
    suggestionFence: (_, lineCount) => `suggestion:-${lineCount - 1}+0`,
    mentionsOf: ({ name }) => [`@${name}`],
    fileUrl: (url, commit, path, line) =>
      `${url}/-/blob/${commit}/${path.split("/").map(encodeURIComponent).join("/")}${line ? `#L${line}` : ""}`,
    commentUrl: (url, { commentId }) => `${url}#note_${commentId}`,
    ...overrides,
  };
  return { traits, repositoryUrl: REPOSITORY_URL };
}

/** An open, verified CRITICAL with no thread yet. */
export function sampleFinding(overrides: Partial<Finding> = {}): Finding {
  return newFinding({
    id: "7c1e90ab",
    severity: "CRITICAL",
    categories: ["correctness"],
    sources: ["general"],
    confidence: 92,
    path: "billing/refund.go",
    lines: { side: "new", start: 88, end: 89 },
    code: ["\tgateway.Refund(order.Total)", "\torder.Lock()"],
    title: "A retried refund pays twice",
    problem: "`Refund` is called before the order is locked, so two requests can both pass the status check.",
    impact: "A client that retries after a timeout gets its money back twice.",
    suggestion: "Lock the order first, and pass its id as the idempotency key.",
    verification: { outcome: "confirmed", reason: "No caller holds the lock." },
    ...overrides,
  });
}

/** A complete, clean review. The verdict and gate are not worked out from the overrides. */
export function sampleResult(overrides: Partial<Result> = {}): Result {
  return {
    revision: { base: BASE, head: HEAD },
    targetCommit: BASE,
    draft: false,
    route: { depth: "DEEP", reason: "3 files changed" },
    since: null,
    narrowed: null,
    size: { files: 3, added: 120, removed: 14, testFiles: 1 },
    criticalPaths: [],
    summary: "Adds partial refunds to the billing service. Orders now record how much has been paid back.",
    scopeCheck: null,
    mentoring: null,
    strengths: [{ path: "billing/refund.go", line: 40, text: "Amounts stay in cents throughout." }],
    projectSummary: null,
    reviewers: ["general", "security", "overview"].map((id) => ({
      id,
      state: "reported",
      reason: null,
      reported: 0,
      kept: 0,
    })),
    checks: [],
    coverage: {
      reviewed: ["billing/refund.go", "billing/order.go", "billing/refund_test.go"],
      shortened: [],
      skipped: [],
    },
    gaps: [],
    findings: [],
    warnings: [],
    statistics: {
      filtered: 0,
      merged: 0,
      threshold: 75,
      ruleSources: ["CLAUDE.md"],
      milliseconds: 48_000,
      usage: {
        calls: 3,
        inputTokens: 2100,
        cacheWriteTokens: 9000,
        cacheReadTokens: 18_000,
        outputTokens: 2400,
        usd: 0.08,
      },
    },
    verdict: "APPROVED",
    verdictReason: "No critical or important findings.",
    complete: true,
    gate: "CLEAR",
    gateCauses: [],
    override: null,
    ...overrides,
  };
}

export function manyFindings(amount: number, overrides: Partial<Finding> = {}): Finding[] {
  return Array.from({ length: amount }, (_, index) =>
    sampleFinding({
      id: index.toString(16).padStart(8, "0"),
      severity: index < amount / 10 ? "CRITICAL" : "IMPORTANT",
      path: `billing/größe/refund_${index}.go`,
      ...overrides,
    }),
  );
}
