import type Anthropic from "@anthropic-ai/sdk";

export const BREAKPOINT = { cache_control: { type: "ephemeral" } } as const;

/** Text that was cut inside an emoji holds half a surrogate pair, for which the API refuses the whole request. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\uFFFD");
}

export function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: "text", text: wellFormed(text) };
}

/** No token is shorter than a byte, so this bounds the tokens of any text, in any script. */
export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

export async function sha256(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
