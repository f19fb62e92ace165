import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BASE, checkout, HEAD } from "./harness.ts";

const RULES = {
  ...BASE,
  "REVIEW.md": "---\nblocking: true\n---\n- PAY-1: Use cents.\n",
  "web/AGENTS.md": "- WEB-1: Use tokens.\n",
  ".mergejury.yml": "checks: {secrets: off}\n",
};
const ids = (run) => run.json().rules.flatMap(({ id, origin }) => (origin === "built-in" ? [] : id));

test("it shows the change's rules with their sources and warnings, and makes no request", async () => {
  const { cli } = checkout([], HEAD, RULES);
  const { code, stdout, requests } = await cli("rules", { variables: { REVIEW_CONFIG: "locked: [checks.secrets]" } });
  expect([code, requests]).toEqual([0, []]);
  expect(stdout).toContain("REVIEW.md\n  PAY-1  blocking  line 4\n    Use cents.");
  expect(stdout).toContain("Warning .mergejury.yml: On line 1: `checks.secrets` is ignored.");
  expect(stdout).not.toContain("WEB-1");
});

test("it takes folders, files yet to be written, and uncommitted rules", async () => {
  const { cli, at } = checkout([], HEAD, RULES);
  writeFileSync(at("REVIEW.md"), "NEW-1: Not merged yet.\n");
  expect(ids(await cli("rules . --json"))).toEqual(["PAY-1", "WEB-1"]);
  expect(ids(await cli("rules new.ts --local --json", { cwd: at("web") }))).toEqual(["NEW-1", "WEB-1"]);
  expect(await cli("rules ../elsewhere")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/outside the repository/),
  });
});
