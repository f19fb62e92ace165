import { readDocument } from "../../config/document.ts";
import { instructionRules, requiredEntriesOf } from "./entries.ts";
import type { RuleFormat } from "./format.ts";

export const duo: RuleFormat = {
  origin: "review",
  names: [".gitlab/duo/mr-review-instructions.yaml", ".gitlab/duo/mr-review-instructions.yml"],
  parse(text, report) {
    const entries = requiredEntriesOf(readDocument(text, report), "instructions", report);
    const rules = entries.flatMap((entry) => instructionRules(entry, "fileFilters", report));
    return { rules, paths: [], anchored: true, imports: [] };
  },
};
