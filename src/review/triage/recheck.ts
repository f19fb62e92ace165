import instructions from "../../../prompts/panel/recheck.md";
import { changedLines, type FileChange } from "../../domain/change.ts";
import type { Finding } from "../../domain/finding.ts";
import { isOpen, needsMemberToClose, statusOf, transition } from "../../domain/lifecycle.ts";
import { cleanText } from "../../domain/redact.ts";
import type { Rule } from "../../domain/rule.ts";
import { squeeze } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import { findQuote, type Match, passagesOf, touchesChange } from "../locate/quote.ts";
import { isWritten } from "../panel/rule-checks.ts";
import type { Delta } from "../plan/delta.ts";
import type { Plan } from "../plan/plan.ts";
import type { Verifier } from "./verifier.ts";

/** An edit within this many lines of a finding may be its fix. */
const NEARBY_LINES = 5;
/** Shorter code, such as `return null;`, is too common to be followed into another file. */
const DISTINCTIVE_LENGTH = 20;

export interface Relocated {
  /** At its present place. Without `lines` if its code was not found; `code` is then what it used to be. */
  finding: Finding;
  /** `gone`: its code is nowhere in the change. */
  trace: "found" | "gone" | "never-located";
}

/** Decides which earlier findings are fixed at this head. That no reviewer reported one again does not count as a fix. */
export async function recheckEarlier(
  findings: Finding[],
  request: ReviewRequest,
  plan: Plan,
  verifier: Verifier,
): Promise<Finding[]> {
  const { head } = request.subject.change.revision;
  const mayClose = plan.narrowed === null && request.options.checksOnly === null;
  const carried = await Promise.all(
    findings.map(async (earlier): Promise<Finding[]> => {
      const relocated = relocate(earlier, plan);
      const { finding, trace } = relocated;
      if (mayBeBack(relocated, plan, request)) {
        const cameBack = transition(finding, { kind: "came-back", head });
        // A force push has restored the very commit at which it held.
        if (finding.seenAt === head) return [cameBack];
        const answer = await verifier(finding, instructions);
        // Without an answer, the return of code that had been removed is evidence enough.
        const isBack = answer.ok ? answer.reply.verdict !== "FIXED" : earlier.lines === null;
        return [isBack ? cameBack : finding];
      }
      const stillPresent = transition(finding, { kind: "still-present", head });
      if (staysWithdrawn(relocated, plan, request)) return [stillPresent];
      if (!isOpen(finding) || finding.seenAt === head || !mayClose) return [finding];
      if (finding.severity === "MINOR") return trace === "gone" ? [] : [stillPresent];
      if (isCodeGone(relocated, plan, request)) return [transition(finding, { kind: "code-gone", head })];
      if (!mayBeFixed(relocated, plan, request)) return [stillPresent];
      // The old position tells the verifier which part of a long file to read.
      const answer = await verifier({ ...finding, lines: finding.lines ?? earlier.lines }, instructions);
      if (!answer.ok) return [finding];
      const { verdict, reason } = answer.reply;
      if (verdict === "FIXED") return [transition(finding, { kind: "fixed", head, reason: cleanText(reason) })];
      return [transition(finding, { kind: "still-present", head, codeRewritten: trace === "gone" })];
    }),
  );
  return carried.flat();
}

/** A fixed finding's code is in the change, and this push may have undone the fix. No reviewer needs to notice that. */
function mayBeBack(relocated: Relocated, plan: Plan, request: ReviewRequest): boolean {
  const { finding, trace } = relocated;
  const { head } = request.subject.change.revision;
  if (!finding.fixed || finding.fixed.head === head || finding.severity === "MINOR" || trace !== "found") return false;
  // The fix may have been in any file, and a push that takes lines back can remove it there.
  const isCritical = needsMemberToClose(finding);
  return (
    !plan.delta ||
    finding.seenAt === head ||
    isEditedNear(relocated, plan.delta) ||
    (isCritical && plan.delta.files.some(removesLines))
  );
}

/**
 * The bot withdrew it in its thread, and this push cannot have removed the code that disproved it. It is then marked as
 * seen at this head, so that `mustVerifyRepeat` sends no repeat of the same severity to a verifier.
 */
function staysWithdrawn(relocated: Relocated, plan: Plan, request: ReviewRequest): boolean {
  const { finding } = relocated;
  if (statusOf(finding) !== "refuted" || !finding.thread) return false;
  return !mayBeFixed(relocated, plan, request) && !plan.delta?.files.some(removesLines);
}

/** Its code is gone and nothing was written in its place, so there is nothing for a verifier to judge. */
function isCodeGone({ finding, trace }: Relocated, plan: Plan, request: ReviewRequest): boolean {
  const { files, partial } = request.subject.change;
  if (trace !== "gone" || partial) return false;
  const isAboutFile = ({ path, oldPath }: FileChange): boolean => path === finding.path || oldPath === finding.path;
  const pushed = plan.delta?.files ?? files;
  // Code that left one file may have been rewritten in another.
  if (!files.some(isAboutFile)) return !pushed.some(isNewFile);
  const own = plan.files.find(({ file }) => isAboutFile(file));
  const isSameBaseline = finding.seenAt === request.earlier?.reviewed?.revision.head;
  return own !== undefined && isSameBaseline && !pushed.some(addsLines) && !holdsAnyOf(own.file, finding.code);
}

function removesLines({ hunks }: FileChange): boolean {
  return hunks.some(({ lines }) => lines.some(({ kind }) => kind === "removed"));
}

function addsLines({ hunks }: FileChange): boolean {
  return hunks.some(({ lines }) => lines.some(({ kind }) => kind === "added"));
}

/**
 * Whether some quoted lines remain. A quote also stops matching when only a comment in it, or a neighbouring line,
 * changes.
 */
function holdsAnyOf(file: FileChange, code: string[]): boolean {
  const quoted = new Set(code.filter((text) => /\w/.test(text)).map(squeeze));
  return changedLines(file).some(({ text }) => quoted.has(squeeze(text)));
}

function isNewFile({ status }: FileChange): boolean {
  return status === "added";
}

function mayBeFixed(relocated: Relocated, { delta }: Plan, request: ReviewRequest): boolean {
  return (
    !delta || relocated.finding.seenAt !== request.earlier?.reviewed?.revision.head || isEditedNear(relocated, delta)
  );
}

/** Whether the push edited anything that bears on the finding. */
function isEditedNear({ finding, trace }: Relocated, delta: Delta): boolean {
  const edited = delta.files.filter((file) => file.status !== "renamed" || file.hunks.length > 0);
  const { path, lines, alsoAt, categories } = finding;
  // An edit in any file may fix these, such as a new test, or a guard that the author says makes the fault harmless.
  if (path === null || categories[0] === "test" || statusOf(finding) === "awaiting-member") return edited.length > 0;
  if (edited.some((file) => alsoAt.some((spot) => spot.path === file.path && spot.path !== path))) return true;
  const own = edited.find((file) => file.path === path);
  if (!own || !lines || trace !== "found" || lines.side === "old") return own !== undefined || trace === "gone";
  const isNear = (line: number): boolean => line >= lines.start - NEARBY_LINES && line <= lines.end + NEARBY_LINES;
  return changedLines(own).some(({ newLine }) => isNear(newLine));
}

/** Finds an earlier finding's code again, through moved lines, renames and rebases. */
function relocate(earlier: Finding, { files, delta }: Plan): Relocated {
  if (earlier.path === null) return { finding: earlier, trace: "never-located" };
  const all = files.map(({ file }) => file);
  const renamed = delta?.renames.get(earlier.path) ?? earlier.path;
  const own = all.find(({ path }) => path === renamed) ?? all.find(({ oldPath }) => oldPath === renamed);
  const finding = { ...earlier, path: own?.path ?? renamed, lines: null };
  if (earlier.code.length === 0) return { finding, trace: "never-located" };
  const mayHaveMoved = squeeze(earlier.code.join("")).length >= DISTINCTIVE_LENGTH;
  // Only edited files are searched: a match in an untouched file is an older copy, not the moved code.
  const edited = new Set((mayHaveMoved ? (delta?.files ?? all) : []).map(({ path }) => path));
  const others = all.filter(({ path }) => edited.has(path));
  for (const file of own ? [own, ...others] : others) {
    const match = matchIn(file, earlier);
    if (!match) continue;
    const replacement = match.code.join("\n") === earlier.code.join("\n") ? earlier.replacement : null;
    return {
      finding: { ...finding, path: file.path, lines: match.lines, code: match.code, replacement },
      trace: "found",
    };
  }
  return { finding: { ...finding, replacement: null }, trace: "gone" };
}

function matchIn(file: FileChange, { code, lines }: Finding): Match | undefined {
  const matches = findQuote(passagesOf(file, lines?.side ?? "new"), code.join("\n"), lines?.start ?? 1);
  return matches.find((match) => match.whole && touchesChange(file, match.lines));
}

/** The finding with its rule as it is now written. The rule may have become blocking, or have another id. */
export function withCurrentRule(finding: Finding, { rules }: Plan): Finding {
  const cited = finding.rule;
  if (!cited || !isWritten(cited)) return finding;
  const isSameText = ({ id, text }: Rule): boolean =>
    [text, `${id}: ${text}`].some((one) => cleanText(one) === cited.text);
  const rule = rules.rules.find(({ id }) => id === cited.id) ?? rules.rules.find(isSameText);
  return rule ? { ...finding, rule: { ...rule, text: cleanText(rule.text) } } : finding;
}
