import type { Result } from "../../src/domain/result.ts";
import { decide } from "../../src/domain/verdict.ts";
import type { Variables } from "../../src/ports/platform.ts";
import type { Jury } from "../../src/review/input/jury.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { runReview } from "../../src/review/pipeline.ts";
import { type Case, type Label, opaqueName } from "./cases.ts";
import { openChange } from "./change.ts";
import { type Claim, verifyLabels } from "./claims.ts";
import { Exchange, type Waiting } from "./exchange.ts";
import { matchFindings } from "./judge.ts";
import { apiJury, fileJury } from "./juries.ts";

export interface Setup {
  cases: Case[];
  clones: string;
  variables: Variables;
  /** Null when the API answers. The requests in `grading` quote labels, so no reviewer may see that folder. */
  folders: { review: string; grading: string } | null;
  /** Whether the labelled comments are put to the verifier. */
  claims: boolean;
}

export interface Judged {
  id: string;
  labels: Label[];
  result: Result;
  maxThreads: number;
  /** For each of the result's findings, the indexes of the labels that it matches. */
  matches: number[][];
}

/** A part is null while it waits for a reply. */
export interface Progress {
  judged: Judged | null;
  claims: Claim[] | null;
  waiting: Waiting[];
}

/** Limits a run to what one role's folder needs. */
export interface Focus {
  root: string;
  role: string;
}

/** Takes one case as far as its replies go. Resuming is running it again. */
export async function runCase(one: Case, setup: Setup, focus?: Focus): Promise<Progress> {
  const change = await openChange(one, setup.clones, setup.variables.REVIEW_CONFIG);
  const { settings } = change.workspace.loaded;
  const ask = (jury: Jury): ReviewRequest => ({ ...change, jury, checkpoints: new Map() });
  const stages = new Stages(one, setup, settings.max_usd_per_review, focus);
  const isJudge = focus?.role === "judge";
  const needsReview = !focus || isJudge || focus.root === setup.folders?.review;
  const result = needsReview
    ? await stages.run("review", async (jury) => decide((await runReview(ask(jury))).review))
    : null;
  const matching =
    result && (!focus || isJudge)
      ? await stages.run("grading", (jury) => matchFindings(result.findings, one.findings, ask(jury)))
      : null;
  const needsClaims = focus ? !needsReview : setup.claims;
  const claims = needsClaims ? await stages.run("grading", (jury) => verifyLabels(one, ask(jury))) : null;
  if (typeof matching === "string") throw new Error(`The judge gave no answer. ${matching}`);
  const reviewed = { id: one.id, labels: one.findings, maxThreads: settings.max_threads };
  const judged = result && matching && { ...reviewed, result, matches: matching };
  return { judged, claims, waiting: stages.finish() };
}

/** Gives each stage a jury of its own, so that grading is no part of a review's cost. */
class Stages {
  readonly #setup: Setup;
  readonly #cap: number | undefined;
  readonly #exchanges: Record<"review" | "grading", Exchange> | null;

  constructor(one: Case, setup: Setup, cap: number | undefined, focus: Focus | undefined) {
    const open = (root: string): Exchange =>
      new Exchange(root, opaqueName(one), focus && (focus.root === root ? focus.role : null));
    this.#setup = setup;
    this.#cap = cap;
    this.#exchanges = setup.folders && { review: open(setup.folders.review), grading: open(setup.folders.grading) };
  }

  /** Null when the work met a request without a reply, whatever it made of that. */
  async run<Value>(name: "review" | "grading", work: (jury: Jury) => Promise<Value>): Promise<Value | null> {
    const exchange = this.#exchanges?.[name];
    if (!exchange) return work(apiJury(this.#setup.variables, this.#cap));
    const before = exchange.waiting.length;
    const value = await work(fileJury(this.#setup.variables, this.#cap, exchange));
    return exchange.waiting.length === before ? value : null;
  }

  finish(): Waiting[] {
    const exchanges = Object.values(this.#exchanges ?? {});
    for (const exchange of exchanges) exchange.sweep();
    return exchanges.flatMap(({ waiting }) => waiting);
  }
}
