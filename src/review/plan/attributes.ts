import { fileName, folderOf } from "../../domain/paths.ts";
import type { CommitView } from "../../ports/commit-view.ts";
import { globMatcher, globUnder } from "../../text/glob.ts";
import { splitLines } from "../../text/strings.ts";

export type Attribute = "generated" | "vendored";

/** Undefined when no `.gitattributes` says either yes or no. */
export type Attributes = (path: string, attribute: Attribute) => boolean | undefined;

interface AttributeRule {
  attribute: string;
  value: boolean | undefined;
  covers: (path: string) => boolean;
}

const SETTING = /^([-!]?)(?:linguist|gitlab)-(generated|vendored)(?:=(\w+))?$/;

/** Reads the `.gitattributes` files above these paths. As in git, a deeper file and a later line win. */
export async function readAttributes(target: CommitView, paths: readonly string[]): Promise<Attributes> {
  const listing = await target.list();
  const applies = (file: string): boolean => {
    const prefix = file.slice(0, -".gitattributes".length);
    return paths.some((path) => path.startsWith(prefix));
  };
  const listed = listing.paths.filter((path) => fileName(path) === ".gitattributes" && applies(path));
  const texts = await target.texts(new Set(listing.partial ? [".gitattributes", ...listed] : listed));
  const rules = [...texts]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([path, text]) => splitLines(text).flatMap((line) => rulesOf(folderOf(path), line.trim())));
  return (path, attribute) => rules.findLast((rule) => rule.attribute === attribute && rule.covers(path))?.value;
}

function rulesOf(folder: string, line: string): AttributeRule[] {
  const [, quoted, bare, rest = ""] = /^(?:"([^"]+)"|([^\s#!]\S*))\s(.*)$/.exec(line) ?? [];
  const pattern = quoted ?? bare;
  if (!pattern) return [];
  return rest.split(/\s+/).flatMap((word) => {
    const [, sign, attribute, value] = SETTING.exec(word) ?? [];
    if (!attribute) return [];
    // Unlike in .gitignore, a pattern that matches a folder does not match the files in it.
    const covers = globMatcher([globUnder(folder || ".", pattern)], { anchored: true });
    return [{ attribute, value: sign === "!" ? undefined : sign !== "-" && value !== "false", covers }];
  });
}
