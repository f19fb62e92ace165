import type Anthropic from "@anthropic-ai/sdk";
import * as z from "zod";
import invalidInputText from "../../../prompts/model/invalid-tool-input.md";
import unknownToolText from "../../../prompts/model/unknown-tool.md";
import { abortable } from "../../ports/abortable.ts";
import type { Question, Tool } from "../../ports/model.ts";
import { wellFormed } from "../../text/strings.ts";
import { textBlock } from "../messages/prefix.ts";
import { parseTurn, type Turn } from "../messages/turn.ts";
import { capabilitiesOf } from "../providers/capabilities.ts";
import { callModel } from "./call.ts";
import { QuestionFailed, Refused } from "./question-failed.ts";
import type { Connection, QuestionState } from "./state.ts";

/** How many times one question is retried after an unusable reply. */
const MAX_UNUSABLE_REPLIES = 2;
/** Thinking counts toward `max_tokens`, and the highest efforts need this much. */
const LEAST_TOKENS: Partial<Record<Question<unknown>["effort"], number>> = { xhigh: 64_000, max: 64_000 };

/** The model's raw JSON, because the value that a schema parses from it may not be storable as a checkpoint. */
export interface RawReplies {
  reply: unknown;
  /** The reply before `askAgain`, if the two are to be merged. */
  first?: unknown;
}

/** Gets the reply and, if the question objects to it, a second one. */
export async function converse<Reply>(
  connection: Connection,
  state: QuestionState,
  question: Question<Reply>,
): Promise<RawReplies> {
  const replies: unknown[] = [];
  try {
    for await (const json of runToolLoop(connection, state, question)) replies.push(json);
  } catch (error) {
    if (!(error instanceof QuestionFailed && question.merge && replies.length > 0)) throw error;
  }
  return { reply: replies.at(-1), ...(question.merge && replies.length > 1 && { first: replies[0] }) };
}

/**
 * Calls the model and runs its tools, and yields each reply's JSON. Each request depends only on the question and the
 * journal, so after a crash the loop rebuilds the conversation without paying for it again.
 */
async function* runToolLoop<Reply>(
  connection: Connection,
  state: QuestionState,
  question: Question<Reply>,
): AsyncGenerator<unknown> {
  const { journal, transcript, deadline, claim } = state;
  const { outputTokens, effort } = capabilitiesOf(question.model);
  const hasTools = question.tools.length > 0;
  let maxTokens = Math.min(Math.max(question.maxTokens, (effort && LEAST_TOKENS[question.effort]) || 0), outputTokens);
  let [turnsLeft, retriesLeft, askedAgain] = [question.maxTurns, MAX_UNUSABLE_REPLIES, false];
  for (let index = 0; ; index++) {
    const entry = `turn-${index}`;
    const saved = journal.read<Turn>(entry);
    if (!saved) await connection.budget.begin(claim, deadline.hasStarted, deadline.signal);
    if (hasTools && turnsLeft > 1) {
      // The choice is stored, because a later attempt must build the same conversation.
      if (!saved && connection.budget.mustAnswer(claim, index > 0 || state.prefix.isCached))
        journal.write(`must-answer-${index}`, true);
      if (journal.read(`must-answer-${index}`)) {
        turnsLeft = 1;
        transcript.askForAnswer();
      }
    }
    const isLast = !hasTools || turnsLeft <= 1;
    const turn =
      saved ?? (await callModel(connection, { ...state, entry, request: transcript.request(maxTokens, isLast) }));
    const parsed = parseTurn(turn, question.schema, !isLast);
    if (parsed.kind === "refusal") throw new Refused(question.model, parsed.category);
    if (parsed.kind === "unusable") {
      if (!parsed.retry || retriesLeft-- === 0) throw new QuestionFailed(parsed.reason);
      if (turn.stopReason === "max_tokens") maxTokens = Math.min(maxTokens * 2, outputTokens);
      continue;
    }
    let response = journal.read<Anthropic.ContentBlockParam[]>(`response-${index}`);
    if (parsed.kind === "tools") {
      response ??= journal.write(
        `response-${index}`,
        await abortable(runTools(question.tools, parsed.calls), deadline.signal),
      );
      turnsLeft--;
    } else {
      const followUp = askedAgain || response ? null : question.askAgain?.(parsed.reply);
      if (followUp) response = journal.write(`response-${index}`, [textBlock(followUp)]);
      yield parsed.json;
      if (!response) return;
      [turnsLeft, askedAgain] = [question.maxTurns, true];
    }
    transcript.append(turn, response);
    if (parsed.kind === "tools" && turnsLeft <= 1) transcript.askForAnswer();
  }
}

/** Runs one turn's calls together. The results are in the order of the calls. */
function runTools(tools: Tool[], calls: Anthropic.ToolUseBlock[]): Promise<Anthropic.ToolResultBlockParam[]> {
  return Promise.all(
    calls.map(async (call) => {
      const { text, isError } = await runTool(tools, call);
      return {
        type: "tool_result" as const,
        tool_use_id: call.id,
        ...(text && { content: wellFormed(text) }),
        ...(isError && { is_error: true }),
      };
    }),
  );
}

async function runTool(tools: Tool[], call: Anthropic.ToolUseBlock): ReturnType<Tool["run"]> {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) return { text: unknownToolText + tools.map(({ name }) => name).join(", "), isError: true };
  const input = tool.input.safeParse(call.input);
  if (!input.success) return { text: invalidInputText + z.prettifyError(input.error), isError: true };
  return tool.run(input.data);
}
