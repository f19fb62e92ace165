import type { CommentEvent } from "../../platform.ts";
import { code } from "../../report/text.ts";
import { isOpen } from "../../review/finding.ts";
import { tidyText } from "../../review/triage/ground.ts";
import { pronounce } from "../publish/rulings.ts";
import { decisionBy, knownFindings } from "../record/standing.ts";
import { refresh } from "../refresh.ts";
import type { Visit } from "../visit.ts";
import { learnFrom } from "./dismissals.ts";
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
  const reason = tidyText(named ? command.text : [command.id, command.text].filter(Boolean).join(" "), MAX_REASON);
  const decision = decisionBy(kind, comment.author, reason, finding, visit.description);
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
