import { MODELS } from "./models.ts";
import { blocksOf, type Position, signatureAfter, textOf } from "./prompt.ts";
import { schemaProblem } from "./schema-rules.ts";

const FIELDS = new Set(
  "model max_tokens messages system tools tool_choice output_config stream metadata stop_sequences thinking cache_control".split(
    " ",
  ),
);
const EFFORTS = ["low", "medium", "high", "xhigh", "max"];

/** Why the API would answer 400 before it looks at the conversation. */
export function parameterProblem(body): string | undefined {
  const model = MODELS.get(body.model);
  const { effort, format } = body.output_config ?? {};
  const unknown = Object.keys(body).find((field) => !FIELDS.has(field));
  if (unknown) return `${unknown} is not supported`;
  if (!Array.isArray(body.messages) || body.messages.length === 0) return "messages must not be empty";
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1 || body.max_tokens > model.output) {
    return `max_tokens must be a whole number from 1 to ${model.output}`;
  }
  if (effort && !(model.effort && EFFORTS.includes(effort))) return `${body.model} does not support effort ${effort}`;
  if (body.thinking && (body.thinking.type === "adaptive") !== model.effort) {
    return `thinking of type ${body.thinking.type} is not supported`;
  }
  if (["any", "tool"].includes(body.tool_choice?.type)) return "a forced tool_choice is not supported";
  if (body.tool_choice && !body.tools?.length) return "tool_choice needs tools";
  if (format && format.type !== "json_schema") return "output_config.format must be of type json_schema";
  return toolProblem(body.tools ?? [], format ? [format.schema] : []);
}

function toolProblem(tools, schemas: object[]): string | undefined {
  if (tools.some((tool) => !/^[\w-]{1,128}$/.test(tool.name) || tool.input_schema?.type !== "object")) {
    return "a tool needs a plain name and an object schema";
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return "tool names must be unique";
  const strict = tools.filter((tool) => tool.strict);
  if (strict.length > 20) return "at most 20 tools may be strict";
  return schemaProblem([...schemas, ...strict.map((tool) => tool.input_schema)]);
}

export function conversationProblem(body, positions: Position[]): string | undefined {
  const { messages } = body;
  const { context } = MODELS.get(body.model);
  const blocks = [...blocksOf(body.system), ...messages.flatMap(({ content }) => blocksOf(content))];
  if (messages.some(({ content }) => blocksOf(content).length === 0)) return "a message must not be empty";
  if (messages[0].role !== "user") return "the first message must be the user's";
  if (messages.at(-1).role !== "user") return "prefill is not supported: the last message must be the user's";
  if (blocks.some((block) => block.type === "text" && !block.text?.trim())) return "a text block must not be empty";
  if (blocks.some((block) => !textOf(block).isWellFormed())) return "the body holds half a surrogate pair";
  if (blocks.some((block) => block.type === "thinking" && block.cache_control))
    return "thinking cannot be a breakpoint";
  if (positions.filter(({ isBreakpoint }) => isBreakpoint).length + (body.cache_control ? 1 : 0) > 4) {
    return "at most 4 blocks may have cache_control";
  }
  if (positions.at(-1).tokens > context) return `prompt is too long: ${positions.at(-1).tokens} tokens > ${context}`;
  return messages
    .map(({ role }, index) =>
      role === "user" ? resultProblem(messages, index) : thinkingProblem(messages, index, positions),
    )
    .find(Boolean);
}

function resultProblem(messages, index: number): string | undefined {
  const calls = blocksOf(messages[index - 1]?.content).filter(({ type }) => type === "tool_use");
  const blocks = blocksOf(messages[index].content);
  const leading = blocks.slice(0, calls.length).map((block) => block.tool_use_id);
  if (calls.some(({ id }) => !leading.includes(id))) {
    return `messages.${index}: each tool_use needs a tool_result at the start of the next message`;
  }
  if (blocks.slice(calls.length).some(({ type }) => type === "tool_result")) {
    return `messages.${index}: a tool_result answers no tool_use`;
  }
}

function thinkingProblem(messages, index: number, positions: Position[]): string | undefined {
  const [first] = blocksOf(messages[index].content);
  const earlier = positions.filter(({ message }) => message === undefined || message < index);
  if (first.type !== "thinking" || first.thinking !== "" || first.signature !== signatureAfter(earlier)) {
    return `messages.${index}: the thinking block, or what came before it, was changed`;
  }
}
