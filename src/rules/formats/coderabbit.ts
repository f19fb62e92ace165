import * as z from "zod";
import { type ReportProblem, readDocument, type Value } from "../../config/document.ts";
import { field, readValue, switchOf } from "../../config/values.ts";
import type { WrittenRule } from "../parse/rule-file.ts";
import { entriesOf, instructionRules, textOf, wholeRule } from "./entries.ts";
import type { RuleFormat } from "./format.ts";

const MODE = z.enum(["off", "warning", "error"]);

export const coderabbit: RuleFormat = {
  origin: "review",
  names: [".coderabbit.yaml", ".coderabbit.yml"],
  parse(text, report) {
    const document = readDocument(text, report);
    const reviews = field(document, "reviews");
    const misplaced = field(document, "path_instructions", "pre_merge_checks");
    if (misplaced) report(misplaced.line, "these rules are not under `reviews`, so they are ignored. Move them there.");
    const checks = entriesOf(reviews && field(reviews, "pre_merge_checks"), "custom_checks", report);
    const rules = [
      ...entriesOf(reviews, "path_instructions", report).flatMap((entry) => instructionRules(entry, "path", report)),
      ...checks.flatMap((entry) => checkRule(entry, report)),
    ];
    return { rules, paths: [], anchored: true, imports: [] };
  },
};

function checkRule(entry: Value, report: ReportProblem): WrittenRule[] {
  const [written, instructions] = [field(entry, "mode"), textOf(entry, "instructions")];
  const mode = written && (switchOf(written) === false ? "off" : readValue(MODE, written, "mode", report));
  if (mode === "off") return [];
  if (!instructions) return report(entry.line, "this check has no `instructions`, so it is ignored. Add them.") ?? [];
  const rule = wholeRule(entry, "name", instructions, report);
  return [{ ...rule, blocking: mode === "error" || rule.blocking }];
}
