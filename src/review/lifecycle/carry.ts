import instructions from "../../../prompts/panel/recheck.md";
import { changedLines, type FileChange } from "../../change/change.ts";
import { type Finding, isOpen } from "../finding.ts";
import type { Plan } from "../plan/plan.ts";
import type { ReviewRequest } from "../request.ts";
import { tidyText } from "../triage/ground.ts";
import { squeeze } from "../triage/locate.ts";
import type { Verifier } from "../triage/verifier.ts";
import { type Relocated, relocate } from "./relocate.ts";

/** A guard added this near to a finding's lines may be its fix. */
const NEARBY_LINES = 5;
export const LEFT_THE_CHANGE = "Its code is no longer in this change.";

/** Brings earlier findings up to this head. Not being reported again is no evidence, so reviewers have no say here. */
export async function carryForward(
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
      if (!isOpen(finding) || finding.seenAt === head || !mayClose) return [finding];
      if (finding.severity === "MINOR") return trace === "gone" ? [] : [{ ...finding, seenAt: head }];
      if (hasLeft(relocated, plan, request)) return [{ ...finding, fixed: { head, reason: LEFT_THE_CHANGE } }];
      if (!mayBeFixed(relocated, plan, request)) return [{ ...finding, seenAt: head }];
      // Where its code used to be tells the verifier which part of a long file to read.
      const answer = await verifier({ ...finding, lines: finding.lines ?? earlier.lines }, instructions);
      if (!answer.ok) return [finding];
      const isFixed = answer.reply.verdict === "FIXED";
      if (isFixed) return [{ ...finding, fixed: { head, reason: tidyText(answer.reply.reason) } }];
      // The fault outlived its code, so the loss of that code says nothing from now on.
      return [{ ...finding, seenAt: head, code: trace === "gone" ? [] : finding.code }];
    }),
  );
  return carried.flat();
}

/** Its code is gone and nothing was written in its place, so there is nothing for a verifier to judge. */
function hasLeft({ finding, trace }: Relocated, plan: Plan, request: ReviewRequest): boolean {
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

function addsLines({ hunks }: FileChange): boolean {
  return hunks.some(({ lines }) => lines.some(({ kind }) => kind === "added"));
}

/** A quote is also lost when only a comment inside it is deleted, or the target branch edits a line beside it. */
function holdsAnyOf(file: FileChange, code: string[]): boolean {
  const quoted = new Set(code.filter((text) => /\w/.test(text)).map(squeeze));
  return changedLines(file).some(({ text }) => quoted.has(squeeze(text)));
}

function isNewFile({ status }: FileChange): boolean {
  return status === "added";
}

function mayBeFixed({ finding, trace }: Relocated, { delta }: Plan, request: ReviewRequest): boolean {
  if (!delta || finding.seenAt !== request.earlier?.reviewed?.revision.head) return true;
  const edited = delta.files.filter((file) => file.status !== "renamed" || file.hunks.length > 0);
  const { path, lines, alsoAt, categories, decision } = finding;
  // These can be fixed anywhere: by a new test, or by whatever its author says makes it harmless.
  if (path === null || categories[0] === "test" || decision?.awaitsMember) return edited.length > 0;
  if (edited.some((file) => alsoAt.some((spot) => spot.path === file.path && spot.path !== path))) return true;
  const own = edited.find((file) => file.path === path);
  if (!own || !lines || trace !== "found" || lines.side === "old") return own !== undefined || trace === "gone";
  const isNear = (line: number): boolean => line >= lines.start - NEARBY_LINES && line <= lines.end + NEARBY_LINES;
  return changedLines(own).some(({ newLine }) => isNear(newLine));
}
