import type Anthropic from "@anthropic-ai/sdk";
import * as z from "zod";
import invalidInputText from "../../prompts/model/invalid-tool-input.md";
import unknownToolText from "../../prompts/model/unknown-tool.md";
import type { Tool } from "./model.ts";
import { wellFormed } from "./text.ts";

/** Runs one turn's calls together. The results are in the order of the calls. */
export function runTools(tools: Tool[], calls: Anthropic.ToolUseBlock[]): Promise<Anthropic.ToolResultBlockParam[]> {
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
