import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { resultSchema } from "../../src/index.ts";
import { reported } from "../e2e/stage.ts";
import { BASE, checkout, fingerprints, HEAD, TAX } from "./harness.ts";

const ESCAPE = "\u001b";

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

it("prints findings by file, ends with the verdict, and leaves the repository byte for byte as it was", async () => {
  const { cli, repository, at } = checkout([TAX]);
  writeFileSync(at("notes.md"), "Untracked\n");
  const before = fingerprints(repository.path);
  const { code, stdout, stderr } = await cli("review");
  expect(stdout).toMatch(/^src\/cart.ts\n {2}CRITICAL The tax is a hundred times too high\n {4}src\/cart.ts:2 /m);
  expect(stdout).toMatch(/\nMerge gate: BLOCK · Verdict: CRITICAL_ISSUES · 1 critical finding\n$/);
  expect(stderr).toContain("quick: reported 1 finding");
  expect([code, (stdout + stderr).includes(ESCAPE)]).toEqual([1, false]);
  expect(fingerprints(repository.path)).toEqual(before);
});

it("prints only the object with --json, and SARIF or Markdown when asked", async () => {
  const { cli } = checkout([{ ...TAX, severity: "IMPORTANT" }]);
  const { code, json, stderr } = await cli("review --base main --head feature --json");
  expect(resultSchema.parse(json())).toMatchObject({ gate: "NEEDS DISCUSSION", fix_list: [{ fix_id: 1 }] });
  expect([code, stderr]).toEqual([0, ""]);
  expect((await cli("review --format sarif")).json().runs[0].results).toHaveLength(1);
  expect((await cli("review --format markdown")).stdout).toMatch(/^## Merge gate: .*## FIX_LIST/s);
});

it("without a key says that no reviewer ran, and exits 3 unless a check blocks", async () => {
  const { cli, at } = checkout();
  const keyless = { variables: { ANTHROPIC_API_KEY: "$(ANTHROPIC_API_KEY)" } };
  const saysSo = expect.stringContaining("no reviewer ran");
  expect(await cli("review", keyless)).toMatchObject({ code: 3, stdout: saysSo, requests: [] });
  writeFileSync(at(".env"), "DATABASE_PASSWORD=c0rrect-h0rse-battery\n");
  const { code, stdout } = await cli("review", keyless);
  expect(stdout).toMatch(/BLOCK secrets.*no reviewer ran/s);
  expect(code).toBe(1);
});

it("reviews what each scope names", async () => {
  const { cli, repository, at } = checkout();
  repository.git("branch", "pushed");
  repository.git("branch", "--set-upstream-to=pushed");
  repository.commit("feature", { "unpushed.md": "New\n" });
  for (const name of ["staged.md", "untracked.md"]) writeFileSync(at(name), "New\n");
  repository.git("add", "staged.md");
  const reviewed = async (flags) => (await cli(`review --json ${flags}`.trim())).json().coverage.reviewed.sort();
  expect(await reviewed("")).toEqual(["src/cart.ts", "staged.md", "unpushed.md", "untracked.md"]);
  expect(await reviewed("--staged")).toEqual(["staged.md"]);
  expect(await reviewed("--unpushed")).toEqual(["unpushed.md"]);
  expect(await reviewed("--committed")).toEqual(["src/cart.ts", "unpushed.md"]);
  expect(await reviewed("--head pushed")).toEqual(["src/cart.ts"]);
  expect(await reviewed("--full")).toEqual(["README.md", "src/cart.ts", "unpushed.md"]);
  expect(await cli("review --base main --head main")).toMatchObject({ code: 0, stdout: "No changes to review.\n" });
});

it("takes a comment's bare words as it takes flags, and routes by the change without either", async () => {
  const { cli, model } = checkout([TAX], HEAD, { ...BASE, "docs/plan.md": "1. Add the tax in the cart\n" });
  const outline = async (words) => {
    const { route, coverage, project_summary } = (await cli(`review --json ${words}`.trim())).json();
    return [route.depth, coverage.narrowed, project_summary !== null];
  };
  expect(await outline("")).toEqual(["QUICK", null, false]);
  expect(await outline("Fast threshold=95 src")).toEqual(["QUICK", "quick; only `src`; threshold 95", false]);
  expect(await outline("deep summary post-coding plan docs/plan.md .")).toEqual(["DEEP", null, true]);
  expect(model.requests.some(({ text }) => text.includes("Add the tax in the cart"))).toBe(true);
});

it("works in a worktree's subfolder, on a detached head, with non-ASCII paths and any diff settings", async () => {
  const path = "größe/maß 1.ts";
  const { cli, repository } = checkout([reported(path, "const size = -1;")], { ...HEAD, [path]: "const size = -1;\n" });
  const settings = { "color.ui": "always", "diff.noprefix": "true", "diff.external": "false", "diff.relative": "true" };
  for (const setting of Object.entries(settings)) repository.git("config", ...setting);
  const worktree = join(scratch(), "tree");
  repository.git("worktree", "add", "--detach", worktree, "feature");
  const { json } = await cli(["review", "--json", "maß 1.ts"], { cwd: join(worktree, "größe") });
  expect(json()).toMatchObject({ findings: [{ path, start_line: 1 }], coverage: { reviewed: [path] } });
});

it("reads --rule, and the user's rule file from OCR_RULE_FILE or the home folder", async () => {
  const { cli, model } = checkout();
  const home = scratch();
  mkdirSync(join(home, ".ocr"));
  const rules = { ".ocr/rule.json": "Home rule", "named.json": "Named rule", "given.json": "Given rule" };
  for (const [name, rule] of Object.entries(rules)) {
    writeFileSync(join(home, name), `\uFEFF${JSON.stringify({ rules: { "**/*.ts": rule } })}`, "utf16le");
  }
  const shown = async (line, variables = {}) => {
    await cli(line, { home, variables });
    const texts = model.requests.splice(0).map(({ text }) => text);
    return Object.values(rules).filter((rule) => texts.join().includes(rule));
  };
  expect(await shown("review")).toEqual(["Home rule"]);
  expect(await shown("review", { OCR_RULE_FILE: "~/named.json" })).toEqual(["Named rule"]);
  writeFileSync(join(home, "variables"), "OCR_RULE_FILE=~/named.json\n");
  expect(await shown("review --secrets-file ~/variables")).toEqual(["Named rule"]);
  expect(await shown(["review", "--rule", join(home, "given.json")])).toEqual(["Given rule"]);
});

it("answers each wrong call with one line that says what to do, and spends nothing", async () => {
  const { cli, repository } = checkout();
  const [empty, shallow, baseless] = [scratch(), scratch(), scratch()];
  repository.git("clone", "--quiet", "--depth=1", "--no-single-branch", `file://${repository.path}`, shallow);
  repository.git("clone", "--quiet", "--single-branch", repository.path, baseless);
  repository.git("-C", baseless, "remote", "remove", "origin");
  const calls: [string, RegExp, string?][] = [
    ["review", /not in a git repository. Run this inside one/, empty],
    ["review", /no base.*--base/, baseless],
    ["review --base main", /shallow.*git fetch --unshallow/, shallow],
    ["review --stagd", /'--stagd'. Did you mean --staged\?/],
    ["reveiw", /Did you mean review\?/],
    ["review --base nowhere", /"nowhere" is no branch/],
    ["review --base=", /--base is empty/],
    ["review threshold 101", /0 to 100/],
    ["review --format xml", /text, markdown, sarif, json/],
    ["review quick --deep", /--quick and --deep/],
    ["review dep", /"dep" is neither an option nor a path/],
    ["review ../src", /neither an option nor a path/],
    ["review --post-coding", /Add --plan/],
    ["review --plan missing.md", /plan "missing.md"/],
    ["review --rule missing.json", /--rule "missing.json" cannot be read/],
    ["review --post", /Give its URL/],
    ["review https://code.test/a/b/-/merge_requests/1", /Set GITLAB_URL/],
    ["setup https://code.test/a/b", /--worker/],
  ];
  for (const [line, advice, cwd = repository.path] of calls) {
    const outcome = await cli(line, { cwd });
    expect(outcome, line).toMatchObject({ code: 2, stdout: "", requests: [] });
    expect(outcome.stderr).toMatch(/^mergejury: .*\n$/);
    expect(outcome.stderr).toMatch(advice);
  }
});

it("shows progress in colour at a terminal, and no escape at all under NO_COLOR", async () => {
  const { cli } = checkout([TAX]);
  const rich = await cli("review", { terminal: true });
  expect(rich.stdout).toContain(`${ESCAPE}[31mCRITICAL`);
  expect(rich.stderr).toMatch(/quick +reading.*✓.* quick +reported 1 finding/s);
  const { stdout, stderr } = await cli("review", { terminal: true, variables: { NO_COLOR: "1" } });
  expect(stderr).toContain("quick: reported 1 finding");
  expect(stdout + stderr).not.toContain(ESCAPE);
});

it.each(["text", "markdown", "json", "sarif"])("lets no escape, pipeline command or token into %s", async (format) => {
  const token = "a-token-of-no-known-form";
  const nasty = `${ESCAPE}]0;x\u0007 \u009b2J \u202e\r ##vso[task.complete] ${token}`;
  const [path, line] = [`src/${ESCAPE}[2Ja.ts`, `run("${nasty.replace("\r", "")}");`];
  const finding = reported(path, "run(", { title: `Shown ${nasty}`, problem: nasty, suggestion: nasty });
  const { cli } = checkout([finding], { [path]: `${line}\n`, [`${ESCAPE}c.png`]: "\0" });
  const { stdout, stderr } = await cli(`review --format ${format}`, { variables: { GITLAB_TOKEN: token } });
  expect(stdout).toContain("Shown");
  expect(stdout + stderr).not.toMatch(new RegExp(`[^\\P{C}\\n]|##vso|${token}`, "u"));
});

it("waits out a model's Retry-After, and pays for no finished call twice", async () => {
  const { cli, model } = checkout([TAX]);
  const { respond } = model;
  const throttled = [{ status: 429, headers: { "retry-after": "120" } }];
  model.respond = (request) => (request.role === "verifier" && throttled.pop()) || respond(request);
  const { code, waits } = await cli("review");
  expect([code, waits.some((wait) => wait > 100_000)]).toEqual([1, true]);
  expect(model.requests.filter(({ role }) => role === "quick")).toHaveLength(1);
});
