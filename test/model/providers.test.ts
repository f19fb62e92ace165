import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getResponse } from "msw";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { readDeployment } from "../../src/config/deployment.ts";
import { Pacer } from "../../src/model/loop/pacer.ts";
import { probeModel } from "../../src/model/probe.ts";
import { type Endpoint, sendTo } from "../../src/model/providers/endpoint.ts";
import { readProvider } from "../../src/model/providers/index.ts";
import { namesOf } from "../../src/model/providers/model-ids.ts";
import { readEnvironment } from "../../src/node/environment.ts";
import { createJury } from "../../src/review/input/jury.ts";
import { causeOf } from "../../src/server/causes.ts";
import { signatureProblem } from "../sandbox/clouds/bedrock.ts";
import { CLOUDS } from "../sandbox/clouds/index.ts";
import { SERVICE_ACCOUNT } from "../sandbox/clouds/vertex.ts";
import { billedUsd } from "../sandbox/messages/index.ts";
import { askAll, EXHAUSTED, FINE, question, READ } from "./harness.ts";

const [TOKEN, KEYS, SESSION, VERTEX, FOUNDRY, ENTRA] = Object.keys(CLOUDS);
const ANSWERED = { ok: true, reply: FINE.json };
const GOOGLE = "GOOGLE_APPLICATION_CREDENTIALS";

afterEach(() => vi.useRealTimers());

/** One job on a cloud. `attempt` makes a fresh client on its checkpoints. */
function jobOn(name, changes = {}, usd = 10) {
  const cloud = CLOUDS[name](() => FINE);
  const deployment = readDeployment({ ...cloud.variables, ...changes }, []);
  const [checkpoints, sleeps] = [new Map(), []];
  const network = {
    fetch: (url, init) => getResponse(cloud.handlers, new Request(url, init)),
    sleep: async (milliseconds) => void sleeps.push(milliseconds),
  };
  const attempt = () => createJury(deployment, { usd, exhausted: EXHAUSTED }, checkpoints, network);
  const ask = (overrides = {}) => attempt().model.ask(question(overrides));
  const probe = (overrides = {}) => probeModel(deployment.endpoint as Endpoint, question(overrides), network);
  return { cloud, deployment, checkpoints, sleeps, network, attempt, ask, probe };
}

const read = (name, changes) => readProvider({ ...CLOUDS[name]().variables, ...changes });

describe.each(Object.keys(CLOUDS))("%s", (name) => {
  test("runs a tool loop with the default models' abilities, cache and prices", async () => {
    const { cloud, attempt } = jobOn(name, { ANTHROPIC_API_KEY: "not-for-a-cloud" });
    cloud.model.respond = ({ turn }) => (turn === 0 ? READ : FINE);
    const [jury, shared] = [attempt(), ["+ naïve $& 日本語\n".repeat(200)]];
    expect(await askAll(jury.model, "ab", { shared })).toEqual([ANSWERED, ANSWERED]);
    expect(await jury.model.ask(question({ model: "claude-opus-5-6" }))).toEqual(ANSWERED);
    const { requests, violations } = cloud.model;
    expect(requests[0].text).toContain(shared[0]);
    expect(requests[0].body.output_config).toMatchObject({ effort: "medium", format: { type: "json_schema" } });
    expect(requests[1].usage.cache_read_input_tokens).toBeGreaterThan(0);
    expect(jury.usage().usd).toBeCloseTo(billedUsd(requests), 6);
    expect([violations, cloud.tokens.size]).toEqual([[], [VERTEX, ENTRA].includes(name) ? 1 : 0]);
  });

  test("falls back to JSON by prompt once for the job, and says so", async () => {
    const { cloud, attempt, ask, probe } = jobOn(name);
    cloud.allowsStructuredOutput = false;
    const answers = [...(await askAll(attempt().model, "abc")), await ask({ role: "a" }), await ask({ shared: [] })];
    const fallback = expect.stringMatching(/refuses structured output.*JSON was asked for in the prompt/);
    expect(answers).toEqual(Array(5).fill({ ...ANSWERED, fallback }));
    expect([cloud.formatRefusals, cloud.model.requests.length]).toEqual([1, 4]);
    expect(cloud.model.requests[0].text).toContain("JSON Schema");
    expect(await probe()).toMatchObject({ state: "ok", detail: expect.stringContaining("JSON in the prompt") });
  });

  test("waits out a rate limit and an outage, and keeps to the cap", async () => {
    const { cloud, ask, sleeps } = jobOn(name);
    cloud.errors.push({ status: 429, message: "Too many", headers: { "retry-after": "7" } });
    cloud.errors.push(...Array(4).fill({ status: 503, message: "Unavailable" }));
    expect(await ask()).toEqual(ANSWERED);
    expect([sleeps.length, sleeps[0] >= 7000]).toEqual([5, true]);
    expect(await jobOn(name, {}, 0.001).ask()).toMatchObject({ failure: "not-run", reason: EXHAUSTED });
  });

  test("keeps credentials and tokens from the model, error messages and checkpoints", async () => {
    const { cloud, ask, checkpoints } = jobOn(name);
    const given = Object.entries(cloud.variables).filter(([variable]) => /KEY|TOKEN|SECRET/.test(variable));
    const own = [
      ...given.map(([, value]) => value),
      ...(name === VERTEX ? [SERVICE_ACCOUNT.private_key.split("\n")[5]] : []),
    ];
    await ask({ task: own.join(" ") });
    const secrets = [...own, ...cloud.tokens.keys()];
    cloud.errors.push({ status: 400, message: `Echo: ${secrets.join(" ")}` });
    const seen = JSON.stringify([await ask(), cloud.model.requests[0].text, [...checkpoints]]);
    expect(seen).toContain("Echo: [redacted]");
    expect(secrets.filter((secret) => seen.includes(secret))).toEqual([]);
  });
});

describe.each([VERTEX, ENTRA])("the token for %s", (name) => {
  test("is shared, renewed before it ends, and replaced when it is revoked", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const { cloud, probe } = jobOn(name);
    const tokensAfter = async (minutes) => {
      vi.setSystemTime(Date.now() + minutes * 60_000);
      expect(await Promise.all([probe(), probe()])).toMatchObject([{ state: "ok" }, { state: "ok" }]);
      return cloud.tokens.size;
    };
    expect([await tokensAfter(0), await tokensAfter(50), await tokensAfter(6)]).toEqual([1, 1, 2]);
    cloud.tokens.clear();
    expect(await tokensAfter(0)).toBe(1);
  });

  test("is asked for again after its server fails", async () => {
    const { network, ask } = jobOn(name);
    const failures = [async () => new Response("<html>", { status: 503 }), () => Promise.reject(new Error("reset"))];
    const { fetch } = network;
    network.fetch = (url, init) => (failures.shift() ?? fetch)(url, init);
    expect([await ask(), failures]).toEqual([ANSWERED, []]);
  });
});

test.each([
  [TOKEN, "claude-haiku-4-5", "", "global.anthropic.claude-haiku-4-5-20251001-v1:0", undefined],
  [TOKEN, "eu.anthropic.claude-opus-5-6", "", "eu.anthropic.claude-opus-5-6", "medium"],
  [
    TOKEN,
    "claude-opus-5-6",
    "claude-opus-5-6 = eu.anthropic.claude-opus-5-6\r\n",
    "eu.anthropic.claude-opus-5-6",
    "medium",
  ],
  [VERTEX, "claude-haiku-4-5", "", "claude-haiku-4-5@20251001", undefined],
  [VERTEX, "claude-haiku-4-5@20251001", "", "claude-haiku-4-5@20251001", undefined],
  [FOUNDRY, "claude-sonnet-5-6", '{"claude-sonnet-5-6": "Reviews-Prod"}', "Reviews-Prod", "medium"],
  [FOUNDRY, "reviews-prod", "claude-sonnet-5-6=Reviews-Prod", "Reviews-Prod", "medium"],
])("%s: %s with MODEL_IDS %j keeps its price and abilities", async (name, model, MODEL_IDS, id, effort) => {
  const { cloud, ask, attempt } = jobOn(name, { MODEL_IDS });
  expect([await ask({ model }), cloud.ids]).toEqual([ANSWERED, [id]]);
  expect(cloud.model.requests[0].body.output_config.effort).toBe(effort);
  expect(attempt().usage().usd).toBeCloseTo(billedUsd(cloud.model.requests), 6);
});

test("a price for the cloud's id comes before the model's", async () => {
  const MODEL_PRICES = '{"global.anthropic.claude-sonnet-5-6": {"input": 0, "output": 0}}';
  const { ask, attempt } = jobOn(TOKEN, { MODEL_PRICES });
  expect([await ask(), attempt().usage()]).toMatchObject([ANSWERED, { calls: 1, usd: 0 }]);
});

test.each([
  [TOKEN, {}, "https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic"],
  [
    KEYS,
    { AWS_REGION: "", AWS_DEFAULT_REGION: '"US-East-2" ' },
    "https://bedrock-runtime.us-east-2.amazonaws.com/anthropic",
  ],
  [
    TOKEN,
    { AWS_REGION: "", ANTHROPIC_BEDROCK_BASE_URL: "https://gateway.test/a/v1/messages" },
    "https://gateway.test/a",
  ],
  [VERTEX, {}, "https://aiplatform.googleapis.com/v1"],
  [VERTEX, { CLOUD_ML_REGION: "eu" }, "https://aiplatform.eu.rep.googleapis.com/v1"],
  [VERTEX, { CLOUD_ML_REGION: "us-east5" }, "https://us-east5-aiplatform.googleapis.com/v1"],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_RESOURCE: "shop" }, "https://shop.services.ai.azure.com/anthropic"],
])("%s with %j has its address", (name, changes, baseUrl) => {
  const unset = { ANTHROPIC_BEDROCK_BASE_URL: "", ANTHROPIC_VERTEX_BASE_URL: "", ANTHROPIC_FOUNDRY_BASE_URL: "" };
  expect(read(name, { ...unset, ...changes }).endpoint).toMatchObject({ baseUrl });
});

test("Bedrock's other host has its own ids and service, and a changed body breaks the signature", async () => {
  const url = "https://bedrock-mantle.test/anthropic";
  const endpoint = read(SESSION, { ANTHROPIC_BEDROCK_BASE_URL: url }).endpoint as Endpoint;
  const fetch = vi.fn(async (_url, _init) => new Response());
  await sendTo(endpoint, fetch, `${url}/v1/messages`, { method: "POST", body: "short" }, () => "expanded");
  const check = (body) =>
    signatureProblem(new Request(...fetch.mock.calls[0]), body, CLOUDS[SESSION]().variables, "bedrock-mantle");
  expect([check("expanded"), check("short")]).toEqual([null, expect.stringContaining("does not match")]);
  expect(namesOf(endpoint, "claude-opus-5-6").id).toBe("anthropic.claude-opus-5-6");
});

const [compact, pretty] = [JSON.stringify(SERVICE_ACCOUNT), JSON.stringify(SERVICE_ACCOUNT, null, 2)];
test.each(
  Object.entries({
    "with a byte order mark and CRLF": `\uFEFF${pretty.replaceAll("\n", "\r\n")}\r\n`,
    "in quotes": `'${compact}'`,
    "as a JSON string": JSON.stringify(pretty),
    "with real line breaks": compact.replaceAll("\\n", "\n"),
    "with escaped slashes and signs": compact.replaceAll("/", "\\/").replaceAll("+", "\\u002b"),
    "without its quotes": compact.replaceAll('"', ""),
    "in wrapped base64": btoa(pretty).replace(/.{76}/g, "$&\n"),
  }),
)("a service account's key works %s, and gives the project", async (_, key) => {
  const { ask, deployment } = jobOn(VERTEX, { [GOOGLE]: key, ANTHROPIC_VERTEX_PROJECT_ID: "" });
  expect(await ask()).toEqual(ANSWERED);
  expect(deployment.secrets).toContain(SERVICE_ACCOUNT.private_key.split("\n")[3]);
});

test.each([
  [TOKEN, { MODEL_PROVIDER: "aws" }, "anthropic, bedrock, vertex, foundry"],
  [TOKEN, { MODEL_IDS: "reviews" }, "MODEL_IDS is not"],
  [TOKEN, { AWS_BEARER_TOKEN_BEDROCK: "", AWS_PROFILE: "default" }, "Set AWS_BEARER_TOKEN_BEDROCK, or both"],
  [TOKEN, { AWS_BEARER_TOKEN_BEDROCK: "made-up\ntoken" }, "Copy it again"],
  [TOKEN, { ANTHROPIC_BEDROCK_BASE_URL: "bedrock.test" }, "is not a URL"],
  [KEYS, { AWS_REGION: "" }, "AWS_REGION is not set"],
  [KEYS, { AWS_REGION: "other.test/" }, "AWS_REGION is not a plain name"],
  [SESSION, { AWS_SESSION_TOKEN: "" }, "Set the AWS_SESSION_TOKEN"],
  [VERTEX, { CLOUD_ML_REGION: "" }, "CLOUD_ML_REGION is not set"],
  [VERTEX, { [GOOGLE]: "" }, `${GOOGLE} is not set`],
  [VERTEX, { [GOOGLE]: "/made-up/key.json" }, "names a file"],
  [VERTEX, { [GOOGLE]: '{"type": "external_account"}' }, "another kind"],
  [VERTEX, { [GOOGLE]: compact.slice(0, 900) }, "not a whole key"],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_RESOURCE: "shop" }, "Set only one of"],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_BASE_URL: "" }, "Set one of"],
  [ENTRA, { AZURE_CLIENT_SECRET: "" }, "for Entra, AZURE_CLIENT_SECRET."],
])("%s: wrong variables %# turn the model off, and name the fix", (name, changes, fix) => {
  const { endpoint, problems } = jobOn(name, { ANTHROPIC_API_KEY: "not-for-a-cloud", ...changes }).deployment;
  expect([endpoint, problems]).toEqual([expect.stringContaining(fix), [endpoint]]);
  expect(endpoint).not.toMatch(/made.up/);
});

test("on Node, the variable may name the key's file", async () => {
  const folder = mkdtempSync(join(tmpdir(), "mergejury-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "key.json"), `\uFEFF${pretty}`);
  const { cloud, network } = jobOn(VERTEX);
  const { deployment } = readEnvironment({ ...cloud.variables, [GOOGLE]: join(folder, "key.json") });
  expect(await probeModel(deployment.endpoint as Endpoint, question(), network)).toMatchObject({ state: "ok" });
  expect(deployment.secrets).toContain(SERVICE_ACCOUNT.private_key.split("\n")[3]);
});

test("calls are paced by the limit that Foundry states", async () => {
  const pace = vi.fn();
  const pacer = new Pacer({ pace } as never);
  pacer.observe("model", new Response("", { headers: { "x-ratelimit-limit-tokens": "80000" } }));
  await pacer.book("model", 10, false);
  expect(pace).toHaveBeenCalledWith(expect.objectContaining({ limit: 80_000 }));
});

test("without MODEL_PROVIDER no cloud is called, and the message suggests it", () => {
  const expected = { endpoint: expect.stringContaining("set MODEL_PROVIDER to bedrock"), problems: [] };
  expect(read(TOKEN, { MODEL_PROVIDER: "" })).toMatchObject(expected);
});

test.each([
  [TOKEN, { AWS_BEARER_TOKEN_BEDROCK: "wrong" }, "Check AWS_BEARER_TOKEN_BEDROCK"],
  [TOKEN, { ANTHROPIC_BEDROCK_BASE_URL: "https://bedrock.test" }, "the whole address before /v1/messages"],
  [TOKEN, { MODEL_IDS: "claude-sonnet-5-6=anthropic.claude-sonnet-5-6" }, "Name an inference profile"],
  [TOKEN, [403, "User is not authorized to perform: bedrock:InvokeModel"], "Allow bedrock:InvokeModel"],
  [TOKEN, [404, "Model use case details have not been submitted"], "use case form"],
  [TOKEN, [429, "Too many tokens per day, please wait"], "The day's tokens"],
  [KEYS, { AWS_ACCESS_KEY_ID: "WRONG" }, "Check AWS_ACCESS_KEY_ID"],
  [KEYS, { AWS_REGION: "us-east-1" }, "Set AWS_REGION"],
  [SESSION, { AWS_SECRET_ACCESS_KEY: "wrong" }, "AWS_SECRET_ACCESS_KEY belongs to"],
  [SESSION, [403, "The security token included in the request is expired"], "Renew"],
  [VERTEX, { CLOUD_ML_REGION: "us-east5" }, "Model Garden"],
  [VERTEX, { ANTHROPIC_VERTEX_PROJECT_ID: "other" }, "roles/aiplatform.user"],
  [VERTEX, { [GOOGLE]: compact.replace("reviews@", "gone@") }, "to a new key"],
  [VERTEX, { [GOOGLE]: compact.replace("MII", "") }, "is damaged"],
  [VERTEX, [403, "Vertex AI API has not been used in project 1 before"], "Enable aiplatform.googleapis.com"],
  [VERTEX, [403, "This API method requires billing to be enabled"], "Enable billing"],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_API_KEY: "wrong" }, "a key of this resource"],
  [FOUNDRY, { MODEL_IDS: "claude-sonnet-5-6=other" }, "deployment's name in MODEL_IDS"],
  [
    ENTRA,
    { AZURE_CLIENT_SECRET: "the-secret's-id" },
    "secret [redacted].). Set AZURE_CLIENT_SECRET to the secret's value",
  ],
  [ENTRA, { AZURE_TENANT_ID: "other" }, "Set AZURE_TENANT_ID"],
  [ENTRA, [403, "Principal does not have access to API/Operation."], "Cognitive Services User"],
])("%s: usual mistake %# is named, and not retried", async (name, mistake, fix) => {
  const { cloud, probe, ask, sleeps } = jobOn(name, Array.isArray(mistake) ? {} : mistake);
  if (Array.isArray(mistake)) cloud.errors = Array(2).fill({ status: mistake[0], message: mistake[1] });
  expect(await probe()).toMatchObject({ state: "failed", detail: expect.stringContaining(fix) });
  expect([await ask(), sleeps]).toMatchObject([{ ok: false, reason: expect.stringContaining(fix) }, []]);
});

test.each([
  [TOKEN, { AWS_BEARER_TOKEN_BEDROCK: "wrong" }, "key was refused"],
  [SESSION, { AWS_SECRET_ACCESS_KEY: "wrong" }, "key was refused"],
  [SESSION, [403, "The security token included in the request is expired"], "key was refused"],
  [VERTEX, { [GOOGLE]: compact.replace("reviews@", "gone@") }, "key was refused"],
  [VERTEX, { [GOOGLE]: compact.replace("MII", "") }, "key was refused"],
  [FOUNDRY, { ANTHROPIC_FOUNDRY_API_KEY: "wrong" }, "key was refused"],
  [ENTRA, { AZURE_CLIENT_SECRET: "wrong" }, "key was refused"],
  [VERTEX, [429, "Quota exceeded"], "was unavailable"],
  [TOKEN, [403, "User is not authorized to perform: bedrock:InvokeModel"], "refused a request"],
])("%s: the history counts failure %# under its cause", async (name, mistake, cause) => {
  const { cloud, probe } = jobOn(name, Array.isArray(mistake) ? {} : mistake);
  if (Array.isArray(mistake)) cloud.errors.push({ status: mistake[0], message: mistake[1] });
  expect(causeOf(`\`general\` did not report. ${(await probe()).detail}`).cause).toContain(cause);
});

test("Bedrock's schema failure, as a status or in the stream, is sent again and is no refusal of the format", async () => {
  const { cloud, ask, network } = jobOn(TOKEN);
  const message = "The structured output did not match the schema.";
  cloud.errors.push({ status: 400, message });
  expect([await ask(), cloud.ids.length]).toEqual([ANSWERED, 2]);
  const event = `event: error\ndata: ${JSON.stringify({ type: "error", error: { type: "api_error", message } })}\n\n`;
  network.fetch = vi.fn(async () => new Response(event, { headers: { "content-type": "text/event-stream" } }));
  expect(await ask({ role: "other" })).toMatchObject({ reason: expect.stringContaining("did not keep to the schema") });
  expect(network.fetch).toHaveBeenCalledTimes(4);
});

test("a refusal that JSON by prompt does not cure ends the question", async () => {
  const { cloud, ask } = jobOn(VERTEX);
  cloud.errors = Array(5).fill({ status: 400, message: "output_config: Extra inputs are not permitted" });
  expect([await ask(), cloud.ids.length]).toMatchObject([{ ok: false, reason: expect.stringContaining("Extra") }, 2]);
});
