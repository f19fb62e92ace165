import type Anthropic from "@anthropic-ai/sdk";
import lastTurnText from "../../../prompts/model/last-turn.md";
import { byteLength } from "../../text/strings.ts";
import { totalInput } from "../budget/prices.ts";
import { capabilitiesOf } from "../providers/capabilities.ts";
import { BREAKPOINT, MAX_BYTES_PER_TOKEN, type Prefix, textBlock } from "./prefix.ts";
import type { Turn } from "./turn.ts";

/** Covers the request for an answer, and the wording that the API changes with `tool_choice`. */
const MARGIN_TOKENS = 500;
/** The usual density of code and prose. */
const BYTES_PER_TOKEN = 2.5;

type Blocks = Anthropic.ContentBlockParam[];

/** One conversation. It only grows: the API ties thinking to everything that came before it. */
export class Transcript {
  readonly #prefix: Prefix;
  readonly #messages: { role: "user" | "assistant"; content: Blocks }[];
  #ownTokens: number;
  /** Added since the last request. */
  #newTokens: number;
  /** The API's count of the last request, plus a bound on what was added since. */
  #countedTokens = Infinity;

  constructor(prefix: Prefix, role: string, task: string) {
    const opening = textBlock(`Reviewer: ${role}\n\n${task}`);
    this.#prefix = prefix;
    this.#messages = [{ role: "user", content: [...prefix.placeholder, opening] }];
    this.#ownTokens = byteLength(opening.text) + MARGIN_TOKENS;
    this.#newTokens = byteLength(opening.text) / BYTES_PER_TOKEN;
  }

  /** An upper bound on the next request's input. Input longer than the context window is refused at no cost. */
  get tokens(): number {
    const { contextTokens } = capabilitiesOf(this.#prefix.settings.model);
    return Math.min(this.#prefix.tokens + this.#ownTokens, this.#countedTokens, contextTokens);
  }

  /** An estimate of the input that the request will not find in the cache. Only that counts toward a rate limit. */
  uncachedTokens({ tool_choice }: Anthropic.MessageStreamParams): number {
    // A change of `tool_choice` invalidates the cached messages.
    const isCached = this.#prefix.isCached && !tool_choice;
    return Math.ceil(isCached ? this.#newTokens : (this.#prefix.bytes + this.#ownTokens) / BYTES_PER_TOKEN);
  }

  append(turn: Turn, response: Blocks): void {
    const reply = turn.content.filter((block) => block.type !== "text" || block.text.trim());
    this.#messages.push({ role: "assistant", content: reply }, { role: "user", content: [...response] });
    // Output tokens are added because thinking is billed again as input, even where its block hides the text.
    const added = byteLength(JSON.stringify([reply, response])) + turn.tokens.outputTokens;
    const counted = totalInput(turn.tokens);
    const isPlausible = counted >= (this.#prefix.bytes + this.#ownTokens) / MAX_BYTES_PER_TOKEN;
    this.#countedTokens = isPlausible ? counted + added + MARGIN_TOKENS : Infinity;
    this.#ownTokens += added;
    this.#newTokens = byteLength(JSON.stringify(response)) / BYTES_PER_TOKEN + turn.tokens.outputTokens;
  }

  /** Tells the model that the next turn is its last. */
  askForAnswer(): void {
    // The task stays the last block of the first message.
    if (this.#messages.length > 1) this.#messages.at(-1)?.content.push(textBlock(lastTurnText));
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
