import { NO_USAGE, type Result } from "../../domain/result.ts";
import { decide } from "../../domain/verdict.ts";
import type { CommentEvent } from "../../ports/platform.ts";
import type { Options } from "../../review/input/request.ts";
import { type MergeRequestContext, mayCommand } from "../context/context.ts";
import { failedReview } from "../publish/plan/review.ts";
import { publishStatus, refresh, refreshReport } from "../publish/publish.ts";
import { reviewAndPublish } from "../reviews/review.ts";
import { heardKey, peoplesComments } from "../state/heard.ts";
import { currentResult, isReportCurrent } from "../state/last-review.ts";
import { handleComment } from "./handle.ts";
import { type Command, parseCommand } from "./parse.ts";
import { commentKey, isAnswered } from "./replies.ts";

/** Each review has a cap of its own, so their number bounds what one run costs. So does that of the questions. */
const MAX_REVIEWS = 3;
const MAX_QUESTIONS = 10;
const PAUSED = "Reviews are paused. Comment /review or /review resume, and run the job again";

interface Pending {
  comment: CommentEvent;
  command: Command | null;
}

/**
 * One run of a CI job, which gets no webhooks: it acts on the comments written since the last run, and reviews.
 * With `obeysPause`, a paused merge request is reviewed only if a comment asks for it.
 */
export async function catchUpAndReview(
  context: MergeRequestContext,
  options: Options,
  obeysPause: boolean,
): Promise<Result> {
  const { last, heard } = context.view.record.state;
  const reportedHead = last?.review.revision.head ?? "";
  const done = new Set(heard);
  const pending = pendingComments(context, done);
  // Without the list, nothing says which head an override was written for.
  const isOldOverride = ({ command }: Pending): boolean => !heard && last !== null && command?.verb === "override";
  for (const { comment } of pending.filter(isOldOverride)) done.add(heardKey(comment));
  const questions = pending.filter(({ command }) => command?.verb === "ask").length;
  await handleAllButReviews(context, done, reportedHead, MAX_QUESTIONS);
  // Saved before the review, which may fail. An override that is still pending then would apply to the next head.
  if (last) await saveHeard(context, done);

  const requests = await reviewRequests(context, pending, done);
  let result: Result | null = null;
  for (const one of requests.filter(isWholeReview)) result = (await handle(context, one, done, null)) ?? result;
  const isPaused = obeysPause && context.view.record.state.paused;
  if (!result && !isPaused) result = await reviewAndPublish(context, options);
  for (const one of requests.filter((request) => !isWholeReview(request))) {
    const narrowed = await handle(context, one, done, null);
    if (narrowed && narrowed.route.depth !== "SCAN") result = narrowed;
  }

  // Comments written during the review were written for the report before it.
  const late = await handleAllButReviews(context, done, reportedHead, Math.max(0, MAX_QUESTIONS - questions));
  await saveHeard(context, done);
  return result && late === 0 ? result : resultWithoutReview(context);
}

function pendingComments({ view }: MergeRequestContext, done: Set<string>): Pending[] {
  const mentions = view.traits.mentionsOf(view.record.self);
  return peoplesComments(view.record)
    .filter((comment) => !done.has(heardKey(comment)) && !isAnswered(view, commentKey(comment)))
    .map((comment) => ({ comment, command: parseCommand(comment.body, mentions) }));
}

/** Returns how many there were. Questions past `maxQuestions` wait for the next run. */
async function handleAllButReviews(
  context: MergeRequestContext,
  done: Set<string>,
  head: string,
  maxQuestions: number,
): Promise<number> {
  const pending = pendingComments(context, done).filter(({ command }) => command?.verb !== "review");
  const waiting = pending.filter(({ command }) => command?.verb === "ask").slice(maxQuestions);
  for (const one of pending) if (!waiting.includes(one)) await handle(context, one, done, head);
  return pending.length;
}

/** The latest few different requests by members. An outsider's is refused here, so that it displaces none. */
async function reviewRequests(context: MergeRequestContext, pending: Pending[], done: Set<string>): Promise<Pending[]> {
  const distinct = new Map<string, Pending>();
  for (const one of pending.filter(({ command }) => command?.verb === "review")) {
    if (!(await mayCommand(context, one.comment.author))) await handle(context, one, done, null);
    else {
      distinct.delete(JSON.stringify(one.command));
      distinct.set(JSON.stringify(one.command), one);
      done.add(heardKey(one.comment));
    }
  }
  return [...distinct.values()].slice(-MAX_REVIEWS);
}

/** Whether it can stand in for the job's own review. */
function isWholeReview({ command }: Pending): boolean {
  if (command?.verb !== "review") return false;
  const { depth, paths, threshold, scan } = command.options;
  return depth !== "quick" && paths.length === 0 && threshold === null && !scan;
}

/** Each comment is a job of its own, with its own id and checkpoints. */
async function handle(
  context: MergeRequestContext,
  { comment }: Pending,
  done: Set<string>,
  headWhenWritten: string | null,
): Promise<Result | null> {
  const { services } = context;
  const name = commentKey(comment);
  const checkpoints = {
    get: (key: string) => services.checkpoints.get(`${name}/${key}`),
    set: (key: string, value: unknown) => services.checkpoints.set(`${name}/${key}`, value),
  };
  const own = { ...context, services: { ...services, jobId: `comment-${name}`, checkpoints } };
  const result = await handleComment(own, comment, headWhenWritten);
  context.view = own.view;
  done.add(heardKey(comment));
  return result;
}

async function saveHeard(context: MergeRequestContext, done: Set<string>): Promise<void> {
  const { record } = context.view;
  const heard = peoplesComments(record)
    .map(heardKey)
    .filter((key) => done.has(key));
  // The list is not in the report's hash, so the hash is voided to have it written.
  if (heard.join() !== (record.state.heard ?? []).join()) await refreshReport(context, { heard, gist: "outdated" });
}

async function resultWithoutReview(context: MergeRequestContext): Promise<Result> {
  await refresh(context);
  const current = isReportCurrent(context.view) && currentResult(context.view);
  if (current) return current;
  await publishStatus(context, { state: "error", description: PAUSED }, await context.pinned.settings());
  const route = { depth: "CHECKS" as const, reason: "reviews are paused" };
  return decide({ ...failedReview(context.view, "", NO_USAGE), route, gaps: [`${PAUSED}.`] });
}
