import { needsFix } from "../../../domain/lifecycle.ts";
import type { Result } from "../../../domain/result.ts";
import { renderVerdictNote } from "../../../report/markdown/verdict-note.ts";
import { shortId } from "../../../text/hash.ts";
import { type MergeRequestView, reportUrl } from "../../state/record.ts";
import type { Write } from "./writes.ts";

/**
 * A short new comment with the verdict, because hosts send no mail when the report is edited. An automatic review
 * that ends as the one before it did gets none. `requestId` names a review that somebody asked for.
 */
export function planVerdictNote(view: MergeRequestView, result: Result, requestId: string | null): Write[] {
  const { gate, verdict, complete, findings, size } = result;
  const toFix = findings.filter(needsFix).map(({ id }) => id);
  const outcome = shortId(JSON.stringify([gate, verdict, complete, toFix.sort()]));
  const last = view.record.verdictNote;
  if ((size.files === 0 && complete) || (requestId === null && last?.key.startsWith(outcome))) return [];
  // Two jobs that end together compute the same key, so one of their comments is removed.
  const marker = { kind: "verdict" as const, key: `${outcome}-${shortId(requestId ?? last?.key ?? "")}` };
  return [{ kind: "verdict-note", draft: { marker, text: renderVerdictNote(result, reportUrl(view)) } }];
}
