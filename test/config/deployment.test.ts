import { expect, test } from "vitest";
import { readDeployment, variablesOf } from "../../src/config/deployment.ts";

const SECOND = { SECOND_OPINION_URL: "https://other.test", SECOND_OPINION_MODEL: "other" };
const read = (variables = {}) =>
  readDeployment({ ANTHROPIC_API_KEY: "model-key", ...variables }, [{ secretVariables: ["GITLAB_TOKEN"] }]);

test("the defaults", () => {
  const maxUsd = { review: 10, day: 100, repositoryDay: 50 };
  expect(read()).toMatchObject({
    maxUsd,
    debounceMs: 20_000,
    dryRun: false,
    formerBotIds: [],
    secondOpinion: null,
    problems: [],
  });
  expect(read().allows("any/project")).toBe(true);
});

test.each([
  [{ MAX_USD_PER_REVIEW: ' "$2.50 USD" ' }, { maxUsd: { review: 2.5 } }],
  [{ MAX_USD_PER_REVIEW: "" }, { maxUsd: { review: 10 } }],
  [{ MAX_USD_PER_DAY: "0" }, { maxUsd: { day: 0, repositoryDay: 0 } }],
  [{ MAX_USD_PER_DAY: "30", MAX_USD_PER_REPOSITORY_PER_DAY: "99" }, { maxUsd: { repositoryDay: 30 } }],
  [{ DEBOUNCE_SECONDS: "0" }, { debounceMs: 0 }],
  [{ DEBOUNCE_SECONDS: "1.5s" }, { debounceMs: 1500 }],
  [{ DRY_RUN: "1" }, { dryRun: true }],
  [{ DRY_RUN: "False" }, { dryRun: false }],
  [{ FORMER_BOT_IDS: "1, 2 3\n4" }, { formerBotIds: ["1", "2", "3", "4"] }],
  [{ FORMER_BOT_IDS: "[1, 2]" }, { formerBotIds: ["1", "2"] }],
  [
    { ANTHROPIC_API_KEY: " key\n", ANTHROPIC_HEADERS: "X-Team: a" },
    { endpoint: { apiKey: "key", headers: { "x-team": "a" } } },
  ],
  [{ ANTHROPIC_API_KEY: undefined }, { endpoint: expect.stringContaining("ANTHROPIC_API_KEY is not set") }],
  [SECOND, { secondOpinion: { model: "other", endpoint: { baseUrl: "https://other.test", apiKey: "none" } } }],
])("%j", (variables, expected) => {
  expect(read(variables)).toMatchObject({ ...expected, problems: [] });
});

test.each([
  ["MAX_USD_PER_REVIEW", "ten"],
  ["MAX_USD_PER_DAY", "-1"],
  ["MODEL_PRICES", "{"],
  ["ANTHROPIC_HEADERS", "{"],
])("nothing is spent on either model when %s is %s", (name, value) => {
  const problem = expect.stringContaining(name);
  expect(read({ ...SECOND, [name]: value })).toMatchObject({
    endpoint: problem,
    secondOpinion: null,
    problems: [problem],
  });
});

test.each([
  ["DEBOUNCE_SECONDS", "soon"],
  ["SECOND_OPINION_URL", "https://other.test"],
])("a wrong %s is named, and reviews go on", (name, value) => {
  const expected = { endpoint: { apiKey: "model-key" }, debounceMs: 20_000, problems: [expect.stringContaining(name)] };
  expect(read({ [name]: value })).toMatchObject(expected);
});

test.each([
  ["shop/*", ["shop/api", "Shop/My App"], ["shop/a/b", "other/shop/api"]],
  ["shop/**, !shop/secret", ["shop/a/b"], ["shop/secret"]],
  ['["a/{b,c}", "My Project/*"]', ["a/c", "My Project/x"], ["a/d"]],
  ["api", ["api"], ["other/api"]],
  ["a".repeat(5000), [], ["a".repeat(5000), "b"]],
])("ALLOWED_PROJECTS %#", (globs, allowed, refused) => {
  const { allows } = read({ ALLOWED_PROJECTS: globs });
  expect([...allowed, ...refused].filter((project) => allows(project))).toEqual(allowed);
});

test("the secrets are the keys, the hosts' tokens and long header values", () => {
  const access = "0123456789abcdef0123456789abcdef";
  const { secrets } = read({
    GITLAB_TOKEN: "host-token\n",
    GITLAB_HEADERS: `{"CF-Access-Client-Secret": "${access}"}`,
  });
  expect(secrets).toEqual(["model-key", "host-token", access]);
});

test("the dashboard's password and each half of a pair of webhook secrets are secrets", () => {
  const [fresh, old] = ["the-new-webhook-secret", "the-old-webhook-secret"];
  const variables = { GITLAB_WEBHOOK_SECRET: `${fresh}, ${old}`, DASHBOARD_PASSWORD: "open sesame\n" };
  const { secrets } = readDeployment(variables, [{ secretVariables: ["GITLAB_WEBHOOK_SECRET"] }]);
  expect(secrets).toEqual(expect.arrayContaining([fresh, old, "open sesame"]));
});

test.each([
  ["", []],
  ["[]", []],
  ["true", ["shop/api", "shop/web", "bank/api"]],
  ["enabled", ["shop/api", "shop/web", "bank/api"]],
  ["Shop/*, !shop/web", ["shop/api"]],
  ['["bank/api"]', ["bank/api"]],
  ["shop/!(web)", ["shop/api", "shop/web", "bank/api"]],
])("DRY_RUN %j", (DRY_RUN, covered) => {
  const { isDryRun, dryRun } = read({ DRY_RUN });
  expect([["shop/api", "shop/web", "bank/api"].filter(isDryRun), dryRun]).toEqual([covered, covered.length > 0]);
});

test("HISTORY_DAYS is 400 unless it is set, and a wrong one deletes nothing", () => {
  expect(["", "90 days", "4,000"].map((HISTORY_DAYS) => read({ HISTORY_DAYS }))).toMatchObject([
    { historyDays: 400, problems: [] },
    { historyDays: 90, problems: [] },
    { historyDays: 36_500, problems: [expect.stringContaining("HISTORY_DAYS")], endpoint: { apiKey: "model-key" } },
  ]);
});

test("variables written as numbers or JSON are read as text, and bindings are left out", () => {
  const environment = { A: 5, B: true, C: { threshold: 80 }, D: ["a/*"], E: new Map(), F: null };
  expect(variablesOf(environment)).toEqual({ A: "5", B: "true", C: '{"threshold":80}', D: '["a/*"]' });
});
