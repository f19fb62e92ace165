import type Anthropic from "@anthropic-ai/sdk";
import jsonByPromptText from "../../../prompts/model/json-by-prompt.md";
import { abortable } from "../../ports/abortable.ts";
import type { Question } from "../../ports/model.ts";
import { sha256 } from "../../text/hash.ts";
import { byteLength, wellFormed } from "../../text/strings.ts";
import { capabilitiesOf } from "../providers/capabilities.ts";
import { replyWireSchema, toolWireSchema } from "./wire-schema.ts";

/** What the API itself adds to a prompt to explain tools and the output format. */
const FRAMING_TOKENS = 2000;
/** Real text averages fewer bytes per token. A server's count that implies more is ignored. */
export const MAX_BYTES_PER_TOKEN = 10;

/** Takes the place of the shared blocks while a request passes through the SDK, which would keep a copy per call. */
const PLACEHOLDER = { type: "text", text: "", citations: null } as const;

export const BREAKPOINT = { cache_control: { type: "ephemeral" } } as const;

type RequestSettings = Pick<Anthropic.MessageCreateParams, "model" | "system" | "tools" | "output_config">;

/** All that comes before the cache breakpoint. It is serialised, measured and hashed once for all who share it. */
export class Prefix {
  readonly settings: RequestSettings;
  readonly hash: Promise<string>;
  readonly bytes: number;
  /** What opens the first user message, until `expand` replaces it. */
  readonly placeholder: Anthropic.TextBlockParam[];
  readonly #shared: string[];
  readonly #settingsJson: string;
  readonly #sharedJson: string;
  #tokens: number;
  #isCached = false;
  /** Resolves when the request that is writing the cache has done so, or has failed. */
  #writing: Promise<void> | null = null;

  constructor(settings: RequestSettings, shared: string[]) {
    const blocks = shared.filter((text) => text.trim()).map(textBlock);
    Object.assign(blocks.at(-1) ?? {}, BREAKPOINT);
    this.settings = settings;
    this.placeholder = blocks.length > 0 ? [PLACEHOLDER] : [];
    this.#shared = [...shared];
    this.#settingsJson = JSON.stringify(settings);
    this.#sharedJson = JSON.stringify(blocks).slice(1, -1);
    this.hash = sha256(this.#settingsJson + this.#sharedJson);
    this.bytes = byteLength(this.#settingsJson) + byteLength(this.#sharedJson);
    this.#tokens = this.bytes + FRAMING_TOKENS;
  }

  /** An upper bound. */
  get tokens(): number {
    return this.#tokens;
  }

  get isCached(): boolean {
    return this.#isCached;
  }

  matches(settings: RequestSettings, shared: string[]): boolean {
    const sameBlocks = shared.length === this.#shared.length && shared.every((text, i) => text === this.#shared[i]);
    return sameBlocks && JSON.stringify(settings) === this.#settingsJson;
  }

  expand(body: string): string {
    return this.placeholder.length > 0 ? body.replace(JSON.stringify(PLACEHOLDER), () => this.#sharedJson) : body;
  }

  /**
   * Lowers the token estimate to a request's input count, which includes the prefix. False if the count is
   * implausible.
   */
  learn(inputTokens: number): boolean {
    if (inputTokens < this.bytes / MAX_BYTES_PER_TOKEN) return false;
    this.#tokens = Math.min(this.#tokens, inputTokens);
    return true;
  }

  /**
   * The first caller continues at once. The others wait until it calls `open`, so that their requests read the cache
   * entry that it wrote. If it calls `leave` first, the next caller takes its place.
   */
  async enter(signal: AbortSignal): Promise<{ open(): void; leave(): void }> {
    while (this.#writing) await abortable(this.#writing, signal);
    let leave = (): void => {};
    if (!this.#isCached) {
      this.#writing = new Promise((resolve) => {
        leave = () => {
          leave = () => {};
          this.#writing = null;
          resolve();
        };
      });
    }
    const open = (): void => {
      this.#isCached = true;
      leave();
    };
    return { open, leave: () => leave() };
  }
}

export type PrefixSource = Pick<Question<unknown>, "model" | "effort" | "system" | "shared" | "schema" | "tools">;

export function settingsOf(question: PrefixSource, jsonByPrompt: boolean): RequestSettings {
  const { model, effort } = question;
  const schema = replyWireSchema(question.schema);
  const instructions = [question.system, jsonByPrompt ? `${jsonByPromptText}${JSON.stringify(schema)}` : ""];
  const system = instructions.filter((text) => text.trim()).map(textBlock);
  if (!question.shared.some((text) => text.trim())) Object.assign(system.at(-1) ?? {}, BREAKPOINT);
  const tools = question.tools.map(({ name, description, input }) => ({
    name,
    description,
    input_schema: toolWireSchema(input),
  }));
  const output = {
    ...(capabilitiesOf(model).effort && { effort }),
    ...(!jsonByPrompt && { format: { type: "json_schema" as const, schema } }),
  };
  return {
    model,
    ...(system.length > 0 && { system }),
    ...(tools.length > 0 && { tools }),
    ...(Object.keys(output).length > 0 && { output_config: output }),
  };
}

export function textBlock(text: string): Anthropic.TextBlockParam {
  return { type: "text", text: wellFormed(text) };
}
