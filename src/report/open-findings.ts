import { CATEGORIES, type Finding, isOpen, mostSeriousFirst, SEVERITIES } from "../review/finding.ts";
import {
  hasOwnLabels,
  headline,
  impactAndFix,
  provenance,
  references,
  replacementAsCode,
  SEVERITY_TAGS,
} from "./finding-text.ts";
import { blocks, count, dotted, folded, labelled, partlyFolded, type Sheet, section, some } from "./layout.ts";
import { findingLink, threadLink } from "./links.ts";
import { code, line, prose } from "./text.ts";

const UNFOLDED = 10;

/** The open, undisputed findings: the most serious unfolded, the rest and the minor ones folded. */
export function openFindings(sheet: Sheet): string {
  const open = sheet.result.findings
    .filter((finding) => isOpen(finding) && finding.verification.outcome !== "disputed")
    .sort(mostSeriousFirst);
  const shown = open.slice(0, sheet.limits.findings);
  const serious = shown.filter(({ severity }) => severity !== "MINOR");
  const minor = shown.filter(({ severity }) => severity === "MINOR");
  const list = (findings: Finding[]) => ruled(findings.map((finding) => entry(finding, sheet)));
  const body = blocks(
    list(serious.slice(0, UNFOLDED)),
    folded(count(serious.length - UNFOLDED, "more finding"), list(serious.slice(UNFOLDED))),
    folded(`${SEVERITY_TAGS.MINOR}: ${count(minor.length, "optional finding")}`, list(minor)),
    open.length > shown.length && `**Left out to fit this comment: ${tally(open.slice(shown.length))}.**`,
  );
  return serious.length > 0 ? section(`Findings: ${tally(open)}`, body) : body;
}

/** Both sides of each finding that the verifier could not settle. */
export function disputedFindings(sheet: Sheet): string {
  const { result, page, limits } = sheet;
  const disputed = result.findings.filter((finding) => isOpen(finding) && finding.verification.outcome === "disputed");
  const entries = some(disputed, limits.items, (finding) =>
    blocks(
      headline(finding, limits),
      whereAndWho(finding, sheet),
      labelled("Reviewer", prose(finding.problem, limits.text)),
      labelled("Verifier", prose(finding.verification.reason, limits.text)),
      labelled("Fix, if it holds", prose(finding.suggestion, limits.text)),
      page && `To decide: fix it, or comment ${code(`/review dismiss ${finding.id} REASON`, 100)}.`,
      awaitingMember(finding),
    ),
  );
  return section("Disputed", partlyFolded(entries, UNFOLDED, ruled));
}

/** A QUICK review, which does not look for questions, does not say that it has none. */
export function questions({ result, page, limits }: Sheet): string {
  const asking = result.findings
    .filter((finding) => isOpen(finding) && finding.question?.trim())
    .sort((a, b) => CATEGORIES.indexOf(a.categories[0]) - CATEGORIES.indexOf(b.categories[0]));
  if (asking.length === 0) return result.route.depth === "DEEP" ? "No questions for the author." : "";
  const items = some(asking, limits.items, (finding) =>
    labelled(
      finding.categories[0],
      dotted(line(finding.question ?? "", limits.text), findingLink(finding, result, page)),
    ),
  );
  return section("Questions for the author", partlyFolded(items, UNFOLDED));
}

function entry(finding: Finding, sheet: Sheet): string {
  const { result, page, limits } = sheet;
  const inFull = threadLink(finding, page) === "";
  const explained = inFull || hasOwnLabels(finding);
  return blocks(
    headline(finding, limits),
    whereAndWho(finding, sheet),
    awaitingMember(finding),
    explained && prose(finding.problem, limits.text),
    explained && impactAndFix(finding, limits),
    inFull && replacementAsCode(finding, limits.text),
    references(finding, result, page, limits),
  );
}

function whereAndWho(finding: Finding, { result, page }: Sheet): string {
  const thread = threadLink(finding, page);
  return dotted(
    findingLink(finding, result, page),
    thread,
    provenance(finding),
    !thread && `id ${code(finding.id, 8)}`,
  );
}

function awaitingMember({ decision, id }: Finding): string {
  if (!decision?.awaitsMember) return "";
  const who = decision.by ? ` by ${code(decision.by.name, 100)}` : "";
  const why = decision.reason ? ` (${line(decision.reason, 300)})` : "";
  const agree = code(`/review dismiss ${id} REASON`, 100);
  const until = `It counts until it is fixed, or a member other than the author agrees with ${agree}.`;
  return labelled("Awaits another member", `${decision.kind}${who}${why}. ${until}`);
}

function ruled(entries: string[]): string {
  return entries.join("\n\n---\n\n");
}

function tally(findings: Finding[]): string {
  return SEVERITIES.flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? `${amount} ${severity.toLowerCase()}` : [];
  }).join(", ");
}
