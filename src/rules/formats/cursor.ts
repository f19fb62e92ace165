import { parseRuleFile } from "../parse/rule-file.ts";
import { type RuleFormat, scopedByDescription } from "./format.ts";

export const cursor: RuleFormat = {
  origin: "agent",
  names: [],
  nestedNames: [".cursor/rules/*.mdc", ".cursor/rules/*.md"],
  parse(text, report) {
    const file = parseRuleFile(text, report);
    // Here `@name.ts` points at sample code, which is no rule.
    const imports = file.imports.filter(({ path }) => /\.md$/i.test(path));
    return scopedByDescription({ ...file, imports }, "globs");
  },
};
