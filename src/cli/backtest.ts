import { type Command, InvalidArgumentError } from "commander";
import { Git } from "../../platforms/git/git.ts";
import { openCheckout } from "../../platforms/git/index.ts";
import { backtest, type Trial } from "../node/backtest/backtest.ts";
import { type Commit, type Search, type ShippedBug, shippedBugs } from "../node/backtest/history.ts";
import { asComment } from "../node/backtest/judge.ts";
import { UsageError } from "../node/usage-error.ts";
import { count } from "../text/strings.ts";
import type { CommandContext } from "./context/context.ts";
import { EXIT } from "./context/exit.ts";
import type { Printer, Style } from "./terminal/printer.ts";

interface BacktestFlags extends Search {
  limit: number;
  maxUsd: number;
  list?: boolean;
  json?: boolean;
}

type Row = [ShippedBug, Trial | null];

const STYLES: Record<Trial["outcome"], Style> = { caught: "green", mentioned: "yellow", missed: "red", unknown: "dim" };

const HELP = `
Examples:
  mergejury backtest --list
  mergejury backtest --limit 20 --since 2025-01-01 --max-usd 25

Exit code: 3 if a commit has no outcome, else 0; 2 on a wrong call.`;

/** `add` makes a command of the program's. `run` gives the work its context. */
export function addBacktestCommand(
  add: (name: string, description: string, help: string) => Command,
  run: (secretsFile: string | undefined, work: (context: CommandContext) => Promise<number>) => Promise<void>,
): void {
  add("backtest", "review past commits that a later fix blames, and count the bugs caught", HELP)
    .option("--list", "only list the commits, with no model call")
    .option("--limit <n>", "how many commits, newest first", parseCount, 10)
    .option("--since <date>", "only commits from this day on, as YYYY-MM-DD", parseDay)
    .option("--max-lines <n>", "leave out commits that change more lines", parseCount, 500)
    .option("--head <ref>", "the branch whose history is searched", "HEAD")
    .option("--max-usd <usd>", "the most that all reviews together may spend", parseUsd, 20)
    .option("--json", "print one JSON object")
    .action((flags) => run(flags.secretsFile, (context) => runBacktest(context, flags)));
}

async function runBacktest({ shell, deployment, out, err }: CommandContext, flags: BacktestFlags): Promise<number> {
  const git = new Git((await openCheckout(shell.cwd)).root);
  const bugs: ShippedBug[] = [];
  for await (const bug of shippedBugs(git, flags)) {
    shell.network.signal.throwIfAborted();
    if (bugs.push(bug) === flags.limit) break;
  }
  if ((await git.outputOrNull("rev-parse", "--is-shallow-repository")) === "true") {
    err.say("This clone is shallow, so most of its history was not searched. Run git fetch --unshallow.");
  }
  const rows: Row[] = [];
  const add = (row: Row): void => {
    rows.push(row);
    if (!flags.json) out.print(rowText(row, out));
  };
  if (!flags.list && bugs.length > 0) {
    if (typeof deployment.endpoint === "string") {
      throw new UsageError(`${deployment.endpoint} Without a model, --list shows the ${count(bugs.length, "commit")}.`);
    }
    for (const problem of deployment.problems) err.say(problem);
    err.say(`Reviewing ${count(bugs.length, "commit")}, for ${flags.maxUsd} USD at most.`);
    const via = { deployment, network: shell.network, onNotice: (notice: string) => err.say(notice) };
    for await (const row of backtest(git, bugs, flags.maxUsd, via)) add(row);
  }
  for (const bug of bugs.slice(rows.length)) add([bug, null]);
  const totals = totalsOf(rows);
  if (flags.json) out.json({ commits: rows.map(rowJson), totals });
  else out.print(summaryText(totals, flags));
  return flags.list || totals.unknown === 0 ? EXIT.ok : EXIT.incomplete;
}

type Totals = Record<Trial["outcome"] | "commits" | "threads" | "review_usd" | "judge_usd", number>;

function totalsOf(rows: Row[]): Totals {
  const having = (outcome: Trial["outcome"]): number =>
    rows.filter(([, trial]) => (trial?.outcome ?? "unknown") === outcome).length;
  const sum = (key: "threads" | "reviewUsd" | "judgeUsd"): number =>
    rounded(rows.reduce((total, [, trial]) => total + (trial?.[key] ?? 0), 0));
  return {
    commits: rows.length,
    caught: having("caught"),
    mentioned: having("mentioned"),
    missed: having("missed"),
    unknown: having("unknown"),
    threads: sum("threads"),
    review_usd: sum("reviewUsd"),
    judge_usd: sum("judgeUsd"),
  };
}

function rowText([{ commit, changedLines, fixes }, trial]: Row, out: Printer): string {
  const name = ({ id, date, subject }: Commit): string => `${id.slice(0, 10)} ${date} ${out.cleanLine(subject)}`;
  const lines = [
    `${out.paint("bold", name(commit))} (${count(changedLines, "line")})`,
    ...fixes.map((fix) => `  fixed by ${name(fix)}`),
  ];
  if (trial) {
    const { outcome, finding, reason, threads, reviewUsd } = trial;
    const place = finding && [finding.path, finding.lines?.start].filter(Boolean).join(":");
    const detail = reason ?? (finding && `${place} ${finding.title}`);
    lines.push(`  ${out.paint(STYLES[outcome], outcome)} · ${count(threads, "thread")} · ${reviewUsd.toFixed(2)} USD`);
    if (detail) lines.push(out.indented(out.cleanLine(detail), 4));
  }
  return `${lines.join("\n")}\n`;
}

function rowJson([{ commit, base, changedLines, fixes }, trial]: Row): object {
  const finding = trial?.finding;
  return {
    commit: commit.id,
    base,
    date: commit.date,
    subject: commit.subject,
    changed_lines: changedLines,
    fixes: fixes.map(({ id, date, subject }) => ({ commit: id, date, subject })),
    review: trial && {
      outcome: trial.outcome,
      reason: trial.reason,
      finding: finding ? { ...asComment(finding), severity: finding.severity } : null,
      threads: trial.threads,
      review_usd: rounded(trial.reviewUsd),
      judge_usd: rounded(trial.judgeUsd),
    },
  };
}

function summaryText(totals: Totals, { list, since, maxLines }: BacktestFlags): string {
  const { commits, caught, mentioned, missed, unknown, threads, review_usd, judge_usd } = totals;
  if (commits === 0) {
    const bounds = `of at most ${count(maxLines, "line")}${since ? ` since ${since}` : ""}`;
    return `No source commit ${bounds} is blamed by a later one, as in "Fixes: COMMIT" or "a regression from COMMIT".`;
  }
  if (list) return `${count(commits, "commit")} to review. Leave out --list to do so.`;
  return [
    `Caught in a thread: ${caught} of ${commits - unknown}. Only in the report: ${mentioned}. Missed: ${missed}.`,
    ...(unknown > 0 ? [`Without an outcome: ${unknown}.`] : []),
    `${count(threads, "thread")} in all. The reviews cost ${review_usd.toFixed(2)} USD, and judging them ${judge_usd.toFixed(2)}.`,
  ].join("\n");
}

function rounded(usd: number): number {
  return Number(usd.toFixed(4));
}

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

function parseUsd(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give an amount above 0, such as 12.50.");
}

function parseDay(text: string): string {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return text;
  throw new InvalidArgumentError("Give a day as YYYY-MM-DD.");
}
