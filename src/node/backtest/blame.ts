/** A commit's id: alone, after `group/project@`, or at the end of its web address. */
const ID = String.raw`["'\x60[<]?(?:https?://\S+/commits?/|[\w./-]{1,200}@)?([0-9a-f]{7,40})(?![\w-])["'\x60\]>]?`;
/** As in `1a2b3c4 ("Add the tax")`. An id in it is not blamed. */
const SUBJECT = String.raw` \((?:[^()]|\([^()]*\)){0,200}\)`;
const COMMITS = `(?<commits>${ID}(?:(?:${SUBJECT})?(?:,? (?:and|&) |, ?| )(?:commit )?${ID}){0,20})`;
const LEAD_IN = String.raw`[\s:("'\x60[<]*(?:the )?(?:(?:PR |MR )?[#!]\d+ \()?(?:(?:commit|change)s? )?`;

const PHRASES = [
  // "Fixed in" and "the fix from" name a cure, not a cause.
  String.raw`(?<!\b(?:the|same) )fix(?:es|ed)?(?: for)?`,
  "fix(?:es|ed)?(?: an?| the)? (?:bug|regression|oversight|mistake)(?: in| from| for)?",
  "oversight in|(?:regressed|broken)-by",
  "regress(?:ion|ions|ed)(?: [a-z]+){0,2}? ?(?:in|by|from|since|with|of|after)?",
  "(?:broke|broken|breakage|fallout)(?: [a-z]+){0,2}? (?:in|by|from|since|with)",
  "(?:bug|crash|leak|error|issue|problem|mistake|typo)(?: [a-z]+){0,3}? (?:introduced|caused|added) (?:in|by|with)",
  "(?<=^|[.:] )(?:(?:this|it) was )?(?:introduced|caused)[ -](?:in|by)",
];
const BLAMES = [
  ...PHRASES.map((phrase) => String.raw`\b(?:${phrase})${LEAD_IN}${COMMITS}`),
  String.raw`\b${COMMITS}(?:${SUBJECT})?,? (?:which )?(?:accidentally |inadvertently )?(?:broke|regressed|(?:introduced|caused) (?:a|an|the) (?:bug|regression))\b`,
].map((pattern) => new RegExp(pattern, "gi"));

const REVERTS = new RegExp(String.raw`\bthis reverts commits? ${COMMITS}`, "gi");
const LISTED = new RegExp(`${SUBJECT}|${ID}`, "gi");
const HARM = /(?<!\b(?:not an?|no) )\b(?:regress|broke|breaks|crash|bug\b)/i;

/** The commit ids, as written, that a commit's message blames for a bug. A revert must say that harm was done. */
export function blamedIn(message: string): string[] {
  const [subject = "", ...body] = message.trim().split("\n");
  const isRevert = /^(?:revert|reapply)\b/i.test(subject);
  // A revert's subject is that of the commit that it undoes.
  const paragraphs = (isRevert ? body.join("\n") : message).split(/\n\s*\n/).map((text) => text.replace(/\s+/g, " "));
  const patterns = paragraphs.some((text) => HARM.test(text)) ? [...BLAMES, REVERTS] : BLAMES;
  const lists = paragraphs.flatMap((text) => patterns.flatMap((pattern) => [...text.matchAll(pattern)]));
  const ids = lists.flatMap(({ groups }) => [...(groups?.commits ?? "").matchAll(LISTED)]);
  return [...new Set(ids.flatMap(([, id]) => id?.toLowerCase() ?? []))];
}
