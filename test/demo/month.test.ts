import { expect, test } from "vitest";
import { NOW, openHistory } from "../server/history-records.ts";
import { playMonth } from "./month.ts";

test("the sample month goes through the real jobs, and its cost is the fake API's bill", async () => {
  const { sql, stats, page } = openHistory();
  const billed = await playMonth(sql, NOW, 3);
  const { usd, reviews, findings, failures, by_project } = await stats();
  expect(usd).toBeCloseTo(billed, 6);
  expect(reviews).toBeGreaterThan(3);
  expect(findings).toMatchObject({ posted: 6, open: 0 });
  expect(findings.fixed).toBeGreaterThan(0);
  expect([failures.total, by_project.length]).toEqual([0, 3]);
  expect(await page("/activity")).toContain(">Running</span>");
});
