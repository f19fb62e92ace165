import { field, itemsOf } from "../../config/values.ts";
import { parseRuleFile } from "../parse/rule-file.ts";
import { fromRoot, type RuleFormat, scopedByDescription, withoutImports } from "./format.ts";

export const copilot: RuleFormat = {
  origin: "agent",
  names: [".github/copilot-instructions.md", ".github/instructions/*.instructions.md"],
  parse(text, report) {
    const file = parseRuleFile(text, report);
    const excluded = field(file.frontMatter, "excludeAgent");
    if (excluded && itemsOf(excluded).some((agent) => agent.kind === "text" && /^code-review$/i.test(agent.text))) {
      return { rules: [], paths: [], imports: [] };
    }
    // A file that only keeps another agent out is still meant for reviews.
    const scoped = excluded ? file : scopedByDescription(file, "applyTo");
    return withoutImports({ ...scoped, paths: file.paths.map(fromRoot), anchored: true }, report);
  },
};
