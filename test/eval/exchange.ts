import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { paragraphs } from "../../src/review/prompt/text.ts";
import { hashOf } from "./cases.ts";
import type { RequestText } from "./request-text.ts";

const WAITING = ".request.md";
const ANSWERED = ".answered.md";
const REPLY = ".reply.json";

const toolCalls = z.array(z.object({ name: z.string(), input: z.record(z.string(), z.unknown()) })).min(1);

export type Reply = { json: unknown } | { tools: z.output<typeof toolCalls> };

export interface Waiting {
  role: string;
  file: string;
  /** Why the reply that is there cannot be used. */
  problem: string | null;
}

/** One case's files in an exchange folder, as `ROLE/CASE/NAME.request.md` and `ROLE/CASE/NAME.reply.json`. */
export class Exchange {
  readonly waiting: Waiting[] = [];
  readonly #root: string;
  readonly caseName: string;
  readonly onlyRole: string | null | undefined;

  /** With `onlyRole`, nothing is written in the folder of any other; with null, in none. */
  constructor(root: string, caseName: string, onlyRole?: string | null) {
    this.#root = root;
    this.caseName = caseName;
    this.onlyRole = onlyRole;
  }

  /** Null when there is no usable reply yet. The request then waits in its file. */
  replyTo(role: string, request: RequestText, schema: z.ZodType): Reply | null {
    const stem = join(this.#root, encodeURIComponent(role), this.caseName, request.name);
    const read = existsSync(stem + REPLY) ? readReply(stem + REPLY, schema, request.allowsTools) : null;
    const reply = typeof read === "string" ? null : read;
    if (!reply) this.waiting.push({ role, file: stem + WAITING, problem: typeof read === "string" ? read : null });
    if (this.#mayWrite(role)) writeRequest(stem + (reply ? ANSWERED : WAITING), role, request);
    return reply;
  }

  /** Withdraws the requests that have been answered or are no longer asked. Replies stay, to be found again. */
  sweep(): void {
    for (const role of foldersIn(this.#root).filter((name) => this.#mayWrite(decodeURIComponent(name)))) {
      for (const file of requestsIn(join(this.#root, role, this.caseName))) {
        if (!this.waiting.some((one) => one.file === file)) rmSync(file, { force: true });
      }
    }
  }

  #mayWrite(role: string): boolean {
    return this.onlyRole === undefined || this.onlyRole === role;
  }
}

export function foldersIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

/** The waiting requests in a case's folder. */
export function requestsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(WAITING)).map((name) => join(folder, name));
}

/** The waiting requests in a role's folder. */
export function requestsOfRole(folder: string): string[] {
  return foldersIn(folder).flatMap((name) => requestsIn(join(folder, name)));
}

export function replyFileOf(request: string): string {
  return request.slice(0, -WAITING.length) + REPLY;
}

function writeRequest(file: string, role: string, { instructions, shared, text }: RequestText): void {
  const folder = dirname(file);
  mkdirSync(folder, { recursive: true });
  writeWhole(join(folder, "..", "instructions.md"), instructions);
  // The verifier gets many questions on one diff, which is then read once.
  const context = role === "verifier" && shared ? `context-${hashOf(shared)}.md` : null;
  if (context) writeFileSync(join(folder, context), `${shared}\n`);
  writeFileSync(file, `${paragraphs(context ? `Context: ${context}` : shared, text)}\n`);
}

/** Several answerers may share a file, and none must read half of it. */
export function writeWhole(file: string, text: string): void {
  writeFileSync(`${file}.${process.pid}`, text);
  renameSync(`${file}.${process.pid}`, file);
}

/** The reply, or what is wrong with it. */
function readReply(file: string, schema: z.ZodType, allowsTools: boolean): Reply | string {
  let json: unknown;
  try {
    json = JSON.parse(readFileSync(file, "utf8").trim());
  } catch (error) {
    return `It is not JSON (${(error as Error).message}).`;
  }
  if (!Array.isArray(json)) {
    const { error } = schema.safeParse(json);
    return error ? `It does not fit the schema.\n${z.prettifyError(error)}` : { json };
  }
  if (!allowsTools) return "No tool can be called in this turn. Give the answer, as a JSON object.";
  const { data, error } = toolCalls.safeParse(json);
  return data ? { tools: data } : `A list must hold tool calls, each with name and input.\n${z.prettifyError(error)}`;
}
