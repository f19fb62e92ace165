import { globProblem } from "../../text/glob.ts";
import { dateOf, type Filter } from "../history/stats.ts";
import { dayOf } from "../history/totals.ts";

/** The filter in a query string, or what is wrong with it. A blank value sets no limit. */
export function readFilter(query: Record<string, string | undefined>): Filter | string {
  const [since, until] = [readDay("since", query.since), readDay("until", query.until)];
  if (typeof since === "string") return since;
  if (typeof until === "string") return until;
  if (since !== null && until !== null && since > until) return "`since` is after `until`. Swap them.";
  const project = query.project?.trim() || null;
  const problem = project && globProblem(project);
  return problem ? `\`project\` is not a glob that can be used: ${problem}.` : { since, until, project };
}

/** A time counts as its day in UTC. */
function readDay(name: string, given = ""): number | null | string {
  // An unescaped plus sign in a query string arrives as a space.
  const text = given.trim().replace(/(T.*) (\d\d:?\d\d)$/, "$1+$2");
  if (!text) return null;
  const [, date = "", time = "T00:00", zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)(?:(T[\d:.]+)(Z|[+-][\d:]+)?)?$/.exec(text) ?? [];
  const day = dayOf(Date.parse(date + time + zone));
  if (date && !Number.isNaN(day) && dateOf(dayOf(Date.parse(date))) === date) return day;
  return `\`${name}\` is not a date. Write it like 2026-03-31.`;
}
