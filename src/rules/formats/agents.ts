import { parseRuleFile } from "../parse/rule-file.ts";
import type { RuleFormat } from "./format.ts";

/** Instructions for coding agents, in plain Markdown. */
export const agents: RuleFormat = {
  origin: "agent",
  names: [".claude/CLAUDE.md"],
  nestedNames: ["CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".claude/rules/*.md"],
  parse: parseRuleFile,
};
