import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getResponse } from "msw";
import { afterAll, expect, test, vi } from "vitest";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { evaluate } from "./evaluate.ts";
import { buildRuleCases, isAbout } from "./rules.ts";

const folder = mkdtempSync(join(tmpdir(), "mergejury-rules-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

const breach = (rule_id, evidence) => ({
  ...{ rule_id, evidence, path: "api/refunds.py", title: `Breaks ${rule_id}` },
  ...{ category: "compliance", severity: "IMPORTANT", confidence: 90 },
});
const FINDINGS = [
  breach("PAY-001", "    return round(order.total_cents * (percent / 100))"),
  breach("PAY-002", '    if gateway.charge_status(order.charge_id) != "settled":'),
];

test("all fifteen rules are read and breached, and a run is scored without a judge", async () => {
  const cases = buildRuleCases(folder);
  const rules = new Map();
  const fake = createFakeMessages({
    respond({ role, text }) {
      if (role !== "project-compliance") return { json: { reason: "Traced", verdict: "CONFIRMED", groups: [] } };
      const shown = [...text.matchAll(/^\[([\w-]+)\] (.*)/gm)].map(([, id, text]) => ({ id, text }));
      for (const rule of shown) rules.set(rule.id, rule);
      const rule_checks = shown.map(({ id }) => ({ rule_id: id, result: "PASS" }));
      return { json: { findings: text.includes("=== api/refunds.py") ? FINDINGS : [], rule_checks } };
    },
  });
  vi.stubGlobal("fetch", (url, init) => getResponse(fake.handlers, new Request(url, init)));
  const setup = { cases, clones: folder, variables: fake.variables, folders: null, rules: true };
  const { text } = await evaluate(cases, setup, folder).finally(() => vi.unstubAllGlobals());

  const breaches = cases.flatMap(({ findings }) => findings);
  const matching = (label) => [...rules.values()].filter((rule) => isAbout(label, rule)).map(({ id }) => id);
  for (const label of [...breaches, ...cases.flatMap((one) => one.rejected_findings)]) {
    expect(matching(label), label.rule).toHaveLength(1);
  }
  expect([rules.size, new Set(breaches.flatMap(matching)).size]).toEqual([15, 15]);
  expect(new Set(fake.requests.map(({ role }) => role))).toEqual(new Set(["project-compliance", "verifier"]));
  expect(text).toContain("| Breaches found | 1 of 20 |");
  expect(text).toContain("| Near misses wrongly reported | 1 of 19 |");
  expect(text).toContain("| Breached rules reported as passed or not applicable | 14 of 16 |");
});
