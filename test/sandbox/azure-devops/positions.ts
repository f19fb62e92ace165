import { filesOf } from "../gitlab/git.ts";
import { changesOf } from "./changes.ts";
import { Refusal } from "./http.ts";
import { iterationOf } from "./pull-request-routes.ts";
import type { Placement, Position, PullRequest, Server } from "./state.ts";

const END_OF_LINE = 2 ** 31 - 1;
const BYTE_ORDER_MARKS = { "utf-8": "efbbbf", "utf-16le": "fffe", "utf-16be": "feff" };

export interface Contexts {
  threadContext?: { filePath?: string } & Partial<Record<`${"left" | "right"}File${"Start" | "End"}`, Position>>;
  pullRequestThreadContext?: {
    changeTrackingId?: number;
    iterationContext?: { firstComparingIteration: number; secondComparingIteration: number };
  };
}

/** A file as the host's editor holds it: lines with their endings, and the way back to its bytes. */
export function openFile(server: Server, commit: string, path: string) {
  const blob = filesOf(server.repos[0].git, commit, [path]).get(path) ?? Buffer.of();
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([, mark]) => blob.toString("hex", 0, 3).startsWith(mark));
  const [encoding, mark] = marked ?? ["utf-8", ""];
  const ignoreBOM = Boolean(server.quirks.countsByteOrderMark);
  const save = (text: string): Buffer => {
    const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
    return Buffer.concat([Buffer.from(ignoreBOM ? "" : mark, "hex"), encoding === "utf-16be" ? bytes.swap16() : bytes]);
  };
  return { lines: new TextDecoder(encoding, { ignoreBOM }).decode(blob).split(/(?<=\n)/), save };
}

/** How many units of a line its offsets can reach. */
export function widthOf({ quirks }: Server, line: string): number {
  return line.replace(quirks.countsCarriageReturn ? /\n$/ : /\r?\n$/, "").length;
}

/** Where the host shows a thread. It refuses only a position below 1; a string says what else is wrong. */
export function place(server: Server, pullRequest: PullRequest, contexts: Contexts): Placement | string {
  const { filePath, leftFileStart, leftFileEnd, rightFileStart, rightFileEnd } = contexts.threadContext;
  const positions = [leftFileStart, leftFileEnd, rightFileStart, rightFileEnd].filter(Boolean);
  if (positions.some(({ line, offset }) => !(line >= 1 && offset >= 1))) {
    throw new Refusal(400, "ArgumentOutOfRangeException", "The line or offset is outside of the allowed range.");
  }
  const { changeTrackingId, iterationContext } = contexts.pullRequestThreadContext ?? {};
  if (!iterationContext) return "it names no iteration";
  const { firstComparingIteration: first, secondComparingIteration: second } = iterationContext;
  if (first !== second) return "it is not in the view of the whole pull request";
  const iteration = iterationOf(pullRequest, second);
  const change = changesOf(server, pullRequest, iteration).find(({ path }) => `/${path}` === filePath);
  if (!change) return "no changed file has that path";
  if (change.trackingId !== changeTrackingId) return "its changeTrackingId is not that file's";
  const side = rightFileStart ? "new" : "old";
  const [start, end] = rightFileStart ? [rightFileStart, rightFileEnd] : [leftFileStart, leftFileEnd];
  if (positions.length !== 2 || !start || !end) return "it needs a start and an end, on one side";
  if (!(side === "new" ? change.newItem : change.oldItem)) return `the file has no ${side} side`;
  const [commit, path] = side === "new" ? [iteration.head, change.path] : [iteration.base, change.oldPath];
  const { lines } = openFile(server, commit, path);
  if ((end.line - start.line || end.offset - start.offset) < 0) return "it ends before it starts";
  const isOutside = ({ line, offset }: Position) =>
    line > lines.length || (offset !== END_OF_LINE && offset > widthOf(server, lines[line - 1]) + 1);
  if (isOutside(start) || isOutside(end)) return "it lies outside the file's text";
  const text = lines.slice(start.line - 1, end.line).map((line) => line.replace(/^\uFEFF|\r?\n$/g, ""));
  return { anchor: { path: change.path, side, start: start.line, end: end.line, text }, commit, start, end };
}
