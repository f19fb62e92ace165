import { type Prices, readPrices } from "../model/budget/prices.ts";
import type { Endpoint } from "../model/providers/endpoint.ts";
import { readProvider } from "../model/providers/index.ts";
import type { Platform, Variables } from "../ports/platform.ts";
import { globMatcher, globProblem } from "../text/glob.ts";

const OWN_SECRETS = ["SECOND_OPINION_KEY", "DASHBOARD_PASSWORD"];
const HEADER_VARIABLE = /^(GITLAB|AZURE_DEVOPS|ANTHROPIC)_HEADERS$/;
const LOCATION_HINTS = ["wnam", "enam", "sam", "weur", "eeur", "apac", "oc", "afr", "me"] as const;

/** The variables of one Worker or one command, read. A wrong one is listed in `problems`, and fails safe. */
export interface Deployment {
  variables: Variables;
  /** The reviewers' endpoint, or why there is none. */
  endpoint: Endpoint | string;
  secondOpinion: { endpoint: Endpoint; model: string } | null;
  prices: Prices;
  reviewConfig: string | undefined;
  allows(project: string): boolean;
  maxUsd: { review: number; day: number; repositoryDay: number };
  debounceMs: number;
  formerBotIds: string[];
  /** Whether DRY_RUN is on for any project. */
  dryRun: boolean;
  isDryRun(project: string): boolean;
  dashboardPassword: string | null;
  /** A century when HISTORY_DAYS cannot be read, so that a typing error deletes nothing. */
  historyDays: number;
  /** The region in which the Worker's new objects are placed, and so from which the model is called. */
  locationHint?: (typeof LOCATION_HINTS)[number];
  /** Values that may reach no log, comment or model. */
  secrets: string[];
  problems: string[];
}

/** Cloudflare hands over a variable that was written as JSON or a number as that, and bindings as objects. */
export function variablesOf(environment: object): Variables {
  const asText = (value: unknown): string | undefined => {
    const isData = Array.isArray(value) || Object.getPrototypeOf(value ?? 0) === Object.prototype;
    if (isData) return JSON.stringify(value);
    return ["string", "number", "boolean"].includes(typeof value) ? String(value) : undefined;
  };
  return Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, asText(value)]));
}

export function readDeployment(variables: Variables, platforms: readonly Platform[]): Deployment {
  const problems: string[] = [];
  const attempt = <Value>(read: () => Value, fallback: Value): Value => {
    try {
      return read();
    } catch (error) {
      problems.push((error as Error).message);
      return fallback;
    }
  };
  const amount = (name: string, usual: number): number => attempt(() => readAmount(variables, name) ?? usual, usual);
  const day = amount("MAX_USD_PER_DAY", 100);
  const maxUsd = {
    review: amount("MAX_USD_PER_REVIEW", 10),
    day,
    repositoryDay: Math.min(day, amount("MAX_USD_PER_REPOSITORY_PER_DAY", day / 2)),
  };
  const prices = attempt(() => readPrices(variables.MODEL_PRICES), readPrices(undefined));
  const provider = readProvider(variables);
  problems.push(...provider.problems);
  // Nothing is spent under a cap or a price that could not be read.
  const [unreadable] = problems;
  const secondOpinion = attempt(() => readSecondOpinion(variables), null);
  const endpoint = unreadable ?? provider.endpoint;
  const dryRun = !/^(|0|false|no|off|\[\s*\])$/i.test(unquoted(variables.DRY_RUN ?? ""));
  return {
    variables,
    endpoint,
    secondOpinion: unreadable ? null : secondOpinion,
    prices,
    reviewConfig: variables.REVIEW_CONFIG,
    allows: attempt(
      () => readAllowList(variables.ALLOWED_PROJECTS),
      () => false,
    ),
    maxUsd,
    debounceMs: amount("DEBOUNCE_SECONDS", 20) * 1000,
    formerBotIds: listOf(variables.FORMER_BOT_IDS).flatMap((entry) => entry.split(/\s+/)),
    dryRun,
    isDryRun: attempt(
      () => (dryRun ? readDryRunList(variables.DRY_RUN) : () => false),
      () => true,
    ),
    dashboardPassword: variables.DASHBOARD_PASSWORD?.trim() || null,
    historyDays: attempt(() => readHistoryDays(variables), 36_500),
    locationHint: attempt(() => readLocationHint(variables), undefined),
    secrets: [...new Set([...provider.secrets, ...secretsOf(variables, platforms)])],
    problems,
  };
}

function readAmount(variables: Variables, name: string): number | undefined {
  const text = unquoted(variables[name] ?? "").replace(/^\$|\s*(usd|s)$/gi, "");
  if (!text) return undefined;
  if (!/^(\d{1,9}(\.\d*)?|\.\d+)$/.test(text)) throw new Error(`${name} is not a number. Write it like 10 or 2.5.`);
  return Number(text);
}

function readLocationHint(variables: Variables): Deployment["locationHint"] {
  const text = unquoted(variables.LOCATION_HINT ?? "").toLowerCase();
  const hint = LOCATION_HINTS.find((known) => known === text);
  if (text && !hint) throw new Error(`LOCATION_HINT is not a region. Write one of ${LOCATION_HINTS.join(", ")}.`);
  return hint;
}

function readAllowList(text: string | undefined): (project: string) => boolean {
  const globs = listOf(text);
  const problem = globs.map(globProblem).find(Boolean);
  if (problem) throw new Error(`ALLOWED_PROJECTS has a glob that cannot be used, so none is allowed: ${problem}.`);
  return globs.length === 0 ? () => true : globMatcher(globs, { nocase: true, anchored: true });
}

/** A project's path has a slash. A word without one, such as `true` or `enabled`, means every project. */
function readDryRunList(text: string | undefined): (project: string) => boolean {
  const globs = listOf(text);
  if (!globs.some((glob) => /[/*]/.test(glob))) return () => true;
  const problem = globs.map(globProblem).find(Boolean);
  if (problem) throw new Error(`DRY_RUN has a glob that cannot be used, so nothing is posted anywhere: ${problem}.`);
  return globMatcher(globs, { nocase: true, anchored: true });
}

function readHistoryDays(variables: Variables): number {
  const text = unquoted(variables.HISTORY_DAYS ?? "").replace(/\s*d(ays?)?$/i, "") || "400";
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new Error("HISTORY_DAYS is not a number of days, so the history deletes nothing. Write it like 400.");
}

function readSecondOpinion(variables: Variables): Deployment["secondOpinion"] {
  const [baseUrl, model] = [variables.SECOND_OPINION_URL?.trim(), variables.SECOND_OPINION_MODEL?.trim()];
  if (!baseUrl && !model) return null;
  if (!baseUrl || !model) throw new Error("Set both SECOND_OPINION_URL and SECOND_OPINION_MODEL, or neither.");
  // A local server may want no key, and the SDK insists on one.
  const apiKey = variables.SECOND_OPINION_KEY?.trim() || "none";
  return { endpoint: { apiKey, baseUrl, keyVariable: "SECOND_OPINION_KEY", jsonByPrompt: true }, model };
}

function secretsOf(variables: Variables, platforms: readonly Platform[]): string[] {
  const names = [...OWN_SECRETS, ...platforms.flatMap(({ secretVariables }) => secretVariables)];
  const headerValues = Object.keys(variables)
    .filter((name) => HEADER_VARIABLE.test(name))
    .flatMap((name) => variables[name]?.match(/[\w.+/=~-]{24,}/g) ?? []);
  const values = names.flatMap((name) => variables[name]?.trim() || []);
  // A variable may hold two webhook secrets.
  const parts = values.flatMap((value) => value.split(/[\s,]+/)).filter(({ length }) => length >= 16);
  return [...new Set([...values, ...parts, ...headerValues])];
}

/** Entries separated by commas or line breaks, or a JSON list. A comma inside braces belongs to its glob. */
function listOf(text = ""): string[] {
  const entries = text.trim().replace(/^\[\s*(".*|[\d\s,]*)\]$/s, "$1");
  return (entries.match(/(?:\{[^{}]*\}|[^,\r\n])+/g) ?? []).map(unquoted).filter(Boolean);
}

function unquoted(text: string): string {
  return text.trim().replace(/^["']|["']$/g, "");
}
