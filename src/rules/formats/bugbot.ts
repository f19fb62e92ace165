import { parseRuleFile } from "../parse/rule-file.ts";
import { type RuleFormat, withoutImports } from "./format.ts";

export const bugbot: RuleFormat = {
  origin: "review",
  names: [],
  nestedNames: [".cursor/BUGBOT.md"],
  parse: (text, report) => withoutImports(parseRuleFile(text, report), report),
};
