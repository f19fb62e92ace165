import { join } from "node:path";
import type { Result } from "../../src/domain/result.ts";
import { decide } from "../../src/domain/verdict.ts";
import { asComment } from "../../src/node/backtest/judge.ts";
import type { Variables } from "../../src/ports/platform.ts";
import type { Jury } from "../../src/review/input/jury.ts";
import type { ReviewRequest } from "../../src/review/input/request.ts";
import { runReview } from "../../src/review/pipeline.ts";
import { type Case, kindOf, type Label, opaqueName } from "./cases.ts";
import { openCase } from "./change.ts";
import { type Claim, verifyLabels } from "./claims.ts";
import { Exchange, type Waiting } from "./exchange.ts";
import { type Grade, gradeComments } from "./grader.ts";
import { matchLabels } from "./judge.ts";
import { apiJury, fileJury } from "./juries.ts";
import { type PlainPass, plainPass } from "./plain.ts";
import { threads } from "./score.ts";

export interface Setup {
  cases: Case[];
  clones: string;
  variables: Variables;
  /** Null when the API answers. The requests in `grading` quote labels, so no reviewer may see that folder. */
  folders: { review: string; grading: string; toolResults: string } | null;
  /** Whether the cases are the rule set, which needs no judge. */
  rules: boolean;
  /** Whether the plain pass runs beside the panel. */
  plain: boolean;
  /** Whether the threads are graded. */
  grader: boolean;
  /** Whether the labelled comments are put to the verifier. */
  claims: boolean;
}

export interface Judged {
  id: string;
  kind: ReturnType<typeof kindOf>;
  labels: Label[];
  result: Result;
  maxThreads: number;
  /** For each of the result's findings, the indexes of the labels that it matches. */
  matches: number[][];
  plain: (PlainPass & { matches: number[][] }) | null;
  /** For the threads, then for the comments of the plain pass. */
  grades: Grade[] | null;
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
  const change = await openCase(one, setup.clones, setup.variables.REVIEW_CONFIG);
  const { settings } = change.workspace.loaded;
  const ask = (jury: Jury): ReviewRequest => ({ ...change, jury, checkpoints: new Map() });
  const stages = new Stages(one, setup, settings.max_usd_per_review, focus);
  const isFor = (...roles: string[]): boolean => !focus || roles.includes(focus.role);
  const isReviewer = focus?.root === setup.folders?.review && !isFor("plain");
  const result =
    isReviewer || isFor("judge", "grader")
      ? await stages.run("review", async (jury) => decide((await runReview(ask(jury))).review))
      : null;
  const plain =
    setup.plain && isFor("plain", "judge", "grader")
      ? await stages.run("review", (jury) => plainPass(ask(jury)))
      : null;
  let judged: Judged | null = null;
  if (result && isFor("judge", "grader") && (plain || !setup.plain)) {
    const reviewed = { id: one.id, kind: kindOf(one), labels: one.findings, result, maxThreads: settings.max_threads };
    const comments = plain?.comments ?? [];
    const posted = [...threads(reviewed).map(asComment), ...comments];
    const matches = setup.rules
      ? { findings: [], plain: [] }
      : await stages.run("grading", (jury) => matchLabels(one, result.findings, comments, ask(jury)));
    const grades = setup.grader ? await stages.run("grading", (jury) => gradeComments(posted, ask(jury))) : null;
    if (matches && (grades || !setup.grader)) {
      judged = { ...reviewed, matches: matches.findings, plain: plain && { ...plain, matches: matches.plain }, grades };
    }
  }
  const needsClaims = setup.claims && isFor("verifier") && !isReviewer;
  const claims = needsClaims ? await stages.run("grading", (jury) => verifyLabels(one, ask(jury))) : null;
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

  /** Null when the work met a request without a reply, whatever it made of that. A string is why it failed. */
  async run<Value>(name: "review" | "grading", work: (jury: Jury) => Promise<Value | string>): Promise<Value | null> {
    const { variables, folders } = this.#setup;
    const exchange = this.#exchanges?.[name];
    const before = exchange?.waiting.length;
    const value = await work(
      exchange && folders
        ? fileJury(variables, this.#cap, exchange, join(folders.toolResults, exchange.caseName))
        : apiJury(variables, this.#cap),
    );
    if (exchange?.waiting.length !== before) return null;
    if (typeof value !== "string") return value;
    // A run for one role leaves the others' questions unasked.
    if (exchange?.onlyRole) return null;
    throw new Error(value);
  }

  finish(): Waiting[] {
    const exchanges = Object.values(this.#exchanges ?? {});
    for (const exchange of exchanges) exchange.sweep();
    return exchanges.flatMap(({ waiting }) => waiting);
  }
}
