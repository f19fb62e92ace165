/** `@path`, but not the middle of a mail address or a URL. A space in it is escaped, or the path is quoted. */
const MENTION = /(?<![A-Za-z0-9.@/\\+-])@(?:"([^"\n]{1,300})"|((?:\\ |\[\w{1,40}\]|[\p{L}\p{N}_.~/\\+-]){1,300}))/gu;
/** The rest of `@docs/money rules.md`. */
const MORE_WORDS = /^(?: [\p{L}\p{N}_./&-]{1,60}){0,3}? [\p{L}\p{N}_./&-]{1,60}\.md\b/iu;

/** The paths that a text may import. */
export function importsOf(prose: string): string[] {
  const text = prose.replace(/`[^`]*`/g, " ");
  return [...text.matchAll(MENTION)].flatMap((match) => {
    const [mention, inQuotes, bare = ""] = match;
    const path = inQuotes ?? bare.replaceAll("\\ ", " ").replace(/[._]+$/, "");
    const after = text.slice(match.index + mention.length, match.index + mention.length + 300);
    const more = inQuotes || /\.\w+$|\.$/.test(bare) ? undefined : MORE_WORDS.exec(after)?.[0];
    return [path, ...(more ? [path + more] : [])].filter(Boolean);
  });
}

export function hasWordsBesideImports(prose: string): boolean {
  const isOneImport = /^\W*@/.test(prose) && importsOf(prose).some((path) => prose.trim() === `@${path}`);
  return !isOneImport && /[\p{L}\p{N}]/u.test(prose.replace(MENTION, ""));
}
