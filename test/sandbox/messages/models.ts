export interface ModelFacts {
  context: number;
  output: number;
  effort: boolean;
  cacheMinimum: number;
  /** US dollars per million tokens: input, output, cache write, cache read. */
  price: [number, number, number, number];
}

const CURRENT = { context: 1_000_000, output: 128_000, effort: true, cacheMinimum: 512 };

export const MODELS = new Map<string, ModelFacts>([
  ["claude-sonnet-5-6", { ...CURRENT, price: [2, 10, 2.5, 0.1] }],
  ["claude-sonnet-5-5", { ...CURRENT, price: [2, 10, 2.5, 0.1] }],
  ["claude-opus-5-6", { ...CURRENT, price: [4, 20, 5, 0.2] }],
  ["claude-opus-5-5", { ...CURRENT, price: [4, 20, 5, 0.2] }],
  ["claude-fable-5-2", { ...CURRENT, price: [8, 40, 10, 0.2] }],
  ["claude-haiku-5-5", { ...CURRENT, price: [0.1, 0.5, 0.125, 0.01] }],
  [
    "claude-haiku-4-5",
    { context: 200_000, output: 64_000, effort: false, cacheMinimum: 4096, price: [1, 5, 1.25, 0.1] },
  ],
]);

export interface BilledUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  output_tokens: number;
}

/** What the API would charge for these requests. */
export function billedUsd(requests: { body: { model: string }; usage: BilledUsage }[]): number {
  return requests.reduce((sum, { body, usage }) => {
    const [input, output, write, read] = MODELS.get(body.model).price;
    const cached = usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
    const factor = body.model === "claude-haiku-5-5" && usage.input_tokens + cached > 100_000 ? 5 : 1;
    const cache = usage.cache_creation_input_tokens * write + usage.cache_read_input_tokens * read;
    return sum + (factor * (usage.input_tokens * input + usage.output_tokens * output + cache)) / 1e6;
  }, 0);
}

/** 2.5 characters a token for ASCII. Other scripts cost about a token for each of their bytes. */
export function countTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 2.5 + extraBytes);
}
