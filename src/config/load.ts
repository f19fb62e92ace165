import type { Warning } from "../domain/result.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { failedWith } from "../ports/platform.ts";
import { NOT_TEXT, type Problem, type ReportProblem, reportTo } from "./document.ts";
import { enforce, enforcedOptions, mergedOptions } from "./enforce.ts";
import { type Layer, type LowerLayers, readLayer } from "./layer.ts";
import { withChildren } from "./locked.ts";
import { type ReviewerOptions, type Settings, settingsSchema } from "./settings.ts";
import { normalizedName } from "./spelling.ts";

const SETTINGS_FILES = [".mergejury.yml", ".mergejury.yaml"] as const;
const MAX_NESTED_WARNINGS = 5;
/** A settings file that cannot be parsed makes the review incomplete only if it has one of these words. */
const ENFORCING_WORD = /locked|blocking|central/i;
const DEPLOYMENT = "REVIEW_CONFIG";

export interface SettingsInput {
  /** The target branch, so that a change cannot relax its own review. */
  target: CommitView;
  /** REVIEW_CONFIG, as YAML or JSON. */
  deployment: string | undefined;
  /** The name of the repository's host. Without it, each host's central repository is tried in turn. */
  host?: string;
  openCentral(name: string, host: string | undefined): Promise<Pick<Central, "view" | "fileUrl">>;
  hasBlockingRule?(company: CompanySettings): Promise<boolean>;
}

interface Central {
  name: string;
  view: CommitView;
  fileUrl?(path: string, line: number | null): string;
}

/** What REVIEW_CONFIG and the central repository say. */
export interface CompanySettings {
  /** The settings without the repository's layer. */
  company: Settings;
  /** Those that exist, weakest first. */
  layers: Layer[];
  central: CommitView | null;
  centralFileUrl?: Central["fileUrl"];
}

export interface LoadedSettings extends CompanySettings {
  settings: Settings;
  warnings: Warning[];
  /** Such as `checks.secrets`. A locked `checks` is listed with each of its children. */
  locked: string[];
  /** Whether the company locks a setting or has a blocking rule. */
  enforced: boolean;
  /** By reviewer. One that the company enforces has the company's model and effort. */
  reviewerOptions: Record<string, ReviewerOptions>;
  /** Whether any layer sets `effort`. */
  effortSet: boolean;
}

/** The settings file of one repository: its real name, and its text unless it is not a text file. */
interface SettingsFile {
  path: string;
  text: string | null;
  /** A second file, under the other extension. */
  unused: string | undefined;
}

/** A fault in the settings is a warning; only a host that fails to answer throws. */
export async function loadSettings(input: SettingsInput): Promise<LoadedSettings> {
  const { target, deployment } = input;
  const warnings: Warning[] = [];
  const layers: Layer[] = [];
  const below: LowerLayers = { mandates: new Map(), maxUsd: Number.POSITIVE_INFINITY };
  function add(origin: Layer["origin"], prefix: string, file: SettingsFile | null): void {
    if (!file) return;
    const source = prefix + file.path;
    const record = reportTo(warnings, source);
    const mayEnforce = file.text === null || ENFORCING_WORD.test(file.text);
    const report: ReportProblem = (line, message, extent) => record(line, message, mayEnforce ? extent : undefined);
    if (file.unused) report(null, `\`${file.unused}\` exists too, and is not read. Keep one of the two.`);
    if (file.text === null) report(null, NOT_TEXT, "unread");
    else layers.push(readLayer({ origin, source }, file.text, below, report));
  }

  if (deployment?.trim()) add("deployment", "", { path: DEPLOYMENT, text: deployment, unused: undefined });
  const [central, own] = await Promise.all([readCentral(layers[0], input, warnings), findFile(target)]);
  add("central", `${central?.name}:`, central?.file ?? null);
  const shared: CompanySettings = {
    company: merge(layers, central?.name),
    layers: [...layers],
    central: central?.view ?? null,
    centralFileUrl: central?.fileUrl,
  };
  const locked = shared.company.locked ?? [];
  const enforcement = { ...shared, locked, hasBlockingRule: (await input.hasBlockingRule?.(shared)) ?? false };
  add("repository", "", own);
  const ownLayer = layers.find(({ origin }) => origin === "repository");
  if (ownLayer) enforce(ownLayer, enforcement, reportTo(warnings, ownLayer.source));
  warnOfNestedFiles((await target.list()).paths, warnings);
  return {
    ...shared,
    settings: merge(layers, central?.name),
    warnings,
    layers,
    locked,
    enforced: locked.length > 0 || enforcement.hasBlockingRule,
    reviewerOptions: { ...mergedOptions(layers), ...enforcedOptions(enforcement) },
    effortSet: layers.some(({ values }) => "effort" in values),
  };
}

/** Whether a warning says that a file of the company's could not be read, so that rules or locks may be missing. */
export function isCompanyGap({ file, unread }: Problem, { company }: CompanySettings): boolean {
  return Boolean(unread && (file === DEPLOYMENT || file?.startsWith(`${company.central_repository}:`)));
}

async function readCentral(
  deployment: Layer | undefined,
  { host, openCentral }: SettingsInput,
  warnings: Warning[],
): Promise<(Central & { file: SettingsFile | null }) | null> {
  const named = deployment?.values.central_repository ?? {};
  const candidates: [host: string | undefined, name: string][] =
    typeof named === "string" ? [[host, named]] : Object.entries(named).filter(([key]) => !host || key === host);
  let cause = "";
  for (const [itsHost, name] of candidates) {
    try {
      const opened = await openCentral(name, itsHost);
      return { ...opened, name, file: await findFile(opened.view) };
    } catch (error) {
      if (!failedWith(error, "not-found", "forbidden")) throw error;
      cause = (error as Error).message;
    }
  }
  const report = reportTo(warnings, DEPLOYMENT);
  if (candidates.length > 0) {
    const names = candidates.map(([, name]) => `\`${name}\``).join(" or ");
    const fault = `\`central_repository\` names ${names}, which cannot be read.`;
    report(null, `${fault} Check its full path, and give the token read access to it. ${cause}`, "unread");
  } else if (Object.keys(named).length > 0) {
    report(null, `\`central_repository\` names none for \`${host}\`, so no shared rules are used here. Add one.`);
  } else if (deployment?.lines.has(normalizedName("central_repository"))) {
    report(null, "`central_repository` names no repository. Write its full path, or remove the key.", "unread");
  }
  return null;
}

function warnOfNestedFiles(paths: string[], warnings: Warning[]): void {
  const fault = "It is not read: only the settings file at the repository's root counts. Move its keys there.";
  for (const path of paths.filter((one) => /\/\.mergejury\.ya?ml$/i.test(one)).slice(0, MAX_NESTED_WARNINGS)) {
    reportTo(warnings, path)(null, fault);
  }
}

async function findFile(view: CommitView): Promise<SettingsFile | null> {
  const [texts, listing] = await Promise.all([view.find(SETTINGS_FILES), view.list()]);
  const present = [...new Set([...texts.keys(), ...listing.paths])];
  const [path, unused] = SETTINGS_FILES.flatMap((name) => present.filter((file) => file.toLowerCase() === name));
  return path ? { path, text: texts.get(path) ?? null, unused } : null;
}

/** Maps are merged by key; a list or a single value replaces the one below it. */
function merge(layers: Layer[], central: string | undefined): Settings {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer.values))) {
    const isMap = typeof value === "object" && !Array.isArray(value);
    const pairs = isMap ? Object.entries({ ...(merged[key] ?? {}), ...value }) : null;
    merged[key] = pairs ? Object.fromEntries(pairs.filter(([, inner]) => inner !== undefined)) : value;
  }
  // Locks add up, so that the central repository cannot lift one of REVIEW_CONFIG's.
  const locks = layers.flatMap(({ values }) => (values.locked as string[] | undefined) ?? []);
  if (locks.length > 0) merged.locked = withChildren(locks, Object.keys(merged.reviewers ?? {}));
  if (typeof merged.central_repository === "object") merged.central_repository = central;
  return settingsSchema.parse(merged);
}
