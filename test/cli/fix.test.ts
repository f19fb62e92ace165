import { chmodSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, it } from "vitest";
import { splice } from "../../src/cli/fix/splice.ts";
import { reported } from "../e2e/stage.ts";
import { checkout, fingerprints, TAX } from "./harness.ts";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");

it.each([
  ["CRLF", "a\r\nb\r\nc\r\n", 2, ["b"], "x\n😀", "a\r\nx\r\n😀\r\nc\r\n"],
  ["mixed endings", "a\r\nb\nc\r\n", 2, ["b"], "x\ny", "a\r\nx\ny\nc\r\n"],
  ["a byte order mark", "\uFEFFa\nb\n", 1, ["a", "b"], "$&", "\uFEFF$&\n"],
  ["no final newline", "a\r\nb", 2, ["b"], "x\ny", "a\r\nx\r\ny"],
  ["a deletion", "a\nb\nc\n", 2, ["b"], "", "a\nc\n"],
  ["a deletion with no final newline", "a\nb", 2, ["b"], "", "a"],
  ["UTF-16LE", utf16("a\r\nb\r\n"), 1, ["a"], "ü", utf16("ü\r\nb\r\n")],
  ["UTF-16BE", utf16("a\nb").swap16(), 2, ["b"], "ü", utf16("a\nü").swap16()],
  ["Latin-1", latin1("é\nb\n"), 2, ["b"], "x", latin1("é\nx\n")],
])("replaces exactly the lines in a file with %s", (_, before, start, code, replacement, after) => {
  expect(splice(Buffer.from(before), { start, code, replacement })).toEqual(Buffer.from(after));
});

it("refuses lines that are not as reviewed, and text that the file's encoding may lack", () => {
  expect(splice(Buffer.from("a\nb\n"), { start: 2, code: ["b", "c"], replacement: "x" })).toMatch(/not what was/);
  expect(splice(latin1("é\nb\n"), { start: 2, code: ["b"], replacement: "ü" })).toMatch(/not UTF-8/);
});

const SCRIPT = { "run.py": "first = load()\r\nsecond = load()\r\nthird = load()\r\nfourth = load()" };
const about = (name, rest) => reported("run.py", `${name} = load()`, { title: `On ${name}`, ...rest });

it("applies checked replacements, skips overlapping and disputed ones, and changes only the working tree", async () => {
  const findings = [
    about("first", { severity: "CRITICAL", replacement: "lock()\nfirst = load(1)" }),
    about("first", { title: "Slow", category: "performance", replacement: "first = cached()" }),
    about("second", { title: "Doubtful", replacement: "second = load(2)" }),
    about("fourth", { severity: "MINOR", replacement: "fourth = load(4)" }),
  ];
  const { cli, repository, at } = checkout(findings, SCRIPT);
  chmodSync(at("run.py"), 0o755);
  repository.commit("feature", {});
  const before = fingerprints(repository.path);
  const { code, json, stderr } = await cli("review --fix --json");
  expect(readFileSync(at("run.py"), "utf8")).toBe(
    "lock()\r\nfirst = load(1)\r\nsecond = load()\r\nthird = load()\r\nfourth = load(4)",
  );
  expect(fingerprints(repository.path)).toEqual({ ...before, "run.py": expect.stringMatching(`^${0o100755} `) });
  expect(stderr).toMatch(/Not fixed run.py:1: another fix took these lines.*Applied a fix for 2 of 4/s);
  expect([code, json().gate]).toEqual([1, "BLOCK"]);
});

it("asks about the rest at a terminal", async () => {
  const findings = [
    about("first", { title: "Doubtful one", confidence: 99, replacement: "first = load(1)" }),
    about("third", { title: "Doubtful two", replacement: "third = load(3)" }),
  ];
  const { cli, at } = checkout(findings, SCRIPT);
  const { stderr } = await cli("review --fix", { terminal: true, keys: ["\r", "j\r"] });
  expect(readFileSync(at("run.py"), "utf8")).toBe(SCRIPT["run.py"].replace("third = load()", "third = load(3)"));
  expect(stderr).toContain("Applied a fix for 1 of 2");
});

it("refuses a dirty tree, and a head that is not checked out, before any model call", async () => {
  const { cli, repository, at } = checkout([TAX]);
  const refusal = (advice) => ({ code: 2, requests: [], stderr: expect.stringContaining(advice) });
  repository.git("checkout", "--quiet", "main");
  expect(await cli("review --head feature --fix")).toMatchObject(refusal("Check that out first"));
  writeFileSync(at("README.md"), "Edited\n");
  expect(await cli("review --fix")).toMatchObject(refusal("clean working tree"));
});

it("writes through no symbolic link, though one appears during the review", async () => {
  const { cli, model, at } = checkout([TAX]);
  const { respond } = model;
  model.respond = (request) => {
    if (request.role === "verifier") {
      renameSync(at("src"), at("elsewhere"));
      symlinkSync("elsewhere", at("src"));
    }
    return respond(request);
  };
  expect((await cli("review --fix")).stderr).toContain("symbolic link");
  expect(readFileSync(at("elsewhere/cart.ts"), "utf8")).toContain("total * 19;");
});
