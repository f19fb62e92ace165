import { CHECK_IDS } from "../domain/result.ts";
import { type ChecklistEntry, readChecklist } from "./checklist.ts";
import { type Entry, type ReportProblem, readDocument, type Value } from "./document.ts";
import { readLocked } from "./locked.ts";
import { type Mandates, readReviewers } from "./reviewers.ts";
import {
  centralByHostSchema,
  checkLevelSchema,
  type ReviewerOptions,
  type Settings,
  settingsSchema,
} from "./settings.ts";
import { knownName, normalizedName } from "./spelling.ts";
import { knownEntries, readValue, switchOf } from "./values.ts";

export interface Layer {
  origin: "deployment" | "central" | "repository";
  /** The file or variable that it is written in. */
  source: string;
  /** The keys that it sets to a valid value. Inside a map, undefined restores a default. */
  values: Partial<Record<keyof Settings, unknown>>;
  /** Its `rules`, with their lines. */
  checklist: ChecklistEntry[];
  reviewerOptions: Record<string, ReviewerOptions>;
  /** The line of each key, such as `checks` and `checks.secrets`, by its normalized name. */
  lines: Map<string, number>;
}

/** What the weaker layers have set so far. */
export interface LowerLayers {
  mandates: Mandates;
  maxUsd: number;
}

const KEYS = Object.keys(settingsSchema.shape);
/** An editor's `$schema`, and keys that only hold anchors. */
const NOT_A_SETTING = /^(\$|\.|x-)/;

export function readLayer(
  place: Pick<Layer, "origin" | "source">,
  text: string,
  below: LowerLayers,
  report: ReportProblem,
): Layer {
  const document = readDocument(text, report);
  if (document.kind === "map") document.entries = document.entries.filter(({ key }) => !NOT_A_SETTING.test(key));
  const layer: Layer = { ...place, values: {}, checklist: [], reviewerOptions: {}, lines: new Map() };
  const entries = knownEntries(document, KEYS, "", report);
  // `locked` comes last, as it may name a reviewer that is written below it.
  for (const entry of entries.sort((a, b) => Number(a.key === "locked") - Number(b.key === "locked"))) {
    if (entry.value.kind === "empty") continue;
    const key = entry.key as keyof Settings;
    const value = readSetting(key, entry.value, layer, below, report);
    const refusal = value === undefined ? null : reasonToIgnore(key, value, place.origin, below);
    if (refusal) report(entry.line, `\`${key}\` is ignored. ${refusal}`);
    else if (value !== undefined) layer.values[key] = value;
    layer.lines.set(normalizedName(key), entry.line);
    for (const inner of entry.value.kind === "map" ? entry.value.entries : []) {
      layer.lines.set(normalizedName(`${key}.${inner.key}`), inner.line);
    }
  }
  if (typeof layer.values.max_usd_per_review === "number") below.maxUsd = layer.values.max_usd_per_review;
  return layer;
}

function readSetting(
  key: keyof Settings,
  value: Value,
  layer: Layer,
  below: LowerLayers,
  report: ReportProblem,
): unknown {
  if (key === "rules") {
    layer.checklist = readChecklist(value, { merge: false, blocking: false }, report);
    return textByGlob(layer.checklist);
  }
  if (key === "reviewers") return readReviewers(value, below.mandates, layer.reviewerOptions, report);
  if (key === "locked") return readLocked(value, [...below.mandates.keys()], report);
  if (key === "central_repository" && value.kind === "map") return readValue(centralByHostSchema, value, key, report);
  if (key === "checks") {
    return Object.fromEntries(knownEntries(value, CHECK_IDS, key, report).flatMap((check) => readCheck(check, report)));
  }
  const read = readValue(settingsSchema.shape[key], longForm(key, value), key, report);
  const ignoresCase = key === "model" || key === "strong_model" || (key === "language" && /^auto$/i.test(String(read)));
  return ignoresCase && typeof read === "string" ? read.toLowerCase() : read;
}

/** `auto: false` is short for `auto.triggers`, and `status: true` for `status.enabled`. */
function longForm(key: keyof Settings, value: Value): Value {
  const inner = key === "auto" ? "triggers" : key === "status" ? "enabled" : null;
  if (!inner) return value;
  if (value.kind === "map") return key === "auto" ? { ...value, entries: withoutEnabled(value.entries) } : value;
  return { kind: "map", line: value.line, entries: [{ key: inner, line: value.line, value }] };
}

/** `auto.enabled`, written after the pattern of `status.enabled`, means what `auto: false` or `auto: true` does. */
function withoutEnabled(entries: Entry[]): Entry[] {
  const enabled = entries.find(({ key, value }) => knownName(key, ["enabled"]) && switchOf(value) !== undefined);
  if (!enabled) return entries;
  const others = entries.filter((entry) => entry !== enabled);
  const triggers = others.find(({ key }) => knownName(key, ["triggers"]));
  if (triggers && switchOf(enabled.value)) return others;
  return [...others.filter((entry) => entry !== triggers), { ...enabled, key: "triggers" }];
}

function readCheck({ key, value }: Entry, report: ReportProblem): [string, unknown][] {
  const state = switchOf(value);
  if (state !== undefined) return [[key, state ? undefined : "off"]];
  const level = readValue(checkLevelSchema, value, `checks.${key}`, report);
  return level ? [[key, level]] : [];
}

function textByGlob(checklist: ChecklistEntry[]): Record<string, string> {
  const texts = new Map<string, string>();
  for (const { globs, text } of checklist) {
    for (const glob of globs) texts.set(glob, texts.has(glob) ? `${texts.get(glob)}\n${text}` : text);
  }
  return Object.fromEntries(texts);
}

function reasonToIgnore(
  key: keyof Settings,
  value: unknown,
  origin: Layer["origin"],
  below: LowerLayers,
): string | null {
  if (key === "central_repository" && origin !== "deployment") return "It counts only in REVIEW_CONFIG; move it there.";
  if (key === "locked" && origin === "repository") {
    return "It counts only in REVIEW_CONFIG or the central repository; move it there.";
  }
  if (key === "max_usd_per_review" && Number(value) > below.maxUsd) {
    return `It can only lower the cap; write ${below.maxUsd} or less.`;
  }
  if (key === "ignore" && Array.isArray(value) && value.length > 0 && value.every((glob) => glob.startsWith("!"))) {
    return "With only ! exclusions it would leave every other file unreviewed; add the globs to ignore.";
  }
  return null;
}
