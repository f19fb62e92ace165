import { type Finding, type Spot, spotName } from "../../domain/finding.ts";
import type { Review } from "../../domain/result.ts";
import type { Rule } from "../../domain/rule.ts";
import type { HostTraits } from "../../ports/platform.ts";
import { code, plain } from "../safe-text/text.ts";

/** Where the text will be read. Null: locally, with no links. `inJob`: a CI job posts it. */
export type Page = { traits: HostTraits; repositoryUrl: string; inJob?: boolean } | null;

export const READ_ON_NEXT_RUN = "Replies and commands are read when the review job next runs.";

export type Commits = Pick<Review, "revision" | "targetCommit" | "deleted">;

const MAX_PATH_LENGTH = 300;
const MAX_URL_LENGTH = 2000;

export function shortCommit(commit: string): string {
  return code(plain(commit).slice(0, 8));
}

/** A link to the head, or to the base for a deleted file. */
export function spotLink(spot: Spot, { revision, deleted }: Commits, page: Page, name = spotName(spot)): string {
  return linkAt(spot, deleted?.includes(spot.path) ? revision.base : revision.head, page, name);
}

function linkAt(spot: Spot, commit: string, page: Page, name = spotName(spot)): string {
  const label = code(name, MAX_PATH_LENGTH);
  if (!page || !isLinkable(spot.path) || !/^\w+$/.test(commit)) return label;
  return link(label, page.traits.fileUrl(page.repositoryUrl, commit, spot.path, spot.line));
}

/** Empty for a finding about the change as a whole. */
export function findingLink({ path, lines }: Finding, commits: Commits, page: Page): string {
  if (path === null) return "";
  const spot = { path, line: lines?.start ?? null };
  const name = lines && lines.end > lines.start ? `${spotName(spot)}-${lines.end}` : spotName(spot);
  if (lines?.side === "old") return `${linkAt(spot, commits.revision.base, page, name)} (removed code)`;
  return spotLink(spot, commits, page, name);
}

type CitedRule = Pick<Rule, "id" | "source" | "line" | "inRepository" | "url">;

export function ruleLink(rule: CitedRule, { targetCommit }: Commits, page: Page): string {
  const id = code(rule.id, MAX_PATH_LENGTH);
  const spot = { path: rule.source, line: rule.line };
  if (rule.inRepository) return `${id} in ${linkAt(spot, targetCommit, page)}`;
  if (!rule.url) return id;
  const label = code(spotName(spot), MAX_PATH_LENGTH);
  return `${id} in ${(isLinkable(rule.source) && hostLink(label, rule.url, page)) || label}`;
}

/** Empty unless the finding has a thread on the page's own host. */
export function threadLink({ thread }: Finding, page: Page): string {
  return thread === null ? "" : hostLink("thread", thread, page);
}

function hostLink(label: string, url: string, page: Page): string {
  if (!page || !URL.canParse(url) || !URL.canParse(page.repositoryUrl)) return "";
  if (url !== plain(url) || new URL(url).origin !== new URL(page.repositoryUrl).origin) return "";
  return link(label, new URL(url).href);
}

export function link(label: string, url: string): string {
  if (url.length > MAX_URL_LENGTH) return label;
  const encode = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return `[${label}](${url.replace(/[ ()<>\\`"]/g, encode)})`;
}

/** At the start of a line, `[label]:` is read as a link definition even when the bracket is inside code. */
function isLinkable(path: string): boolean {
  return path === plain(path) && !/\]:|\]$|[\n\t]|(?:^|[/\\])\.\.(?:[/\\]|$)/.test(path);
}
