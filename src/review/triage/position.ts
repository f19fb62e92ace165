import type { FileChange, Side } from "../../domain/change.ts";
import { insideRepository, isSecretFile } from "../../domain/paths.ts";
import { redactAt } from "../../secrets/redact.ts";
import { squeeze } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { Workspace } from "../input/workspace.ts";
import { changedFileFinder, normalizePath, secretFileMatcher } from "../locate/paths.ts";
import { findQuote, type Match, passagesOf, touchesChange, wholeFilePassage, withinDiff } from "../locate/quote.ts";
import type { Reported } from "../panel/reply.ts";

const MIN_PROOF_LENGTH = 4;
const GUTTER = /^ *(?:\d+ )?([+\- ])(?: |$)|^([+-])/;

/** `unchanged`: the quote exists, but only on lines that the change left alone. */
export type Position = Match | "unchanged" | "not-found";

/** The position comes from the quote. The model's line numbers only choose among equal matches. */
export async function positionOf(
  reported: Reported,
  path: string,
  file: FileChange | undefined,
  workspace: Workspace,
): Promise<Position> {
  const sides: Side[] = reported.side === "new" ? ["new", "old"] : ["old", "new"];
  const attempts = quoteVariants(reported.evidence).flatMap((read) => sides.map((side) => ({ side, ...read(side) })));
  let isUnchanged = false;
  const search = (passages: (side: Side) => ReturnType<typeof passagesOf>): Match | undefined => {
    for (const { side, quote, isWhole } of attempts) {
      const matches = findQuote(passages(side), quote, reported.start_line);
      const match = file && matches.find(({ lines }) => touchesChange(file, lines));
      if (match) return { ...match, whole: match.whole && isWhole };
      isUnchanged ||= matches.length > 0;
    }
    return undefined;
  };
  const inDiff = file && search((side) => passagesOf(file, side));
  if (inDiff || isUnchanged) return inDiff ?? "unchanged";
  const isShownWhole = file?.status === "added" || file?.status === "deleted";
  if (isShownWhole || !insideRepository(path) || isSecretFile(path)) return "not-found";
  const side = file ? reported.side : "new";
  const content = await (side === "new" ? workspace.head.content(path) : workspace.base.content(file?.oldPath ?? path));
  const passages = content?.kind === "text" ? [wholeFilePassage(redactAt(path, content.text), side)] : [];
  const inFile = search((wanted) => (wanted === side ? passages : []));
  return (file && inFile && withinDiff(file, inFile)) ?? (isUnchanged ? "unchanged" : "not-found");
}

/** The quote as it was written, then without what a model adds: a fence, the diff's gutter, an ellipsis. */
function quoteVariants(evidence: string): ((side: Side) => { quote: string; isWhole: boolean })[] {
  const unfenced = evidence.replace(/^\s*```.*\n|\n\s*```\s*$/g, "").replace(/^`([^`]+)`$/, "$1");
  const withoutGutter = (side: Side): string =>
    unfenced
      .split("\n")
      .filter((line) => !GUTTER.exec(line)?.includes(side === "new" ? "-" : "+", 1))
      .map((line) => line.replace(GUTTER, ""))
      .join("\n");
  const pieces = unfenced.split(/^.{0,40}?(?:\.{3}|…)\W*$/m).filter((piece) => piece.trim().length > 8);
  return [
    () => ({ quote: evidence, isWhole: true }),
    ...(unfenced === evidence ? [] : [() => ({ quote: unfenced, isWhole: true })]),
    (side) => ({ quote: withoutGutter(side), isWhole: false }),
    ...(pieces[0] === unfenced ? [] : pieces.slice(0, 5).map((quote) => () => ({ quote, isWhole: false }))),
  ];
}

/** Whether a quote is in a file at the head or, since a fault may be old, at the base. */
export async function isInRepository(given: { path: string; quote: string }, request: ReviewRequest): Promise<boolean> {
  const { workspace, subject } = request;
  const file = changedFileFinder(subject.change.files)(given.path);
  const path = insideRepository(file?.path ?? normalizePath(given.path));
  if (!path || secretFileMatcher(subject.change.files)(path)) return false;
  for (const side of ["new", "old"] as const) {
    const content = await (side === "new"
      ? workspace.head.content(path)
      : workspace.base.content(file?.oldPath ?? path));
    const text = squeeze(content?.kind === "text" ? redactAt(path, content.text) : "");
    const quotes = quoteVariants(given.quote).map((read) => squeeze(read(side).quote));
    // A bracket or a letter is in every file, and proves nothing.
    if (quotes.some((quote) => quote.length >= MIN_PROOF_LENGTH && /[\p{L}\p{N}]/u.test(quote) && text.includes(quote)))
      return true;
  }
  return false;
}
