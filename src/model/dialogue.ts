import type Anthropic from "@anthropic-ai/sdk";
import { abortable } from "./abortable.ts";
import { callModel } from "./caller.ts";
import { capabilitiesOf } from "./capabilities.ts";
import type { Question } from "./model.ts";
import { readTurn } from "./reading.ts";
import { GaveUp, type Inquiry, type Session } from "./session.ts";
import type { Turn } from "./stream.ts";
import { textBlock } from "./text.ts";
import { runTools } from "./tools.ts";

/** How many unusable replies one question may be asked again for. */
const RETRIES = 2;

/**
 * Talks until there is a reply, and returns its JSON. Each request follows from the question and the journal's
 * earlier entries alone, so after a crash the same loop rebuilds the same conversation without paying for it.
 */
export async function converse<Reply>(session: Session, inquiry: Inquiry, question: Question<Reply>): Promise<unknown> {
  const { journal, transcript, deadline } = inquiry;
  const { outputTokens } = capabilitiesOf(question.model);
  const jsonByPrompt = session.endpoint.jsonByPrompt ?? false;
  const hasTools = question.tools.length > 0;
  let maxTokens = Math.min(question.maxTokens, outputTokens);
  let [turnsLeft, retriesLeft, askedAgain] = [question.maxTurns, RETRIES, false];
  for (let index = 0; ; index++) {
    const isLast = !hasTools || turnsLeft <= 1;
    const entry = `turn-${index}`;
    const turn =
      journal.read<Turn>(entry) ??
      (await callModel(session, { ...inquiry, entry, request: transcript.request(maxTokens, isLast) }));
    const reading = readTurn(turn, question.schema, { toolsAllowed: !isLast, jsonByPrompt });
    if (reading.kind === "unusable") {
      if (!reading.retry || retriesLeft-- === 0) throw new GaveUp(reading.reason);
      if (turn.stopReason === "max_tokens") maxTokens = Math.min(maxTokens * 2, outputTokens);
      continue;
    }
    let response = journal.read<Anthropic.ContentBlockParam[]>(`response-${index}`);
    if (reading.kind === "tools") {
      response ??= journal.write(
        `response-${index}`,
        await abortable(runTools(question.tools, reading.calls), deadline.signal),
      );
      turnsLeft--;
    } else {
      const objection = askedAgain || response ? null : question.askAgain?.(reading.reply);
      if (objection) response = journal.write(`response-${index}`, [textBlock(objection)]);
      if (!response) return reading.json;
      [turnsLeft, askedAgain] = [question.maxTurns, true];
    }
    transcript.append(turn, response, reading.kind === "tools" && turnsLeft <= 1);
  }
}
