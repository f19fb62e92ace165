import { expect, test } from "vitest";
import { job } from "./harness.ts";

const MARK = { cache_control: { type: "ephemeral" } };
const text = (content, more = {}) => ({ type: "text", text: content, ...more });
const user = (...content) => ({ role: "user", content });
const withSchema = (schema) => ({ output_config: { format: { type: "json_schema", schema } } });
const LONG = text("word ".repeat(1000), MARK);

function server() {
  const { fake, network, endpoint } = job();
  const headers = { authorization: `Bearer ${endpoint.apiKey}`, "anthropic-version": "2026-10-21" };
  const post = async (overrides) => {
    const body = JSON.stringify({ model: "claude-sonnet-5-6", max_tokens: 99, messages: [user(LONG)], ...overrides });
    return (await network.fetch(`${endpoint.baseUrl}/v1/messages`, { method: "POST", headers, body })).json();
  };
  return { fake, post };
}

test.each([
  ["temperature", { temperature: 0 }],
  ["prefill", { messages: [user(LONG), { role: "assistant", content: "{" }] }],
  ["forced", { tool_choice: { type: "any" } }],
  ["effort", { model: "claude-haiku-4-5", output_config: { effort: "low" } }],
  ["minimum", withSchema({ type: "integer", minimum: 0 })],
  ["additionalProperties", withSchema({ type: "object" })],
  ["recursive", withSchema({ type: "array", items: { $ref: "#" } })],
  ["at most 4", { messages: [user(...Array(5).fill(LONG))] }],
  ["answers no tool_use", { messages: [user({ type: "tool_result", tool_use_id: "x" })] }],
  ["too long", { messages: [user(text("x".repeat(2_600_000)))] }],
])("refuses a request: %s", async (problem, overrides) => {
  const { fake, post } = server();
  expect((await post(overrides)).error.type).toBe("invalid_request_error");
  expect(fake.violations).toEqual([expect.stringContaining(problem)]);
});

test("thinking is tied to what came before it", async () => {
  const { post } = server();
  const messages = [user(LONG), { role: "assistant", content: (await post({})).content }, user(text("Go on"))];
  expect((await post({ messages })).type).toBe("message");
  expect((await post({ messages, system: "New" })).error.message).toContain("changed");
});

test("the cache needs a begun response, the same settings, enough length and a near breakpoint", async () => {
  const { fake, post } = server();
  const isRead = async (overrides) => (await post(overrides)).usage.cache_read_input_tokens > 0;
  const after = (blocks) => ({ messages: [user(text(LONG.text), ...Array(blocks).fill(text("b")), text("c", MARK))] });
  const short = { messages: [user(text("short", MARK))] };
  fake.respond = async () => {
    await expect.poll(() => fake.requests.length).toBeGreaterThan(1);
    return { json: {} };
  };
  expect(await Promise.all([isRead({}), isRead({})])).toEqual([false, false]);
  expect([await isRead({}), await isRead(after(25)), await isRead(after(5))]).toEqual([true, false, true]);
  expect([await isRead(short), await isRead(short)]).toEqual([false, false]);
  expect([await isRead({ output_config: { effort: "low" } }), await isRead({ system: "New" })]).toEqual([false, false]);
});
