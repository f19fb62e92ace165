const FENCED_BLOCK = /^(`{3,})(.*)\n(?:.*\n)*?\1$/gm;

export interface SuggestionBlock {
  lines: string[];
  /** The whole comment, with this block as ordinary code, or without the block if it is empty. */
  asPlainCode: string;
}

/** The fenced block of a comment that a host would offer to apply. */
export function suggestionBlock(body: string): SuggestionBlock | null {
  const block = [...body.matchAll(FENCED_BLOCK)].find(([, , info]) => info?.startsWith("suggestion"));
  if (!block) return null;
  const [, ...rest] = block[0].split("\n");
  const lines = rest.slice(0, -1);
  const code = lines.length > 0 ? [block[1], ...rest].join("\n") : "";
  return { lines, asPlainCode: body.slice(0, block.index) + code + body.slice(block.index + block[0].length) };
}
