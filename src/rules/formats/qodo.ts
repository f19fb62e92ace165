import { readDocument } from "../../config/document.ts";
import { requiredEntriesOf, textOf, wholeRule } from "./entries.ts";
import type { RuleFormat } from "./format.ts";

const PARTS = { objective: "", success_criteria: "Passes: ", failure_criteria: "Fails: " };

/** `compliance_label` only labels a merge request, so it does not make a rule blocking. */
export const qodo: RuleFormat = {
  origin: "review",
  names: ["pr_compliance_checklist.yaml", "pr_compliance_checklist.yml"],
  parse(text, report) {
    const rules = requiredEntriesOf(readDocument(text, report), "pr_compliances", report).flatMap((entry) => {
      const parts = Object.entries(PARTS).flatMap(([key, label]) =>
        textOf(entry, key) ? label + textOf(entry, key) : [],
      );
      if (parts.length > 0) return [wholeRule(entry, "title", parts.join("\n"), report)];
      return report(entry.line, "this entry has no `objective` or criteria, so it is ignored. Add them.") ?? [];
    });
    return { rules, paths: [], imports: [] };
  },
};
