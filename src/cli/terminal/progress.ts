import type { ReviewerRun, Route } from "../../domain/result.ts";
import { count, truncate } from "../../text/strings.ts";
import type { Printer, Style } from "./printer.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR_ROW = "\r\x1b[2K";
const ROW_UP = "\x1b[1A";
const VERIFYING = "Merging and verifying the findings";

export interface Progress {
  onProgress(route: Route, reviewers: ReviewerRun[]): void;
  onPanelDone(): void;
  tell(notice: string): void;
  stop(): void;
}

interface View {
  heading: string;
  reviewers: ReviewerRun[];
}

/** At a terminal, progress is redrawn in place. Elsewhere it prints notices, and with `wantsLog` a line per event. */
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
      for (const run of reviewers) if (run.state !== "running") once(`  ${run.id}: ${appearanceOf(run, "").words}`);
    },
    onPanelDone: () => undefined,
    tell: (notice) => printer.say(notice),
    stop: () => undefined,
  };
}

function liveProgress(printer: Printer): Progress {
  const { screen } = printer;
  const startedAt = Date.now();
  const view: View = { heading: "Reading the change", reviewers: [] };
  let drawn = 0;
  // Rows are cleared one by one, as some terminals copy a cleared screen to the scrollback. One write avoids flicker.
  const show = (rows: string[]): void => {
    screen.write(CLEAR_ROW + (ROW_UP + CLEAR_ROW).repeat(drawn) + rows.map((row) => `${row}\n`).join(""));
    drawn = rows.length;
  };
  const draw = (): void => show(frameOf(view, Date.now() - startedAt, printer));
  const timer = setInterval(draw, FRAME_MS).unref();
  let isStopped = false;
  const update = (changes: Partial<View>): void => {
    Object.assign(view, changes);
    if (!isStopped) draw();
  };
  return {
    onProgress: (route, reviewers) => update({ heading: headingOf(route), reviewers }),
    onPanelDone: () => update({ heading: VERIFYING }),
    tell(notice) {
      show([]);
      printer.say(notice);
    },
    stop() {
      isStopped = true;
      clearInterval(timer);
      show([]);
    },
  };
}

/** Cuts the rows to the screen's size, because a row that wraps or scrolls away cannot be erased. */
function frameOf({ heading, reviewers }: View, elapsedMs: number, printer: Printer): string[] {
  const { columns, rows } = printer.screen;
  const spinner = SPINNER.charAt(Math.floor(elapsedMs / FRAME_MS) % SPINNER.length);
  const fit = (text: string): string => truncate(printer.cleanLine(text), (columns || 80) - 5);
  const width = Math.max(0, ...reviewers.map(({ id }) => id.length));
  const title = printer.paint("bold", fit(`${Math.floor(elapsedMs / 1000)} s · ${heading}`));
  const runs = reviewers.slice(0, Math.max(0, (rows || 24) - 2)).map((run) => {
    const { sign, style, words } = appearanceOf(run, spinner);
    return `  ${printer.paint(style, sign)} ${fit(`${run.id.padEnd(width)}  ${words}`)}`;
  });
  return [`${printer.paint("cyan", spinner)} ${title}`, ...runs];
}

function headingOf({ depth, reason }: Route): string {
  return `Reviewing, route ${depth}: ${reason}`;
}

function appearanceOf(
  { state, reported }: ReviewerRun,
  spinner: string,
): { sign: string; style: Style; words: string } {
  if (state === "running") return { sign: spinner, style: "cyan", words: "reading" };
  if (state === "reported") return { sign: "✓", style: "green", words: `reported ${count(reported, "finding")}` };
  if (state === "skipped") return { sign: "-", style: "dim", words: "skipped" };
  return { sign: "✗", style: "red", words: state === "failed" ? "did not report" : "did not run" };
}
