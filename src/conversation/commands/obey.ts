import { type CommentEvent, failedWith } from "../../platform.ts";
import { blocks } from "../../report/layout.ts";
import type { Result } from "../../review/result.ts";
import { shortId } from "../../review/short-id.ts";
import { refresh } from "../refresh.ts";
import { sync } from "../sync.ts";
import type { Visit } from "../visit.ts";
import { answerQuestion } from "./ask.ts";
import { decideFinding } from "./decide.ts";
import { forgetDismissal, listDismissals } from "./dismissals.ts";
import help from "./help.md";
import { override } from "./override.ts";
import { type Command, isMentioned, parseCommand, parseCommands } from "./parse.ts";
import { findingIdAt, keyOf, reply } from "./replies.ts";
import { reviewOnRequest } from "./review.ts";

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
