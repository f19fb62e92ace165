import { parseDocument } from "yaml";
import { needsFix } from "../domain/lifecycle.ts";
import type { Result } from "../domain/result.ts";
import { openContext } from "../merge-request/context/context.ts";
import { currentResult, isReportCurrent } from "../merge-request/state/last-review.ts";
import { readMarker } from "../merge-request/state/marker.ts";
import { type MergeRequestRecord, nameOf, REPORT } from "../merge-request/state/record.ts";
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
  const { view } = await withRetries(shell.network, tell, () => openContext(services(), address));
  const result = currentResult(view);
  if (!result) {
    tell(whyNoReview(view.record));
    return EXIT.incomplete;
  }
  const list = postedList(view.record, result) ?? { section: renderFixList(result), entries: fixList(result) };
  if (asJson) out.json(list.entries);
  else out.markdown(list.section);
  if (!isReportCurrent(view)) tell("The merge request has changed since this review. Comment /review for a new one.");
  else if (!result.complete) tell(`The review is not complete. ${result.gaps.join(" ")}`);
  return EXIT.ok;
}

/** The report's own list, unless it is out of date. It has the texts that were dropped from a large review's marker. */
function postedList({ comments, threads }: MergeRequestRecord, result: Result): List | null {
  const reportId = comments.get(nameOf(REPORT));
  const thread = threads.find(({ id }) => id === reportId?.threadId);
  const section = extractFixList(thread?.comments.find(({ id }) => id === reportId?.commentId)?.body ?? "");
  const yaml = parseDocument(/^```yaml\n(.*)\n```$/ms.exec(section ?? "")?.[1] ?? "");
  const entries = yaml.errors.length === 0 ? fixListSchema.safeParse(yaml.toJS()).data : undefined;
  if (!section || !entries) return null;
  const listed = new Set(entries.map(({ finding_id }) => finding_id));
  const isUpToDate = result.findings.every((finding) => needsFix(finding) === listed.has(finding.id));
  return isUpToDate ? { section, entries } : null;
}

/** Anyone can post a look-alike, and a coding agent would obey it, so another account's report is only pointed at. */
function whyNoReview({ threads, comments }: MergeRequestRecord): string {
  const reports = threads
    .flatMap((thread) => thread.comments)
    .filter(({ body }) => readMarker(body)?.kind === "report");
  const author = comments.has(nameOf(REPORT)) ? undefined : reports.at(-1)?.author;
  return author
    ? `The report is by ${author.name}, not by this token's account. If that is your bot, set FORMER_BOT_IDS=${author.id}`
    : "This merge request has no finished review. Comment /review on it, or wait for the one that is running.";
}
