import { isSamePerson, type Person } from "../../domain/finding.ts";
import type { MergeRequest } from "../../ports/platform.ts";
import { findMarker } from "./marker.ts";
import type { MergeRequestView } from "./record.ts";

const BOT_NAME = /(?:^|[^a-z])bot(?:[^a-z]|$)|mergejury|^service_account_/i;

/** The accounts that have posted something that looks like a report, or like the copy of its state. */
export function reportAuthors({ record }: MergeRequestView): Person[] {
  const reports = record.threads
    .flatMap(({ comments }) => comments)
    .filter(({ body }) => ["report", "verdict"].includes(findMarker(body)?.kind ?? ""));
  return [...new Map(reports.map(({ author }) => [author.id, author])).values()];
}

/**
 * The bot's account, for a reader whose token is not the bot's. Anyone can post a look-alike report, so its author
 * counts only if it also set the status, or is a member with a bot's name. It is never the merge request's author.
 * Null if no account qualifies, or more than one does.
 */
export async function findReporter(mergeRequest: MergeRequest, view: MergeRequestView): Promise<Person | null> {
  const { description } = view;
  const candidates = reportAuthors(view).filter((person) => !isSamePerson(person, description.author));
  if (candidates.length === 0) return null;
  const ids = (description.revision && (await mergeRequest.statusAuthors?.(description.revision))) || [];
  const isVouchedFor = async (person: Person): Promise<boolean> =>
    ids.some((id) => isSamePerson({ id, name: "" }, person)) ||
    (BOT_NAME.test(person.name) && (await mergeRequest.mayCommand(person.id, description)));
  const vouched = await Promise.all(candidates.map(isVouchedFor));
  const [only, second] = candidates.filter((_, index) => vouched[index]);
  return second ? null : (only ?? null);
}
