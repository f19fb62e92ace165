import { step } from "../../checkpoints.ts";
import type { CommentEvent } from "../../platform.ts";
import { bullets, some } from "../../report/layout.ts";
import { code, line } from "../../report/text.ts";
import type { Decision, Finding } from "../../review/finding.ts";
import { isSamePerson } from "../record/standing.ts";
import type { Visit } from "../visit.ts";
import { findingIdAt, reply } from "./replies.ts";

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
