import type { FakeMessages, ModelRequest, Scripted } from "./index.ts";
import { countTokens } from "./models.ts";

/** By effort. Thinking counts toward `max_tokens`. */
const THINKING_TOKENS = { xhigh: 40_000, max: 40_000, other: 10 };

/** The message that a script stands for, cut where `max_tokens` would cut it. */
export function messageFor(
  scripted: Scripted,
  request: ModelRequest,
  signature: string,
  serial: number,
  gateway: FakeMessages["gateway"],
) {
  const { model, max_tokens, output_config } = request.body;
  const thinking = THINKING_TOKENS[output_config?.effort] ?? THINKING_TOKENS.other;
  let blocks = blocksFor(scripted, serial);
  if ("json" in scripted && gateway.includes("fence")) blocks[0].text = `\`\`\`json\n${blocks[0].text}\n\`\`\``;
  let stopReason =
    "tools" in scripted && !gateway.includes("end_turn")
      ? "tool_use"
      : ("text" in scripted && scripted.stopReason) || "end_turn";
  let tokens = blocks.reduce((sum, block) => sum + countTokens(block.text ?? JSON.stringify(block)), thinking);
  if (tokens > max_tokens) {
    const share = max_tokens / tokens;
    blocks = blocks.flatMap(({ type, text }) => (text ? [{ type, text: text.slice(0, text.length * share) }] : []));
    stopReason = "max_tokens";
  }
  if (stopReason === "max_tokens") tokens = max_tokens;
  return {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [{ type: "thinking", thinking: "", signature }, ...blocks],
    stop_reason: stopReason,
    stop_sequence: null,
    stop_details: stopReason === "refusal" ? { type: "refusal", category: "cyber", explanation: null } : null,
    usage: { ...request.usage, output_tokens: tokens },
  };
}

function blocksFor(scripted: Scripted, serial: number) {
  if ("tools" in scripted) {
    return scripted.tools.map(({ name, input }, i) => ({ type: "tool_use", id: `toolu_${serial}_${i}`, name, input }));
  }
  if ("json" in scripted) return [{ type: "text", text: JSON.stringify(scripted.json) }];
  return [{ type: "text", text: "text" in scripted ? scripted.text : '{"findings": [{"pa' }];
}

/** Streams the message's first token at once, and the rest when the latency has passed. */
export function streamOf(
  message,
  fault: string | undefined,
  request: ModelRequest,
  { latency, gateway }: FakeMessages,
  signal: AbortSignal,
) {
  const { content, stop_reason, stop_sequence, stop_details, usage } = message;
  const start = {
    ...message,
    content: [],
    stop_reason: null,
    stop_details: null,
    usage: { ...usage, output_tokens: 1 },
  };
  const [firstToken, ...rest] = content.flatMap(eventsOf);
  const ending = [
    { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details }, usage },
    ...(gateway.includes("no message_stop") ? [] : [{ type: "message_stop" }]),
  ];
  const overloaded = [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }];
  const cancelled = new AbortController();
  const leave = () => {
    request.aborted = !request.finished;
    cancelled.abort();
  };
  return new ReadableStream({
    async start(controller) {
      controller.enqueue(encode([{ type: "message_start", message: start }, { type: "ping" }, firstToken]));
      const hangUp = () => {
        leave();
        controller.error(signal.reason);
      };
      signal.addEventListener("abort", hangUp, { once: true });
      if (fault === "stall") return;
      await pause(latency.totalMs - latency.firstTokenMs, cancelled.signal);
      if (cancelled.signal.aborted) return;
      signal.removeEventListener("abort", hangUp);
      controller.enqueue(
        encode(fault ? [...rest.slice(0, -1), ...(fault === "cut" ? [] : overloaded)] : [...rest, ...ending]),
      );
      request.usage.output_tokens = usage.output_tokens;
      request.finished = !fault;
      controller.close();
    },
    cancel: leave,
  });
}

/** Ends early, without an error, when the signal fires. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  if (milliseconds <= 0 || signal.aborted) return;
  // The global timer, which a simulated clock replaces.
  await new Promise<void>((resolve) => {
    const end = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    signal.addEventListener("abort", end);
  });
}

function eventsOf(block, index: number) {
  const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
  const [empty, deltas] = {
    thinking: () => [{ signature: "" }, [{ type: "signature_delta", signature: block.signature }]],
    text: () => [{ text: "" }, halves(block.text).map((text) => ({ type: "text_delta", text }))],
    tool_use: () => [
      { input: {} },
      halves(JSON.stringify(block.input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ],
  }[block.type]();
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

function encode(events: { type: string }[]): Uint8Array {
  return new TextEncoder().encode(
    events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""),
  );
}
