import * as z from "zod";
import type { Usage } from "../../domain/result.ts";

/** US dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  /** The price of a request whose input is longer than `tokens`. */
  above?: { tokens: number; price: Price };
}

export type Prices = ReadonlyMap<string, Price>;
export type Tokens = Omit<Usage, "calls" | "usd">;

const SONNET: Price = { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 };
const OPUS: Price = { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 };
const HAIKU_4_5: Price = { input: 1, output: 5, cacheWrite: 1.25, cacheRead: 0.1 };
const HAIKU_LONG: Price = { input: 0.5, output: 2.5, cacheWrite: 0.625, cacheRead: 0.05 };

const BUILT_IN: Record<string, Price> = {
  "claude-sonnet-5-6": SONNET,
  "claude-sonnet-5-5": SONNET,
  "claude-opus-5-6": OPUS,
  "claude-opus-5-5": OPUS,
  "claude-fable-5-2": { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
  "claude-haiku-5-5": {
    input: 0.1,
    output: 0.5,
    cacheWrite: 0.125,
    cacheRead: 0.01,
    above: { tokens: 100_000, price: HAIKU_LONG },
  },
  "claude-haiku-4-5": HAIKU_4_5,
  "claude-haiku-4-5-20251001": HAIKU_4_5,
};

const EXAMPLE = '{"model-id": {"input": 2, "output": 10, "cache_write": 2.5, "cache_read": 0.1}}';

const dollars = z.preprocess(
  (value) => (typeof value === "string" && value.trim() ? Number(value) : value),
  z.number().nonnegative(),
);
const table = z.record(
  z.string(),
  z.strictObject({ input: dollars, output: dollars, cache_write: dollars.optional(), cache_read: dollars.optional() }),
);

/** The built-in prices, overlaid with the `MODEL_PRICES` variable. */
export function readPrices(json: string | undefined): Prices {
  const prices = new Map(Object.entries(BUILT_IN));
  if (!json?.trim()) return prices;
  const parsed = table.safeParse(parseJson(json.trim()));
  if (!parsed.success) {
    throw malformed(
      parsed.error.issues.map(({ path, message }) => [path.join("."), message].join(" ").trim()).join("; "),
    );
  }
  for (const [model, { input, output, cache_write, cache_read }] of Object.entries(parsed.data)) {
    prices.set(model, { input, output, cacheWrite: cache_write ?? input * 1.25, cacheRead: cache_read ?? input * 0.1 });
  }
  return prices;
}

/** The price under the first of a model's names that has one. */
export function priceOf(prices: Prices, names: string[]): Price | undefined {
  return names.map((name) => prices.get(name)).find(Boolean);
}

export function missingPrice(model: string): string {
  return `The model ${model} has no price, so its cost cannot be capped. Correct its name, or add it to MODEL_PRICES.`;
}

export function totalInput(tokens: Tokens): number {
  return tokens.inputTokens + tokens.cacheWriteTokens + tokens.cacheReadTokens;
}

export function costOf(price: Price, tokens: Tokens): number {
  const { input, output, cacheWrite, cacheRead } = priceFor(price, totalInput(tokens));
  const cached = tokens.cacheWriteTokens * cacheWrite + tokens.cacheReadTokens * cacheRead;
  return (tokens.inputTokens * input + cached + tokens.outputTokens * output) / 1e6;
}

/** A cache hit is never certain, so all input is priced at the highest input rate. */
export function worstCase(price: Price, inputTokens: number, outputTokens: number): number {
  const { input, output, cacheWrite, cacheRead } = priceFor(price, inputTokens);
  return (inputTokens * Math.max(input, cacheWrite, cacheRead) + outputTokens * output) / 1e6;
}

function priceFor(price: Price, inputTokens: number): Price {
  return price.above && inputTokens > price.above.tokens ? price.above.price : price;
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw malformed("it is not JSON");
  }
}

function malformed(problem: string): Error {
  return new Error(`MODEL_PRICES is wrong (${problem}). Give US dollars per million tokens, as ${EXAMPLE}.`);
}

/** The most output for which `worstCase` is within `usd`. */
export function affordableOutput(price: Price, inputTokens: number, usd: number): number {
  const { output } = priceFor(price, inputTokens);
  // The small addition undoes rounding, so that the worst case of a length affords that length.
  return output > 0 ? Math.floor(((usd - worstCase(price, inputTokens, 0)) * 1e6) / output + 0.01) : Infinity;
}
