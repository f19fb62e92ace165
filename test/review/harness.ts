import { getResponse } from "msw";
import { expect } from "vitest";
import { readDeployment } from "../../src/config/deployment.ts";
import { contentOf } from "../../src/domain/content.ts";
import { decide } from "../../src/domain/verdict.ts";
import { createJury, reviewAllowance } from "../../src/review/input/jury.ts";
import { DEFAULT_OPTIONS } from "../../src/review/input/request.ts";
import { openWorkspace } from "../../src/review/input/workspace.ts";
import { runReview } from "../../src/review/pipeline.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { applyEdits, lines } from "./checks/scenario.ts";

export { lines } from "./checks/scenario.ts";

export const CART = "src/cart.ts";
export const OLD_CART = `export function total(items) {
  let sum = 0;
  sum += items.price;
  audit(items);
  return sum;
}
`;
export const FAULT = "sum += items.price * items.count;";
export const NEW_CART = OLD_CART.replace("sum += items.price;", `${FAULT}\n  sum -= items.discount;`);
export const SECOND_OPINION = {
  SECOND_OPINION_URL: "https://anthropic.test",
  SECOND_OPINION_MODEL: "claude-opus-5-6",
  SECOND_OPINION_KEY: "sandbox-model-key",
};

/** A reviewer's finding on line 3 of the cart. */
export function finding(overrides = {}) {
  const line = overrides.start_line ?? 3;
  const place = { path: CART, side: "new", start_line: line, end_line: line, evidence: FAULT };
  const text = { title: "The count may be missing", problem: "It is optional.", impact: "NaN.", suggestion: "Use 1." };
  return {
    ...place,
    ...text,
    category: "correctness",
    tag: "NEW",
    severity: "IMPORTANT",
    confidence: 85,
    ...overrides,
  };
}

/** A new file of 20 lines, and a finding on some of them. */
export const LONG = { before: {}, edits: { [CART]: lines(20) } };
export const onLines = (start, end = start, rest = {}) => {
  const evidence = lines(20)
    .split("\n")
    .slice(start - 1, end)
    .join("\n");
  return finding({ start_line: start, end_line: end, evidence, title: `Fault ${start}`, ...rest });
};

/** A verifier's reply. Its disproof quotes a line that the cart has in most tests. */
export const ruling = (verdict, reason = "See the code.", disproof = { path: CART, quote: "return sum;" }) => ({
  json: { reason, disproof, verdict },
});

/** A change held in memory. */
export function inMemory(before, edits, { target = before, head = "head" } = {}) {
  const { after, files } = applyEdits(before, edits);
  const trees = { base: before, target, [head]: after };
  const reads = [];
  const repository = {
    async readFiles(commit, paths) {
      reads.push(...paths);
      return new Map(
        paths.filter((path) => path in trees[commit]).map((path) => [path, contentOf(trees[commit][path])]),
      );
    },
    listFiles: async (commit) => ({ paths: Object.keys(trees[commit]), partial: false }),
    async snapshot(commit, wanted) {
      const texts = Object.entries(trees[commit]).filter(([path, text]) => wanted(path) && !text.includes("\0"));
      return { files: new Map(texts), partial: false };
    },
  };
  const background = { targetCommit: "target", commitMessages: ["Count the items"], issues: [] };
  return { repository, reads, background, change: { revision: { base: "base", head }, files, partial: false } };
}

/**
 * A DEEP review of the cart, unless told otherwise. `replies` holds, by role, a list of findings, a scripted reply,
 * or a function of the request that gives either. Other reviewers find nothing, and verifiers confirm.
 */
export async function review({ before = { [CART]: OLD_CART }, edits = { [CART]: NEW_CART }, ...given } = {}) {
  const { replies = {}, settings, options, subject, variables, extra, source = inMemory(before, edits) } = given;
  const { repositoryNamed } = given;
  const { repository, change, background } = source;
  const fake = createFakeMessages({ respond: (request) => answer(request, replies, change) });
  const network = { fetch: (url, init) => getResponse(fake.handlers, new Request(url, init)), sleep: async () => {} };
  const deployment = readDeployment({ ...fake.variables, ...variables }, given.platforms ?? []);
  const checkpoints = given.checkpoints ?? new Map();
  const { targetCommit } = background;
  const reviewConfig = given.reviewConfig ?? (settings && JSON.stringify(settings));
  const { revision } = change;
  const workspace = await openWorkspace({ repository, revision, targetCommit, reviewConfig, repositoryNamed });
  const allowance = reviewAllowance(deployment, workspace.loaded.settings.max_usd_per_review);
  const told = { title: "Count the items", body: "", sourceBranch: "count", targetBranch: "main", draft: false };
  const { review, onNewLines } = await runReview({
    workspace,
    subject: { ...told, background, change, ...subject },
    options: { ...DEFAULT_OPTIONS, depth: "deep", ...options },
    jury: createJury(deployment, allowance, checkpoints, network),
    checkpoints,
    ...extra,
  });
  expect(fake.violations).toEqual([]);
  const { requests } = fake;
  const roles = [...new Set(requests.map(({ role }) => role))];
  const asked = (role) => requests.filter((request) => request.role === role);
  return { ...decide(review), review, onNewLines, change, requests, roles, asked };
}

/** Settings under which only these reviewers run, which keeps a test quick. */
export function only(...ids) {
  const usual = "general security global-compliance stack-compliance overview breaking-change testing performance";
  const off = [...usual.split(" "), "dry-solid", "readability"].filter((id) => !ids.includes(id));
  return { reviewers: Object.fromEntries(off.map((id) => [id, false])) };
}

/** A review by the reviewers that `replies` names, and no other. */
export function hear(replies, given = {}) {
  return review({ ...given, replies, settings: { ...only(...Object.keys(replies)), ...given.settings } });
}

async function answer(request, replies, change) {
  const script = replies[request.role];
  const reply = typeof script === "function" ? await script(request) : script;
  if (reply && !Array.isArray(reply)) return reply;
  if (request.role === "verifier") return ruling("CONFIRMED");
  if (request.role === "dedup") return { json: { groups: [] } };
  const strengths = change.files.slice(0, 3).map(({ path }) => ({ path, line: 1, text: "Checked." }));
  return { json: { findings: reply ?? [], strengths } };
}
