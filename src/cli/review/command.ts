import { version } from "../../../package.json";
import type { Scope } from "../../../platforms/git/index.ts";
import { reviewCheckout } from "../../node/checkout.ts";
import { readRuleFiles } from "../../node/user-files.ts";
import { toJson } from "../../report/formats/json.ts";
import { toSarif } from "../../report/formats/sarif.ts";
import { renderReport } from "../../report/markdown/report.ts";
import type { CommandContext } from "../context/context.ts";
import { exitCodeOf } from "../context/exit.ts";
import { prepareFix } from "../fix/fix.ts";
import type { Printer } from "../terminal/printer.ts";
import { showProgress } from "../terminal/progress.ts";
import { renderText } from "../terminal/report.ts";
import { type Format, parseArguments, type ReviewFlags } from "./arguments.ts";
import type { ReviewJob, ReviewOutput } from "./job.ts";
import { reviewMergeRequest } from "./remote.ts";

export async function review(context: CommandContext, flags: ReviewFlags, operands: string[]): Promise<number> {
  const { shell, deployment, out, err } = context;
  const { subject, options, format, post } = parseArguments(flags, operands, context);
  const ruleFiles = await readRuleFiles({ ...shell, variables: deployment.variables }, flags.rule);
  const fixer = flags.fix ? await prepareFix(context) : null;
  // A problem with the model's endpoint is skipped here, because the result reports it.
  for (const problem of deployment.problems) if (problem !== deployment.endpoint) err.say(problem);
  const progress = showProgress(err, format === "text");
  const job = { context, options, ruleFiles, progress, checkHead: (head: string) => fixer?.checkHead(head) };
  const reviewing = "address" in subject ? reviewMergeRequest(subject, post, job) : reviewLocal(subject, job);
  const outcome = await reviewing.finally(progress.stop);
  print(outcome, format, out);
  if (outcome.postedTo && outcome.isDryRun) err.say("Nothing was posted, because DRY_RUN is set.");
  else if (outcome.postedTo && format === "text") err.say(`Posted to ${outcome.postedTo}`);
  await fixer?.fix(outcome.result.findings);
  return exitCodeOf(outcome.result);
}

async function reviewLocal(scope: Scope, { context, progress, ...job }: ReviewJob): Promise<ReviewOutput> {
  const { cwd, network } = context.shell;
  const { onProgress, onPanelDone, tell: onNotice } = progress;
  const { deployment } = context;
  const result = await reviewCheckout({ ...job, cwd, scope, deployment, network, onProgress, onPanelDone, onNotice });
  return { result, page: null, postedTo: null };
}

function print({ result, page }: ReviewOutput, format: Format, out: Printer): void {
  if (format === "json") out.json(toJson(result));
  else if (format === "sarif") out.json(toSarif(result, version));
  else if (format === "markdown") out.markdown(renderReport({ result, notice: null, progress: null }, page, Infinity));
  else out.print(renderText(result, out));
}
