import type { CommentEvent } from "../../platform.ts";
import { tidyText } from "../../review/triage/ground.ts";
import { currentResult, isReportCurrent } from "../publish/report.ts";
import { isSamePerson } from "../record/standing.ts";
import { refresh } from "../refresh.ts";
import type { Visit } from "../visit.ts";
import { reply } from "./replies.ts";

const MAX_REASON = 500;

/** Lifts the gate, but only one that the member could have seen. `headThen` is the head when they wrote. */
export async function override(
  visit: Visit,
  comment: CommentEvent,
  text: string,
  headThen: string | null,
): Promise<unknown> {
  const { head } = visit.revision;
  const refuse = (why: string): Promise<void> => reply(visit, comment, `The gate was not lifted. ${why}`);
  if (isSamePerson(comment.author, visit.description.author))
    return refuse("That takes a member other than the author.");
  if (!text) return refuse("Give a reason: `/review override REASON`.");
  if (!isReportCurrent(visit) || (headThen ?? head) !== head) {
    return refuse("The report was not of the present head. Read it once it is, or comment `/review`, then override.");
  }
  const result = currentResult(visit);
  if (result?.gate === "CLEAR" && !result.override) return refuse("It is clear already.").then(() => refresh(visit));
  return refresh(visit, { override: { head, by: comment.author.name, reason: tidyText(text, MAX_REASON) } });
}
