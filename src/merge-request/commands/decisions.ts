import { type Decision, type Finding, isSamePerson } from "../../domain/finding.ts";
import { decisionBy, isOpen } from "../../domain/lifecycle.ts";
import { cleanText } from "../../domain/redact.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import { bullets, some } from "../../report/markdown/layout.ts";
import { code, line } from "../../report/safe-text/text.ts";
import type { Visit } from "../context/context.ts";
import { refresh } from "../publish/plan/review.ts";
import { pronounce } from "../publish/plan/threads.ts";
import { knownFindings } from "../state/findings.ts";
import type { Command } from "./parse.ts";
import { findingIdAt, keyOf, placeToAnswer, reply } from "./replies.ts";

const MAX_REASON = 500;
const KINDS = { dismiss: "dismissed", defer: "deferred", accept: "accepted" } as const;
const EFFECTS = {
  dismissed: "It will not be raised again on this merge request.",
  deferred: "It no longer counts here, and will not be raised again on this merge request.",
  accepted: "It stays open until it is fixed.",
};
const AWAITS = "It is critical, so it counts until it is fixed or a member other than the author agrees.";

export async function decideFinding(
  visit: Visit,
  comment: CommentEvent,
  command: Extract<Command, { id: unknown }>,
): Promise<void> {
  const findings = knownFindings(visit);
  const named = findings.find(({ id }) => id === command.id);
  const finding = named ?? findings.find(({ id }) => id === findingIdAt(visit, comment));
  if (!finding) {
    const how = `Reply \`/review ${command.verb}\` in a finding's thread, or give its id from the report: \`/review ${command.verb} ID\`.`;
    return reply(visit, comment, `No finding was named. ${how}`);
  }
  const kind = KINDS[command.verb];
  // Eight hex digits that name no finding, such as a commit, are part of the reason.
  const reason = cleanText(named ? command.text : [command.id, command.text].filter(Boolean).join(" "), MAX_REASON);
  const decision = decisionBy(kind, comment.author, reason, finding, visit.description.author);
  const isMoot = finding.fixed !== null || finding.verification.outcome === "refuted";
  if (isMoot || (decision.awaitsMember && !isOpen(finding)))
    await reply(visit, comment, "That finding is already closed.");
  else {
    const isRemembered = await learnFrom(visit, finding, decision);
    const effect = decision.awaitsMember ? AWAITS : EFFECTS[kind];
    const memory = isRemembered ? " The reason is remembered for this repository." : "";
    const text = `Finding ${code(finding.id)} was ${kind} by ${code(comment.author.name, 100)}. ${effect}${memory}`;
    const closes = kind !== "accepted" && !decision.awaitsMember;
    const said = { key: keyOf(comment), finding: finding.id, decision, fixed: null, refuted: null, closes, text };
    await pronounce(visit, said, placeToAnswer(visit, comment));
  }
  await refresh(visit);
}

export async function listDismissals(visit: Visit, comment: CommentEvent): Promise<void> {
  const { dismissals } = await visit.services.memory(visit.description.project).recall();
  const items = some(
    dismissals.toReversed(),
    100,
    ({ id, title, reason, by }) => `${code(id)} **${line(title, 200)}**, by ${code(by, 100)}: ${line(reason, 300)}`,
  );
  const list = `Remembered for this repository, newest first. \`/review forget ID\` forgets one.\n\n${bullets(items)}`;
  await reply(visit, comment, items.length > 0 ? list : "No dismissal is remembered for this repository.");
}

export async function forgetDismissal(visit: Visit, comment: CommentEvent, text: string): Promise<void> {
  const { services, description } = visit;
  const id = /\b[0-9a-f]{8}\b/i.exec(text)?.[0].toLowerCase() ?? findingIdAt(visit, comment);
  const memory = services.memory(description.project);
  const wasKnown = await step(services.checkpoints, "forget:known", async () =>
    (await memory.recall()).dismissals.some((one) => one.id === id),
  );
  if (id && wasKnown && !services.deployment.dryRun) await memory.forget(id);
  const unknown = "No such dismissal is remembered. `/review dismissals` lists them with their ids.";
  await reply(visit, comment, wasKnown ? `Dismissal ${code(id ?? "")} is forgotten.` : unknown);
}

/**
 * Tells the repository's memory of a decision, and returns whether it is remembered. Neither an author's own word nor a
 * security finding teaches later reviews anything.
 */
export async function learnFrom(visit: Visit, finding: Finding, { kind, by, reason }: Decision): Promise<boolean> {
  const { description, services } = visit;
  const { id, path, title, categories, sources } = finding;
  const isMembers = by !== null && !isSamePerson(by, description.author);
  const isSecurity = categories.includes("security") || sources.includes("security");
  const teaches = kind === "dismissed" && reason !== "" && isMembers && !isSecurity;
  if (services.deployment.dryRun) return teaches;
  const memory = services.memory(description.project);
  if (teaches) await memory.remember({ id, path, title, reason, by: by.name });
  // Accepting or deferring says that the finding was right after all.
  else if (kind !== "dismissed") await memory.forget(id);
  return teaches;
}
