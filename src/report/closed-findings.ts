import { type Finding, isOpen } from "../review/finding.ts";
import { SEVERITY_TAGS, title } from "./finding-text.ts";
import { bullets, count, dotted, folded, partlyFolded, type Sheet, section, some } from "./layout.ts";
import { findingLink, shortCommit, threadLink } from "./links.ts";
import { code, line } from "./text.ts";

const UNFOLDED = 10;

export function fixedFindings(sheet: Sheet): string {
  const { result, limits } = sheet;
  const fixed = result.findings.filter((finding) => finding.fixed?.head === result.revision.head);
  const items = some(fixed, limits.items, (finding) => item(finding, sheet));
  return section("Fixed since the last review", partlyFolded(items, UNFOLDED));
}

/** What a verifier refuted or a person decided, with the reasons. */
export function dismissedFindings(sheet: Sheet): string {
  const { result, limits } = sheet;
  const closed = result.findings.filter((finding) => !isOpen(finding) && !finding.fixed);
  const items = some(closed, limits.items, (finding) => dotted(item(finding, sheet), closure(finding, limits.text)));
  const label = closed.some(({ decision }) => decision && decision.kind !== "dismissed")
    ? "Dismissed, deferred or resolved"
    : "Dismissed";
  return folded(`${label}: ${count(closed.length, "finding")}`, bullets(items));
}

export function fixedEarlier(sheet: Sheet): string {
  const { result, limits } = sheet;
  const fixed = result.findings.filter(({ fixed }) => fixed && fixed.head !== result.revision.head);
  return bullets(
    some(fixed, limits.items, (finding) => dotted(item(finding, sheet), shortCommit(finding.fixed?.head ?? ""))),
  );
}

function item(finding: Finding, { result, page, limits }: Sheet): string {
  // The lines of fixed code are gone, so a link to them would mislead.
  const place = finding.fixed ? finding.path && code(finding.path, limits.text) : findingLink(finding, result, page);
  return dotted(`${SEVERITY_TAGS[finding.severity]}: ${title(finding, limits)}`, place, threadLink(finding, page));
}

function closure({ decision, verification }: Finding, maxLength: number): string {
  const byPerson = decision !== null && verification.outcome !== "refuted";
  const who = decision?.by ? ` by ${code(decision.by.name, 100)}` : "";
  const what = byPerson ? `${decision.kind}${who}` : "dismissed by the verifier";
  const reason = line(byPerson ? decision.reason : verification.reason, maxLength);
  return reason ? `${what}: ${reason}` : what;
}
