import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { getResponse } from "msw";
import type { z } from "zod";
import { readDeployment } from "../../src/config/deployment.ts";
import type { Model, Tool } from "../../src/ports/model.ts";
import type { Network, Variables } from "../../src/ports/platform.ts";
import { createJury, type Jury, reviewAllowance } from "../../src/review/input/jury.ts";
import { sha256 } from "../../src/text/hash.ts";
import { createFakeMessages } from "../sandbox/messages/index.ts";
import { type Exchange, type Waiting, writeWhole } from "./exchange.ts";
import { requestText } from "./request-text.ts";

const AFTER_THE_PANEL = ["dedup", "verifier"];

export function apiJury(variables: Variables, cap: number | undefined, send: Network["fetch"] = fetch): Jury {
  const deployment = readDeployment(variables, []);
  if (deployment.problems.length > 0) throw new Error(deployment.problems.join("\n"));
  return createJury(deployment, reviewAllowance(deployment, cap), new Map(), { fetch: send, sleep });
}

/**
 * The real client, talking to the sandbox's Messages API, which takes its replies from files. So tools, turn limits,
 * asking again and the budget are the engine's own, and the sandbox estimates the tokens.
 */
export function fileJury(variables: Variables, cap: number | undefined, exchange: Exchange, toolResults: string): Jury {
  const before = exchange.waiting.length;
  const schemas = new Map<string, z.ZodType>();
  const fake = createFakeMessages({
    // A 400 ends one question at once, at no cost, and leaves the others to go on.
    respond: (request) =>
      exchange.replyTo(request.role, requestText(request), schemas.get(request.role)) ?? { status: 400 },
  });
  const jury = apiJury({ ...variables, ...fake.variables }, cap, (url, init) =>
    getResponse(fake.handlers, new Request(url, init)),
  );
  const ask: Model["ask"] = async (question) => {
    if (!isDue(question.role, exchange.waiting.slice(before), exchange.onlyRole))
      return { ok: false, failure: "not-run", reason: "It is not due yet." };
    schemas.set(question.role, question.schema);
    return jury.model.ask({ ...question, tools: question.tools.map((tool) => recorded(tool, toolResults)) });
  };
  return { ...jury, model: { ask } };
}

/** Each turn replays the turns before it, so a call's result is kept and the repository is searched for it once. */
function recorded(tool: Tool, folder: string): Tool {
  const run: Tool["run"] = async (input) => {
    const file = join(folder, `${await sha256(JSON.stringify([tool.name, tool.description, input]))}.json`);
    if (existsSync(file)) return JSON.parse(readFileSync(file, "utf8"));
    const result = await tool.run(input);
    mkdirSync(folder, { recursive: true });
    writeWhole(file, JSON.stringify(result));
    return result;
  };
  return { ...tool, run };
}

/** A question built on half of the replies would be answered in vain. One reviewer's questions need no other's. */
function isDue(role: string, waiting: Waiting[], onlyRole: Exchange["onlyRole"]): boolean {
  if (onlyRole && !AFTER_THE_PANEL.includes(onlyRole)) return role === onlyRole;
  const stageOf = (name: string): number => AFTER_THE_PANEL.indexOf(name);
  return waiting.every((one) => stageOf(one.role) >= stageOf(role));
}
