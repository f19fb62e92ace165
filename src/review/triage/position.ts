import type { FileChange, Side } from "../../domain/change.ts";
import type { Finding } from "../../domain/finding.ts";
import { insideRepository, isSecretFile } from "../../domain/paths.ts";
import type { CommitView } from "../../ports/commit-view.ts";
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

/**
 * Whether a verifier's quote can disprove a finding. Code at the head can. A line that the change removed guards nothing
 * now, so the base counts only to show that the fault is old: each removed line must be an earlier form of one of the
 * finding's own.
 */
export async function isDisproof(
  given: { path: string; quote: string },
  finding: Finding,
  { workspace, subject }: ReviewRequest,
): Promise<boolean> {
  const file = changedFileFinder(subject.change.files)(given.path);
  const path = insideRepository(file?.path ?? normalizePath(given.path));
  if (!path || secretFileMatcher(subject.change.files)(path)) return false;
  const read = async (view: CommitView, name: string): Promise<string> =>
    squeeze(redactAt(name, (await view.texts([name])).get(name) ?? ""));
  const quotesIn = (text: string, side: Side): string[] =>
    quoteVariants(given.quote)
      .map((variant) => variant(side).quote)
      // A bracket or a letter is in every file, and proves nothing.
      .filter((quote) => squeeze(quote).length >= MIN_PROOF_LENGTH && wordsOf(quote).length > 0)
      .filter((quote) => text.includes(squeeze(quote)));
  const head = await read(workspace.head, path);
  if (quotesIn(head, "new").length > 0) return true;
  if (!finding.path || finding.lines?.side !== "new") return false;
  const [base, own] = await Promise.all([
    read(workspace.base, file?.oldPath ?? path),
    read(workspace.head, finding.path),
  ]);
  const remains = (line: string): boolean =>
    [head, own].some((text) => text.includes(squeeze(line))) || finding.code.some((now) => isEarlierForm(line, now));
  return quotesIn(base, "old").some((quote) => quote.split("\n").every(remains));
}

/** Whether more than half of a line's words are still in the line as it is now. */
function isEarlierForm(line: string, now: string): boolean {
  const [before, after] = [wordsOf(line), wordsOf(now)];
  return before.length === 0 || 2 * before.filter((word) => after.includes(word)).length > before.length;
}

function wordsOf(code: string): string[] {
  return code.match(/[\p{L}\p{N}]+/gu) ?? [];
}
