import type { Finding } from "../../src/domain/finding.ts";
import { paragraphs } from "../../src/review/prompt/text.ts";
import { oneLine } from "../../src/text/strings.ts";
import type { Label } from "./cases.ts";
import type { Claim } from "./claims.ts";
import { panel, plain } from "./comparison.ts";
import type { Grade } from "./grader.ts";
import type { Judged } from "./run-case.ts";
import { matchesOf, pairUp, threads } from "./score.ts";

/** The misses and the noise of one case, for whoever improves the prompts. */
export function caseDetails(one: Judged): string {
  const posted = threads(one);
  const pairs = pairUp(posted, (finding) => matchesOf(one, finding));
  const hits = [...pairs.values()];
  const { findings, statistics } = one.result;
  const line = (finding: Finding): string =>
    findingLine(finding, matchesOf(one, finding)) + gradeText(panel(one)[posted.indexOf(finding)]?.grade);
  const comments = plain(one).map(({ path, line, text, sources, matches, grade }) => {
    const facts = [...sources, ...matches.map((label) => `matches label ${label}`)].join(", ");
    return `${path}:${line} (${facts}) ${text}${gradeText(grade)}`;
  });
  const missed = one.labels.flatMap((label, index) =>
    pairs.has(index) ? [] : [`label ${index}, ${labelLine(label)}`],
  );
  return paragraphs(
    `# ${one.id}`,
    `Findings dropped before merging: ${statistics.filtered}. Merged: ${statistics.merged}.`,
    section("Labels without a thread", missed),
    section("Threads without a label", posted.filter((finding) => !hits.includes(finding)).map(line)),
    section("Threads with a label", hits.map(line)),
    section("Findings without a thread", findings.filter((finding) => !posted.includes(finding)).map(line)),
    section("Comments of the plain pass", comments),
  );
}

export function claimDetails(claims: Claim[]): string {
  const lines = (wanted: (claim: Claim) => boolean): string[] =>
    claims.filter(wanted).map(({ label, outcome, reason }) => `${labelLine(label)} [${outcome}: ${reason}]`);
  return paragraphs(
    section(
      "Accepted comments that the verifier did not confirm",
      lines(({ accepted, outcome }) => accepted && outcome !== "confirmed"),
    ),
    section(
      "Rejected comments that the verifier confirmed",
      lines(({ accepted, outcome }) => !accepted && outcome === "confirmed"),
    ),
  );
}

function findingLine(finding: Finding, labels: number[]): string {
  const { path, lines, severity, confidence, sources, title, problem, verification } = finding;
  const facts = [severity, confidence, ...sources, ...labels.map((label) => `matches label ${label}`)].join(", ");
  return `${path}:${lines?.start ?? "-"} (${facts}) ${title}: ${problem} [${verification.outcome}: ${verification.reason}]`;
}

function gradeText(grade: Grade | undefined): string {
  return grade ? ` [issue ${grade.issue}, ${grade.verdict}: ${grade.reason}]` : "";
}

function labelLine({ path, start_line, text }: Label): string {
  return `${path}:${start_line} ${text.trim()}`;
}

function section(title: string, lines: string[]): string {
  return lines.length > 0 ? [`## ${title}`, ...lines.map((line) => `- ${oneLine(line)}`)].join("\n") : "";
}
