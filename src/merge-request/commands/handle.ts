import { isSamePerson } from "../../domain/finding.ts";
import { insideRepository, isSecretFile, isWithin } from "../../domain/paths.ts";
import { cleanText } from "../../domain/redact.ts";
import type { Result } from "../../domain/result.ts";
import { type CommentEvent, failedWith } from "../../ports/platform.ts";
import { blocks } from "../../report/markdown/layout.ts";
import { code } from "../../report/safe-text/text.ts";
import type { Options } from "../../review/input/request.ts";
import { shortId } from "../../text/hash.ts";
import type { Visit } from "../context/context.ts";
import { currentResult, isReportCurrent } from "../publish/plan/report.ts";
import { refresh } from "../publish/plan/review.ts";
import { sync } from "../reviews/automatic.ts";
import { reviewAndPublish } from "../reviews/review.ts";
import { answerQuestion } from "./ask.ts";
import { decideFinding, forgetDismissal, listDismissals } from "./decisions.ts";
import help from "./help.md";
import { type Command, isMentioned, parseCommand, parseCommands } from "./parse.ts";
import { findingIdAt, keyOf, reply } from "./replies.ts";

const NOT_ALLOWED =
  "Only the project's members can give `/review` commands: on GitLab a Developer or above, and on Azure DevOps the author, a listed reviewer or someone in `allow_commands`.";
const ONLY_THE_FIRST = "Only the first command of a comment is carried out. Give each of the others its own comment.";

/** The comment's command, acknowledged. Null if it has none, or its writer may not give one. */
export async function acceptCommand(visit: Visit, comment: CommentEvent): Promise<Command | null> {
  const mentions = visit.traits.mentionsOf(visit.record.self);
  const written = parseCommand(comment.body, mentions);
  const isQuestion = findingIdAt(visit, comment) !== undefined && isMentioned(comment.body, mentions);
  const command = written ?? (isQuestion ? { verb: "ask" as const, text: comment.body.slice(0, 4000) } : null);
  if (!command || !(await visit.mayCommand(comment.author))) return null;
  await visit.mergeRequest.acknowledge(comment.commentId, comment.threadId).catch((error) => {
    if (!failedWith(error, "refused", "forbidden", "not-found", "uncertain", "unavailable")) throw error;
    visit.services.log("command not acknowledged", { reason: error.message });
  });
  return command;
}

/** `headThen` is the head when the comment arrived, if it had to wait. Returns the result if there was a review. */
export async function obey(visit: Visit, comment: CommentEvent, headThen: string | null): Promise<Result | null> {
  const command = await acceptCommand(visit, comment);
  const written = parseCommands(comment.body, visit.traits.mentionsOf(visit.record.self));
  if (!command) {
    // Once for each person, so that an outsider cannot make the bot talk.
    if (written.length > 0) await reply(visit, comment, NOT_ALLOWED, `refused-${shortId(comment.author.id)}`);
    // A reply may come with the thread's resolving, of which no host sends word.
    if (findingIdAt(visit, comment)) await refresh(visit);
    return null;
  }
  visit.services.log("command", { verb: command.verb });
  if (written.some((other) => JSON.stringify(other) !== JSON.stringify(command)))
    await reply(visit, comment, ONLY_THE_FIRST, `${keyOf(comment)}-rest`);
  if (command.verb === "review") return reviewOnRequest(visit, comment, command.options);
  if (command.verb === "resume") {
    await refresh(visit, { paused: false });
    return sync(visit, ["pushed", "opened"]);
  }
  await carryOut(visit, comment, command, headThen);
  return null;
}

async function carryOut(
  visit: Visit,
  comment: CommentEvent,
  command: Command,
  headThen: string | null,
): Promise<unknown> {
  switch (command.verb) {
    case "help":
      return reply(visit, comment, blocks(command.complaint, help));
    case "pause":
      return refresh(visit, { paused: true });
    case "override":
      return override(visit, comment, command.text, headThen);
    case "ask":
      await refresh(visit);
      return answerQuestion(visit, comment, command.text);
    case "dismissals":
      return listDismissals(visit, comment);
    case "forget":
      return forgetDismissal(visit, comment, command.text);
    case "dismiss":
    case "defer":
    case "accept":
      return decideFinding(visit, comment, command);
  }
}

/** Reviews on request, unless the request cannot be met as it is written. */
export async function reviewOnRequest(visit: Visit, comment: CommentEvent, options: Options): Promise<Result | null> {
  const complaint = visit.description.open
    ? await complaintAbout(visit, options)
    : "This merge request is closed. Reopen it to have it reviewed.";
  if (!complaint) return reviewAndPublish(visit, options);
  await reply(visit, comment, complaint);
  return null;
}

async function complaintAbout(visit: Visit, { paths, plan }: Options): Promise<string | null> {
  const [{ head }, change] = await Promise.all([visit.workspace(), visit.change()]);
  const exists = async (path: string): Promise<boolean> => {
    if (insideRepository(path) === null) return false;
    if (change.files.some((file) => isWithin([path], file.path))) return true;
    return (await head.content(path)) !== undefined || (await head.list(path)).paths.length > 0;
  };
  const found = await Promise.all(paths.map(exists));
  const unknown = paths.find((_, index) => !found[index]);
  if (unknown !== undefined)
    return blocks(`${code(unknown, 200)} is neither an option nor a path in this repository.`, help);
  if (!plan || (insideRepository(plan) && !isSecretFile(plan) && (await head.content(plan))?.kind === "text"))
    return null;
  return `The plan ${code(plan, 200)} is not a text file at the head. Commit it, and give its path from the repository's root.`;
}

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
  return refresh(visit, { override: { head, by: comment.author.name, reason: cleanText(text, MAX_REASON) } });
}
