import { html } from "hono/html";
import type { MergeRequestSummary } from "../history/lists.ts";
import type { Figures, Stats } from "../history/stats.ts";
import { DAY_MS, type Outcome } from "../history/totals.ts";
import { dateAndTime, NONE, number, percent, shortDate } from "./format.ts";
import { addressOf, PAGE_SIZE, pageNumber, type View } from "./view.ts";

/** `html` escapes every value that is not itself `Html`. */
export type Html = ReturnType<typeof html>;
export type Content = Html | string | false | Content[];
export type Tone = "good" | "warn" | "bad" | "plain";

/** A heading, how a row fills it, and the cell's class. */
export type Column<Row> = [heading: string, cell: (row: Row) => Content, kind?: "number" | "wide"];

/** In the order in which they are stacked. */
export const OUTCOME_LABELS: Record<Outcome, string> = {
  fixed: "Fixed",
  deferred: "Deferred",
  dismissed: "Dismissed",
  resolved: "Resolved, no fix",
  merged_open: "Merged open",
  closed_open: "Closed unmerged",
  open: "Still open",
};
const STACK = Object.keys(OUTCOME_LABELS) as Outcome[];
const MAX_WEEK_LABELS = 6;

export function panel(title: string, note: string, body: Content, more?: [label: string, address: string]): Html {
  return html`<section class="panel">
    <header><h2>${title}</h2>${more && html`<a href="${more[1]}">${more[0]}</a>`}</header>
    ${note && html`<p class="note">${note}</p>`}${body}</section>`;
}

export function nothing(text: string): Html {
  return html`<p class="nothing">${text}</p>`;
}

export function badge(text: string, tone: Tone): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function twoLines(first: Content, second: string): Html {
  return html`${first}${second && html`<small>${second}</small>`}`;
}

export function time(at: number): Html {
  return html`<time datetime="${new Date(at).toISOString()}">${dateAndTime(at)}</time>`;
}

/** A link to the host. Any address but a web one gives plain text. */
export function hostLink(text: string, url: string | null): Content {
  return url && /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${text}</a>` : text;
}

/** Until a job has read the title, the number at the end of the key stands for it. */
export function titleOf({ key, title }: MergeRequestSummary): string {
  return title || `Merge request ${/\d+$/.exec(key)?.[0] ?? key}`;
}

export function mergeRequestLink(view: View, mergeRequest: MergeRequestSummary): Html {
  const { key, project } = mergeRequest;
  return twoLines(html`<a href="${addressOf(view, "/merge-request", { key })}">${titleOf(mergeRequest)}</a>`, project);
}

export function table<Row>(rows: readonly Row[], columns: Column<Row>[], whenEmpty: string): Html {
  if (rows.length === 0) return nothing(whenEmpty);
  const headings = columns.map(([heading, , kind = ""]) => html`<th scope="col" class="${kind}">${heading}</th>`);
  const cells = (row: Row): Html[] =>
    columns.map(
      ([heading, cell, kind = ""]) => html`<td class="${kind}" data-heading="${heading}"><div>${cell(row)}</div></td>`,
    );
  return html`<div class="scroll"><table><thead><tr>${headings}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>`)}</tbody></table></div>`;
}

/** `rows` start at the view's page. Those past its end only show that there is a further one. */
export function pagedTable<Row>(view: View, rows: readonly Row[], columns: Column<Row>[], whenEmpty: string): Html {
  const page = pageNumber(view);
  const link = (to: number, text: string): Html =>
    html`<a href="${addressOf(view, view.path, { page: String(to) })}">${text}</a>`;
  const links = [page > 1 && link(page - 1, "← Previous"), rows.length > PAGE_SIZE && link(page + 1, "Next →")];
  return html`${table(rows.slice(0, PAGE_SIZE), columns, page > 1 ? "There are no more." : whenEmpty)}
    ${links.some(Boolean) && html`<p class="pages">${links}</p>`}`;
}

export function findingColumns<Row extends Omit<Figures, "usd">>(): Column<Row>[] {
  const thumbs = ({ feedback: { up, down } }: Row): string => (up + down > 0 ? `+${up} −${down}` : NONE);
  return [
    ["Findings", ({ findings }) => number(findings.posted), "number"],
    ["Outcomes", ({ findings }) => outcomeBar(findings)],
    ["Fix rate", ({ fix_rate }) => percent(fix_rate), "number"],
    ["Thumbs", thumbs, "number"],
  ];
}

export interface Bar {
  label: Content;
  value: Content;
  /** From 0 to 1. */
  length: number;
}

/** Sizes are SVG attributes, because the page's security policy forbids `style` attributes. */
export function bars(rows: Bar[], colour: string): Html {
  const items = rows.map(
    ({ label, value, length }) => html`<li><span class="label">${label}</span><span class="value">${value}</span>
      <svg class="bar" aria-hidden="true"><rect class="${colour}" width="${share(length)}" height="100%" rx="3"/></svg></li>`,
  );
  return html`<ul class="bars">${items}</ul>`;
}

export function legend(findings: Figures["findings"]): Html {
  const items = STACK.filter((outcome) => findings[outcome] > 0).map(
    (outcome) =>
      html`<li><i class="${outcome}"></i>${OUTCOME_LABELS[outcome]} <b>${number(findings[outcome])}</b></li>`,
  );
  return html`<ul class="legend">${items}</ul>`;
}

/** One stacked column for each week. A week without findings keeps its place. */
export function weekChart(weeks: Stats["by_week"]): Html {
  const first = Date.parse(weeks[0]?.week ?? "");
  const placeOf = (week: string): number => (Date.parse(week) - first) / (7 * DAY_MS);
  const places = placeOf(weeks.at(-1)?.week ?? "") + 1;
  const most = Math.max(1, ...weeks.map(({ findings }) => findings.posted));
  const [step, width] = [Math.ceil(places / MAX_WEEK_LABELS), Math.min(0.66 / places, 0.14)];
  const [floor, height] = [0.88, 0.77];
  const columns = weeks.map(({ week, findings, fix_rate }) => {
    const middle = (placeOf(week) + 0.5) / places;
    const pieces = stacked(findings, most / height).map(
      ([outcome, from, size]) => html`<rect class="${outcome}" x="${share(middle - width / 2)}" width="${share(width)}"
        y="${share(floor - from - size)}" height="${share(size)}"/>`,
    );
    const top = share(floor - (findings.posted / most) * height - 0.03);
    const isLabelled = placeOf(week) % step === Math.floor(step / 2);
    return html`<g><title>Week of ${shortDate(week)}: ${inWords(findings)}</title>${pieces}
      ${step <= 2 && fix_rate !== null && html`<text class="rate" x="${share(middle)}" y="${top}">${percent(fix_rate)}</text>`}
      ${isLabelled && html`<text x="${share(middle)}" y="98%">${shortDate(week)}</text>`}</g>`;
  });
  return html`<svg class="weeks" role="img" aria-label="Findings by week and outcome">
    <line x1="0" x2="100%" y1="${share(floor)}" y2="${share(floor)}"/>${columns}</svg>`;
}

function outcomeBar(findings: Figures["findings"]): Content {
  if (findings.posted === 0) return NONE;
  const pieces = stacked(findings, findings.posted).map(
    ([outcome, from, size]) => html`<rect class="${outcome}" x="${share(from)}" width="${share(size)}" height="100%"/>`,
  );
  return html`<svg class="bar outcomes" role="img"><title>${inWords(findings)}</title>${pieces}</svg>`;
}

function stacked(findings: Figures["findings"], whole: number): [Outcome, from: number, size: number][] {
  let end = 0;
  return STACK.filter((outcome) => findings[outcome] > 0).map((outcome) => {
    end += findings[outcome];
    return [outcome, (end - findings[outcome]) / whole, findings[outcome] / whole];
  });
}

function inWords(findings: Figures["findings"]): string {
  const present = STACK.filter((outcome) => findings[outcome] > 0);
  return present.map((outcome) => `${OUTCOME_LABELS[outcome]}: ${number(findings[outcome])}`).join("; ") || "none";
}

function share(fraction: number): string {
  return `${((fraction || 0) * 100).toFixed(2)}%`;
}
