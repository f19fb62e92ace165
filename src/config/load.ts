import type { Warning } from "../domain/result.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { failedWith } from "../ports/platform.ts";
import { reportTo } from "./document.ts";
import { type Layer, type LowerLayers, readLayer } from "./layer.ts";
import { type Settings, settingsSchema } from "./settings.ts";

const SETTINGS_FILES = [".mergejury.yml", ".mergejury.yaml"] as const;
const DEPLOYMENT = "REVIEW_CONFIG";

export interface SettingsInput {
  /** The target branch, so that a change cannot relax its own review. */
  target: CommitView;
  /** REVIEW_CONFIG, as YAML or JSON. */
  deployment: string | undefined;
  openCentral(name: string): Promise<CommitView>;
}

export interface LoadedSettings {
  settings: Settings;
  warnings: Warning[];
  /** Those that exist, weakest first. */
  layers: Layer[];
  central: CommitView | null;
}

/** The settings file of one repository: its real name, and its text unless it is not a text file. */
interface SettingsFile {
  path: string;
  text: string | null;
  /** A second file, under the other extension. */
  unused: string | undefined;
}

/** A fault in the settings is a warning; only a host that fails to answer throws. */
export async function loadSettings({ target, deployment, openCentral }: SettingsInput): Promise<LoadedSettings> {
  const warnings: Warning[] = [];
  const layers: Layer[] = [];
  const below: LowerLayers = { mandates: new Map(), maxUsd: Number.POSITIVE_INFINITY };
  function add(origin: Layer["origin"], prefix: string, file: SettingsFile | null): void {
    if (!file) return;
    const source = prefix + file.path;
    const report = reportTo(warnings, source);
    if (file.unused) report(null, `\`${file.unused}\` exists too, and is not read. Keep one of the two.`);
    if (file.text === null) report(null, "It is not a text file, or is far too large. Save it as UTF-8, under 64 KB.");
    else layers.push(readLayer({ origin, source }, file.text, below, report));
  }

  if (deployment?.trim()) add("deployment", "", { path: DEPLOYMENT, text: deployment, unused: undefined });
  const name = merge(layers).central_repository;
  const [central, own] = await Promise.all([name ? readCentral(name, openCentral, warnings) : null, findFile(target)]);
  add("central", `${name}:`, central?.file ?? null);
  add("repository", "", own);
  return { settings: merge(layers), warnings, layers, central: central?.view ?? null };
}

async function readCentral(
  name: string,
  open: SettingsInput["openCentral"],
  warnings: Warning[],
): Promise<{ view: CommitView; file: SettingsFile | null } | null> {
  try {
    const view = await open(name);
    return { view, file: await findFile(view) };
  } catch (error) {
    if (!failedWith(error, "not-found", "forbidden")) throw error;
    const fault = `\`central_repository\` names \`${name}\`, which cannot be read, so its settings and rules are not used.`;
    reportTo(warnings, DEPLOYMENT)(null, `${fault} Check its full path, and give the token read access to it.`);
    return null;
  }
}

async function findFile(view: CommitView): Promise<SettingsFile | null> {
  const [texts, listing] = await Promise.all([view.find(SETTINGS_FILES), view.list()]);
  const present = [...new Set([...texts.keys(), ...listing.paths])];
  const [path, unused] = SETTINGS_FILES.flatMap((name) => present.filter((file) => file.toLowerCase() === name));
  return path ? { path, text: texts.get(path) ?? null, unused } : null;
}

/** Maps are merged by key; a list or a single value replaces the one below it. */
function merge(layers: Layer[]): Settings {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer.values))) {
    const isMap = typeof value === "object" && !Array.isArray(value);
    const pairs = isMap ? Object.entries({ ...(merged[key] ?? {}), ...value }) : null;
    merged[key] = pairs ? Object.fromEntries(pairs.filter(([, inner]) => inner !== undefined)) : value;
  }
  return settingsSchema.parse(merged);
}
