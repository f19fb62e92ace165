import { homedir } from "node:os";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as z from "zod";
import type { Variables } from "../ports/platform.ts";
import { toJson } from "../report/formats/json.ts";
import type { ResultJson } from "../report/formats/json-schema.ts";
import { DEFAULT_OPTIONS } from "../review/input/request.ts";
import { hideKnown } from "../secrets/redact.ts";
import { reviewCheckout } from "./checkout.ts";
import { hideSecretsIn, readEnvironment } from "./environment.ts";
import { fetchFor } from "./network.ts";
import { UsageError } from "./usage-error.ts";
import { readRuleFiles } from "./user-files.ts";

/** Each field does what the flag of the same name does in `mergejury review`. */
export interface ReviewInput {
  /** Any folder in the repository. `paths`, `plan` and `rule` start here. By default the process's. */
  cwd?: string;
  /** By default the remote's default branch, else `main`, else `master`. */
  base?: string;
  /** By default the current branch, with its uncommitted and untracked work. */
  head?: string;
  scope?: "committed" | "unpushed" | "staged" | "scan";
  /** By default `auto`: the change decides. */
  depth?: "auto" | "quick" | "deep" | "all";
  /** Keep findings with at least this confidence, 0 to 100. */
  threshold?: number;
  /** Files or folders to limit the review to. */
  paths?: readonly string[];
  /** The path of a plan in the repository, to check the change against. */
  plan?: string;
  /** The path of a checklist file that goes before all others. */
  rule?: string;
  /** Add the project summary. */
  summary?: boolean;
  /** False leaves out the other model's pass. */
  secondOpinion?: boolean;
  /** Used in place of `process.env`. */
  variables?: Variables;
  /** Stops the model calls. The promise is then rejected with the signal's reason. */
  signal?: AbortSignal;
  /** Called with what the command prints on standard error: a retry, or a variable that cannot be read. */
  onNotice?(notice: string): void;
}

const text = z.string().min(1, "It is empty");
const inputSchema = z
  .strictObject({
    cwd: text,
    base: text,
    head: text,
    scope: z.enum(["committed", "unpushed", "staged", "scan"]),
    depth: z.enum(["auto", "quick", "deep", "all"]),
    threshold: z.int().min(0).max(100),
    paths: z.array(text),
    plan: text,
    rule: text,
    summary: z.boolean(),
    secondOpinion: z.boolean(),
    // `process.env` is not a plain object, so it is copied first.
    variables: z.preprocess(
      (value) => (value && typeof value === "object" && !Array.isArray(value) ? { ...value } : value),
      z.record(z.string(), z.string().optional()),
    ),
    signal: z.instanceof(AbortSignal),
    onNotice: z.custom((value) => typeof value === "function", "Expected a function"),
  } satisfies Record<keyof ReviewInput, z.ZodType>)
  .partial();

/**
 * Reviews a local repository, and returns what `mergejury review --json` prints. It waits for a throttled service and
 * retries as the command does, and writes nothing.
 *
 * @example
 * const { gate, findings } = await review({ base: "main", head: "feature" });
 */
export async function review(input: ReviewInput = {}): Promise<ResultJson> {
  checkInput(input);
  const { base, head, scope, variables = process.env, signal = new AbortController().signal } = input;
  signal.throwIfAborted();
  const cwd = resolve(input.cwd ?? ".");
  const { deployment } = readEnvironment(variables);
  const onNotice = (notice: string): void => input.onNotice?.(hideKnown(notice, deployment.secrets));
  for (const problem of deployment.problems) onNotice(problem);
  // An abort clears the timer, which would otherwise keep the caller's process alive.
  const sleep = (ms: number): Promise<void> => setTimeout(ms, undefined, { signal }).catch(() => undefined);
  const result = await reviewCheckout({
    cwd,
    scope: { kind: scope ?? "default", base, head },
    options: {
      ...DEFAULT_OPTIONS,
      depth: input.depth ?? DEFAULT_OPTIONS.depth,
      threshold: input.threshold ?? DEFAULT_OPTIONS.threshold,
      summary: input.summary ?? DEFAULT_OPTIONS.summary,
      secondOpinion: input.secondOpinion ?? DEFAULT_OPTIONS.secondOpinion,
      plan: input.plan ?? DEFAULT_OPTIONS.plan,
      paths: [...(input.paths ?? [])],
      scan: scope === "scan",
    },
    ruleFiles: await readRuleFiles({ cwd, home: homedir(), variables }, input.rule),
    deployment,
    network: { fetch: await fetchFor(deployment.variables, fetch), sleep, signal },
    onNotice,
  });
  signal.throwIfAborted();
  return hideSecretsIn(toJson(result), deployment.secrets);
}

/** A misspelt or empty field is refused, because its default would review something else. */
function checkInput(input: ReviewInput): void {
  const [issue] = inputSchema.safeParse(input).error?.issues ?? [];
  if (issue?.path.length === 0) {
    const fields = Object.keys(inputSchema.shape).join(", ");
    throw new UsageError(`review() takes an object with any of these fields: ${fields}. ${issue.message}.`);
  }
  if (issue) throw new UsageError(`review() cannot use ${issue.path.join(".")}. ${issue.message}. Correct it.`);
  const unused = (input.scope === "staged" && input.head && "head") || (input.scope === "scan" && input.base && "base");
  if (unused) throw new UsageError(`The scope "${input.scope}" takes no ${unused}. Leave one of them out.`);
}
