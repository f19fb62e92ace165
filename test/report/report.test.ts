import { describe, expect, it } from "vitest";
import { fixList } from "../../src/report/formats/fix-entries.ts";
import { toJson } from "../../src/report/formats/json.ts";
import { renderReport } from "../../src/report/markdown/report.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { liveParts, parseFixList } from "./oracle.ts";
import { BASE, HEAD, manyFindings, REPOSITORY_URL, sampleFinding, samplePage, sampleResult } from "./sample.ts";

const THREAD = `${REPOSITORY_URL}/-/merge_requests/7#note_41`;
const report = (overrides, page = samplePage(), room = undefined) =>
  makeSafe(renderReport({ result: sampleResult(overrides), notice: null, progress: null }, page, room), []);
const withFinding = (overrides) => report({ findings: [sampleFinding(overrides)] });
const unfolded = (body) => body.replace(/<\/summary>.*?<\/details>/gs, "").replace(/<details>|## FIX_LIST.*/gs, "");
const decision = (kind, awaitsMember = false) => ({
  kind,
  by: { id: "1", name: "dev" },
  reason: "By design",
  awaitsMember,
});

describe("the first screen", () => {
  it("is a few lines for a clean change", () => {
    const body = report({});
    expect(body).toMatch(/^## Merge gate: ✅ CLEAR\n\n\*\*Verdict: APPROVED\*\*/);
    expect(body).toContain("Dispatched: 3 of 3 returned");
    expect(body).toContain("review complete");
    expect(unfolded(body).split("\n").filter(Boolean).length).toBeLessThanOrEqual(8);
    expect(parseFixList(body)).toEqual([]);
  });

  it("shows what is missing whatever the verdict, and counts only dispatched reviewers", () => {
    const run = (id, state, reason = null) => ({ id, state, reason, reported: 0, kept: 0 });
    const reviewers = [run("general", "reported"), run("security", "failed", "Timed out"), run("testing", "skipped")];
    const body = report({ verdict: "NEEDS_CHANGES", complete: false, gaps: ["security did not report."], reviewers });
    expect(unfolded(body)).toMatch(
      /Verdict: NEEDS_CHANGES.*not complete.*security did not report.*Dispatched: 1 of 2 returned/s,
    );
    expect(body).toContain("`security`: **did not report**. Timed out");
    expect(body).toContain("**Skipped specialists:** `testing`");
    expect(body).toContain("Complete: false");
  });

  it.each([
    [{ draft: true }, "**Draft**"],
    [{ since: BASE }, "since `41b7e09c`"],
    [{ narrowed: "threshold 95" }, "**Narrowed:** threshold 95"],
    [{ gate: "BLOCK", gateCauses: ["A key", "a flag"] }, "BLOCK\n\n**Verdict: APPROVED** · A key, a flag"],
    [{ override: { head: HEAD, by: "lead", reason: "Hotfix" }, gateCauses: ["A key"] }, "Hotfix\n\nIt lifts: A key"],
    [{ warnings: [{ file: ".mergejury.yml", message: "Line 2 is wrong", configuration: true }] }, "Line 2 is wrong"],
    [
      { checks: [{ id: "lockfile", level: "block", message: "Stale", fix: "Install", spots: [] }] },
      "`lockfile` · Stale",
    ],
    [
      { scopeCheck: { outcome: "DRIFT DETECTED", intent: "a", source: "plan", delivered: "b", deviations: ["c"] } },
      "Deviation: c",
    ],
  ])("shows %j unfolded", (overrides, text) => expect(unfolded(report(overrides))).toContain(text));
});

describe("findings", () => {
  it("are short with a thread and in full without", () => {
    expect(unfolded(withFinding({ thread: THREAD }))).toContain(`[thread](${THREAD})`);
    expect(unfolded(withFinding({ thread: THREAD }))).not.toContain("Why it matters");
    expect(unfolded(withFinding({ replacement: "x()" }))).toMatch(
      /is called before.*Why it matters.*Fix:.*```go\nx\(\)/s,
    );
  });

  it("say how to migrate even with a thread", () => {
    expect(withFinding({ thread: THREAD, categories: ["breaking-change"] })).toMatch(/What breaks.*How to migrate/s);
  });

  it("say why it is slow and by how much even with a thread", () => {
    expect(unfolded(withFinding({ thread: THREAD, categories: ["performance"] }))).toMatch(/is called before.*Cost:/s);
  });

  it("link removed code at the base, and nothing in a local report", () => {
    expect(withFinding({ lines: { side: "old", start: 4, end: 4 } })).toContain(`/blob/${BASE}/billing/refund.go#L4`);
    expect(report({ findings: [sampleFinding()] }, null)).not.toContain("](");
  });

  it.each([
    [
      { verification: { outcome: "disputed", reason: "Unclear" } },
      /### Disputed.*Reviewer:.*Verifier:\*\* Unclear.*`\/review dismiss 7c1e90ab REASON`/s,
    ],
    [{ verification: { outcome: "refuted", reason: "Handled" } }, /Dismissed: 1 finding.*by the verifier: Handled/s],
    [{ decision: decision("deferred") }, /deferred by `dev`: By design/],
    [{ fixed: { head: HEAD, reason: "Locked" } }, /### Fixed since the last review\n\n- 🔴 Critical: A retried/],
    [{ fixed: { head: BASE, reason: "Locked" } }, /^(?!.*Fixed since).*Fixed earlier/s],
    [{ severity: "MINOR" }, /<summary>🟢 Minor: 1 optional finding/],
  ])("with %j are shown apart and leave the FIX_LIST", (overrides, pattern) => {
    expect(withFinding(overrides)).toMatch(pattern);
    expect(parseFixList(withFinding(overrides))).toEqual([]);
  });

  it("stay open while they await another member", () => {
    const body = withFinding({ decision: decision("resolved", true) });
    expect(unfolded(body)).toContain("**Awaits another member:** resolved by `dev`");
    expect(parseFixList(body)).toHaveLength(1);
  });

  it("put their questions unfolded; only DEEP says that there are none", () => {
    expect(unfolded(withFinding({ question: "Is it retried?" }))).toContain("**correctness:** Is it retried?");
    expect(report({})).toContain("No questions");
    expect(report({ route: { depth: "QUICK", reason: "Small" } })).not.toContain("questions");
  });
});

describe("rules and the walkthrough", () => {
  const rule = (id, result, rest = {}) => ({
    id,
    text: "Use cents",
    source: `${id}.md`,
    line: 3,
    inRepository: true,
    result,
    ...rest,
  });
  const group = (title, skim = false) => ({ title, text: "What it does", paths: ["billing/refund.go"], skim });

  it("counts the rules on one line, links a central one, and names no unchecked source", () => {
    const url = "https://git.example.com/company/rules/-/blob/main/B.md#L3";
    const rules = [
      rule("A", "passed"),
      rule("B", "failed", { inRepository: false, url, blocking: true }),
      rule("C", "not-checked"),
    ];
    const statistics = { ...sampleResult().statistics, ruleSources: ["A.md", "C.md"] };
    const body = report({ rules, statistics });
    expect(unfolded(body)).toMatch(/Rules: 1 failed, 1 not checked, 1 passed\n/);
    expect(body).toContain(`**failed** · blocking · \`B\` in [\`B.md:3\`](${url})`);
    expect(body).toContain("**Rule sources:** `A.md`\n");
    expect(toJson(sampleResult({ rules })).rules[1]).toEqual({
      id: "B",
      text: "Use cents",
      source: "B.md",
      line: 3,
      blocking: true,
      result: "failed",
    });
    expect(toJson(sampleResult())).toMatchObject({ rules: [], walkthrough: [], attention: [] });
  });

  it("shows a short walkthrough linked, and folds a long one", () => {
    const attention = [{ path: "billing/refund.go", line: 9, text: "Is a week right?" }];
    const short = unfolded(report({ walkthrough: [group("Refunds"), group("Tests", true)], attention }));
    expect(short).toMatch(/1\. \*\*Refunds\*\*.*\]\(https.*2\. \*\*Tests\*\* \(skim\).*#L9\) · Is a week right/s);
    const long = unfolded(report({ walkthrough: Array(6).fill(group("Refunds")), attention }));
    expect([long.includes("Refunds"), long.includes("Is a week right")]).toEqual([false, true]);
  });
});

describe("other states", () => {
  it("shows only progress while a review runs", () => {
    const reviewers = [{ id: "general", state: "running", reason: null, reported: 0, kept: 0 }];
    const progress = { route: { depth: "DEEP", reason: "Asked for" }, head: HEAD, reviewers };
    const body = renderReport({ result: sampleResult(), notice: "Paused.", progress }, samplePage());
    expect(body).toMatch(/^Paused\..*DEEP: Asked for.*Running:\*\* `general`.*earlier findings stand/s);
    expect(body).not.toMatch(/Merge gate:|Verdict:|FIX_LIST/);
  });

  it("is one line for an empty change", () => {
    expect(report({ size: { files: 0, added: 0, removed: 0, testFiles: 0 } })).toBe("No changes to review.");
  });

  it("gives a scan a summary and no gate", () => {
    const projectSummary = { topIssues: ["No locks"], hotspots: [], crossCutting: [], quickWins: [] };
    const body = report({ route: { depth: "SCAN", reason: "Asked for" }, projectSummary });
    expect(body).toMatch(/^## Repository scan.*### Project summary.*- No locks/s);
    expect(body).not.toMatch(/Merge gate|Quick wins/);
  });
});

describe("fitting", () => {
  const skipped = Array.from({ length: 3000 }, (_, at) => ({
    path: `vendor/library/file_${at}.go`,
    reason: "vendored",
    gap: false,
  }));
  const huge = { findings: manyFindings(400), coverage: { reviewed: [], shortened: [], skipped } };

  it("leaves nothing out when there is room", () => {
    const body = report(huge, samplePage({ maxCommentLength: 1_048_576, lengthUnit: "bytes" }));
    expect(body).toContain("file_2999.go");
    expect(body).not.toContain("left out");
  });

  it("sheds the long tail before the FIX_LIST", () => {
    const body = report(huge, samplePage(), 220_000);
    expect(body).toMatch(/Left out to fit this comment: \d+ important.*\d+ more left out/s);
    expect(parseFixList(body)).toEqual(fixList(sampleResult(huge)));
  });

  it.each([
    ["characters", 150_000],
    ["bytes", 20_000],
    ["bytes", 1500],
  ])("fits in %s: %i, and says how much of the FIX_LIST is left out", (lengthUnit, room) => {
    const body = report(huge, samplePage({ lengthUnit }), room);
    const entries = parseFixList(body);
    expect(lengthUnit === "bytes" ? Buffer.byteLength(body) : body.length).toBeLessThanOrEqual(room);
    expect(entries).toEqual(fixList(sampleResult(huge)).slice(0, Math.max(1, entries.length)));
    expect(body).toContain(`${400 - entries.length} of 400 entries are left out`);
    expect(liveParts(body)).toEqual([]);
  });

  it("does not let one huge finding push the others out", () => {
    const findings = [sampleFinding({ problem: "word ".repeat(50_000) }), ...manyFindings(3)];
    expect(parseFixList(report({ findings }))).toHaveLength(4);
  });
});
