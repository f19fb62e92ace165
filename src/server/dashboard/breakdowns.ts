import { html } from "hono/html";
import type { Figures, Stats } from "../history/stats.ts";
import {
  ignored,
  MIN_SETTLED,
  mostIgnored,
  neverTriggered,
  noisiest,
  settled,
  type Team,
  teamsOf,
} from "./analysis.ts";
import { type Column, findingColumns, type Html, legend, pagedTable, panel, table, twoLines } from "./elements.ts";
import { money, number } from "./format.ts";
import type { Page } from "./layout.ts";
import { addressOf, PAGE_SIZE, pageNumber, type View } from "./view.ts";

/** A rule or a reviewer. */
type Source = Omit<Figures, "usd"> & { name: string; usd: number | null };

const MAX_SINGLED_OUT = 10;
const REVIEWS: Column<{ reviews: number }> = ["Reviews", ({ reviews }) => number(reviews), "number"];
const SPENT: Column<{ usd: number | null }> = ["Spent", ({ usd }) => money(usd), "number"];

export async function projectsPage(view: View): Promise<Page> {
  const stats = await view.ask("stats", view.filter);
  const groups = teamsOf(stats.by_project).filter(({ name, glob }) => name !== glob);
  const projects = stats.by_project
    .map((row): Team => ({ ...row, name: row.project, glob: row.project }))
    .sort((a, b) => b.usd - a.usd);
  const columns = (heading: string, path: string): Column<Team>[] => [
    [
      heading,
      ({ name, glob }) => (name ? html`<a href="${addressOf(view, path, { project: glob })}">${name}</a>` : "Unknown"),
      "wide",
    ],
    SPENT,
    REVIEWS,
    ...findingColumns(),
  ];
  const all = pagedTable(view, fromPage(view, projects), columns("Project", ""), "Nothing was reviewed.");
  const body = [
    groups.length > 0 && panel("Groups", "", table(groups, columns("Group", "/projects"), "")),
    panel("Projects", "", [all, legend(stats.findings)]),
  ];
  return { title: "Groups and projects", body };
}

export async function rulesPage(view: View): Promise<Page> {
  const stats = await view.ask("stats", view.filter);
  const rules = stats.by_rule.map((row) => ({ ...row, name: row.rule }));
  return { title: "Rules", body: await sourcePanels(view, stats, rules, "rule") };
}

export async function reviewersPage(view: View): Promise<Page> {
  const stats = await view.ask("stats", view.filter);
  const reviewers = stats.by_reviewer.map((row) => ({ ...row, name: row.reviewer }));
  return { title: "The panel's reviewers", body: await sourcePanels(view, stats, reviewers, "reviewer") };
}

async function sourcePanels(view: View, stats: Stats, sources: Source[], noun: "rule" | "reviewer"): Promise<Html> {
  const [noisy, passedOver] = [noisiest(sources), mostIgnored(sources)];
  // `overview` writes the summary, and is told to report no findings.
  const silent = neverTriggered(sources).filter(({ name }) => noun === "rule" || name !== "overview");
  const all = fromPage(
    view,
    sources.toSorted((a, b) => b.findings.posted - a.findings.posted || b.reviews - a.reviews),
  );
  const first = (rows: Source[]): Source[] => rows.slice(0, MAX_SINGLED_OUT);
  const shown = [...[noisy, passedOver, silent].flatMap(first), ...all].map(({ name }) => name);
  const texts = new Map(noun === "rule" ? await view.ask("ruleTexts", shown) : []);
  const name: Column<Source> = [
    noun === "rule" ? "Rule" : "Reviewer",
    (row) => twoLines(html`<b>${row.name}</b>`, texts.get(row.name) ?? ""),
    "wide",
  ];
  const share = (heading: string, amount: (findings: Figures["findings"]) => number): Column<Source> => [
    heading,
    ({ findings }) => `${number(amount(findings))} of ${number(settled(findings))}`,
    "number",
  ];
  const singledOut = (title: string, note: string, rows: Source[], column: Column<Source>): Html =>
    panel(`${title} (${number(rows.length)})`, note, table(first(rows), [name, column], "None."));
  const often = `A third or more of at least ${MIN_SETTLED} settled findings were`;
  const columns = [name, ...(sources.some(({ usd }) => usd) ? [SPENT] : []), REVIEWS, ...findingColumns<Source>()];
  return html`<div class="pair">
    ${singledOut(
      "Noisy",
      `${often} dismissed.`,
      noisy,
      share("Dismissed", ({ dismissed }) => dismissed),
    )}
    ${singledOut("Ignored", `${often} resolved or merged with no fix.`, passedOver, share("Ignored", ignored))}</div>
    ${singledOut("Never triggered", "Part of a review, and never the source of a posted finding. Minor notes and pilots do not count.", silent, REVIEWS)}
    ${panel(`All ${noun}s`, "", [pagedTable(view, all, columns, `No ${noun} was part of a review.`), legend(stats.findings)])}`;
}

function fromPage<Row>(view: View, rows: Row[]): Row[] {
  return rows.slice((pageNumber(view) - 1) * PAGE_SIZE).slice(0, PAGE_SIZE + 1);
}
