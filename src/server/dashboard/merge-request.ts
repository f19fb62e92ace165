import { html } from "hono/html";
import type { RuleOutcome } from "../../domain/result.ts";
import type { Entry, FindingEntry, ReviewEntry } from "../history/entries.ts";
import type { Dated } from "../history/lists.ts";
import { commentHtml } from "./comment.ts";
import {
  badge,
  type Column,
  type Html,
  hostLink,
  nothing,
  panel,
  type Tone,
  table,
  time,
  titleOf,
  twoLines,
} from "./elements.ts";
import { FAILURE_COLUMNS, FINDING, OVERRIDE_COLUMNS, outcomeBadge, reviewBadges, WHEN } from "./events.ts";
import { money } from "./format.ts";
import type { Page } from "./layout.ts";
import type { View } from "./view.ts";

const RESULTS: Record<RuleOutcome, [string, Tone]> = {
  passed: ["Passed", "good"],
  failed: ["Failed", "bad"],
  unclear: ["Unclear", "warn"],
  "not-checked": ["Not checked", "warn"],
  "not-applicable": ["Not applicable", "plain"],
};

/** All that is stored of one merge request. Null if that is nothing. */
export async function mergeRequestPage(view: View): Promise<Page | null> {
  const url = (view.query.url ?? "").trim().replace(/(\/(diffs|commits|pipelines))?\/*([?#].*)?$/, "");
  const key = view.query.key ?? (url && (await view.ask("find", url)));
  const found = key ? await view.ask("mergeRequest", key) : null;
  if (!found) return null;
  const all = <Kind extends Entry["kind"]>(kind: Kind): Dated<Extract<Entry, { kind: Kind }>>[] =>
    found.entries.filter((one): one is Dated<Extract<Entry, { kind: Kind }>> => one.entry.kind === kind);
  const [reviews, overrides, failures, pilot] = [all("review"), all("override"), all("failure"), all("pilot")];
  const texts = new Map(
    await view.ask(
      "ruleTexts",
      reviews.flatMap(({ entry }) => entry.rules.map(([, , , wording]) => wording)),
    ),
  );
  const findingColumns: Column<Dated<FindingEntry>>[] = [
    WHEN,
    FINDING,
    ["Severity", ({ entry }) => entry.finding?.severity ?? ""],
    ["Outcome", ({ entry }) => outcomeBadge(entry, found.state)],
  ];
  const findings = all("finding").filter(({ entry }) => entry.finding);
  const comments = pilot.map(
    ({ entry, at }) => html`<div class="entry"><h3>${entry.place}<small>${time(at)}</small></h3>
      <div class="comment">${commentHtml(entry.body)}</div></div>`,
  );
  const commits = reviews.map((review) => reviewedCommit(review, texts)).reverse();
  const usd = all("spend").reduce((sum, { entry }) => sum + entry.usd, 0);
  return {
    title: titleOf(found),
    subtitle: html`${found.project} · ${found.state} · ${money(usd)} spent ${found.url && html`· ${hostLink("Open on the host", found.url)}`}`,
    body: [
      comments.length > 0 && panel("What the pilot would have posted", "", comments),
      panel("Findings", "", table(findings, findingColumns, "There was no finding.")),
      overrides.length > 0 && panel("Overrides", "", table(overrides, [WHEN, ...OVERRIDE_COLUMNS], "")),
      failures.length > 0 && panel("Failures", "", table(failures, [WHEN, ...FAILURE_COLUMNS], "")),
      panel(
        "Reviewed commits",
        "Newest first, with each rule as it was worded then.",
        commits.length > 0 ? commits : nothing("No review reached its report."),
      ),
    ],
  };
}

function reviewedCommit({ entry, firstAt }: Dated<ReviewEntry>, texts: Map<string, string>): Html {
  const columns: Column<ReviewEntry["rules"][number]>[] = [
    [
      "Rule",
      ([id, , blocking, wording]) =>
        twoLines(html`<b>${id}</b> ${blocking && badge("Blocking", "plain")}`, texts.get(wording) ?? ""),
      "wide",
    ],
    ["Result", ([, result]) => badge(...RESULTS[result]), "number"],
  ];
  const panelists = entry.reviewers.length > 0 ? entry.reviewers.join(", ") : "no reviewer ran";
  return html`<div class="entry"><h3><code>${entry.head}</code> ${reviewBadges(entry)}
    <small>${time(firstAt)} · ${entry.depth} · ${entry.verdict} · ${panelists}</small></h3>
    ${entry.rules.length > 0 ? table(entry.rules, columns, "") : html`<p class="note">No company or project rule was checked.</p>`}</div>`;
}
