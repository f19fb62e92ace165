import { isCriticalPath } from "../../change/kinds.ts";
import { covers } from "../../rules/covers.ts";
import type { Rule } from "../../rules/rule.ts";
import { redact } from "../../secrets/redact.ts";
import type { Finding, Spot } from "../finding.ts";
import { cut } from "../panel/prompt-text.ts";
import type { Reported } from "../panel/reply.ts";
import type { Seat } from "../panel/seating.ts";
import { isWithin, type Plan } from "../plan/plan.ts";
import type { ReviewRequest } from "../request.ts";
import type { Warning } from "../result.ts";
import { fileFinder, tidyPath } from "./paths.ts";
import { positionOf } from "./position.ts";
import { checkedReplacement } from "./replacement.ts";

const UNGROUNDED_PENALTY = 30;
const MAX_TITLE = 200;
const MAX_TEXT = 2000;
const MAX_PLACES = 20;

export interface Grounded {
  /** Null when it is dropped. Its id is given later. */
  finding: Finding | null;
  warning?: Warning;
}

/** Ties a reported finding to the code, or drops it. */
export async function ground(reported: Reported, seat: Seat, plan: Plan, request: ReviewRequest): Promise<Grounded> {
  const given = reported.path?.trim() ? reported.path : null;
  const file = given === null ? undefined : fileFinder(plan.files.map((shown) => shown.file))(given);
  const path = given === null ? null : (file?.path ?? cut(tidyPath(given), 500));
  const rule = citedRule(reported.rule_id, path, plan);
  const isOutside = path !== null && !isWithin(request.options.paths, path);
  if (reported.tag === "PRE-EXISTING" || isOutside || (seat.enforces && !rule)) return { finding: null };
  const finding = asFinding(reported, seat.id, path, rule, plan, request.subject.change.revision.head);
  if (path === null) return { finding };
  const position = await positionOf(reported, path, file, request.workspace);
  if (position === "unchanged") return { finding: null };
  if (position === "not-found") {
    const message = `The code that \`${seat.id}\` quoted was not found, so its confidence fell by ${UNGROUNDED_PENALTY}.`;
    const confidence = Math.max(0, finding.confidence - UNGROUNDED_PENALTY);
    return { finding: { ...finding, confidence }, warning: { file: path, message } };
  }
  const replacement = checkedReplacement(reported, position, path);
  return { finding: { ...finding, lines: position.lines, code: position.code, replacement } };
}

/** A model's prose, fit to be stored. */
export function tidyText(text: string | null, maxLength = MAX_TEXT): string {
  return cut(redact(text ?? "").trim(), maxLength);
}

function citedRule(id: string | null, path: string | null, plan: Plan): Rule | null {
  const wanted = id?.replace(/[[\]\s`]/g, "").toLowerCase();
  const rule = plan.rules.rules.find((one) => one.id.toLowerCase() === wanted);
  return rule && (path === null || covers(rule, path)) ? { ...rule, text: tidyText(rule.text) } : null;
}

function asFinding(
  reported: Reported,
  source: string,
  path: string | null,
  rule: Rule | null,
  plan: Plan,
  head: string,
): Finding {
  const tasks = plan.taskPlan?.tasks ?? [];
  const claimed = tasks.filter(({ id }) => reported.task_ids.includes(id));
  const own = claimed.length > 0 ? claimed : tasks.filter(({ files }) => path !== null && files.includes(path));
  return {
    id: "",
    severity: reported.severity,
    categories: [reported.category],
    sources: [source],
    confidence: Math.round(reported.confidence),
    path,
    lines: null,
    code: [],
    seenAt: head,
    title: tidyText(reported.title.trim() || reported.problem, MAX_TITLE),
    problem: tidyText(reported.problem),
    impact: tidyText(reported.impact),
    suggestion: tidyText(reported.suggestion),
    replacement: null,
    rule,
    alsoAt: reported.also_at.slice(0, MAX_PLACES).flatMap(spotOf),
    question: tidyText(reported.question) || null,
    taskIds: own.map(({ id }) => id),
    taskHint: tidyText(own[0]?.title ?? null, MAX_TITLE) || null,
    criticalPath: path !== null && isCriticalPath(path),
    verification: { outcome: reported.severity === "MINOR" ? "not-needed" : "unverified", reason: "" },
    decision: null,
    fixed: null,
    thread: null,
  };
}

function spotOf(place: string): Spot[] {
  const [, path = "", line] = /^(.*?)(?::(\d{1,9})(?:\D.*)?)?$/s.exec(tidyText(place, 500)) ?? [];
  return tidyPath(path) ? [{ path: tidyPath(path), line: Number(line) || null }] : [];
}
