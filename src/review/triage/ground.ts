import type { Finding, Severity, Spot, Verification } from "../../domain/finding.ts";
import { isCriticalPath, isWithin } from "../../domain/paths.ts";
import { cleanText } from "../../domain/redact.ts";
import type { Warning } from "../../domain/result.ts";
import { covers, type Rule } from "../../domain/rule.ts";
import { truncate } from "../../text/strings.ts";
import type { ReviewRequest } from "../input/request.ts";
import { changedFileFinder, normalizePath } from "../locate/paths.ts";
import type { Reported } from "../panel/reply.ts";
import type { SelectedReviewer } from "../panel/reviewers.ts";
import { cites } from "../panel/rule-checks.ts";
import { isProtected } from "../plan/locks.ts";
import type { Plan } from "../plan/plan.ts";
import { positionOf } from "./position.ts";
import { checkedReplacement, unlessMisencoded } from "./replacement.ts";

const UNGROUNDED_PENALTY = 30;
const MAX_TITLE = 200;
const MAX_PLACES = 20;

export interface Grounded {
  /** Null when it is dropped. Its id is given later. */
  finding: Finding | null;
  warning?: Warning;
}

/** Finds the code that a reported finding quotes, or drops the finding. */
export async function ground(
  reported: Reported,
  reviewer: SelectedReviewer,
  plan: Plan,
  request: ReviewRequest,
): Promise<Grounded> {
  const given = reported.path?.trim() ? reported.path : null;
  const file = given === null ? undefined : changedFileFinder(plan.files.map((shown) => shown.file))(given);
  const path = given === null ? null : (file?.path ?? truncate(normalizePath(given), 500));
  const rule = citedRule(reported.rule_id, path, plan);
  const isOutside = path !== null && !isWithin(request.options.paths, path);
  if (reported.tag === "PRE-EXISTING" || isOutside || (reviewer.enforces && !rule)) return { finding: null };
  if (
    path !== null &&
    plan.restored.has(path) &&
    !isProtected({ sources: [reviewer.id], rule }, request.workspace.loaded)
  )
    return { finding: null };
  const finding = asFinding(reported, reviewer.id, path, rule, plan, request.subject.change.revision.head);
  if (path === null) return { finding };
  const position = await positionOf(reported, path, file, request.workspace);
  if (position === "unchanged") return { finding: null };
  if (position === "not-found") {
    const message = `The code that \`${reviewer.id}\` quoted was not found, so its confidence fell by ${UNGROUNDED_PENALTY}.`;
    const confidence = Math.max(0, finding.confidence - UNGROUNDED_PENALTY);
    return { finding: { ...finding, confidence }, warning: { file: path, message } };
  }
  const replacement = await unlessMisencoded(checkedReplacement(reported, position, path), position.code, () =>
    request.workspace.head.content(path),
  );
  return { finding: { ...finding, lines: position.lines, code: position.code, replacement } };
}

function citedRule(id: string | null, path: string | null, plan: Plan): Rule | null {
  const rule = plan.rules.rules.find((one) => cites(id, one));
  return rule && (path === null || covers(rule, path)) ? { ...rule, text: cleanText(rule.text) } : null;
}

function asFinding(
  reported: Reported,
  source: string,
  path: string | null,
  rule: Rule | null,
  plan: Plan,
  head: string,
): Finding {
  // A MINOR finding is not verified, and the breach of a blocking rule must be.
  const severity = rule?.blocking && reported.severity === "MINOR" ? "IMPORTANT" : reported.severity;
  const tasks = plan.taskPlan?.tasks ?? [];
  const claimed = tasks.filter(({ id }) => reported.task_ids.includes(id));
  const own = claimed.length > 0 ? claimed : tasks.filter(({ files }) => path !== null && files.includes(path));
  return newFinding({
    severity,
    categories: [reported.category],
    origin: "model",
    sources: [source],
    confidence: Math.round(reported.confidence),
    path,
    seenAt: head,
    title: cleanText(reported.title.trim() || reported.problem, MAX_TITLE),
    problem: cleanText(reported.problem),
    impact: cleanText(reported.impact),
    suggestion: cleanText(reported.suggestion),
    rule,
    alsoAt: reported.also_at.slice(0, MAX_PLACES).flatMap(parseSpot),
    question: cleanText(reported.question) || null,
    taskIds: own.map(({ id }) => id),
    taskHint: cleanText(own[0]?.title ?? null, MAX_TITLE) || null,
    criticalPath: path !== null && isCriticalPath(path),
  });
}

type Essentials = "severity" | "categories" | "sources" | "confidence" | "path" | "seenAt" | "title" | "problem";

/** A finding that is not yet verified or posted. The fields that are not given are empty. */
export function newFinding(given: Pick<Finding, Essentials> & Partial<Finding>): Finding {
  return {
    id: "",
    lines: null,
    code: [],
    impact: "",
    suggestion: "",
    replacement: null,
    rule: null,
    alsoAt: [],
    question: null,
    taskIds: [],
    taskHint: null,
    criticalPath: false,
    verification: pendingVerification(given.severity),
    decision: null,
    fixed: null,
    thread: null,
    ...given,
  };
}

function parseSpot(place: string): Spot[] {
  const [, path = "", line] = /^(.*?)(?::(\d{1,9})(?:\D.*)?)?$/s.exec(cleanText(place, 500)) ?? [];
  return normalizePath(path) ? [{ path: normalizePath(path), line: Number(line) || null }] : [];
}

/** A finding's verification before any verifier was asked. */
export function pendingVerification(severity: Severity): Verification {
  return { outcome: severity === "MINOR" ? "not-needed" : "unverified", reason: "" };
}
