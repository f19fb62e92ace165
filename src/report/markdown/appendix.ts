import { needsFix } from "../../domain/lifecycle.ts";
import type { Result } from "../../domain/result.ts";
import { count } from "../../text/strings.ts";
import { code, line, prose } from "../safe-text/text.ts";
import { fixedEarlier } from "./findings.ts";
import { warningList } from "./header.ts";
import { blocks, bullets, dotted, folded, labelled, type SectionInput, section, some, titled } from "./layout.ts";
import { type Page, READ_ON_NEXT_RUN, spotLink } from "./links.ts";

const MAX_STRENGTHS = 3;

export function projectSummary({ result: { projectSummary: summary }, limits }: SectionInput): string {
  if (!summary) return "";
  const list = (label: string, items: string[]) =>
    titled(label, bullets(some(items, limits.items, (item) => line(item, limits.text))));
  return section(
    "Project summary",
    blocks(
      list("Top issues", summary.topIssues),
      list("Module hotspots", summary.hotspots),
      list("Cross-cutting concerns", summary.crossCutting),
      list("Quick wins", summary.quickWins),
    ),
  );
}

/** Strengths, mentoring and next steps, in one fold. */
export function advice({ result, page, limits }: SectionInput): string {
  const strengths = result.strengths
    .slice(0, MAX_STRENGTHS)
    .map((strength) => dotted(line(strength.text, limits.text), spotLink(strength, result, page)));
  const parts = Object.entries({
    Strengths: bullets(strengths),
    Mentoring: prose(result.mentoring ?? "", limits.text),
    "Next steps": bullets(nextSteps(result, page)),
  }).filter(([, body]) => body !== "");
  return folded(dotted(...parts.map(([label]) => label)), blocks(...parts.map(([label, body]) => titled(label, body))));
}

export function statistics(input: SectionInput): string {
  const { result, limits } = input;
  const { filtered, merged, threshold, milliseconds, usage } = result.statistics;
  const reported = result.reviewers.filter(({ state }) => state === "reported");
  const withFindings = reported.filter((run) => run.reported > 0);
  const silent = reported.filter((run) => run.reported === 0);
  const skipped = result.reviewers.filter(({ state }) => state === "skipped");
  const skippedNames = some(skipped, limits.items, ({ id, reason }) =>
    reason ? `${code(id, 60)} (${line(reason, limits.text)})` : code(id, 60),
  );
  const inputTokens = usage.inputTokens + usage.cacheWriteTokens + usage.cacheReadTokens;
  const warnings = result.warnings.filter(({ configuration }) => !configuration).length;
  const [time, cost] = [`${Math.round(milliseconds / 1000)} s`, `${usage.usd.toFixed(2)} USD`];
  const list = bullets([
    ...some(withFindings, limits.items, (run) => `${code(run.id, 60)}: ${run.reported} reported, ${run.kept} kept`),
    labelled("0 reported", some(silent, limits.items, ({ id }) => code(id, 60)).join(", ")),
    labelled("Findings", `${filtered} filtered, ${merged} merged, threshold ${threshold}`),
    labelled(
      "Rule sources",
      some(checkedSources(input.result), limits.items, (source) => code(source, limits.text)).join(", "),
    ),
    labelled("Skipped specialists", skippedNames.join(", ")),
    labelled(
      "Tokens",
      `${withThousands(inputTokens)} in (${withThousands(usage.cacheReadTokens)} from cache), ${withThousands(usage.outputTokens)} out`,
    ),
    labelled("Time and cost", `${time}, ${count(usage.calls, "model call")}, ${cost}`),
  ]);
  return folded(
    dotted("Statistics", time, cost, warnings > 0 && count(warnings, "warning")),
    blocks(list, titled("Warnings", warningList(input, false)), titled("Fixed earlier", fixedEarlier(input))),
  );
}

/** Leaves out a source none of whose rules was checked. */
function checkedSources({ statistics, rules = [] }: Result): string[] {
  const checked = new Set(rules.flatMap(({ source, result }) => (result === "not-checked" ? [] : source)));
  const withResults = new Set(rules.map(({ source }) => source));
  return statistics.ruleSources.filter((source) => checked.has(source) || !withResults.has(source));
}

function nextSteps({ findings, checks, complete, route }: Result, page: Page): (string | false)[] {
  const toFix = findings.some(needsFix) || checks.some(({ level }) => level === "block");
  const canCommand = page !== null && route.depth !== "SCAN";
  return [
    toFix && "Fix what the list at the end names, or give that list to a coding agent.",
    findings.some(needsFix) &&
      canCommand &&
      "If a finding is wrong, say why in its thread, or reply `/review dismiss REASON`.",
    checks.some(({ level }) => level === "flag") && "Have a person look at each flag.",
    !complete && "Remove what kept this review from completing, then review again.",
    canCommand && page.inJob === true && (toFix || !complete) && READ_ON_NEXT_RUN,
  ];
}

/** Adds thousands separators, because a host may link seven digits in a row as a commit. */
function withThousands(amount: number): string {
  return amount.toLocaleString("en-US");
}
