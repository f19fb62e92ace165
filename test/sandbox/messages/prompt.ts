import { createHash } from "node:crypto";
import { countTokens } from "./models.ts";

/** One block of the prompt, in the order tools, system, messages. */
export interface Position {
  /** Identifies the content up to and including this block. */
  hash: string;
  /** Up to and including this block. */
  tokens: number;
  isBreakpoint: boolean;
  section: "tools" | "system" | "messages";
  /** The index of its message. */
  message?: number;
}

export function blocksOf(content) {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textOf(block): string {
  if (block.type === "tool_result") return blocksOf(block.content).map(textOf).join("\n");
  return block.type === "text" ? block.text : "";
}

export function positionsOf(body): Position[] {
  const parts = [
    ...(body.tools ?? []).map((block) => ({ block, section: "tools" })),
    ...blocksOf(body.system).map((block) => ({ block, section: "system" })),
    ...body.messages.flatMap(({ content }, message) =>
      blocksOf(content).map((block) => ({ block, section: "messages", message })),
    ),
  ];
  const running = createHash("sha1");
  let tokens = body.output_config?.format ? countTokens(JSON.stringify(body.output_config.format.schema)) : 0;
  return parts.map(({ block: { cache_control, ...block }, section, message }) => {
    const content = block.type === "text" ? block.text : JSON.stringify(block);
    running.update(`${section} ${message} ${content.length} `).update(content);
    tokens += countTokens(block.type === "tool_result" ? textOf(block) : content) + 3;
    return { hash: running.copy().digest("hex"), tokens, isBreakpoint: Boolean(cache_control), section, message };
  });
}

/** The signature of thinking that follows these blocks, which ties it to all of them. */
export function signatureAfter(positions: Position[]): string {
  return Buffer.from(positions.at(-1).hash, "hex").toString("base64");
}
