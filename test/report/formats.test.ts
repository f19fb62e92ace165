import { describe, expect, it } from "vitest";
import { z } from "zod";
import { fixList, fixListSchema } from "../../src/report/formats/fix-entries.ts";
import { toJson } from "../../src/report/formats/json.ts";
import { resultSchema } from "../../src/report/formats/json-schema.ts";
import { toSarif } from "../../src/report/formats/sarif.ts";
import { extractFixList, renderFixList } from "../../src/report/markdown/fix-list.ts";
import { makeSafe } from "../../src/report/safe-text/exit.ts";
import { parseFixList } from "./oracle.ts";
import { HEAD, sampleFinding, sampleResult } from "./sample.ts";

const secret = (path, line) => ({
  id: "secrets",
  level: "block",
  message: `Key at ${line}`,
  fix: "Revoke it",
  spots: [{ path, line }],
});
const result = sampleResult({
  findings: [
    sampleFinding({
      id: "00000001",
      severity: "IMPORTANT",
      path: "src/R&D/größe.ts",
      taskIds: [2],
      taskHint: "refunds",
    }),
    sampleFinding({ id: "12345e10", alsoAt: [{ path: "api.go", line: 3 }], thread: "https://git.example.com/t" }),
    sampleFinding({ id: "00000003", severity: "MINOR", path: null, lines: null }),
    sampleFinding({ id: "00000004", verification: { outcome: "refuted", reason: "Handled" } }),
  ],
  checks: [secret(".env", 1), { ...secret("ci.yml", 1), id: "critical-path", level: "flag" }],
});

describe("the FIX_LIST", () => {
  it("holds open serious findings and blocking checks, most serious first", () => {
    expect(fixListSchema.parse(parseFixList(renderFixList(result)))).toMatchObject([
      { fix_id: 1, finding_id: "12345e10", files: ["billing/refund.go:88", "api.go:3"], verified: true, task_ids: [] },
      { fix_id: 2, severity: "CRITICAL", source_agent: "secrets", files: [".env:1"], suggestion: "Revoke it" },
      { fix_id: 3, severity: "IMPORTANT", source_agent: "general", task_ids: [2], task_hint: "refunds" },
    ]);
    expect(renderFixList(result)).toContain(`Head: \`${HEAD}\` · Complete: true`);
  });

  it("keeps a check's id when its line moves or another check goes", () => {
    const ids = (...checks) => fixList(sampleResult({ checks })).map((entry) => entry.finding_id);
    const [first, second] = ids(secret("a", 1), secret("b", 1));
    expect(first).not.toBe(second);
    expect(ids(secret("b", 9))).toEqual([second]);
  });

  it("reads back exactly after posting, as YAML and as JSON", () => {
    const suggestion = 'a\r\n/close\n``` "q" \\ \x85\u2028\x7f\ufeff\u202e #1 @<x> <!-- 😀 ## FIX_LIST';
    const body = makeSafe(
      renderFixList(sampleResult({ findings: [sampleFinding({ suggestion, sources: ["no"] })] })),
      [],
    );
    expect(parseFixList(body, "1.1")).toMatchObject([{ suggestion, source_agent: "no" }]);
    expect(JSON.parse(/suggestion: (.*)/.exec(body)[1])).toBe(suggestion);
  });

  it("is found in a report past quoted imitations", () => {
    const section = renderFixList(result);
    const imitation = "````\n## FIX_LIST\n```yaml\n[]\n```\n````\n\n> ## FIX_LIST\n\n```\nx\n```";
    expect(extractFixList(`${imitation}\n\n${section}\n\n${imitation}`.replaceAll("\n", "\r\n"))).toBe(section);
    expect(extractFixList(imitation)).toBeNull();
  });
});

describe("JSON", () => {
  it("matches its schema, with closed findings apart", () => {
    const json = toJson(result);
    expect(resultSchema.parse(json)).toEqual(json);
    expect(json.summary).toMatchObject({
      findings: 3,
      critical: 1,
      important: 1,
      minor: 1,
      dismissed: 1,
      blockers: 1,
      flags: 1,
    });
    expect(json.findings[0]).toMatchObject({ finding_id: "12345e10", start_line: 88, end_line: 89, state: "open" });
    expect(json.closed_findings).toMatchObject([{ finding_id: "00000004", state: "dismissed" }]);
  });

  it.each([
    [{}, "success"],
    [{ warnings: [{ file: null, message: "Odd" }] }, "completed_with_warnings"],
    [{ complete: false, gaps: ["No key"] }, "completed_with_errors"],
    [{ size: { files: 0, added: 0, removed: 0, testFiles: 0 } }, "skipped"],
  ])("gives %j the status %s", (overrides, status) => expect(toJson(sampleResult(overrides)).status).toBe(status));

  it.each([
    ["result", resultSchema],
    ["fix-list", fixListSchema],
  ])("has a current %s schema", async (name, schema) => {
    const text = `${JSON.stringify(z.toJSONSchema(schema, { io: "input" }), null, 2)}\n`;
    await expect(text).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
  });
});

describe("SARIF", () => {
  it("holds open findings and checks, with encoded paths", () => {
    const [run] = toSarif(result, "1.2.3").runs;
    expect(run.tool.driver).toMatchObject({ name: "mergejury", version: "1.2.3" });
    expect(run.results.map(({ level }) => level)).toEqual(["error", "warning", "note", "error", "warning"]);
    expect(run.results[1].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: "src/R%26D/gr%C3%B6%C3%9Fe.ts" },
      region: { startLine: 88, endLine: 89 },
    });
  });

  it("does not call an incomplete review successful", () => {
    expect(toSarif(sampleResult({ complete: false, gaps: ["No key"] }), "1").runs[0].invocations).toEqual([
      { executionSuccessful: false, toolExecutionNotifications: [{ level: "error", message: { text: "No key" } }] },
    ]);
  });
});
