import { expect, it } from "vitest";
import { blamedIn } from "../../src/node/backtest/blame.ts";
import { checkout, fingerprints, TAX } from "./harness.ts";

const ID = "1a2b3c4d5e";

it.each([
  `Fixes: ${ID} ("cart: add the tax")`,
  `Fix the rate\n\nThis is a regression from ${ID}.`,
  `Fix the rate\r\n\r\nRegression introduced in commit\r\n${ID.toUpperCase()}`,
  `The bug was introduced by https://gitlab.com/shop/api/-/commit/${ID}`,
  `Broken since \`${ID}\``,
  `Commit ${ID} ("Add the tax") accidentally broke refunds.`,
  `Revert "Add the tax"\n\nThis reverts commit ${ID}. It breaks refunds.`,
  `Regression caused by #12 (${ID})`,
  `Oversight in commit ${ID}.`,
  `Regressed-by: ${ID}`,
  `Fixes: shop/api@${ID}`,
  `A regression from shop/backend/api.js@${ID}, fixed in 0123456789`,
  `Fixes: ${ID} ("Revert 0123456789, 9876543210")`,
])("takes this for blame: %s", (message) => expect(blamedIn(message)).toEqual([ID]));

it.each([
  `Fixes: ${ID}, aaaaaaa1, bbbbbbb2`,
  `Fixes: ${ID} aaaaaaa1 & shop/api@bbbbbbb2`,
  `Fixes: ${ID} ("Add the tax (again)"), aaaaaaa1 ("Add the fee"), and bbbbbbb2`,
  `Broken by commits \`${ID}\`, \`aaaaaaa1\` and https://gitlab.com/shop/api/-/commit/bbbbbbb2`,
  `${ID}, aaaaaaa1 and bbbbbbb2 broke refunds.`,
  `Revert the tax\n\nThis reverts commits ${ID}, aaaaaaa1 and bbbbbbb2. It breaks refunds.`,
])("takes each of a list for blame: %s", (message) => expect(blamedIn(message)).toEqual([ID, "aaaaaaa1", "bbbbbbb2"]));

it.each([
  `Revert "Fix a crash"\n\nThis reverts commit ${ID}.`,
  `Revert "Fix a regression from ${ID}"`,
  `Use the helper that was introduced in ${ID}`,
  `Revert "Add the tax"\n\nThis reverts commit ${ID}. Nobody used it, so this is not a regression.`,
  `Follow-up to ${ID}`,
  `Tidy up\n\n(cherry picked from commit ${ID})`,
  `Fixes ${ID}-0000-4000-8000-000000000000`,
  `This was already fixed in ${ID}`,
  `Backport the fix from ${ID}`,
  `Same fix for ${ID}`,
])("takes this for no blame: %s", (message) => expect(blamedIn(message)).toEqual([]));

/** Two blamed source commits, of which the model finds the older one's bug, and three blames that do not count. */
function history() {
  const stage = checkout([TAX]);
  const { repository, model } = stage;
  const commit = (files, message) => repository.commit("feature", files, message);
  const tax = repository.git("rev-parse", "HEAD");
  const fee = commit({ "src/fee.ts": "export const fee = -1;\nexport const free = 0;\n" }, "Add the \u001b[31mfee");
  const notes = commit({ "README.md": "# Shpo\n" }, "Edit the notes");
  const stock = commit({ "src/stock.ts": "export const stock = 1;\n" }, "Add the stock");
  commit({ "src/cart.ts": "export const tax = FUTURE;\n" }, `FUTURE: mend the rate\n\nFixes: ${tax.slice(0, 12)}`);
  commit({ "src/fee.ts": "export const fee = 1;\n" }, `Mend the fee\n\nA regression from ${fee}. Fixes: ${notes}`);
  commit({ "test/stock.test.ts": "// Stock\n" }, `Mend a test\n\nFixes: ${stock}\nFixes: 0123456789ab`);
  const reviewer = model.respond;
  const matches = [{ reason: "The rate", comment: 0, reference: 0 }];
  model.respond = (request) =>
    request.role === "judge"
      ? { json: { matches: request.task.includes("FUTURE") ? matches : [] } }
      : reviewer(request);
  return { ...stage, tax, fee };
}

it("reviews each blamed commit as it was, and shows the fix only to the judge", async () => {
  const { cli, model, repository, tax, fee } = history();
  const before = fingerprints(repository.path);
  const { code, json } = await cli("backtest --json");
  expect(json().commits).toMatchObject([
    { commit: fee, review: { outcome: "missed", finding: null } },
    { commit: tax, changed_lines: 1, review: { outcome: "caught", finding: { path: "src/cart.ts", line: 2 } } },
  ]);
  expect(json().totals).toMatchObject({ commits: 2, caught: 1, missed: 1, unknown: 0 });
  expect([code, json().totals.review_usd > 0, json().totals.judge_usd > 0]).toEqual([0, true, true]);
  expect(model.requests.filter(({ text }) => text.includes("FUTURE")).map(({ role }) => role)).toEqual(["judge"]);
  expect(fingerprints(repository.path)).toEqual(before);
  const { stdout } = await cli("backtest --max-lines 1");
  expect(stdout).toMatch(/caught · 1 thread · .*\n {4}src\/cart.ts:2 The tax.*\n\nCaught in a thread: 1 of 1\./);
});

it("lists without a key, and says what is missing for more", async () => {
  const { cli, fee } = history();
  const keyless = { variables: { ANTHROPIC_API_KEY: "" } };
  const listed = await cli("backtest --list --limit 1", keyless);
  expect(listed.stdout).toContain(`${fee.slice(0, 10)} 2026-01-01 Add the fee (2 lines)\n  fixed by `);
  expect(listed).toMatchObject({ code: 0, requests: [], stdout: expect.stringContaining("1 commit to review") });
  const refused = await cli("backtest", keyless);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringMatching(/ANTHROPIC_API_KEY.*--list/) });
  expect((await cli("backtest --since 2026-01-02", keyless)).stdout).toContain("No source commit");
  for (const wrong of ["--since 2026-02-30", "--limit 0", "--max-usd free", "--head nowhere"]) {
    expect((await cli(`backtest ${wrong}`)).code, wrong).toBe(2);
  }
});

it("stops at its cap, and counts no unfinished review as a miss", async () => {
  const { code, json, requests } = await history().cli("backtest --max-usd 0.001 --json");
  const reason = expect.stringContaining("--max-usd");
  expect(json().commits).toMatchObject([{ review: { outcome: "unknown", reason } }, { review: null }]);
  expect([code, requests, json().totals.missed]).toEqual([3, [], 0]);
});
