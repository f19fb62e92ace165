import { getResponse } from "msw";
import { z } from "zod";
import { Budget } from "../../src/model/budget/budget.ts";
import { readPrices } from "../../src/model/budget/prices.ts";
import { createClaude } from "../../src/model/claude.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";

export const FINE = { json: { note: "fine" } };
export const READ = { tools: [{ name: "read", input: { path: "a.ts" } }] };
export const EXHAUSTED = "The cap was reached.";

export const readTool = {
  name: "read",
  description: "Reads a file",
  input: z.object({ path: z.string().min(1), line: z.number().int().optional() }),
  run: async ({ path }) => ({ text: `text of ${path}`, isError: false }),
};

export function question(overrides = {}) {
  return {
    role: "general",
    model: "claude-sonnet-5-6",
    effort: "medium",
    system: "You review code.",
    shared: ["The description.", "+ a changed line\n".repeat(200)],
    task: "Find bugs.",
    schema: z.object({ note: z.string() }),
    tools: [readTool],
    maxTurns: 4,
    maxTokens: 1000,
    deadlineMs: 60_000,
    purse: "review",
    ...overrides,
  };
}

/** Gives these replies in turn, and the last one from then on. */
export function inTurn(...replies) {
  return () => (replies.length > 1 ? replies.shift() : replies[0]);
}

/** One job: `attempt` makes a fresh client on its checkpoints, as after a crash. */
export function job(respond = () => FINE, { cap = 10, timing = {}, endpoint: overrides = {} } = {}) {
  const fake = createFakeMessages({ respond });
  const checkpoints = new Map();
  const sleeps = [];
  const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: baseUrl } = fake.variables;
  const endpoint = { apiKey, baseUrl, keyVariable: "ANTHROPIC_API_KEY", ...overrides };
  const network = {
    fetch: (url, init) => getResponse(fake.handlers, new Request(url, init)),
    sleep: async (milliseconds) => void sleeps.push(milliseconds),
  };
  const attempt = (signal = undefined, store = checkpoints) => {
    const budget = new Budget({ usd: cap, exhausted: EXHAUSTED }, store);
    const prices = readPrices(undefined);
    return createClaude({ endpoint, prices, budget, checkpoints: store, network: { ...network, signal }, timing });
  };
  const ask = (overrides = {}) => attempt().ask(question(overrides));
  return { fake, checkpoints, sleeps, endpoint, network, attempt, ask };
}

export function askAll(model, roles, overrides = {}) {
  return Promise.all([...roles].map((role) => model.ask(question({ role, ...overrides }))));
}
