import { parseDocument } from "yaml";
import { currentResult, isReportCurrent } from "../conversation/publish/report.ts";
import { readMarker } from "../conversation/record/marker.ts";
import { type MergeRequestRecord, nameOf, REPORT } from "../conversation/record/record.ts";
import { Visit } from "../conversation/visit.ts";
import { extractFixList, type FixEntry, fixList, fixListSchema, renderFixList } from "../report/fix-list.ts";
import { needsFix } from "../review/finding.ts";
import type { Result } from "../review/result.ts";
import { EXIT } from "./exit.ts";
import { locateMergeRequest } from "./hosts.ts";
import { persist } from "./persist.ts";
import { servicesFor } from "./services.ts";
import type { Session } from "./session.ts";

interface List {
  section: string;
  entries: FixEntry[];
}

/** Prints the FIX_LIST as it stands now, with what people decided since the report was written. It only reads. */
export async function printFixList(session: Session, url: string | undefined, asJson: boolean): Promise<number> {
  const { shell, out, err } = session;
  const { platform, address } = locateMergeRequest(url, session);
  const services = servicesFor(session, platform, false);
  const tell = (notice: string): void => err.say(notice);
  const visit = await persist(shell.network, tell, () => Visit.open(services(), address));
  const result = currentResult(visit);
  if (!result) {
    tell(whyNoReview(visit.record));
    return EXIT.incomplete;
  }
  const list = postedList(visit.record, result) ?? { section: renderFixList(result), entries: fixList(result) };
  if (asJson) out.json(list.entries);
  else out.markdown(list.section);
  if (!isReportCurrent(visit)) tell("The merge request has changed since this review. Comment /review for a new one.");
  else if (!result.complete) tell(`The review is not complete. ${result.gaps.join(" ")}`);
  return EXIT.ok;
}

/** The report's own list, unless it is out of date. It has the texts that a large review's marker had to give up. */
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
