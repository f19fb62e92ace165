import { isSamePerson } from "../../domain/finding.ts";
import { insideRepository, isSecretFile, isWithin } from "../../domain/paths.ts";
import { cleanText } from "../../domain/redact.ts";
import type { Result } from "../../domain/result.ts";
import { type CommentEvent, failedWith } from "../../ports/platform.ts";
import { blocks } from "../../report/markdown/layout.ts";
import { READ_ON_NEXT_RUN } from "../../report/markdown/links.ts";
import { code } from "../../report/safe-text/text.ts";
import type { Options } from "../../review/input/request.ts";
import { shortId } from "../../text/hash.ts";
import { type MergeRequestContext, mayCommand } from "../context/context.ts";
import { refresh } from "../publish/publish.ts";
import { sync } from "../reviews/automatic.ts";
import { reviewAndPublish } from "../reviews/review.ts";
import { currentResult, isReportCurrent } from "../state/last-review.ts";
import { answerQuestion } from "./ask.ts";
import { decideFinding, forgetDismissal, listDismissals } from "./decisions.ts";
import help from "./help.md";
import { type Command, isMentioned, parseCommand, parseCommands } from "./parse.ts";
import { hearComment } from "./plain-replies.ts";
import { commentKey, findingIdAt, reply } from "./replies.ts";

const MAX_REASON = 500;
const NOT_ALLOWED =
  "Only the project's members can give `/review` commands: on GitLab a Developer or above, and on Azure DevOps the author, a listed reviewer or someone in `allow_commands`.";
const IN_JOB = `${READ_ON_NEXT_RUN} A job remembers no dismissals for the repository.`;
const ONLY_THE_FIRST = "Only the first command of a comment is carried out. Give each of the others its own comment.";

/** The comment's command, acknowledged. Null if it has none, or its writer may not give one. */
export async function acceptCommand(context: MergeRequestContext, comment: CommentEvent): Promise<Command | null> {
  const mentions = context.view.traits.mentionsOf(context.view.record.self);
  const written = parseCommand(comment.body, mentions);
  const isQuestion = isMentioned(comment.body, mentions);
  const command = written ?? (isQuestion ? { verb: "ask" as const, text: comment.body.slice(0, 4000) } : null);
  if (!command || !(await mayCommand(context, comment.author))) return null;
  await context.mergeRequest.acknowledge(comment.commentId, comment.threadId).catch((error) => {
    if (!failedWith(error, "refused", "forbidden", "not-found", "uncertain", "unavailable")) throw error;
    context.services.log("command not acknowledged", { reason: error.message });
  });
  return command;
}

/** Runs a comment's command. `headWhenWritten` is set if it had to wait. Returns the result if there was a review. */
export async function handleComment(
  context: MergeRequestContext,
  comment: CommentEvent,
  headWhenWritten: string | null,
): Promise<Result | null> {
  const command = await acceptCommand(context, comment);
  const written = parseCommands(comment.body, context.view.traits.mentionsOf(context.view.record.self));
  if (!command) {
    // Once for each person, so that an outsider cannot make the bot flood the merge request.
    if (written.length > 0) await reply(context, comment, NOT_ALLOWED, `refused-${shortId(comment.author.id)}`);
    // The thread may have been resolved with this reply, and no host sends a webhook for that.
    if (findingIdAt(context.view, comment)) await refresh(context);
    if (written.length === 0) await hearComment(context, comment, false);
    return null;
  }
  if (written.length === 0) {
    await refresh(context);
    return hearComment(context, comment, true).then(() => null);
  }
  context.services.log("command", { verb: command.verb });
  if (written.some((other) => JSON.stringify(other) !== JSON.stringify(command)))
    await reply(context, comment, ONLY_THE_FIRST, `${commentKey(comment)}-rest`);
  if (command.verb === "review") return reviewOnRequest(context, comment, command.options);
  if (command.verb === "resume") {
    await refresh(context, { paused: false });
    return context.services.inJob ? null : sync(context, ["pushed", "opened"]);
  }
  await runCommand(context, comment, command, headWhenWritten);
  return null;
}

async function runCommand(
  context: MergeRequestContext,
  comment: CommentEvent,
  command: Command,
  headWhenWritten: string | null,
): Promise<unknown> {
  switch (command.verb) {
    case "help":
      return reply(context, comment, blocks(command.complaint, help, context.services.inJob && IN_JOB));
    case "pause":
      return refresh(context, { paused: true });
    case "override":
      return override(context, comment, command.text, headWhenWritten);
    case "ask":
      await refresh(context);
      return answerQuestion(context, comment, command.text);
    case "dismissals":
      return listDismissals(context, comment);
    case "forget":
      return forgetDismissal(context, comment, command.text);
    case "dismiss":
    case "defer":
    case "accept":
      return decideFinding(context, comment, command);
  }
}

/** Reviews on request, unless the request cannot be met as it is written. */
async function reviewOnRequest(
  context: MergeRequestContext,
  comment: CommentEvent,
  options: Options,
): Promise<Result | null> {
  const complaint = context.view.description.open
    ? await problemWith(context, options)
    : "This merge request is closed. Reopen it to have it reviewed.";
  if (!complaint) return reviewAndPublish(context, options);
  await reply(context, comment, complaint);
  return null;
}

async function problemWith(context: MergeRequestContext, { paths, plan }: Options): Promise<string | null> {
  const [{ head }, change] = await Promise.all([context.pinned.workspace(), context.pinned.change()]);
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

/** Lifts the gate, but only if the report that the member read is of the present head. */
async function override(
  context: MergeRequestContext,
  comment: CommentEvent,
  text: string,
  headWhenWritten: string | null,
): Promise<unknown> {
  const { head } = context.pinned.requireRevision();
  const refuse = (why: string): Promise<void> => reply(context, comment, `The gate was not lifted. ${why}`);
  if (isSamePerson(comment.author, context.view.description.author))
    return refuse("That takes a member other than the author.");
  if (!text) return refuse("Give a reason: `/review override REASON`.");
  if (!isReportCurrent(context.view) || (headWhenWritten ?? head) !== head) {
    return refuse("The report was not of the present head. Read it once it is, or comment `/review`, then override.");
  }
  const result = currentResult(context.view);
  if (result?.gate === "CLEAR" && !result.override) return refuse("It is clear already.").then(() => refresh(context));
  return refresh(context, { override: { head, by: comment.author.name, reason: cleanText(text, MAX_REASON) } });
}
