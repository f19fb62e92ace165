import * as z from "zod";
import system from "../../../prompts/panel/answer.md";
import { redactFile } from "../../domain/redact.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import { line, prose } from "../../report/safe-text/text.ts";
import { selectFiles } from "../../review/plan/selection.ts";
import { diffText } from "../../review/prompt/diff.ts";
import { paragraphs, untrusted } from "../../review/prompt/text.ts";
import { repositoryTools } from "../../review/tools/tools.ts";
import { claimText } from "../../review/triage/verifier.ts";
import { redact } from "../../secrets/redact.ts";
import { truncate } from "../../text/strings.ts";
import { leaseJury, type MergeRequestContext } from "../context/context.ts";
import { knownFindings } from "../state/findings.ts";
import { readMarker } from "../state/marker.ts";
import { nameOf } from "../state/record.ts";
import { commentKey, findingIdAt, reply, threadOf } from "./replies.ts";

const MAX_DIFF = 120_000;
const MAX_COMMENTS = 10;
const MAX_ANSWER = 6000;

const answerSchema = z.object({ answer: z.string() });

export async function answerQuestion(
  context: MergeRequestContext,
  comment: CommentEvent,
  question: string,
): Promise<void> {
  if (context.view.record.comments.has(nameOf({ kind: "note", key: commentKey(comment) }))) return;
  if (!question) return reply(context, comment, "Put the question after the command: `/review ask QUESTION`.");
  await reply(
    context,
    comment,
    await step(context.services.checkpoints, "ask:answer", () => ask(context, comment, question)),
  );
}

async function ask(context: MergeRequestContext, comment: CommentEvent, question: string): Promise<string> {
  const [workspace, change, jury] = await Promise.all([
    context.pinned.workspace(),
    context.pinned.change(),
    leaseJury(context),
  ]);
  const { settings } = workspace.loaded;
  const id = findingIdAt(context.view, comment) ?? /^`?([0-9a-f]{8})\b/.exec(question)?.[1];
  const finding = knownFindings(context.view).find((known) => known.id === id);
  const { files } = await selectFiles({ files: change.files, settings, target: workspace.target });
  const shown = files
    .toSorted((a, b) => Number(b.file.path === finding?.path) - Number(a.file.path === finding?.path))
    .map((selected) => ({ ...selected, file: redactFile(selected.file) }));
  const answer = await jury.model.ask({
    role: "answer",
    model: settings.model,
    effort: settings.effort,
    system,
    shared: [untrusted("diff", truncate(diffText(shown), MAX_DIFF))],
    task: paragraphs(
      finding && claimText(finding),
      untrusted("thread", earlierComments(context, comment)),
      untrusted("question", redact(question)),
    ),
    schema: answerSchema,
    tools: repositoryTools(workspace, change.files),
    maxTurns: 5,
    maxTokens: 8000,
    deadlineMs: 300_000,
    purse: "verification",
  });
  if (!answer.ok) return `There is no answer. ${line(answer.reason)}`;
  return prose(answer.reply.answer, MAX_ANSWER) || "The model gave an empty answer. Ask again in other words.";
}

function earlierComments(context: MergeRequestContext, comment: CommentEvent): string {
  const comments = threadOf(context.view, comment)?.comments ?? [];
  const before = comments.slice(
    0,
    Math.max(
      0,
      comments.findIndex(({ id }) => id === comment.commentId),
    ),
  );
  const words = (body: string): string => (readMarker(body) ? body.slice(body.indexOf("-->") + 3) : body).trim();
  return before
    .slice(-MAX_COMMENTS)
    .map(({ author, body }) => `${author.name}: ${truncate(redact(words(body)), 2000)}`)
    .join("\n---\n");
}
