import { html, raw } from "hono/html";
import type { TokenRecord } from "../history/records.ts";
import { dateOf } from "../history/stats.ts";
import { DAY_MS, dayOf } from "../history/totals.ts";
import { badge, type Content, type Html } from "./elements.ts";
import { dateAndTime, longDate } from "./format.ts";
import { STYLE } from "./style.ts";
import { addressOf, type View } from "./view.ts";

export interface Page {
  title: string;
  /** Takes the place of the range and the filter. */
  subtitle?: Content;
  body: Content;
}

export interface Frame {
  tabs: [path: string, label: string][];
  tokens: Omit<TokenRecord, "kind">[];
  nonce: string;
  isSample: boolean;
}

const RANGES = [7, 30, 90];
const EXPIRY_WARNING_DAYS = 30;

export function layout(view: View, { title, subtitle, body }: Page, { tabs, tokens, nonce, isSample }: Frame): Html {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · mergejury</title><link rel="icon" href="data:,"><style nonce="${nonce}">${raw(STYLE)}</style></head>
<body><header class="top"><div><a class="brand" href="/dashboard">mergejury</a>
  <nav>${tabs.map(([path, label]) => choice(label, addressOf(view, path), path === view.path))}</nav>
  ${isSample && badge("Sample data", "warn")}</div></header>
<main>
  <div class="heading"><div><h1>${title}</h1><p class="note">${subtitle ?? scopeOf(view)}</p></div>
    ${subtitle === undefined && filterForm(view)}</div>
  ${tokens.map((token) => tokenAlert(token, view.now))}${body}
</main>
<footer>${isSample && "Sample data: invented projects and scripted model replies, played through the real product. "}
  Times are in UTC. <a href="${addressOf(view, "/stats.csv")}">Download the figures as CSV</a></footer>
</body></html>`;
}

export function alert(tone: "warn" | "bad", lead: string, text: string): Html {
  return html`<p class="alert ${tone}" role="alert"><b>${lead}</b> <span>${text}</span></p>`;
}

function tokenAlert({ id, at, problem, expiresAt }: Frame["tokens"][number], now: number): Content {
  if (problem) return alert("bad", `${id} is failing.`, `${problem} Last checked on ${dateAndTime(at)}.`);
  if (expiresAt === null || expiresAt > now + EXPIRY_WARNING_DAYS * DAY_MS) return false;
  const fix = "Create a new token, and give it to the deployment.";
  if (expiresAt <= now) return alert("bad", `${id} expired on ${longDate(expiresAt)}.`, fix);
  return alert("warn", `${id} expires on ${longDate(expiresAt)}.`, `Reviews stop then. ${fix}`);
}

function scopeOf({ filter: { since, until, project }, now }: View): string {
  const end = longDate(until === null ? now : until * DAY_MS);
  return `${since === null ? "Everything up" : longDate(since * DAY_MS)} to ${end} · ${project ?? "all projects"}`;
}

function filterForm(view: View): Html {
  const { since, until, project } = view.filter;
  const date = (day: number | null): string => (day === null ? "" : dateOf(day));
  const range = (label: string, start: number | null): Html =>
    choice(label, addressOf(view, view.path, { since: date(start), until: null }), since === start && until === null);
  return html`<form action="/dashboard${view.path}">
    <div class="ranges">${RANGES.map((days) => range(`${days} days`, dayOf(view.now) - days + 1))}${range("All", null)}</div>
    <label>From<input type="date" name="since" value="${date(since)}"></label>
    <label>To<input type="date" name="until" value="${date(until)}"></label>
    <label>Projects<input name="project" size="14" placeholder="group/**" value="${project ?? ""}"></label>
    <button>Show</button></form>`;
}

function choice(label: string, address: string, isCurrent: boolean): Html {
  return html`<a href="${address}" ${isCurrent && raw('aria-current="true"')}>${label}</a>`;
}
