import type { Result } from "../../domain/result.ts";
import { truncate } from "../../text/strings.ts";
import { type FixEntry, fixList } from "../formats/fix-entries.ts";
import { quote } from "../safe-text/exit.ts";
import { code } from "../safe-text/text.ts";
import { blocks } from "./layout.ts";

const HEADING = "## FIX_LIST";
const PLAIN_WORD = /^(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][a-z-]*$/;
const MAX_CUT_TEXT = 2000;
const MAX_CUT_FILES = 20;

export function renderFixList(result: Result): string {
  return fixListSection(result, fixList(result).map(renderEntry), null);
}

/** As many of the most serious entries as fit in `room`, by the measure of `sizeOf`, and a line that says so. */
export function renderCutFixList(result: Result, room: number, sizeOf: (text: string) => number): string {
  const entries = fixList(result);
  const note = (shown: number) =>
    `Cut to fit this comment: ${entries.length - shown} of ${entries.length} entries are left out, and very long ones ` +
    "are shortened. The rest appear as these are fixed; `mergejury review URL --json` gives a whole list.";
  const kept: string[] = [];
  let left = room - sizeOf(fixListSection(result, [], note(0)));
  for (const entry of entries) {
    const yaml = renderEntry(shortened(entry));
    left -= sizeOf(yaml) + 1;
    if (left < 0) break;
    kept.push(yaml);
  }
  return fixListSection(result, kept, entries.length > 0 ? note(kept.length) : null);
}

/** The FIX_LIST section of a posted report: the last such heading outside code, through the fence that follows it. */
export function extractFixList(reportBody: string): string | null {
  const rows = reportBody.split(/\r?\n/);
  let section: string | null = null;
  let heading: number | null = null;
  let fence: string | null = null;
  for (const [at, row] of rows.entries()) {
    const run = /^(?:`{3,}(?=[^`]*$)|~{3,})/.exec(row)?.[0];
    if (fence === null) {
      if (row.trimEnd() === HEADING) heading = at;
      fence = run ?? null;
    } else if (run?.startsWith(fence) && row.trimEnd() === run) {
      if (heading !== null) section = rows.slice(heading, at + 1).join("\n");
      [heading, fence] = [null, null];
    }
  }
  return section;
}

function fixListSection(result: Result, entries: string[], note: string | null): string {
  return blocks(
    HEADING,
    `Head: ${code(result.revision.head, 64)} · Complete: ${result.complete}`,
    note,
    `\`\`\`yaml\n${entries.join("\n") || "[]"}\n\`\`\``,
  );
}

function renderEntry(entry: FixEntry): string {
  const fields = [
    `fix_id: ${entry.fix_id}`,
    `finding_id: ${quote(entry.finding_id)}`,
    `severity: ${entry.severity}`,
    `source_agent: ${PLAIN_WORD.test(entry.source_agent) ? entry.source_agent : quote(entry.source_agent)}`,
    `files: [${entry.files.map(quote).join(", ")}]`,
    `description: ${quote(entry.description)}`,
    `suggestion: ${quote(entry.suggestion)}`,
    `verified: ${entry.verified}`,
    ...(entry.thread === undefined ? [] : [`thread: ${quote(entry.thread)}`]),
    ...(entry.contested === undefined ? [] : [`contested: ${quote(entry.contested)}`]),
    ...(entry.contested_by === undefined ? [] : [`contested_by: ${quote(entry.contested_by)}`]),
    `task_ids: [${entry.task_ids.join(", ")}]`,
    ...(entry.task_hint === undefined ? [] : [`task_hint: ${quote(entry.task_hint)}`]),
  ];
  return `- ${fields.join("\n  ")}`;
}

/** So that one huge entry does not push out all the others. */
function shortened(entry: FixEntry): FixEntry {
  return {
    ...entry,
    files: entry.files.slice(0, MAX_CUT_FILES),
    description: truncate(entry.description, MAX_CUT_TEXT),
    suggestion: truncate(entry.suggestion, MAX_CUT_TEXT),
    task_hint: entry.task_hint && truncate(entry.task_hint, MAX_CUT_TEXT),
  };
}
