import type { ModelRequest } from "../sandbox/messages/index.ts";
import { blocksOf, textOf } from "../sandbox/messages/prompt.ts";
import { hashOf } from "./cases.ts";

/** One request to the Messages API as plain text. */
export interface RequestText {
  /** The hash of the question; from the second turn on, also the turn and the hash of the conversation. */
  name: string;
  /** What is the same for all questions to one role. */
  instructions: string;
  /** The first turn's blocks before the cache breakpoint. */
  shared: string;
  /** What is new in this turn. */
  text: string;
  allowsTools: boolean;
}

export function requestText({ body, task, turn }: ModelRequest): RequestText {
  const [opening, ...later] = body.messages.map(({ content }) => blocksOf(content));
  const instructions = instructionsOf(body);
  const shared = opening.slice(0, -1).map(textOf).join("\n\n");
  const question = hashOf(instructions, shared, task);
  const allowsTools = Boolean(body.tools) && body.tool_choice?.type !== "none";
  if (turn === 0) return { name: question, instructions, shared, text: task, allowsTools };
  const calls = later.flat().filter(({ type }) => type === "tool_use");
  const blockText = (block): string => {
    const call = calls.find(({ id }) => id === block.tool_use_id);
    const heading = call && `## ${call.name} ${JSON.stringify(call.input)}${block.is_error ? " (error)" : ""}\n`;
    return (heading ?? "") + textOf(block);
  };
  const turns = later.map((blocks) => blocks.map(blockText).join("\n\n"));
  const name = `${question}-${turn + 1}-${hashOf(turns).slice(0, 4)}`;
  return { name, instructions, shared: "", text: turns.at(-1) ?? "", allowsTools };
}

function instructionsOf({ system, tools = [], output_config }: ModelRequest["body"]): string {
  return [
    blocksOf(system).map(textOf).join("\n\n").trim(),
    ...tools.map((tool) =>
      "input_schema" in tool ? `# Tool: ${tool.name}\n${tool.description}\n${JSON.stringify(tool.input_schema)}` : "",
    ),
    `# JSON Schema of the answer\n${JSON.stringify(output_config?.format?.schema)}\n`,
  ].join("\n\n");
}
