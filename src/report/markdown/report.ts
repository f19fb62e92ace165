import type { Result } from "../../domain/result.ts";
import { byteLength } from "../../text/strings.ts";
import { fixList } from "../formats/fix-entries.ts";
import { makeSafe } from "../safe-text/exit.ts";
import { advice, projectSummary, statistics } from "./appendix.ts";
import { dismissedFindings, disputedFindings, fixedFindings, openFindings, questions } from "./findings.ts";
import { renderCutFixList, renderFixList } from "./fix-list.ts";
import { header, heading, type Progress, renderProgress } from "./header.ts";
import { blocks, folded, type Limits, type SectionInput } from "./layout.ts";
import type { Page } from "./links.ts";
import { blockersAndFlags, riskProfile } from "./risk.ts";
import { ruleResults } from "./rules.ts";
import { walkthrough } from "./walkthrough.ts";

export interface ReportView {
  result: Result | null;
  /** Trusted Markdown, shown first. */
  notice: string | null;
  progress: Progress | null;
  /** Trusted Markdown, shown under the verdict. */
  remarks?: string;
}

const WHOLE: Limits = { items: Infinity, findings: Infinity, text: Infinity };

// A fixed number of steps keeps fitting linear in the size of the result.
const SHORTER: Limits[] = [
  { items: 1000, findings: Infinity, text: 4000 },
  { items: 300, findings: 300, text: 2000 },
  { items: 100, findings: 100, text: 2000 },
  { items: 30, findings: 40, text: 1000 },
  { items: 10, findings: 20, text: 600 },
  { items: 5, findings: 10, text: 300 },
  { items: 2, findings: 3, text: 120 },
];

const SHORTENED =
  "_Shortened to fit this comment: long lists and texts are cut, and each list counts what it left out._";
const ONLY_THE_DECISION = "_All details are left out to fit this comment._";
const MAX_UNFOLDED_FIXES = 5;

/** `[redacted]` can be longer than the deployment's secret that it replaces later, so some space is left free. */
const REDACTION_MARGIN = 0.01;

/** `room` is in the page's `lengthUnit`, and still holds after `makeSafe`. It defaults to the host's limit. */
export function renderReport(view: ReportView, page: Page, room = page?.traits.maxCommentLength ?? Infinity): string {
  const { result, notice, progress } = view;
  if (progress) return blocks(notice, renderProgress(progress, result !== null));
  if (!result) return blocks(notice);
  if (result.size.files === 0 && result.complete) return blocks(notice, "No changes to review.");
  return fit(result, view, page, room * (1 - REDACTION_MARGIN));
}

function fit(result: Result, { notice, remarks = "" }: ReportView, page: Page, room: number): string {
  const sizeOf = (text: string) => postedSize(text, page);
  const isLong = fixList(result).length > MAX_UNFOLDED_FIXES;
  const wrap = (list: string) => (isLong ? folded("FIX_LIST, for a coding agent", list) : list);
  const wholeList = wrap(renderFixList(result));
  const roomBesideList = room - sizeOf(wholeList) - 2;
  const verdict = result.route.depth !== "SCAN" && `**Verdict: ${result.verdict}**`;
  const decision = blocks(notice, heading(result), verdict, ONLY_THE_DECISION);
  let body = decision;
  for (const limits of [WHOLE, ...SHORTER]) {
    const text = blocks(notice, sections({ result, page, limits }, remarks), limits !== WHOLE && SHORTENED);
    const size = text.length > room ? Infinity : sizeOf(text);
    if (size <= roomBesideList) return blocks(text, wholeList);
    // In case the FIX_LIST must be cut, remember the fullest report that takes only a small share of the space.
    if (body === decision && size <= room * (limits === SHORTER.at(-1) ? 0.5 : 0.1)) body = text;
  }
  if (sizeOf(decision) <= roomBesideList) return blocks(decision, wholeList);
  return blocks(body, wrap(renderCutFixList(result, room - sizeOf(blocks(body, wrap("list"))), sizeOf)));
}

function sections(input: SectionInput, remarks: string): string {
  const parts = [
    projectSummary,
    blockersAndFlags,
    openFindings,
    disputedFindings,
    questions,
    walkthrough,
    fixedFindings,
    ruleResults,
    riskProfile,
    advice,
    dismissedFindings,
    statistics,
  ];
  return blocks(header(input, remarks), ...parts.map((part) => part(input)));
}

function postedSize(text: string, page: Page): number {
  const posted = makeSafe(text, []);
  return page?.traits.lengthUnit === "bytes" ? byteLength(posted) : posted.length;
}
