import { CATEGORIES, type Finding, mostSeriousFirst, SEVERITIES } from "../../domain/finding.ts";
import { contestOf, isDisputed, isOpen, statusOf } from "../../domain/lifecycle.ts";
import { count } from "../../text/strings.ts";
import { code, line, prose } from "../safe-text/text.ts";
import {
  awaitsMemberText,
  hasOwnLabels,
  headline,
  impactAndFix,
  provenance,
  references,
  replacementAsCode,
  SEVERITY_TAGS,
  title,
} from "./finding-text.ts";
import { blocks, bullets, dotted, folded, labelled, partlyFolded, type SectionInput, section, some } from "./layout.ts";
import { findingLink, shortCommit, threadLink } from "./links.ts";

const UNFOLDED = 10;

/** The open, undisputed findings: the most serious unfolded, the rest and the minor ones folded. */
export function openFindings(input: SectionInput): string {
  const open = input.result.findings
    .filter((finding) => isOpen(finding) && !isDisputed(finding))
    .sort(mostSeriousFirst);
  const shown = open.slice(0, input.limits.findings);
  const serious = shown.filter(({ severity }) => severity !== "MINOR");
  const minor = shown.filter(({ severity }) => severity === "MINOR");
  const list = (findings: Finding[]) => withDividers(findings.map((finding) => entry(finding, input)));
  const body = blocks(
    list(serious.slice(0, UNFOLDED)),
    folded(count(serious.length - UNFOLDED, "more finding"), list(serious.slice(UNFOLDED))),
    folded(`${SEVERITY_TAGS.MINOR}: ${count(minor.length, "optional finding")}`, list(minor)),
    open.length > shown.length && `**Left out to fit this comment: ${tally(open.slice(shown.length))}.**`,
  );
  return serious.length > 0 ? section(`Findings: ${tally(open)}`, body) : body;
}

/** Both sides of each finding that the verifier could not settle. */
export function disputedFindings(input: SectionInput): string {
  const { result, page, limits } = input;
  const disputed = result.findings.filter(isDisputed);
  const entries = some(disputed, limits.items, (finding) =>
    blocks(
      headline(finding, limits),
      whereAndWho(finding, input),
      labelled("Reviewer", prose(finding.problem, limits.text)),
      labelled("Verifier", prose(finding.verification.reason, limits.text)),
      labelled("Fix, if it holds", prose(finding.suggestion, limits.text)),
      page && `To decide: fix it, or comment ${code(`/review dismiss ${finding.id} REASON`, 100)}.`,
      awaitingMember(finding),
    ),
  );
  return section("Disputed", partlyFolded(entries, UNFOLDED, withDividers));
}

/** Only a DEEP review looks for questions, so only it says when there are none. */
export function questions({ result, page, limits }: SectionInput): string {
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

function entry(finding: Finding, input: SectionInput): string {
  const { result, page, limits } = input;
  const inFull = threadLink(finding, page) === "";
  const explained = inFull || hasOwnLabels(finding);
  return blocks(
    headline(finding, limits),
    whereAndWho(finding, input),
    awaitingMember(finding) || contest(finding),
    explained && prose(finding.problem, limits.text),
    explained && impactAndFix(finding, limits),
    inFull && replacementAsCode(finding, limits.text),
    references(finding, result, page, limits),
  );
}

function whereAndWho(finding: Finding, { result, page }: SectionInput): string {
  const thread = threadLink(finding, page);
  return dotted(
    findingLink(finding, result, page),
    thread,
    provenance(finding),
    !thread && `id ${code(finding.id, 8)}`,
  );
}

function awaitingMember(finding: Finding): string {
  const { decision, id } = finding;
  if (!decision || statusOf(finding) !== "awaiting-member") return "";
  const who = decision.by ? ` by ${code(decision.by.name, 100)}` : "";
  const why = decision.reason ? ` (${line(decision.reason, 300)})` : "";
  const agree = code(`/review dismiss ${id} REASON`, 100);
  const until = `${awaitsMemberText(finding)} To agree: ${agree}.`;
  return labelled("Awaits another member", `${decision.kind}${who}${why}. ${until}`);
}

function contest(finding: Finding): string {
  const { by, reason = "" } = contestOf(finding) ?? {};
  return by ? labelled("Contested", `by ${code(by.name, 100)}: ${line(reason, 300)}`) : "";
}

function withDividers(entries: string[]): string {
  return entries.join("\n\n---\n\n");
}

function tally(findings: Finding[]): string {
  return SEVERITIES.flatMap((severity) => {
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? `${amount} ${severity.toLowerCase()}` : [];
  }).join(", ");
}

export function fixedFindings(input: SectionInput): string {
  const { result, limits } = input;
  const fixed = result.findings.filter((finding) => finding.fixed?.head === result.revision.head);
  const items = some(fixed, limits.items, (finding) => item(finding, input));
  return section("Fixed since the last review", partlyFolded(items, UNFOLDED));
}

/** What a verifier refuted or a person decided, with the reasons. */
export function dismissedFindings(input: SectionInput): string {
  const { result, limits } = input;
  const closed = result.findings.filter((finding) => !isOpen(finding) && statusOf(finding) !== "fixed");
  const items = some(closed, limits.items, (finding) => dotted(item(finding, input), whyClosed(finding, limits.text)));
  const label = closed.some(({ decision }) => decision && decision.kind !== "dismissed")
    ? "Dismissed, deferred or resolved"
    : "Dismissed";
  return folded(`${label}: ${count(closed.length, "finding")}`, bullets(items));
}

export function fixedEarlier(input: SectionInput): string {
  const { result, limits } = input;
  const fixed = result.findings.filter(({ fixed }) => fixed && fixed.head !== result.revision.head);
  return bullets(
    some(fixed, limits.items, (finding) => dotted(item(finding, input), shortCommit(finding.fixed?.head ?? ""))),
  );
}

function item(finding: Finding, { result, page, limits }: SectionInput): string {
  // The lines of fixed code are gone, so a link to them would mislead.
  const place =
    statusOf(finding) === "fixed"
      ? finding.path && code(finding.path, limits.text)
      : findingLink(finding, result, page);
  return dotted(`${SEVERITY_TAGS[finding.severity]}: ${title(finding, limits)}`, place, threadLink(finding, page));
}

function whyClosed(finding: Finding, maxLength: number): string {
  const { decision, verification } = finding;
  const byPerson = decision !== null && statusOf(finding) !== "refuted";
  const who = decision?.by ? ` by ${code(decision.by.name, 100)}` : "";
  const what = byPerson ? `${decision.kind}${who}` : "dismissed by the verifier";
  const reason = line(byPerson ? decision.reason : verification.reason, maxLength);
  return reason ? `${what}: ${reason}` : what;
}
