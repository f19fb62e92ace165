import { clearScreenDown, moveCursor } from "node:readline";
import { count } from "../../report/layout.ts";
import { clip } from "../../report/text.ts";
import type { ReviewerRun, Route } from "../../review/result.ts";
import type { Printer, Style } from "./printer.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const VERIFYING = "Merging and verifying the findings";

export interface Progress {
  onProgress(route: Route, reviewers: ReviewerRun[]): void;
  onPanelDone(): void;
  tell(notice: string): void;
  stop(): void;
}

/** Redrawn in place at a terminal. Elsewhere a line for each event if `wantsLog`, and else only notices. */
export function showProgress(printer: Printer, wantsLog: boolean): Progress {
  return printer.isRich ? liveProgress(printer) : loggedProgress(printer, wantsLog || Boolean(printer.screen.isTTY));
}

function loggedProgress(printer: Printer, isWanted: boolean): Progress {
  const said = new Set<string>();
  const once = (line: string): void => {
    if (isWanted && !said.has(line)) printer.say(line);
    said.add(line);
  };
  return {
    onProgress(route, reviewers) {
      once(headingOf(route));
      for (const run of reviewers) if (run.state !== "running") once(`  ${run.id}: ${lookOf(run, "").words}`);
    },
    onPanelDone: () => undefined,
    tell: (notice) => printer.say(notice),
    stop: () => undefined,
  };
}

function liveProgress(printer: Printer): Progress {
  const { screen } = printer;
  const startedAt = Date.now();
  const view = { heading: "Reading the change", reviewers: [] as ReviewerRun[], drawn: 0 };
  const erase = (): void => {
    moveCursor(screen, 0, -view.drawn);
    clearScreenDown(screen);
    view.drawn = 0;
  };
  const draw = (): void => {
    const elapsed = Date.now() - startedAt;
    const spinner = SPINNER.charAt(Math.floor(elapsed / FRAME_MS) % SPINNER.length);
    // A row that wraps, or scrolls off the top, could not be erased again.
    const fit = (text: string): string => clip(printer.cleanLine(text), (screen.columns || 80) - 5);
    const width = Math.max(0, ...view.reviewers.map(({ id }) => id.length));
    const rows = view.reviewers.slice(0, Math.max(0, (screen.rows || 24) - 2)).map((run) => {
      const { sign, style, words } = lookOf(run, spinner);
      return `  ${printer.paint(style, sign)} ${fit(`${run.id.padEnd(width)}  ${words}`)}`;
    });
    const heading = fit(`${Math.floor(elapsed / 1000)} s · ${view.heading}`);
    erase();
    printer.print([`${printer.paint("cyan", spinner)} ${printer.paint("bold", heading)}`, ...rows].join("\n"));
    view.drawn = rows.length + 1;
  };
  const timer = setInterval(draw, FRAME_MS).unref();
  let isStopped = false;
  const update = (changes: Partial<typeof view>): void => {
    Object.assign(view, changes);
    if (!isStopped) draw();
  };
  return {
    onProgress: (route, reviewers) => update({ heading: headingOf(route), reviewers }),
    onPanelDone: () => update({ heading: VERIFYING }),
    tell(notice) {
      erase();
      printer.say(notice);
    },
    stop() {
      isStopped = true;
      clearInterval(timer);
      erase();
    },
  };
}

function headingOf({ depth, reason }: Route): string {
  return `Reviewing, route ${depth}: ${reason}`;
}

function lookOf({ state, reported }: ReviewerRun, spinner: string): { sign: string; style: Style; words: string } {
  if (state === "running") return { sign: spinner, style: "cyan", words: "reading" };
  if (state === "reported") return { sign: "✓", style: "green", words: `reported ${count(reported, "finding")}` };
  if (state === "skipped") return { sign: "-", style: "dim", words: "skipped" };
  return { sign: "✗", style: "red", words: state === "failed" ? "did not report" : "did not run" };
}
