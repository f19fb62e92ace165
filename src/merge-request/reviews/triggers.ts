import type { Settings } from "../../config/settings.ts";
import type { Description, Trigger } from "../../ports/platform.ts";
import { globMatcher } from "../../text/glob.ts";
import type { StatusUpdate } from "../publish/plan/status.ts";

const BOT_NAME =
  /^(?:self-hosted-)?(?:renovate|dependabot|depfu|snyk|mend)(?:[-_ ]?bot|\[bot\]|-gitlab|-preview)?(?:@.*)?$/i;
const BOT_ACCOUNT = /^(?:project|group)_\d+_bot|^service_account_|\bbuild service\b/i;
const BOT_BRANCH = /^(?:renovate|dependabot)[/-]/;

/** What was last seen of a merge request. */
export interface LastSeen {
  head: string;
  target: string;
  draft: boolean;
  open: boolean;
}

export function lastSeenOf({ revision, targetBranch, draft, open }: Description): LastSeen {
  return { head: revision?.head ?? "", target: targetBranch, draft, open };
}

/** What has happened since, for events that do not say. */
export function triggersSince(before: LastSeen, now: LastSeen): Trigger[] {
  const happened: [Trigger, boolean][] = [
    ["reopened", !before.open],
    ["ready", before.draft && !now.draft],
    ["retargeted", before.target !== now.target],
    ["pushed", before.head !== now.head],
  ];
  return happened.flatMap(([trigger, hasHappened]) => (hasHappened ? [trigger] : []));
}

export interface TriggerInput {
  description: Description;
  triggers: Trigger[];
  paused: boolean;
  authorMayCommand: boolean;
}

/** Why there is to be no automatic review, as the status that says so. Null when there is to be one. */
export function reasonNotToReview({ auto }: Settings, input: TriggerInput): StatusUpdate | null {
  const { description, triggers, paused, authorMayCommand } = input;
  const { author, labels, targetBranch, draft } = description;
  const excluded = (description: string): StatusUpdate => ({ state: "not-applicable", description });
  const waiting = (description: string): StatusUpdate => ({ state: "error", description });
  if (!passesFilter(auto.branches, [targetBranch])) return excluded("Settings exclude this target branch");
  if (!passesFilter(auto.labels, labels)) return excluded("Settings exclude these labels");
  if (!passesFilter(auto.authors, [author.name])) return excluded("Settings exclude this author");
  if (draft && !auto.drafts) return excluded("Drafts are not reviewed");
  if (paused) return waiting("Reviews are paused. Comment /review or /review resume");
  if (!authorMayCommand) return waiting("Waiting for a member to comment /review");
  const isWanted = triggers.some((trigger) => auto.triggers.includes(trigger));
  return isWanted ? null : waiting("Not reviewed yet. Comment /review");
}

/** The author must match too, or anyone could skip the review by naming a branch. */
export function isDependencyBot({ author, sourceBranch }: Description): boolean {
  return BOT_NAME.test(author.name) || (BOT_ACCOUNT.test(author.name) && BOT_BRANCH.test(sourceBranch));
}

function passesFilter(globs: string[], values: string[]): boolean {
  const matches = (list: string[]): boolean => values.some(globMatcher(list, { nocase: true, anchored: true }));
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const unwanted = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return (wanted.length === 0 || matches(wanted)) && !matches(unwanted);
}
