import * as z from "zod";
import system from "../../../prompts/replies/classify.md";
import objectionInstructions from "../../../prompts/replies/objection.md";
import { type Finding, isSamePerson, type Verification } from "../../domain/finding.ts";
import { isOpen, needsMemberToClose } from "../../domain/lifecycle.ts";
import { cleanText } from "../../domain/redact.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import { step } from "../../ports/store.ts";
import { awaitsMemberText } from "../../report/markdown/finding-text.ts";
import { blocks } from "../../report/markdown/layout.ts";
import { prose } from "../../report/safe-text/text.ts";
import { type Jury, reviewAllowance } from "../../review/input/jury.ts";
import { oneOf } from "../../review/panel/reply.ts";
import { paragraphs, untrusted } from "../../review/prompt/text.ts";
import { claimText, createVerifier, type Verifier, verify } from "../../review/triage/verifier.ts";
import { redact } from "../../secrets/redact.ts";
import { truncate } from "../../text/strings.ts";
import { leaseJury, type MergeRequestContext, mayCommand } from "../context/context.ts";
import { applyWrites } from "../publish/apply.ts";
import { planFindingUpdate } from "../publish/plan/threads.ts";
import { refresh } from "../publish/publish.ts";
import { knownFindings } from "../state/findings.ts";
import { findMarker, writeMarker } from "../state/marker.ts";
import type { Objection } from "../state/schemas.ts";
import { answerText, ask, readChange } from "./ask.ts";
import { isForSomeoneElse, isOnlyCourtesy } from "./parse.ts";
import { commentKey, findingIdAt, isAnswered, placeToAnswer, reply, threadOf, threadText } from "./replies.ts";

/** The most comments that are sent to a model, and the most that are answered. */
const MAX_HEARD = { thread: 10, mergeRequest: 50 };
const MAX_ANSWERS = { thread: 4, mergeRequest: 20 };
const MAX_COMMENT = 4000;
const MAX_REASON = 500;
const HEARD = "replies:heard";
const KEY_PREFIX = "reply-";
const LIMIT_REACHED =
  "Plain replies and mentions have reached their limit here, and further ones may get no answer. `/review ask QUESTION` and the other commands still work.";

const OPENINGS: Record<Verification["outcome"], string> = {
  refuted: "A verifier checked your reply, and agrees with you. The finding is now marked as contested.",
  confirmed: "A verifier checked your reply against the code, and the finding stands.",
  mitigated:
    "A verifier checked your reply against the code. The finding stands, though it may matter less than stated.",
  disputed: "A verifier could not settle this from the code, so the finding stays open.",
  unverified: "Your reply could not be checked, so the finding stays open.",
  "not-needed": "",
};

const kindSchema = z.object({ kind: oneOf(["objection", "question", "none"]) });
type Kind = z.output<typeof kindSchema>["kind"];

/** A comment that was sent to a model, and what that cost. */
interface Heard {
  key: string;
  threadId: string | null;
  usd: number;
}

type Response = { answer: string } | { verification: Verification } | null;

/** Responds to a comment that has no command: a reply in a finding's thread, or one that mentions the bot. */
export async function hearComment(
  context: MergeRequestContext,
  comment: CommentEvent,
  mentionsBot: boolean,
): Promise<void> {
  const { view, services } = context;
  const key = KEY_PREFIX + commentKey(comment);
  const finding = knownFindings(view).find(({ id }) => id === findingIdAt(view, comment));
  const isForBot = mentionsBot || (finding !== undefined && view.description.open && !isForSomeoneElse(comment.body));
  if (!isForBot || isOnlyCourtesy(comment.body) || isAnswered(view, key)) return;
  if (!mentionsBot && !(await mayCommand(context, comment.author))) return;
  const others = ((services.notes.get(HEARD) ?? []) as Heard[]).filter((one) => one.key !== key);
  if (await isOverLimit(context, comment, others)) return reply(context, comment, LIMIT_REACHED, "replies-limit");
  const response = await step(services.checkpoints, "reply:response", async () => {
    const jury = await leaseJury(context);
    return respond(context, jury, comment, finding, mentionsBot).finally(() =>
      services.notes.set(HEARD, [...others, { key, threadId: comment.threadId, usd: jury.usage().usd }]),
    );
  });
  if (response && "answer" in response) await reply(context, comment, response.answer, key);
  else if (response && finding) {
    await publishRuling(context, comment, finding, response.verification, key);
    await refresh(context);
  }
}

/** All replies on one merge request together may cost as much as one review. */
async function isOverLimit(context: MergeRequestContext, comment: CommentEvent, heard: Heard[]): Promise<boolean> {
  const { view, services, pinned } = context;
  const { usd } = reviewAllowance(services.deployment, (await pinned.settings()).max_usd_per_review);
  const inThread = threadOf(view, comment)?.comments ?? [];
  const answersInThread = inThread.filter(
    ({ author, body }) => isSamePerson(author, view.record.self) && findMarker(body)?.key.startsWith(KEY_PREFIX),
  );
  const answers = [...view.record.comments.keys()].filter((name) => name.startsWith(`note:${KEY_PREFIX}`));
  return (
    heard.length >= MAX_HEARD.mergeRequest ||
    heard.filter(({ threadId }) => threadId !== null && threadId === comment.threadId).length >= MAX_HEARD.thread ||
    heard.reduce((sum, one) => sum + one.usd, 0) >= usd ||
    answers.length >= MAX_ANSWERS.mergeRequest ||
    answersInThread.length >= MAX_ANSWERS.thread
  );
}

async function respond(
  context: MergeRequestContext,
  jury: Jury,
  comment: CommentEvent,
  finding: Finding | undefined,
  mentionsBot: boolean,
): Promise<Response> {
  const words = truncate(redact(comment.body), MAX_COMMENT);
  const asksBot = mentionsBot && /[?？؟]\s*$/.test(words);
  // In a finding's thread, a question may be an objection: "Isn't this checked by the caller?"
  const kind = asksBot && !finding ? "question" : await classify(context, jury, comment, finding, words);
  // A verifier cannot overrule a check of form, which code makes again on each push.
  if (kind === "objection" && finding && isOpen(finding) && finding.origin !== "code") {
    return { verification: await verifyAgain(context, jury, comment, finding, words) };
  }
  if (kind === "none" && !asksBot) return null;
  if (kind === "objection" && !mentionsBot && finding?.origin !== "code") return null;
  const answer = await ask(context, jury, comment, words);
  return answer.ok || mentionsBot ? { answer: answerText(answer) } : null;
}

/** If the call fails, only a question mark is taken as a sign that an answer is wanted. */
async function classify(
  { view, pinned }: MergeRequestContext,
  jury: Jury,
  comment: CommentEvent,
  finding: Finding | undefined,
  words: string,
): Promise<Kind> {
  const answer = await jury.model.ask({
    role: "reply",
    model: (await pinned.settings()).model,
    effort: "low",
    system,
    shared: [],
    task: paragraphs(
      finding && claimText(finding),
      threadText(view, comment, 1),
      untrusted("comment", `${comment.author.name}: ${words}`),
    ),
    schema: kindSchema,
    tools: [],
    maxTurns: 1,
    maxTokens: 2000,
    deadlineMs: 60_000,
    purse: "verification",
  });
  if (answer.ok) return answer.reply.kind;
  return /[?？؟]/.test(words) ? "question" : "objection";
}

async function verifyAgain(
  context: MergeRequestContext,
  jury: Jury,
  comment: CommentEvent,
  finding: Finding,
  words: string,
): Promise<Verification> {
  const { request, plan, tools } = await readChange(context, jury);
  const verifier = createVerifier(request, plan, tools);
  // The thread's first comment says who found it and how sure they are, which a verifier must not defer to.
  const objection = paragraphs(
    objectionInstructions,
    threadText(context.view, comment, 1),
    untrusted("objection", words),
  );
  const withObjection: Verifier = (claim, instructions) => verifier(claim, paragraphs(instructions, objection));
  // `verify` passes over a MINOR finding, which has a thread if it was lowered later.
  const severity = finding.severity === "MINOR" ? "IMPORTANT" : finding.severity;
  return (await verify({ ...finding, severity }, withObjection, [])).verification;
}

/** Withdraws the finding, or records the objection and says why the finding stays. Each outcome is said once. */
async function publishRuling(
  context: MergeRequestContext,
  comment: CommentEvent,
  finding: Finding,
  { outcome, reason }: Verification,
  key: string,
): Promise<void> {
  const { view, services } = context;
  const needsMember = needsMemberToClose(finding) && isSamePerson(comment.author, view.description.author);
  const why = prose(reason, 2000);
  if (outcome === "refuted" && !needsMember) {
    const text = blocks("Withdrawn: a verifier checked your reply, and the code shows the finding to be wrong.", why);
    const update = { finding: finding.id, decision: null, fixed: null, refuted: { reason }, closes: true };
    await applyWrites(context, planFindingUpdate(view.record, { ...update, key, text }));
    return;
  }
  const ruling = outcome === "refuted" ? "agreed" : outcome === "unverified" ? "unchecked" : "upheld";
  const earlier = view.record.objections.get(finding.id)?.ruling;
  if (earlier === ruling || earlier === "agreed" || (earlier && ruling === "unchecked")) return;
  const dismiss = needsMember
    ? `${awaitsMemberText(finding)} They can reply \`/review dismiss REASON\`.`
    : "If you know better, reply `/review dismiss REASON`.";
  const text = blocks(OPENINGS[outcome], why, dismiss);
  const objection: Objection = {
    about: finding.id,
    by: comment.author,
    reason: cleanText(comment.body, MAX_REASON),
    ruling,
  };
  const marker = { kind: "note" as const, key };
  const draft = { marker, firstLine: writeMarker(marker, objection, services.deployment.secrets), text };
  await applyWrites(context, [{ kind: "comment", draft, place: placeToAnswer(view, comment) }]);
  view.record.objections.set(finding.id, objection);
}
