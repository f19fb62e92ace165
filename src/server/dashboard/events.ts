import { html } from "hono/html";
import type { Gate } from "../../domain/result.ts";
import {
  type FailureEntry,
  type FindingEntry,
  type JobEntry,
  type OverrideEntry,
  outcomeOf,
  type PilotEntry,
  type ReviewEntry,
  type State,
} from "../history/entries.ts";
import { PILOT_DAYS } from "../history/history.ts";
import type { Dated, Listed } from "../history/lists.ts";
import {
  badge,
  type Column,
  type Content,
  type Html,
  hostLink,
  mergeRequestLink,
  OUTCOME_LABELS,
  pagedTable,
  panel,
  type Tone,
  table,
  time,
  twoLines,
} from "./elements.ts";
import { duration, number } from "./format.ts";
import type { Page } from "./layout.ts";
import { listPage, type View } from "./view.ts";

const MAX_JOBS = 200;
const GATE_TONES: Record<Gate, Tone> = { BLOCK: "bad", "NEEDS DISCUSSION": "warn", CLEAR: "good" };

export const WHEN: Column<Dated> = ["When", ({ firstAt }) => time(firstAt)];
export const FINDING: Column<Dated<FindingEntry>> = [
  "Finding",
  ({ entry: { finding } }) =>
    twoLines(
      hostLink(finding?.title ?? "", finding?.url ?? null),
      [finding?.path, finding?.rule?.id].filter(Boolean).join(" · "),
    ),
  "wide",
];
export const OVERRIDE_COLUMNS: Column<Dated<OverrideEntry>>[] = [
  ["Commit", ({ id }) => html`<code>${id.slice(0, 8)}</code>`],
  ["Reason", ({ entry }) => twoLines(entry.reason, `By ${entry.by}`), "wide"],
  ["Overridden", ({ entry }) => entry.causes.join(", ").replaceAll("`", ""), "wide"],
];
export const FAILURE_COLUMNS: Column<Dated<FailureEntry>>[] = [
  ["Cause", ({ entry }) => twoLines(entry.cause, entry.message.replaceAll("`", "")), "wide"],
  ["Fix", ({ entry }) => entry.fix, "wide"],
];

export function reviewBadges({ gate, complete, pilot }: ReviewEntry): Html {
  return html`${badge(gate, GATE_TONES[gate])} ${!complete && badge("Incomplete", "warn")} ${pilot && badge("Pilot", "plain")}`;
}

export function outcomeBadge({ finding }: FindingEntry, state: State): Content {
  if (!finding || finding.pilot) return badge("Not posted", "plain");
  const outcome = outcomeOf(finding, state);
  return badge(OUTCOME_LABELS[outcome], outcome === "fixed" ? "good" : outcome === "merged_open" ? "bad" : "plain");
}

export async function risksPage(view: View): Promise<Page> {
  const outcome: Column<Listed<FindingEntry>> = ["Outcome", (row) => outcomeBadge(row.entry, row.mergeRequest.state)];
  const critical = pagedTable(
    view,
    await listPage<FindingEntry>(view, "critical"),
    [WHEN, where(view), FINDING, outcome],
    "No critical finding was merged unfixed.",
  );
  const overrides = pagedTable(
    view,
    await listPage<OverrideEntry>(view, "override"),
    [WHEN, where(view), ...OVERRIDE_COLUMNS],
    "Nobody overrode the gate.",
  );
  const body = [
    panel(
      "Critical findings merged unfixed",
      "Neither fixed nor dismissed when the merge request was merged.",
      critical,
    ),
    panel("Overrides", "A member let a commit through the merge gate.", overrides),
  ];
  return { title: "Risks", body };
}

export async function failuresPage(view: View): Promise<Page> {
  const rows = await listPage<FailureEntry>(view, "failure");
  const list = pagedTable(view, rows, [WHEN, where(view), ...FAILURE_COLUMNS], "No review failed.");
  return { title: "Failures", body: panel("Failed and incomplete reviews", "", list) };
}

export async function activityPage(view: View): Promise<Page> {
  const anyTime = { ...view.filter, since: null, until: null };
  const jobs = (await view.ask("list", "job", anyTime, MAX_JOBS, 0)) as Listed<JobEntry>[];
  const jobColumns: Column<Listed<JobEntry>>[] = [
    ["State", ({ entry }) => (entry.state === "running" ? badge("Running", "good") : badge("Waiting", "warn"))],
    where(view),
    ["Job", ({ entry }) => entry.detail, "wide"],
    ["For", ({ at }) => duration(Math.max(0, view.now - at) / 1000), "number"],
  ];
  const reviewColumns: Column<Listed<ReviewEntry>>[] = [
    WHEN,
    where(view),
    ["Commit", ({ entry }) => html`<code>${entry.head.slice(0, 8)}</code>`],
    ["Gate", ({ entry }) => reviewBadges(entry)],
    ["Time to report", ({ entry }) => duration(entry.milliseconds / 1000), "number"],
  ];
  const search = html`<form action="/dashboard/merge-request">
    <label class="grow">A merge request's address<input type="url" name="url" required></label>
    <button>Show its record</button></form>`;
  const reviews = pagedTable(view, await listPage<ReviewEntry>(view, "review"), reviewColumns, "Nothing was reviewed.");
  const cut = jobs.length === MAX_JOBS ? `The newest ${number(MAX_JOBS)}.` : "";
  const body = [
    panel("Running and waiting", cut, table(jobs, jobColumns, "Nothing is running or waiting.")),
    panel("Reviews", "", [search, reviews]),
  ];
  return { title: "Activity", body };
}

export async function pilotPage(view: View): Promise<Page> {
  const list = pagedTable(
    view,
    await listPage<PilotEntry>(view, "pilot"),
    [WHEN, where(view), ["Would have posted", ({ entry }) => entry.place, "wide"]],
    "Nothing was held back. Set DRY_RUN to a list of project globs to review those projects without posting.",
  );
  const note = `Open a merge request to read them. Each is deleted after ${PILOT_DAYS} days.`;
  return { title: "Pilot", body: panel("Comments that were not posted", note, list) };
}

function where(view: View): Column<Listed> {
  return ["Merge request", ({ mergeRequest }) => mergeRequestLink(view, mergeRequest), "wide"];
}
