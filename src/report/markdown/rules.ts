import type { RuleOutcome, RuleResult } from "../../domain/result.ts";
import { line } from "../safe-text/text.ts";
import { bullets, dotted, folded, type SectionInput, some } from "./layout.ts";
import { ruleLink } from "./links.ts";

/** What needs attention comes first, so that it is the last to be cut. */
const LABELS: Record<RuleOutcome, string> = {
  failed: "failed",
  "not-checked": "not checked",
  unclear: "unclear",
  passed: "passed",
  "not-applicable": "not applicable",
};
const OUTCOMES = Object.keys(LABELS) as RuleOutcome[];
const MAX_RULE_TEXT = 200;

/** Such as "1 failed, 12 passed". Empty without rules. */
export function ruleCounts(rules: RuleResult[] = []): string {
  return OUTCOMES.flatMap((outcome) => {
    const amount = rules.filter(({ result }) => result === outcome).length;
    return amount > 0 ? `${amount} ${LABELS[outcome]}` : [];
  }).join(", ");
}

/** One line of counts, which unfolds to each rule's result. */
export function ruleResults({ result, page, limits }: SectionInput): string {
  const rules = (result.rules ?? []).toSorted((a, b) => OUTCOMES.indexOf(a.result) - OUTCOMES.indexOf(b.result));
  const items = some(rules, limits.items, (rule) =>
    dotted(
      `**${LABELS[rule.result]}**`,
      rule.blocking && "blocking",
      ruleLink(rule, result, page),
      line(rule.text, Math.min(limits.text, MAX_RULE_TEXT)),
    ),
  );
  return folded(`Rules: ${ruleCounts(rules)}`, bullets(items));
}
