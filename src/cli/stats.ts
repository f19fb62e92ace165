import type { Command } from "commander";
import { UsageError } from "../node/usage-error.ts";
import { type AnyFigures, statsCsv, statsRows } from "../server/dashboard/csv.ts";
import { readFilter } from "../server/dashboard/filter.ts";
import { counted, duration, money, number, percent } from "../server/dashboard/format.ts";
import { type Stats, statsSchema } from "../server/history/stats.ts";
import { OUTCOMES } from "../server/history/totals.ts";
import { parseWorkerUrl, send } from "./admin/worker.ts";
import type { CommandContext } from "./context/context.ts";
import { EXIT } from "./context/exit.ts";
import type { Printer } from "./terminal/printer.ts";

interface StatsFlags {
  worker: string;
  since?: string;
  until?: string;
  project?: string;
  json?: boolean;
  csv?: boolean;
}

const TIMEOUT_MS = 30_000;
const HELP = `
Examples:
  mergejury stats --worker https://mergejury.example.workers.dev
  mergejury stats --worker WORKER --since 2026-03-01 --until 2026-03-31 --project 'shop/**' --csv

It signs in with DASHBOARD_PASSWORD. Days are in UTC, and both ends are included.`;

/** `add` makes a command of the program's. `run` gives the work its context. */
export function addStatsCommand(
  add: (name: string, description: string, help: string) => Command,
  run: (secretsFile: string | undefined, work: (context: CommandContext) => Promise<number>) => Promise<void>,
): void {
  add("stats", "print a deployment's cost, findings and failures", HELP)
    .requiredOption("--worker <url>", "the deployment's address", (text) =>
      parseWorkerUrl(text.replace(/\/(dashboard|api\/stats)([/?].*)?$/, "")),
    )
    .option("--since <date>", "the first day, as YYYY-MM-DD (default: all that is stored)")
    .option("--until <date>", "the last day")
    .option("--project <glob>", "only these projects")
    .option("--json", "print one JSON object")
    .option("--csv", "print one table for a spreadsheet")
    .action((flags) => run(flags.secretsFile, (context) => printStats(context, flags)));
}

async function printStats(context: CommandContext, flags: StatsFlags): Promise<number> {
  if (flags.json && flags.csv) throw new UsageError("--json and --csv cannot be combined. Give one of them.");
  const { out } = context;
  const stats = await fetchStats(context, flags);
  if (typeof stats === "string") {
    context.err.say(`mergejury: ${stats}`);
    return EXIT.incomplete;
  }
  if (flags.json) out.json(stats);
  else if (flags.csv) out.screen.write(statsCsv(out.cleanAll(stats)));
  else printSummary(out, stats);
  return EXIT.ok;
}

/** Gives a reason when trying again may help, and throws when it would not. */
async function fetchStats({ deployment, shell }: CommandContext, flags: StatsFlags): Promise<Stats | string> {
  const { worker, since = "", until = "", project = "" } = flags;
  const filter = readFilter({ since, until, project });
  if (typeof filter === "string") throw new UsageError(filter.replace(/`(since|until|project)`/g, "--$1"));
  const password = deployment.variables.DASHBOARD_PASSWORD?.trim();
  if (!password) throw new UsageError("DASHBOARD_PASSWORD is not set. Set it to the deployment's own.");
  const url = `${worker}/api/stats`;
  const headers = { authorization: `Basic ${Buffer.from(`mergejury:${password}`).toString("base64")}` };
  const query = new URLSearchParams({ since, until, project });
  const response = await send(`${url}?${query}`, { headers }, shell.network, TIMEOUT_MS);
  if (typeof response === "string") return `${worker} cannot be reached (${response}). Check --worker.`;
  const body = await response.json().catch(() => null);
  const { status } = response;
  // The answer is printed as it came, so that the fields of a later release are kept.
  if (status === 200 && statsSchema().safeParse(body).success) return body as Stats;
  if (status === 401) throw new UsageError(`${worker} refused the password. Set DASHBOARD_PASSWORD to its own.`);
  if (status === 404)
    throw new UsageError(`${url} does not exist. Set DASHBOARD_PASSWORD on the deployment, and check --worker.`);
  if (status >= 500 || status === 429) return `${url} answered ${status}. Try again, or read the deployment's log.`;
  throw new UsageError(
    `${url} answered ${status}, and not as mergejury does. Give --worker its final address, past any sign-in.`,
  );
}

function printSummary(out: Printer, stats: Stats): void {
  const { findings, failures, time_to_report: times } = stats;
  const range = `${stats.since ?? "The start"} to ${stats.until ?? "today"}, ${stats.project ?? "all projects"}`;
  out.print(out.paint("bold", out.cleanLine(range)));
  out.say(`${counted(stats.reviews, "review")}, ${money(stats.usd)}, fix rate ${percent(stats.fix_rate)}`);
  const outcomes = OUTCOMES.map((outcome) => `${number(findings[outcome])} ${outcome.replace("_", " ")}`);
  out.say(`${counted(findings.posted, "finding")}: ${outcomes.join(", ")}`);
  out.say(
    `${counted(stats.critical_merged, "critical finding")} merged unfixed, ${counted(stats.overrides, "override")}`,
  );
  if (times.median_seconds !== null && times.p90_seconds !== null)
    out.say(
      `Half of the reports within ${duration(times.median_seconds)}, nine in ten within ${duration(times.p90_seconds)}`,
    );
  out.say(counted(failures.total, "failure"));
  for (const { cause, count } of failures.by_cause) out.say(`${number(count).padStart(6)}  ${cause}`);
  const rows = statsRows(stats);
  for (const by of ["project", "reviewer", "rule", "week"]) {
    const own = rows.filter(([kind]) => kind === by).map(([, name, row]) => [out.cleanLine(name), ...cellsOf(row)]);
    if (own.length > 0)
      printTable(out, [[`By ${by}`, "reviews", "spent", "posted", "fixed", "dismissed", "fix rate"], ...own]);
  }
}

function cellsOf({ reviews, usd, findings: { posted, fixed, dismissed }, fix_rate }: AnyFigures): string[] {
  return [number(reviews), money(usd), ...[posted, fixed, dismissed].map(number), percent(fix_rate)];
}

function printTable(out: Printer, rows: string[][]): void {
  const widths = rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const pad = (cell: string, column: number): string =>
    cell[column === 0 ? "padEnd" : "padStart"](widths?.[column] ?? 0);
  const [heading = "", ...lines] = rows.map((row) => row.map(pad).join("  "));
  out.print(["", out.paint("bold", heading), ...lines].join("\n"));
}
