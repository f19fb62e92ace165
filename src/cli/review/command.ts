import { version } from "../../../package.json";
import { toJson } from "../../report/json.ts";
import type { Page } from "../../report/links.ts";
import { renderReport } from "../../report/report.ts";
import { toSarif } from "../../report/sarif.ts";
import type { Options } from "../../review/request.ts";
import type { Result } from "../../review/result.ts";
import { exitCodeOf } from "../exit.ts";
import { prepareFix } from "../fix/fix.ts";
import type { Session } from "../session.ts";
import type { Printer } from "../terminal/printer.ts";
import { type Progress, showProgress } from "../terminal/progress.ts";
import { renderText } from "../terminal/report.ts";
import { type RuleFiles, readRuleFiles } from "../user-files.ts";
import { readCall } from "./call.ts";
import { reviewCheckout } from "./local.ts";
import type { Format, ReviewFlags } from "./options.ts";
import { reviewMergeRequest } from "./remote.ts";

export interface Task {
  session: Session;
  options: Options;
  ruleFiles: RuleFiles;
  progress: Progress;
  /** Throws, before any model call, if the result for this head would be of no use. */
  checkHead(head: string): void;
}

export interface Outcome {
  result: Result;
  page: Page;
  /** The merge request's address, if the result was published. */
  postedTo: string | null;
}

export async function review(session: Session, flags: ReviewFlags, operands: string[]): Promise<number> {
  const { shell, deployment, out, err } = session;
  const { subject, options, format, post } = readCall(flags, operands, session);
  const ruleFiles = await readRuleFiles(shell, flags.rule);
  const fixer = flags.fix ? await prepareFix(session) : null;
  // The one that keeps the reviewers from running is in the result.
  for (const problem of deployment.problems) if (problem !== deployment.endpoint) err.say(problem);
  const progress = showProgress(err, format === "text");
  const task = { session, options, ruleFiles, progress, checkHead: (head: string) => fixer?.checkHead(head) };
  const reviewing = "address" in subject ? reviewMergeRequest(subject, post, task) : reviewCheckout(subject, task);
  const outcome = await reviewing.finally(progress.stop);
  print(outcome, format, out);
  if (outcome.postedTo && deployment.dryRun) err.say("Nothing was posted, because DRY_RUN is set.");
  else if (outcome.postedTo && format === "text") err.say(`Posted to ${outcome.postedTo}`);
  await fixer?.fix(outcome.result.findings);
  return exitCodeOf(outcome.result);
}

function print({ result, page }: Outcome, format: Format, out: Printer): void {
  if (format === "json") out.json(toJson(result));
  else if (format === "sarif") out.json(toSarif(result, version));
  else if (format === "markdown") out.markdown(renderReport({ result, notice: null, progress: null }, page, Infinity));
  else out.print(renderText(result, out));
}
