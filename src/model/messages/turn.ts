import type Anthropic from "@anthropic-ai/sdk";
import type * as z from "zod";
import type { Tokens } from "../budget/prices.ts";
import { lastJsonValue } from "./json-in-text.ts";

export type ParsedTurn<Reply> =
  | { kind: "reply"; reply: Reply; json: unknown }
  | { kind: "tools"; calls: Anthropic.ToolUseBlock[] }
  | { kind: "refusal"; category: string | null }
  /** To be discarded whole: it stays out of the history, and none of its tool calls is run. */
  | { kind: "unusable"; reason: string; retry: boolean };

/** One finished reply, as it is checkpointed. */
export interface Turn {
  content: Anthropic.ContentBlock[];
  stopReason: string;
  refusalCategory: string | null;
  tokens: Tokens;
}

/** Classifies a finished turn by its stop reason. */
export function parseTurn<Reply>(turn: Turn, schema: z.ZodType<Reply>, toolsAllowed: boolean): ParsedTurn<Reply> {
  const calls = turn.content.filter((block) => block.type === "tool_use");
  switch (turn.stopReason) {
    // Some gateways end a tool call with `end_turn`.
    case "end_turn":
    case "tool_use":
      if (calls.length === 0) return parse(turn, schema);
      return toolsAllowed ? { kind: "tools", calls } : unusable("The model kept calling tools instead of answering.");
    case "max_tokens":
      return unusable("The model's reply was cut off at its length limit (max_tokens). Review fewer files at once.");
    case "refusal":
      return { kind: "refusal", category: turn.refusalCategory };
    case "schema_enforcement_failed":
      return unusable("The model's reply was invalid: it did not keep to the schema.");
    case "model_context_window_exceeded":
      return unusable("The input filled the model's context window. Review fewer files at once.", false);
    default:
      // Also `pause_turn`, which only server tools can resume, and none is offered.
      return unusable(`The model stopped before its reply was complete (${turn.stopReason.slice(0, 40)}).`);
  }
}

function parse<Reply>(turn: Turn, schema: z.ZodType<Reply>): ParsedTurn<Reply> {
  const text = turn.content.filter((block) => block.type === "text").findLast((block) => block.text.trim())?.text ?? "";
  const json = lastJsonValue(text);
  if (json === undefined) return unusable("The model's reply was invalid: it was not JSON.");
  const parsed = schema.safeParse(json);
  if (parsed.success) return { kind: "reply", reply: parsed.data, json };
  const place = parsed.error.issues[0]?.path.join(".") || "its top level";
  return unusable(`The model's reply was invalid: it did not fit the schema at ${place}.`);
}

function unusable(reason: string, retry = true): ParsedTurn<never> {
  return { kind: "unusable", reason, retry };
}
