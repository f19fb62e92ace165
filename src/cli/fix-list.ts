import { parseDocument } from "yaml";
import { contestOf, needsFix } from "../domain/lifecycle.ts";
import type { Result } from "../domain/result.ts";
import { type MergeRequestContext, openContext } from "../merge-request/context/context.ts";
import { currentResult, isReportCurrent } from "../merge-request/state/last-review.ts";
import {
  type MergeRequestRecord,
  type MergeRequestView,
  nameOf,
  REPORT,
  readRecord,
} from "../merge-request/state/record.ts";
import { findReporter, reportAuthors } from "../merge-request/state/reporter.ts";
import { withRetries } from "../node/retry.ts";
import { type FixEntry, fixList, fixListSchema } from "../report/formats/fix-entries.ts";
import { extractFixList, renderFixList } from "../report/markdown/fix-list.ts";
import type { CommandContext } from "./context/context.ts";
import { EXIT } from "./context/exit.ts";
import { locateMergeRequest } from "./context/hosts.ts";
import { servicesFor } from "./context/services.ts";

interface List {
  section: string;
  entries: FixEntry[];
}

/** Prints the FIX_LIST as it stands now, with what people decided since the report was written. It only reads. */
export async function printFixList(context: CommandContext, url: string | undefined, asJson: boolean): Promise<number> {
  const { shell, out, err } = context;
  const { platform, address } = locateMergeRequest(url, context);
  const services = servicesFor(context, platform, false);
  const tell = (notice: string): void => err.say(notice);
  const view = await withRetries(shell.network, tell, async () =>
    asTheBot(await openContext(services(), address), tell),
  );
  const result = currentResult(view);
  if (!result) {
    tell(whyNoReview(view));
    return EXIT.incomplete;
  }
  const list = postedList(view.record, result) ?? { section: renderFixList(result), entries: fixList(result) };
  if (asJson) out.json(list.entries);
  else out.markdown(list.section);
  if (!isReportCurrent(view)) tell("The merge request has changed since this review. Comment /review for a new one.");
  else if (!result.complete) tell(`The review is not complete. ${result.gaps.join(" ")}`);
  return EXIT.ok;
}

/** The merge request as the bot reads it, also when the token is a developer's. */
async function asTheBot(
  { mergeRequest, view }: MergeRequestContext,
  tell: (notice: string) => void,
): Promise<MergeRequestView> {
  const bot = view.record.comments.has(nameOf(REPORT)) ? null : await findReporter(mergeRequest, view);
  if (!bot) return view;
  tell(`The report is by ${bot.name}.`);
  return { ...view, record: readRecord({ self: bot, threads: view.record.threads }, []) };
}

/** The report's own list, unless it is out of date. It has the texts that were dropped from a large review's marker. */
function postedList({ comments, threads }: MergeRequestRecord, result: Result): List | null {
  const reportId = comments.get(nameOf(REPORT));
  const thread = threads.find(({ id }) => id === reportId?.threadId);
  const section = extractFixList(thread?.comments.find(({ id }) => id === reportId?.commentId)?.body ?? "");
  const yaml = parseDocument(/^```yaml\n(.*)\n```$/ms.exec(section ?? "")?.[1] ?? "");
  const entries = yaml.errors.length === 0 ? fixListSchema.safeParse(yaml.toJS()).data : undefined;
  if (!section || !entries) return null;
  const listed = new Map(entries.map(({ finding_id, contested }) => [finding_id, contested !== undefined]));
  const isUpToDate = result.findings.every(
    (finding) => listed.get(finding.id) === (needsFix(finding) ? contestOf(finding) !== null : undefined),
  );
  return isUpToDate ? { section, entries } : null;
}

/** Anyone can post a look-alike, and a coding agent would obey it, so another account's report is only pointed at. */
function whyNoReview(view: MergeRequestView): string {
  const authors = view.record.comments.has(nameOf(REPORT)) ? [] : reportAuthors(view);
  const choices = authors.map(({ id, name }) => `FORMER_BOT_IDS=${id} for ${name}`).join(", or ");
  return choices
    ? `There is a report, but nothing proves which account is the bot's. If you know, set ${choices}`
    : "This merge request has no finished review. Comment /review on it, or wait for the one that is running.";
}
