import { type Decision, type Finding, isSamePerson } from "../../domain/finding.ts";
import { closesFinding, decisionBy, isClosedByReview, isOpen } from "../../domain/lifecycle.ts";
import { cleanText } from "../../domain/redact.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import { identifyChecks } from "../../report/formats/fix-entries.ts";
import { awaitsMemberText } from "../../report/markdown/finding-text.ts";
import { bullets, some } from "../../report/markdown/layout.ts";
import { code, line } from "../../report/safe-text/text.ts";
import type { MergeRequestContext } from "../context/context.ts";
import { applyWrites } from "../publish/apply.ts";
import { planFindingUpdate } from "../publish/plan/threads.ts";
import { refresh } from "../publish/publish.ts";
import { knownFindings } from "../state/findings.ts";
import type { Command } from "./parse.ts";
import { commentKey, findingIdAt, placeToAnswer, reply } from "./replies.ts";

const MAX_REASON = 500;
const PAST_A_CHECK = "Fix what it found, or have a member other than the author comment `/review override REASON`.";
const KINDS = { dismiss: "dismissed", defer: "deferred", accept: "accepted" } as const;
const EFFECTS = {
  dismissed: "It will not be raised again on this merge request.",
  deferred: "It no longer counts here, and will not be raised again on this merge request.",
  accepted: "It stays open until it is fixed.",
};

export async function decideFinding(
  context: MergeRequestContext,
  comment: CommentEvent,
  command: Extract<Command, { id: unknown }>,
): Promise<void> {
  const checks = identifyChecks(context.view.record.state.last?.review.checks ?? []);
  const check = checks.find(({ id }) => id === command.id)?.hit;
  if (check)
    return reply(context, comment, `That id names the check ${code(check.id)}, not a finding. ${PAST_A_CHECK}`);
  const findings = knownFindings(context.view);
  const named = findings.find(({ id }) => id === command.id);
  const finding = named ?? findings.find(({ id }) => id === findingIdAt(context.view, comment));
  if (!finding) {
    const how = `Reply \`/review ${command.verb}\` in a finding's thread, or give its id from the report: \`/review ${command.verb} ID\`.`;
    return reply(context, comment, `No finding was named. ${how}`);
  }
  const kind = KINDS[command.verb];
  // Eight hex digits that name no finding, such as a commit, are part of the reason.
  const reason = cleanText(named ? command.text : [command.id, command.text].filter(Boolean).join(" "), MAX_REASON);
  const decision = decisionBy(kind, comment.author, reason, finding, context.view.description.author);
  if (isClosedByReview(finding) || (decision.awaitsMember && !isOpen(finding)))
    await reply(context, comment, "That finding is already closed.");
  else {
    const isRemembered = await updateHistory(context, finding, decision);
    const effect = decision.awaitsMember ? awaitsMemberText(finding) : EFFECTS[kind];
    const remembered = isRemembered ? " The reason is remembered for this repository." : "";
    const text = `Finding ${code(finding.id)} was ${kind} by ${code(comment.author.name, 100)}. ${effect}${remembered}`;
    const update = { finding: finding.id, decision, fixed: null, refuted: null, closes: closesFinding(decision) };
    const place = placeToAnswer(context.view, comment);
    await applyWrites(
      context,
      planFindingUpdate(context.view.record, { ...update, key: commentKey(comment), text }, place),
    );
  }
  await refresh(context);
}

export async function listDismissals(context: MergeRequestContext, comment: CommentEvent): Promise<void> {
  const { dismissals } = await context.services.history(context.view.description.project).recall();
  const items = some(
    dismissals.toReversed(),
    100,
    ({ id, title, reason, by }) => `${code(id)} **${line(title, 200)}**, by ${code(by, 100)}: ${line(reason, 300)}`,
  );
  const list = `Remembered for this repository, newest first. \`/review forget ID\` forgets one.\n\n${bullets(items)}`;
  await reply(context, comment, items.length > 0 ? list : "No dismissal is remembered for this repository.");
}

export async function forgetDismissal(
  context: MergeRequestContext,
  comment: CommentEvent,
  text: string,
): Promise<void> {
  const { services } = context;
  const { description } = context.view;
  const id = /\b[0-9a-f]{8}\b/i.exec(text)?.[0].toLowerCase() ?? findingIdAt(context.view, comment);
  const history = services.history(description.project);
  const wasKnown = await step(services.checkpoints, "forget:known", async () =>
    (await history.recall()).dismissals.some((one) => one.id === id),
  );
  if (id && wasKnown && !context.isDryRun) await history.forget(id);
  const unknown = "No such dismissal is remembered. `/review dismissals` lists them with their ids.";
  await reply(context, comment, wasKnown ? `Dismissal ${code(id ?? "")} is forgotten.` : unknown);
}

/**
 * Stores a dismissal for later verifiers, and returns whether it did. An author's own dismissal is never stored, nor is
 * that of a security finding.
 */
async function updateHistory(
  context: MergeRequestContext,
  finding: Finding,
  { kind, by, reason }: Decision,
): Promise<boolean> {
  const { services } = context;
  const { description } = context.view;
  const { id, path, title, categories, sources } = finding;
  const isByOtherMember = by !== null && !isSamePerson(by, description.author);
  const isSecurity = categories.includes("security") || sources.includes("security");
  const isRemembered = kind === "dismissed" && reason !== "" && isByOtherMember && !isSecurity && !services.inJob;
  if (context.isDryRun) return isRemembered;
  const history = services.history(description.project);
  if (isRemembered) await history.remember({ id, path, title, reason, by: by.name });
  // Accepting or deferring says that the finding was right after all.
  else if (kind !== "dismissed") await history.forget(id);
  return isRemembered;
}
