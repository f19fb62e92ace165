const ID = /[A-Z][A-Z0-9]{0,15}(?:[-_.][A-Z0-9]{1,15}){0,3}[-_.]\d{1,6}[a-z]?|[A-Z]{1,10}\d{3,6}/.source;
const MARK = "[*_`]{0,3}";
/** `GO-002: text`, `**GO-002** text` and `[GO-002] text`. A bare id needs punctuation, as a sentence may start so. */
const LEADING_ID = new RegExp(
  `^(${MARK})(?:\\[(${ID})\\]${MARK}:?|(${ID})(?:${MARK}(?: ?[:：]|[.)](?=[\\s*_\`])| [-–—](?= ))|(?=[*_\`])))(${MARK})\\s*`,
);
const ONLY_ID = new RegExp(`^${MARK}(${ID})${MARK}$`);
const STANDARD = /^(UTF|SHA|AES|RSA|BASE)[-_]?\d/;

/** Splits a team's own id from the start of a rule. */
export function splitId(written: string): { id?: string; text: string } {
  const [start = "", opening = "", bracketed, bare] = LEADING_ID.exec(written) ?? [];
  const id = bracketed ?? bare;
  // `MAX_RETRIES_3` in backticks is code, and not an id.
  const isCode = opening === "`" && !/[:：\]]| [-–—]/.test(start);
  if (!id || isCode || STANDARD.test(id) || start.length === written.length) return { text: written };
  // In `**GO-002: Title** text` the emphasis closes later, so it must open again.
  const staysOpen = opening && !start.slice(opening.length).replace(id, "").includes(opening);
  return { id, text: (staysOpen ? opening : "") + written.slice(start.length) };
}

/** The id, if that is all that a table's cell or a heading holds. */
export function onlyId(written: string): string | undefined {
  const id = ONLY_ID.exec(written)?.[1];
  return id && !STANDARD.test(id) ? id : undefined;
}
