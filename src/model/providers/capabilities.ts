export interface Capabilities {
  effort: boolean;
  contextTokens: number;
  outputTokens: number;
}

/** Matches part of the name, because gateways add prefixes and suffixes. Other makers' models get no known limits. */
export function capabilitiesOf(model: string): Capabilities {
  if (!model.includes("claude-")) return { effort: false, contextTokens: Infinity, outputTokens: Infinity };
  const isOlder = /claude-(3|(haiku|sonnet|opus)-4(?!-[6-9]))/.test(model);
  return { effort: !isOlder, contextTokens: 1_000_000, outputTokens: isOlder ? 64_000 : 128_000 };
}
