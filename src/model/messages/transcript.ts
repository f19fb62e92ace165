import type Anthropic from "@anthropic-ai/sdk";
import lastTurnText from "../../../prompts/model/last-turn.md";
import { byteLength } from "../../text/strings.ts";
import { BREAKPOINT, type Prefix, textBlock } from "./prefix.ts";
import type { Turn } from "./turn.ts";

/** Covers the wording that the API changes with `tool_choice`. */
const MARGIN_TOKENS = 500;

type Blocks = Anthropic.ContentBlockParam[];

/** One conversation. It only grows: the API ties thinking to everything that came before it. */
export class Transcript {
  readonly #prefix: Prefix;
  readonly #messages: { role: "user" | "assistant"; content: Blocks }[];
  #ownTokens: number;

  constructor(prefix: Prefix, role: string, task: string) {
    const opening = textBlock(`Reviewer: ${role}\n\n${task}`);
    this.#prefix = prefix;
    this.#messages = [{ role: "user", content: [...prefix.placeholder, opening] }];
    this.#ownTokens = byteLength(opening.text) + MARGIN_TOKENS;
  }

  /** An upper bound on the next request's input. */
  get tokens(): number {
    return this.#prefix.tokens + this.#ownTokens;
  }

  append(turn: Turn, response: Blocks, nextIsLast: boolean): void {
    const reply = turn.content.filter((block) => block.type !== "text" || block.text.trim());
    const content = nextIsLast ? [...response, textBlock(lastTurnText)] : response;
    this.#messages.push({ role: "assistant", content: reply }, { role: "user", content });
    // Output tokens are added because thinking is billed again as input, even where its block hides the text.
    this.#ownTokens += byteLength(JSON.stringify([reply, content])) + turn.tokens.outputTokens;
  }

  request(maxTokens: number, isLast: boolean): Anthropic.MessageStreamParams {
    const { settings } = this.#prefix;
    // The previous breakpoint is kept, because one turn may add more blocks than the cache looks back. The last turn
    // gets none, because no later request would read it.
    const marked = isLast ? [] : [this.#messages.length - 3, this.#messages.length - 1];
    const messages = this.#messages.map((message, index) =>
      index > 0 && marked.includes(index) ? { ...message, content: withBreakpoint(message.content) } : message,
    );
    const noMoreTools = isLast && settings.tools && { tool_choice: { type: "none" as const } };
    return { ...settings, max_tokens: maxTokens, ...noMoreTools, messages };
  }
}

function withBreakpoint(blocks: Blocks): Blocks {
  return blocks.map((block, index) => (index === blocks.length - 1 ? { ...block, ...BREAKPOINT } : block));
}
