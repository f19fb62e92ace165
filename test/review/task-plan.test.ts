import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTaskPlan } from "../../src/review/plan/task-plan.ts";

const CHANGED = ["src/pay.ts", "src/R&D/old name.ts", "api/index.ts", "web/index.ts"];
const outline = (text) => parseTaskPlan(text, CHANGED).tasks.map(({ id, title }) => `${id} ${title}`);

test.each([
  ["# Plan\n## Goals\n1. Speed\n## Task 3: Pay\n1. Step\n## TASK 7 - Refund", ["3 Pay", "7 Refund"]],
  ["## Phase 1\n- [ ] T003 Pay\n## Phase 2\n- [x] **T010** Refund", ["3 Pay", "10 Refund"]],
  ["**Task 2:** Pay\ndetails\nTask 4. Refund", ["2 Pay", "4 Refund"]],
  ["3. Pay\n   1. Detail\n5. Refund", ["3 Pay", "5 Refund"]],
  ["1. Pay\n1. Refund", ["1 Pay", "2 Refund"]],
  ["## 2. Pay\n- [ ] 2.1 Detail\n## 4. Refund", ["2 Pay", "4 Refund"]],
  ["# Implementation plan\n## 1. Goals\n1. Speed\n## 2. Tasks\n1. Pay\n2. Refund", ["1 Pay", "2 Refund"]],
  ["## Notes\n- Speed\n## Tasks\n- Pay\n- Refund", ["1 Pay", "2 Refund"]],
  ["- [ ] Pay\n- [x] Refund", ["1 Pay", "2 Refund"]],
  ["- [ ] 1. Pay\n- [ ] 1.1 Card\n- [ ] 1.2 Cash\n- [ ] 1.2.1 Coins\n- [ ] 2. Refund", ["1 Pay", "2 Refund"]],
  ["## Tasks\n- [x] 1) Pay\n  - [ ] 1.1 Card\n- [ ] 1b) Cash\n- [ ] 3) Refund", ["1 Pay", "3 Refund"]],
  ["## 1. Pay\n## 1.1 Card\n## 2. Refund", ["1 Pay", "2 Refund"]],
  ["- [ ] 1. Pay\n- [ ] Tidy up\n- [ ] 2. Refund", ["1 Pay", "3 Tidy up", "2 Refund"]],
  ["- [ ] 1 Pay\n- [ ] 1.1 Card\n- [ ] 3 Refund", ["1 Pay", "3 Refund"]],
  ["- [ ] 4 Pay\n- [ ] 5 Refund", ["4 Pay", "5 Refund"]],
  ["## 1 Pay\n## 1.1 Card\n## 2 Refund\n- 500 errors", ["1 Pay", "2 Refund"]],
  ["1. 2 retries\n2. 3 attempts", ["1 2 retries", "2 3 attempts"]],
  ["- [ ] 1. Pay\n- [ ] 2. Refund\n- [ ] 404 page", ["1 Pay", "2 Refund", "3 404 page"]],
  ["- [ ] 404 page\n- [ ] 3 retries", ["1 404 page", "2 3 retries"]],
  ["# Plan\n## Pay\n## Refund\n## User-Confirmed Scope Adjustments\n- No export", ["1 Pay", "2 Refund"]],
  ["```\n## Task 1: Example\n```\nOnly prose.", []],
])("%j", (text, expected) => {
  expect(outline(text)).toEqual(expected);
  expect(outline(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(expected);
});

test("a task's files are the changed paths that its section names", () => {
  const plan = [
    "## Task 1\nEdit `src\\pay.ts:10-20` and `src/R&D/old name.ts`, not src/other.ts.",
    "## Task 2\n### Files\nPay.ts, and [the entry](./api/index.ts).",
    "## Task 3\nindex.ts, repay.ts",
    "## Task 4\nAll of web/",
    "## Notes\nsrc/pay.ts",
  ].join("\n");
  const files = parseTaskPlan(plan, CHANGED).tasks.map((task) => task.files);
  expect(files).toEqual([["src/pay.ts", "src/R&D/old name.ts"], ["src/pay.ts", "api/index.ts"], [], ["web/index.ts"]]);
});

test("a step's files belong to its task", () => {
  const { tasks } = parseTaskPlan("- [ ] 1. Pay\n- [ ] 1.1 Edit src/pay.ts\n- [ ] 2. Refund", CHANGED);
  expect(tasks.map(({ files }) => files)).toEqual([["src/pay.ts"], []]);
});

test("a plan of 70 KB is whole", () => {
  const plan = `## Task 1: Pay\n${"Some words. ".repeat(6000)}\n## Task 2: Refund\n`;
  expect(parseTaskPlan(plan, CHANGED)).toMatchObject({ text: plan, tasks: [{ id: 1 }, { id: 2 }], warnings: [] });
});

test.each([
  [`## Task 1\n${"Some words. ".repeat(12_000)}\n## Task 2`, 1, "read only up to line 2"],
  ["- [ ] Next\n".repeat(201), 200, "first 200 tasks"],
  ["## Pay\n1. Card\n2. Cash\n## Refund\n1. Card", 3, "uses a task number twice"],
  ["", 0, "No task was recognised"],
])("what is cut or renumbered is said (%#)", (plan, count, warning) => {
  const { tasks, warnings } = parseTaskPlan(plan, CHANGED);
  expect([tasks.length, warnings]).toEqual([count, [expect.stringContaining(warning)]]);
});

test("ids are distinct whole numbers for any text", () => {
  const unit = fc.constantFrom("\n", "## ", "- ", "[ ] ", "Task ", "T", "1", "2", ". ", "  ", "a");
  const property = fc.property(fc.string({ unit, maxLength: 60, size: "max" }), (text) => {
    const ids = parseTaskPlan(text, CHANGED).tasks.map(({ id }) => id);
    expect([...new Set(ids)].filter(Number.isInteger)).toEqual(ids);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});
