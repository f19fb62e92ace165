import { parseRuleFile } from "../parse/rule-file.ts";
import type { RuleFormat } from "./format.ts";

export const mergejury: RuleFormat = {
  origin: "review",
  names: ["REVIEW.md", "context/conventions.md", ".mergejury/rules/*.md"],
  parse: parseRuleFile,
};
