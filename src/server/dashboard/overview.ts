import { html } from "hono/html";
import type { Stats } from "../history/stats.ts";
import { noisiest, settled, teamsOf } from "./analysis.ts";
import { type Bar, bars, type Html, legend, nothing, panel, weekChart } from "./elements.ts";
import { counted, duration, money, number, percent } from "./format.ts";
import type { Page } from "./layout.ts";
import { addressOf, type View } from "./view.ts";

const MAX_TEAMS = 5;
const MAX_ROWS = 4;

export async function overviewPage(view: View): Promise<Page> {
  const stats = await view.ask("stats", view.filter);
  if (stats.by_project.length === 0) return { title: "Overview", body: await emptyPanel(view) };
  const panels = [
    costPanel(view, stats),
    findingsPanel(view, stats),
    await noisePanel(view, stats),
    failurePanel(view, stats),
  ];
  return { title: "Overview", body: html`${headline(view, stats)}<div class="pair">${panels}</div>` };
}

async function emptyPanel(view: View): Promise<Html> {
  const hasAny = (await view.ask("list", "review", { since: null, until: null, project: null }, 1, 0)).length > 0;
  const text = hasAny
    ? "Choose a longer range, or other projects. A group and all below it is written group/**."
    : "Cost, findings and failures appear here after the first review. Open a merge request, or check the webhooks with mergejury doctor.";
  return panel(hasAny ? "Nothing matches" : "No reviews yet", "", nothing(text));
}

function headline(view: View, stats: Stats): Html {
  const { usd, reviews, findings, critical_merged, overrides } = stats;
  const figure = (path: string, label: string, value: string, note: string, tone = ""): Html =>
    html`<a class="figure" href="${addressOf(view, path)}"><span>${label}</span><b class="${tone}">${value}</b><small>${note}</small></a>`;
  const unitCosts = [
    ...(reviews > 0 ? [`${money((usd - stats.commands_usd) / reviews)} a review`] : []),
    ...(findings.fixed > 0 ? [`${money(usd / findings.fixed)} a fixed finding`] : []),
  ];
  const median = stats.time_to_report.median_seconds;
  return html`<div class="figures">
    ${figure("/projects", "Spent", money(usd), unitCosts.join(" · "))}
    ${figure("/rules", "Fix rate", percent(stats.fix_rate), `${number(findings.fixed)} of ${counted(settled(findings), "settled finding")} fixed`)}
    ${figure("/activity", "Reviews", number(reviews), median === null ? "" : `Half within ${duration(median)}`)}
    ${figure("/risks", "Critical, merged unfixed", number(critical_merged), `${counted(overrides, "override")} of the merge gate`, critical_merged > 0 ? "bad" : "")}
  </div>`;
}

function costPanel(view: View, stats: Stats): Html {
  const teams = teamsOf(stats.by_project);
  const shown = teams.slice(0, teams.length > MAX_TEAMS ? MAX_TEAMS - 1 : MAX_TEAMS);
  const rest = teams.slice(shown.length);
  const bar = (label: Bar["label"], usd: number, reviews: number): Bar => ({
    label,
    value: html`<small>${counted(reviews, "review")}</small><b>${money(usd)}</b>`,
    length: usd / stats.usd,
  });
  const rows = shown.map(({ name, glob, usd, reviews }) =>
    bar(name ? html`<a href="${addressOf(view, "", { project: glob })}">${name}</a>` : "Unknown project", usd, reviews),
  );
  const total = (figure: "usd" | "reviews"): number => rest.reduce((sum, team) => sum + team[figure], 0);
  if (rest.length > 0) rows.push(bar(counted(rest.length, "other"), total("usd"), total("reviews")));
  const more: [string, string] = ["All projects", addressOf(view, "/projects")];
  return panel("Cost by team", "Each group's share of the spending on models", bars(rows, "accent"), more);
}

function findingsPanel(view: View, { findings, by_week }: Stats): Html {
  const body = findings.posted > 0 ? [weekChart(by_week), legend(findings)] : nothing("No finding was posted.");
  const note = `${counted(findings.posted, "finding")} by the week of posting, with the fix rate`;
  return panel("Findings acted on", note, body, ["By reviewer", addressOf(view, "/reviewers")]);
}

async function noisePanel(view: View, stats: Stats): Promise<Html> {
  const noisy = noisiest(stats.by_rule).slice(0, MAX_ROWS);
  const texts = new Map(
    await view.ask(
      "ruleTexts",
      noisy.map(({ rule }) => rule),
    ),
  );
  const rows = noisy.map(({ rule, findings }) => ({
    label: html`<b>${rule}</b> <span class="plain">${texts.get(rule)}</span>`,
    value: html`<b>${number(findings.dismissed)}</b> of ${number(settled(findings))}`,
    length: findings.dismissed / settled(findings),
  }));
  const body = rows.length > 0 ? bars(rows, "dismissed") : nothing("No rule is often dismissed.");
  return panel("Noisy rules", "Findings dismissed, of those settled", body, ["All rules", addressOf(view, "/rules")]);
}

function failurePanel(view: View, { failures }: Stats): Html {
  const rows = failures.by_cause.slice(0, MAX_ROWS).map(({ cause, count }) => ({
    label: cause,
    value: html`<b>${number(count)}</b>`,
    length: count / failures.total,
  }));
  const body = rows.length > 0 ? bars(rows, "merged_open") : nothing("No review failed.");
  const note = `${number(failures.total)} failed or incomplete, by cause`;
  return panel("Failed reviews", note, body, ["Fixes", addressOf(view, "/failures")]);
}
