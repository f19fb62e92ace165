import type { Finding } from "../../domain/finding.ts";
import { statusOf } from "../../domain/lifecycle.ts";
import { isWithin } from "../../domain/paths.ts";
import { cleanText } from "../../domain/redact.ts";
import type { RuleOutcome, RuleResult } from "../../domain/result.ts";
import { type Rule, ruleMatcher } from "../../domain/rule.ts";
import { RULE_SHARE_LENGTH, ruleLength } from "../../rules/room.ts";
import { shortId } from "../../text/hash.ts";
import type { ReviewRequest } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import type { Reply } from "./reply.ts";
import { fill } from "./split.ts";

/** More rules than this in one conversation get too little attention each. */
const RULES_PER_READER = 60;
const MAX_READERS = 6;
const MAX_RULE_TEXT = 2000;

const ANSWERS: Record<Reply["rule_checks"][number]["result"], RuleOutcome> = {
  PASS: "passed",
  FAIL: "failed",
  NOT_APPLICABLE: "not-applicable",
  UNCLEAR: "unclear",
};
/** Of several answers about one rule, the first in this order counts. */
const PRECEDENCE: RuleOutcome[] = ["failed", "not-checked", "unclear", "passed", "not-applicable"];

/** What this review must find out about one company or project rule. */
export interface RuleWork {
  rule: Rule;
  /** The files to check it against now. */
  paths: string[];
  /** An earlier review's answer for the other files that it covers. Null if there are none, or no answer holds. */
  earlier: RuleOutcome | null;
  /** `paths` are all the files that it covers. */
  isWhole: boolean;
  /** The reviewer is shown the code of some file that it covers. */
  isShown: boolean;
  /** It covers, or may cover, a file that should have been reviewed and could not be. */
  hasGap: boolean;
}

/** One conversation's rules, and what it said about them. `reply` is null if it gave none. */
export interface RuleAnswers {
  rules: Rule[];
  reply: Reply | null;
}

/** Whether a company or a project wrote it. Only such a rule gets a result. */
export function isWritten({ origin, tier }: Rule): boolean {
  return origin !== undefined || tier === "project";
}

/** `pending`: the files that are new to the compliance reviewer. A rule with no earlier answer needs all its files. */
export function planRuleChecks(plan: Plan, request: ReviewRequest, pending: ReadonlySet<string>): RuleWork[] {
  const { options, earlier, subject } = request;
  const changed = subject.change.files.map(({ path }) => path);
  const selected = new Set(plan.files.map(({ file }) => file.path));
  const isAsked = (path: string): boolean => isWithin(options.paths, path);
  const pushed = plan.delta?.files.map(({ path }) => path) ?? changed;
  const stored = new Map(earlier?.rules?.map((result) => [`${result.id} ${result.fingerprint}`, result.answer]));
  return plan.rules.rules.filter(isWritten).map((rule) => {
    const covers = ruleMatcher(rule);
    const covered = changed.filter(covers);
    const readable = covered.filter((path) => selected.has(path));
    // A rule that covers only skipped files is still asked about. The reviewer sees their names.
    const all = readable.length > 0 ? readable : covered;
    const answer = stored.get(`${rule.id} ${fingerprintOf(rule)}`) ?? "not-checked";
    const isStale = pushed.some((path) => covers(path) && (!isAsked(path) || options.checksOnly !== null));
    const holds = answer !== "not-checked" && !isStale && readable.length > 0;
    const paths = all.filter((path) => isAsked(path) && (!holds || pending.has(path)));
    const isWhole = paths.length === all.length;
    const hasGap = subject.change.partial || plan.selection.skipped.some(({ path, gap }) => gap && covers(path));
    return { rule, paths, earlier: holds && !isWhole ? answer : null, isWhole, isShown: readable.length > 0, hasGap };
  });
}

/** Consecutive runs of rules, each for one conversation. */
export function splitIntoShares(rules: Rule[]): Rule[][] {
  const most = Math.max(RULES_PER_READER, Math.ceil(rules.length / MAX_READERS));
  return fill(rules, (rule) => Math.max(ruleLength(rule) / RULE_SHARE_LENGTH, 1 / most), 1 + 1e-9);
}

/** The rules that a reply gives no result for, or calls breached without a finding. */
export function unansweredRules(rules: Rule[], reply: Reply): Rule[] {
  return rules.filter((rule) => {
    const answer = answerIn(reply, rule);
    return (
      answer === "not-checked" || (answer === "failed" && !reply.findings.some((one) => cites(one?.rule_id, rule)))
    );
  });
}

/** A first reply, with what the reviewer added when it was asked again. */
export function mergeReplies(first: Reply, second: Reply): Reply {
  const findings = new Map([...first.findings, ...second.findings].map((one) => [JSON.stringify(one), one]));
  const kept = first.rule_checks.filter(({ rule_id }) => !second.rule_checks.some((one) => one.rule_id === rule_id));
  const strengths = [...first.strengths, ...second.strengths];
  return { ...first, findings: [...findings.values()], rule_checks: [...kept, ...second.rule_checks], strengths };
}

/** A result for each company and project rule that covers the change. `decide` then corrects it by the findings. */
export function ruleResults(
  work: RuleWork[],
  leftOut: Rule[],
  asked: RuleAnswers[],
  findings: Finding[],
): RuleResult[] {
  const checked = work.map(({ rule, paths, earlier, isWhole, isShown, hasGap }) => {
    const answers = asked.filter(({ rules }) => rules.includes(rule)).map(({ reply }) => answerIn(reply, rule));
    if (hasGap || (answers.length === 0 && paths.length > 0)) answers.push("not-checked");
    // File names alone prove no pass. A blocking rule keeps its answer, or its review could never be complete.
    if (!isShown && !rule.blocking && answers.includes("passed")) answers.push("not-checked");
    // An earlier breach with a finding counts as passed here: `decide` fails the rule while that finding is open.
    const isTracked = findings.some((finding) => finding.rule?.id === rule.id && statusOf(finding) !== "refuted");
    if (!isWhole) answers.push(earlier === "failed" && isTracked ? "passed" : (earlier ?? "not-checked"));
    return resultOf(rule, PRECEDENCE.find((outcome) => answers.includes(outcome)) ?? "not-checked");
  });
  return [...checked, ...leftOut.map((rule) => resultOf(rule, "not-checked"))];
}

/** Models copy an id with its brackets, or in another letter case. */
export function cites(given: string | null | undefined, { id }: Rule): boolean {
  return given?.replace(/[[\]\s`]/g, "").toLowerCase() === id.toLowerCase();
}

function answerIn(reply: Reply | null, rule: Rule): RuleOutcome {
  if (reply?.findings.some((finding) => finding?.tag === "NEW" && cites(finding.rule_id, rule))) return "failed";
  const answers = reply?.rule_checks.filter(({ rule_id }) => cites(rule_id, rule)).map(({ result }) => ANSWERS[result]);
  return PRECEDENCE.find((outcome) => answers?.includes(outcome)) ?? "not-checked";
}

function resultOf(rule: Rule, answer: RuleOutcome): RuleResult {
  const { id, source, line, inRepository, url, blocking = false } = rule;
  const text = cleanText(rule.text, MAX_RULE_TEXT);
  const fingerprint = fingerprintOf(rule);
  return { id, text, source, line, inRepository, ...(url && { url }), blocking, fingerprint, answer, result: answer };
}

function fingerprintOf({ text, paths, blocking = false }: Rule): string {
  return shortId(JSON.stringify([text, paths, blocking]));
}
