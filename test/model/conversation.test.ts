import { expect, test, vi } from "vitest";
import { z } from "zod";
import { totalSpent } from "../../src/model/budget/spending.ts";
import { billedUsd } from "../sandbox/messages/index.ts";
import { askAll, FINE, inTurn, job, READ, readTool } from "./harness.ts";

const OK = { ok: true, reply: { note: "fine" } };

test("the shared blocks come first, with the breakpoint, and the task last", async () => {
  const { fake, ask, checkpoints } = job();
  expect(await ask({ shared: ["costs $& and half an emoji \uD83D", " ", "diff"] })).toEqual(OK);
  expect(fake.requests[0].body.messages[0].content).toEqual([
    { type: "text", text: "costs $& and half an emoji \uFFFD" },
    { type: "text", text: "diff", cache_control: { type: "ephemeral" } },
    { type: "text", text: "Reviewer: general\n\nFind bugs." },
  ]);
  expect(totalSpent(checkpoints)).toMatchObject({ calls: 1, usd: expect.closeTo(billedUsd(fake.requests), 9) });
});

test("a lenient schema is strict on the wire and lenient on the reply", async () => {
  const { fake, ask } = job(() => ({ json: { score: "high", level: "minor" } }));
  const schema = z.object({
    score: z.number().int().min(0).max(100).catch(50),
    level: z.preprocess((text) => String(text).toUpperCase(), z.enum(["MINOR"])),
    default: z.string().nullable().default(null),
    tags: z.array(z.string()).max(3).optional(),
  });
  expect(await ask({ schema })).toEqual({ ok: true, reply: { score: 50, level: "MINOR", default: null } });
  expect(fake.requests[0].body.output_config.format.schema).toEqual({
    type: "object",
    properties: {
      score: { type: "integer", description: "(minimum: 0, maximum: 100)" },
      level: { type: "string", enum: ["MINOR"] },
      default: { anyOf: [{ type: "string" }, { type: "null" }] },
      tags: { type: "array", items: { type: "string" }, description: "(maxItems: 3)" },
    },
    required: ["score", "level", "default", "tags"],
    additionalProperties: false,
  });
});

test("effort goes only to models that have it", async () => {
  const { fake, ask } = job();
  expect([await ask({ model: "claude-haiku-4-5" }), await ask()]).toEqual([OK, OK]);
  expect(fake.requests.map(({ body }) => body.output_config.effort)).toEqual([undefined, "medium"]);
});

test("JSON by prompt sends no format and reads a fenced reply", async () => {
  const { fake, ask } = job(() => ({ text: '```json\n{"note": "fine"}\n```' }), { endpoint: { jsonByPrompt: true } });
  expect(await ask()).toEqual(OK);
  expect(fake.requests[0].body.output_config.format).toBeUndefined();
  expect(fake.requests[0].text).toContain('"required":["note"]');
});

test.each([
  'With {braces} and a draft {"note": "draft"}, I get:\n{"note": "fine"}\nThat is {all}.',
  'An open {"quote and then\n```\n{ "note": "fine", "more": {"text": "\\"}"} }\n```',
])("the reply is the last JSON object in %j", async (text) => {
  expect(await job(() => ({ text })).ask()).toEqual(OK);
});

test("when the first request fails, the next one writes the cache for the rest", async () => {
  const { fake, attempt } = job(inTurn({ status: 529 }, FINE));
  fake.latency = { firstTokenMs: 10, totalMs: 20 };
  await askAll(attempt(), "abcd");
  expect(fake.requests.filter(({ usage }) => usage.cache_creation_input_tokens > 0)).toHaveLength(1);
});

test("questions with one prefix write it to the cache once", async () => {
  const { fake, attempt } = job();
  fake.latency = { firstTokenMs: 10, totalMs: 20 };
  await askAll(attempt(), "abcd");
  expect(fake.requests[0].role).toBe("a");
  expect(fake.requests.map(({ usage }) => usage.cache_creation_input_tokens > 0)).toEqual([true, false, false, false]);
  expect(fake.requests.map(({ usage }) => usage.cache_read_input_tokens > 1000)).toEqual([false, true, true, true]);
});

test("the others do not wait for ever on a first request that stays silent", async () => {
  const second = {};
  const arrived = new Promise((resolve) => Object.assign(second, { resolve }));
  const respond = async ({ role }) => {
    if (role === "a") await arrived;
    second.resolve();
    return FINE;
  };
  expect(await askAll(job(respond, { timing: { cacheWaitMs: 5 } }).attempt(), "ab")).toEqual([OK, OK]);
});

test("the tool loop caches its history and forbids tools on its last turn", async () => {
  const many = { tools: Array.from({ length: 15 }, () => READ.tools[0]) };
  const { fake, ask } = job(({ body }) => (body.tool_choice ? FINE : many));
  expect(await ask()).toEqual(OK);
  const [, second, third, last] = fake.requests;
  expect(fake.requests).toHaveLength(4);
  expect(third.usage.cache_read_input_tokens).toBe(
    second.usage.cache_read_input_tokens + second.usage.cache_creation_input_tokens,
  );
  expect(last.body).toMatchObject({ tool_choice: { type: "none" }, tools: [{ name: "read" }] });
  expect(fake.violations).toEqual([]);
});

test("an unknown tool and bad input are errors for the model to read", async () => {
  const tools = [{ name: "write", input: {} }, { name: "read", input: { path: 1 } }, ...READ.tools];
  const { fake, ask } = job(inTurn({ tools }, FINE));
  expect(await ask()).toEqual(OK);
  expect(fake.requests[1].body.messages[2].content.map((block) => block.is_error)).toEqual([true, true, undefined]);
  expect(fake.requests[1].toolResults[2]).toBe("text of a.ts");
});

test("asking again continues the conversation, once", async () => {
  const { fake, ask } = job(inTurn({ json: { note: "first" } }, READ, FINE));
  expect(await ask({ askAgain: () => "Read the code." })).toEqual(OK);
  expect(fake.requests.map(({ turn }) => turn)).toEqual([0, 1, 2]);
  expect(fake.requests[1].text).toContain('{"note":"first"}\nRead the code.');
});

test("with merge, the second reply is added to the first, which stands if the second ask fails", async () => {
  const asking = { askAgain: () => "More.", merge: (a, b) => ({ note: `${a.note}, ${b.note}` }) };
  const { ask } = job(inTurn({ json: { note: "first" } }, FINE));
  expect([await ask(asking), await ask(asking)]).toEqual(Array(2).fill({ ok: true, reply: { note: "first, fine" } }));
  expect(await job(inTurn(FINE, { status: 400 })).ask(asking)).toEqual(OK);
});

test("after a crash in a tool nothing is paid twice, and large results are saved in small rows", async () => {
  const { fake, ask, checkpoints } = job(inTurn(READ, READ, FINE), { cap: 20 });
  const run = vi
    .fn(readTool.run)
    .mockResolvedValueOnce({ text: '"\n'.repeat(400_000), isError: false })
    .mockRejectedValueOnce(new Error("host down"));
  const tools = [{ ...readTool, run }];
  await expect(ask({ tools })).rejects.toThrow("host down");
  expect([await ask({ tools }), await ask({ tools })]).toEqual([OK, OK]);
  expect(fake.requests.map(({ turn }) => turn)).toEqual([0, 1, 2]);
  expect(run).toHaveBeenCalledTimes(3);
  for (const row of checkpoints.values()) expect(Buffer.byteLength(JSON.stringify(row))).toBeLessThan(1e6);
});

test("one question asked twice at once is paid for once", async () => {
  const { fake, attempt } = job();
  expect(await askAll(attempt(), "aa")).toEqual([OK, OK]);
  expect(fake.requests).toHaveLength(1);
});
