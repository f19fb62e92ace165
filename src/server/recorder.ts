import { statusOf } from "../domain/lifecycle.ts";
import type { Result } from "../domain/result.ts";
import type { MergeRequestContext } from "../merge-request/context/context.ts";
import { UNPOSTED_STATUS, type UnpostedComment, unpostedComments } from "../merge-request/context/dry-run.ts";
import { FAILED_ROUTE, ONLY_NARROWED } from "../merge-request/publish/plan/review.ts";
import { knownFindings } from "../merge-request/state/findings.ts";
import { currentResult } from "../merge-request/state/last-review.ts";
import { readMarker, withoutMarker } from "../merge-request/state/marker.ts";
import { billedByRole } from "../model/budget/spending.ts";
import { failedWith } from "../ports/platform.ts";
import type { Checkpoints } from "../ports/store.ts";
import { shortId } from "../text/hash.ts";
import { truncate } from "../text/strings.ts";
import { causeOf, KEY_REFUSED } from "./causes.ts";
import type { FindingRecord, HistoryRecord, JobRecord, MergeRequestName, TokenRecord } from "./history/records.ts";
import type { Outbox } from "./outbox.ts";
import { type Job, labelsOf } from "./queue.ts";
import { openNotes } from "./resources.ts";
import type { Runtime } from "./runtime.ts";
import { MODEL_KEY } from "./self-check.ts";

const NAME = "history:name";
/** A hash of what was last recorded of each thing, so that only changes are sent. */
const RECORDED = "history:recorded";
const MAX_TEXT = 500;
const MAX_COMMENT = 100_000;
const PLACES: Record<string, string> = { report: "Report", verdict: "Verdict", scan: "Scan", finding: "Thread" };

type Bare<Record> = Record extends TokenRecord ? never : Omit<Record, "mergeRequest" | "at">;

/** Turns what happens on one merge request into records for the history. Without a history it does nothing. */
export class Recorder {
  readonly #runtime: Runtime;
  readonly #outbox: Outbox;
  readonly #notes: Checkpoints;

  constructor(runtime: Runtime, outbox: Outbox) {
    this.#runtime = runtime;
    this.#outbox = outbox;
    this.#notes = openNotes(runtime);
  }

  /** `project` is the webhook's, which counts until the host has been asked. */
  queued(job: Job, project: string): void {
    this.#guarded(() => {
      if (!this.#notes.get(NAME) && project) this.#notes.set(NAME, { project });
      this.#add(job, { kind: "job", id: job.logId, state: "waiting", detail: workOf(job) });
    });
  }

  /** Records the job's state and what it has spent so far, and starts to deliver all that waits. */
  progress(job: Job, checkpoints: Checkpoints, state: JobRecord["state"], detail = workOf(job)): void {
    this.#guarded(() => {
      const byReviewer = billedByRole(checkpoints);
      const usd = Object.values(byReviewer).reduce((sum, part) => sum + part, 0);
      const purpose = job.isReview || job.isScan ? "review" : "command";
      if (usd > 0) this.#add(job, { kind: "spend", id: job.logId, purpose, usd, byReviewer });
      this.#add(job, { kind: "job", id: job.logId, state, detail });
      void this.#outbox.deliver();
    });
  }

  /** A job that gave up, or a review with gaps. */
  failure(job: Job, message: string, id = job.logId): void {
    this.#guarded(() => {
      const cause = causeOf(message, job.hostFailure);
      this.#add(job, { kind: "failure", id, ...cause, message: truncate(message, 1000) });
      if (cause === KEY_REFUSED) this.#token(MODEL_KEY, message);
      const { secretVariables = [] } = this.#runtime.platforms.find(({ name }) => name === job.platform) ?? {};
      if (job.hostFailure === "unauthorized") this.#token(secretVariables[0], message);
    });
  }

  /**
   * Records how the merge request differs from when it was last seen. A review is read from the report, so that one
   * is counted even if its job crashed just after publishing it.
   */
  observe(job: Job, context: MergeRequestContext, scan: Result | null = null): void {
    this.#guarded(() => {
      const { view, isDryRun } = context;
      const { project, title, url, open, merged } = view.description;
      const recorded = (this.#notes.get(RECORDED) ?? {}) as Record<string, string>;
      const isNew = (name: string, content: unknown): boolean => {
        const [before, hash] = [recorded[name], shortId(JSON.stringify(content))];
        recorded[name] = hash;
        return before !== hash;
      };
      const name = { project, title: truncate(title, MAX_TEXT), url };
      const state = open ? "open" : merged ? "merged" : "closed";
      if (isNew("state", [name, state])) {
        this.#notes.set(NAME, name);
        this.#add(job, { kind: "state", state });
      }

      const result = currentResult(view);
      const isOwn = job.isReview && view.record.state.last?.job === job.id;
      const review = scan ?? (isOwn && result?.route.reason !== FAILED_ROUTE.reason ? result : null);
      if (review && isNew(`review ${job.id} ${review.revision.head}`, true)) {
        // A job reviews a second head if there is a push between its crash and its next attempt.
        const id = isNew(`job ${job.logId}`, true) ? job.logId : `${job.logId}:${review.revision.head}`;
        this.#review(job, id, review, isDryRun);
      }

      if (isDryRun) {
        for (const comment of unpostedComments(this.#notes)) {
          const id = `${comment.threadId}/${comment.commentId}`;
          const body = truncate(withoutMarker(comment.body ?? "Removed."), MAX_COMMENT);
          if (isNew(`pilot ${id}`, body))
            this.#add(job, { kind: "pilot", id, place: placeOf(comment), body }, comment.at);
        }
      } else {
        for (const record of findingRecords(context, (id) => `finding ${id}` in recorded))
          if (isNew(`finding ${record.id}`, record)) this.#add(job, record);
        if (result?.override && isNew("override", result.override)) {
          const { head, by, reason } = result.override;
          this.#add(job, { kind: "override", id: head, by, reason, causes: result.gateCauses });
        }
      }
      this.#notes.set(RECORDED, recorded);
    });
  }

  /** Reads the thumbs on the findings' threads. It throws if the host is down, so that the job tries again. */
  async feedback(job: Job, { view, mergeRequest, services }: MergeRequestContext): Promise<void> {
    const threads = [...view.record.findingThreads];
    if (!this.#runtime.writeHistory || threads.length === 0) return;
    const reactions = await mergeRequest.reactions?.(threads.map(([, { ref }]) => ref)).catch((error) => {
      if (!failedWith(error, "refused", "forbidden", "not-found")) throw error;
      services.log("feedback not read", { reason: error.message });
    });
    for (const [index, [id]] of threads.entries()) {
      const counts = reactions?.[index];
      if (counts) this.#add(job, { kind: "feedback", id, ...counts });
    }
  }

  #review(job: Job, id: string, result: Result, pilot: boolean): void {
    const { revision, route, verdict, gate, complete } = result;
    const reviewers = result.reviewers.filter(({ state }) => state === "reported").map((run) => run.id);
    const rules = (result.rules ?? []).map(({ id, text, blocking, result }) => ({
      id,
      text: truncate(text, MAX_TEXT),
      blocking,
      result,
    }));
    const milliseconds = this.#runtime.now() - (job.receivedAt ?? job.startedAt ?? job.dueAt);
    const outcome = { head: revision.head, depth: route.depth, verdict, gate, complete };
    this.#add(job, { kind: "review", id, ...outcome, pilot, milliseconds, reviewers, rules });
    if (reviewers.some((reviewer) => reviewer !== "second-opinion")) this.#token(MODEL_KEY, null);
    const gaps = result.gaps.filter((gap) => gap !== ONLY_NARROWED);
    if (gaps.length > 0) this.failure({ ...job, hostFailure: undefined }, gaps.join(" "), id);
  }

  #token(id: string | undefined, problem: string | null): void {
    if (id) this.#outbox.add({ kind: "token", id, at: this.#runtime.now(), problem, expiresAt: null });
  }

  #add(job: Job, record: Bare<HistoryRecord>, at = this.#runtime.now()): void {
    const name = this.#notes.get(NAME) as Partial<MergeRequestName> | undefined;
    this.#outbox.add({ ...record, at, mergeRequest: { project: "", ...name, key: labelsOf(job).mergeRequest } });
  }

  /** A fault in recording must not fail the job. */
  #guarded(record: () => void): void {
    if (!this.#runtime.writeHistory) return;
    try {
      record();
    } catch (error) {
      this.#runtime.log("not recorded", { reason: String(error) });
    }
  }
}

/** A minor finding without a thread is left out: no later review looks whether it was fixed. */
function findingRecords({ view }: MergeRequestContext, wasRecorded: (id: string) => boolean): Bare<FindingRecord>[] {
  return knownFindings(view).flatMap((finding) => {
    const { id, severity, title, path, sources: reviewers, thread: url } = finding;
    const status = statusOf(finding);
    if (!url && !wasRecorded(id) && (severity === "MINOR" || status === "refuted")) return [];
    const rule = finding.rule && { id: finding.rule.id, text: truncate(finding.rule.text, MAX_TEXT) };
    return { kind: "finding", id, status, severity, title, path, reviewers, rule, url, pilot: false };
  });
}

function workOf({ task, isReview, isScan }: Job): string {
  if (isScan) return "Scan";
  if (task.kind === "comment") return isReview ? "Review" : "Comment";
  return isReview || task.triggers.length > 0 ? "Review" : "Update";
}

function placeOf({ commentId, body, path, line }: UnpostedComment): string {
  if (commentId === UNPOSTED_STATUS) return "Status";
  const place = PLACES[readMarker(body ?? "")?.kind ?? ""] ?? "Reply";
  return path ? `${place} on ${path}:${line}` : place;
}
