import { version } from "../../../package.json";
import type { Result } from "../../domain/result.ts";
import { toJson } from "../../report/formats/json.ts";
import { toSarif } from "../../report/formats/sarif.ts";
import type { Page } from "../../report/markdown/links.ts";
import { renderReport } from "../../report/markdown/report.ts";
import type { Options } from "../../review/input/request.ts";
import type { CommandContext } from "../context/context.ts";
import { exitCodeOf } from "../context/exit.ts";
import { type RuleFiles, readRuleFiles } from "../context/user-files.ts";
import { prepareFix } from "../fix/fix.ts";
import type { Printer } from "../terminal/printer.ts";
import { type Progress, showProgress } from "../terminal/progress.ts";
import { renderText } from "../terminal/report.ts";
import { type Format, parseArguments, type ReviewFlags } from "./arguments.ts";
import { reviewCheckout } from "./local.ts";
import { reviewMergeRequest } from "./remote.ts";

export interface ReviewJob {
  context: CommandContext;
  options: Options;
  ruleFiles: RuleFiles;
  progress: Progress;
  /** Throws, before any model call, if the result for this head would be of no use. */
  checkHead(head: string): void;
}

export interface ReviewOutput {
  result: Result;
  page: Page;
  /** The merge request's address, if the result was published. */
  postedTo: string | null;
}

export async function review(context: CommandContext, flags: ReviewFlags, operands: string[]): Promise<number> {
  const { shell, deployment, out, err } = context;
  const { subject, options, format, post } = parseArguments(flags, operands, context);
  const ruleFiles = await readRuleFiles(shell, flags.rule);
  const fixer = flags.fix ? await prepareFix(context) : null;
  // The one that keeps the reviewers from running is in the result.
  for (const problem of deployment.problems) if (problem !== deployment.endpoint) err.say(problem);
  const progress = showProgress(err, format === "text");
  const job = { context, options, ruleFiles, progress, checkHead: (head: string) => fixer?.checkHead(head) };
  const reviewing = "address" in subject ? reviewMergeRequest(subject, post, job) : reviewCheckout(subject, job);
  const outcome = await reviewing.finally(progress.stop);
  print(outcome, format, out);
  if (outcome.postedTo && deployment.dryRun) err.say("Nothing was posted, because DRY_RUN is set.");
  else if (outcome.postedTo && format === "text") err.say(`Posted to ${outcome.postedTo}`);
  await fixer?.fix(outcome.result.findings);
  return exitCodeOf(outcome.result);
}

function print({ result, page }: ReviewOutput, format: Format, out: Printer): void {
  if (format === "json") out.json(toJson(result));
  else if (format === "sarif") out.json(toSarif(result, version));
  else if (format === "markdown") out.markdown(renderReport({ result, notice: null, progress: null }, page, Infinity));
  else out.print(renderText(result, out));
}
