import type { Git } from "../../../platforms/git/git.ts";
import type { Finding } from "../../domain/finding.ts";
import { isOpen, needsFix } from "../../domain/lifecycle.ts";
import type { Result } from "../../domain/result.ts";
import { totalSpent } from "../../model/budget/spending.ts";
import type { Checkpoints } from "../../ports/store.ts";
import { type Allowance, reviewAllowance } from "../../review/input/jury.ts";
import { redact } from "../../secrets/redact.ts";
import { truncate } from "../../text/strings.ts";
import { type Connection, openChange, reviewChange, withJury } from "../checkout.ts";
import { repositoryFinder } from "../hosts.ts";
import { patchOf, type ShippedBug } from "./history.ts";
import { asComment, type Comment, matchComments } from "./judge.ts";

const MAX_FIX_LENGTH = 20_000;

/** What a review of one blamed commit made of its bug. */
export interface Trial {
  /** `caught`: in a thread. `mentioned`: only in the report. `unknown`: the review or the judge did not finish. */
  outcome: "caught" | "mentioned" | "missed" | "unknown";
  /** Why the outcome is unknown. */
  reason: string | null;
  /** The finding that names the bug. */
  finding: Finding | null;
  threads: number;
  reviewUsd: number;
  judgeUsd: number;
}

/** The findings of a first review that open a thread. */
export function threadsOf({ findings }: Result, maxThreads: number): Finding[] {
  return findings.filter((finding) => finding.lines && needsFix(finding)).slice(0, maxThreads);
}

/** Reviews each commit in turn, under one cap. It ends early when the cap or the model lets no reviewer answer. */
export async function* backtest(
  git: Git,
  bugs: ShippedBug[],
  maxUsd: number,
  via: Connection,
): AsyncGenerator<[ShippedBug, Trial]> {
  const exhausted = `The cap of ${maxUsd} USD on the backtest was reached. Raise --max-usd.`;
  let usd = maxUsd;
  for (const bug of bugs) {
    const [reviewing, judging]: [Checkpoints, Checkpoints] = [new Map(), new Map()];
    const { canGoOn, ...found } = await tryCommit(git, bug, { usd, exhausted }, via, reviewing, judging).catch(
      (error) => {
        via.network.signal.throwIfAborted();
        return { outcome: "unknown", reason: error.message, finding: null, threads: 0, canGoOn: true } as const;
      },
    );
    const trial = { ...found, reviewUsd: totalSpent(reviewing).usd, judgeUsd: totalSpent(judging).usd };
    usd -= trial.reviewUsd + trial.judgeUsd;
    yield [bug, trial];
    if (!canGoOn) return;
  }
}

async function tryCommit(
  git: Git,
  bug: ShippedBug,
  left: Allowance,
  via: Connection,
  reviewing: Checkpoints,
  judging: Checkpoints,
): Promise<Omit<Trial, "reviewUsd" | "judgeUsd"> & { canGoOn: boolean }> {
  const { deployment, network } = via;
  const opened = await openChange(
    git.folder,
    { kind: "range", base: bug.base, head: bug.commit.id },
    { reviewConfig: deployment.reviewConfig, repositoryNamed: repositoryFinder(deployment.variables, network) },
  );
  const { settings } = opened.workspace.loaded;
  const usual = reviewAllowance(deployment, settings.max_usd_per_review);
  const result = await reviewChange({ ...opened, checkpoints: reviewing }, usual.usd < left.usd ? usual : left, via);
  const open = result.findings.filter(isOpen);
  const threads = threadsOf(result, settings.max_threads);
  const forJudge = { ...left, usd: left.usd - result.statistics.usage.usd };
  const comparison = { comments: open.map(asComment), references: await referencesOf(git, bug) };
  const answer = await withJury(via, forJudge, judging, ({ model }) =>
    matchComments(comparison, model, settings.strong_model),
  );
  const matching = open.filter((_, index) => answer.ok && answer.reply[index]?.length);
  const thread = matching.find((finding) => threads.includes(finding));
  const failed = result.reviewers.filter(({ state }) => state === "failed" || state === "not-run");
  const gap = result.complete ? null : (failed[0]?.reason ?? result.gaps[0] ?? null);
  const reason = thread ? null : answer.ok ? gap : answer.reason;
  return {
    outcome: thread ? "caught" : reason ? "unknown" : matching.length > 0 ? "mentioned" : "missed",
    reason,
    finding: thread ?? matching[0] ?? null,
    threads: threads.length,
    canGoOn: failed.length === 0 || result.reviewers.some(({ state }) => state === "reported"),
  };
}

/** Only the judge sees the fixes. */
function referencesOf(git: Git, { fixes }: ShippedBug): Promise<Comment[]> {
  return Promise.all(
    fixes.map(async (fix) => {
      const text = redact(`A later fix:\n${fix.message}\n\n${await patchOf(git, fix)}`);
      return { path: null, line: null, text: truncate(text, MAX_FIX_LENGTH) };
    }),
  );
}
