import { type ReportProblem, readDocument, type Value } from "../../config/document.ts";
import { knownName, nearestName, quoted } from "../../config/spelling.ts";

export const SCOPE_KEYS = ["paths", "globs", "applyTo"];
const KEYS = [...SCOPE_KEYS, "alwaysApply", "excludeAgent", "blocking"];
const KEY_LINE = /^["']?([\w-]+)["']?[ \t]*:/;

/**
 * Reads the keys that concern rules, each on its own. Editors write front matter that is not YAML, such as a description
 * with a colon, and one such key must not cost the file its scope.
 */
export function readFrontMatter(text: string, report: ReportProblem): Value {
  const indent = /^[ \t]*(?=\S)/m.exec(text)?.[0] ?? "";
  const blocks = text.replace(new RegExp(`^${indent}`, "gm"), "").split(/\n(?=["']?[\w-]+["']?[ \t]*:)/);
  let next = 1;
  const entries = blocks.flatMap((block) => {
    const [line, [start = "", key = ""] = []] = [next, KEY_LINE.exec(block) ?? undefined];
    const written = block.slice(start.length);
    next += block.split("\n").length;
    if (knownName(key, ["description"])) {
      const description = written.trim().replace(/^[|>][+-]?\s|^["']|["']$/g, "");
      return [{ key, line, value: { kind: "text" as const, line, text: description.replace(/\s+/g, " ").trim() } }];
    }
    if (!knownName(key, KEYS)) {
      const meant = key.length > 3 && nearestName(key, KEYS);
      if (meant) report(line, `${quoted(key)} is not a known key, so it is ignored. Did you mean \`${meant}\`?`);
      return [];
    }
    const document = readDocument(`${"\n".repeat(line - 1)}${key}: ${written}`, (at, fault) =>
      report(at, fault.replace("None of it is used.", `The rules are read without \`${key}\`.`)),
    );
    return document.kind === "map" ? document.entries : [];
  });
  return { kind: "map", line: 1, entries };
}
