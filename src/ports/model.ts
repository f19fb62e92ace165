import type * as z from "zod";

type Effort = "low" | "medium" | "high" | "xhigh" | "max";

export interface Tool {
  name: string;
  description: string;
  input: z.ZodType;
  /** Gets input that passed `input`. A mistake of the model's is a result with `isError`; a throw ends the review's slice. */
  run(input: unknown): Promise<{ text: string; isError: boolean }>;
}

export interface Question<Reply> {
  /** Opens the last block of the first user message, as `Reviewer: <role>`. */
  role: string;
  model: string;
  /** Asked once if `model` refuses, since the same model would refuse again. */
  fallbackModel?: string;
  effort: Effort;
  system: string;
  /** The blocks before the cache breakpoint. Questions with the same prefix wait for the first one's first token. */
  shared: string[];
  /** What follows the breakpoint. */
  task: string;
  schema: z.ZodType<Reply>;
  tools: Tool[];
  /** The most requests that one tool loop makes. */
  maxTurns: number;
  /** The first attempt's `max_tokens`. It is raised at the highest efforts, and lowered if the cap has no room for it. */
  maxTokens: number;
  /** The time that its requests may take together. Waits and tool calls do not count. */
  deadlineMs: number;
  /** The budget pool: a quarter of the cap is kept for `verification`. Waiting questions start in the order asked. */
  purse: "review" | "verification";
  /** Text with which to ask once more, or null to accept the reply. The second reply is always accepted. */
  askAgain?(reply: Reply): string | null;
  /** Combines the replies before and after `askAgain`. With it, the first reply stands if the second ask fails. */
  merge?(first: Reply, second: Reply): Reply;
}

export type Answer<Reply> =
  /** `fallback` is set when the fallback model gave the reply, or JSON by prompt was used, and says why. */
  | { ok: true; reply: Reply; fallback?: string }
  /** `not-run`: no money was left to start it. `reason` names the cause and, if there is one, the fix. */
  | { ok: false; failure: "failed" | "not-run"; reason: string };

export interface Model {
  /** Rejects only when the review is aborted or must be postponed, or a tool or the checkpoint store throws. */
  ask<Reply>(question: Question<Reply>): Promise<Answer<Reply>>;
}
