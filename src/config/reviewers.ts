import type { Entry, ReportProblem, Value } from "./document.ts";
import {
  BUILT_IN_REVIEWERS,
  ownReviewerSchema,
  type ReviewerOptions,
  reviewerOptionsSchema,
  type Settings,
} from "./settings.ts";
import { knownName, quoted, spellingFix } from "./spelling.ts";
import { bounded, field, itemsOf, readValue, reportWrong, switchOf } from "./values.ts";

const MAX_OWN_REVIEWERS = 10;
const SWITCH_LISTS = ["on", "off", "enable", "enabled", "disable", "disabled"];
export const OWN_REVIEWER_ID = /^(?!(?:verifier|dedup|answer)$|scan)[a-z][a-z0-9-]{0,39}$/;

type Choice = Settings["reviewers"][string];
/** The mandates that the layers have given so far, by id, so that a later layer can switch one off or on again. */
export type Mandates = Map<string, Exclude<Choice, boolean>>;

/** Returns the switches and mandates, and puts each reviewer's model and effort in `options`. */
export function readReviewers(
  value: Value,
  mandates: Mandates,
  options: Record<string, ReviewerOptions>,
  report: ReportProblem,
): Settings["reviewers"] | undefined {
  if (value.kind !== "map") {
    return reportWrong(value, "reviewers", "Write `id: on`, `id: off` or `id: a mandate` lines under it.", report);
  }
  const isSwitchList = ({ key }: Entry): boolean => knownName(key, SWITCH_LISTS) !== undefined;
  // The lists come last, as they may name a mandate that is written below them.
  const entries = [...value.entries.filter((entry) => !isSwitchList(entry)), ...value.entries.filter(isSwitchList)];
  const single = entries.flatMap((entry) => (isSwitchList(entry) ? switchesOf(entry, report) : [entry]));
  return Object.fromEntries(
    bounded(single, "reviewers", report).flatMap((entry) => {
      if (entry.value.kind === "empty") return [];
      const id = knownName(entry.key, [...BUILT_IN_REVIEWERS, ...mandates.keys()]) ?? slugOf(entry.key);
      const isKnown = (): boolean => mandates.has(id) || knownName(id, BUILT_IN_REVIEWERS) !== undefined;
      const { given, rest } = takeOptions({ ...entry, key: id }, report);
      const hasOnlyOptions = given && rest.kind === "map" && rest.entries.length === 0 && isKnown();
      const choice = hasOnlyOptions ? undefined : readChoice({ ...entry, key: id, value: rest }, mandates, report);
      if (given && isKnown()) options[id] = given;
      return choice === undefined ? [] : [[id, choice]];
    }),
  );
}

function takeOptions({ key, value }: Entry, report: ReportProblem): { given?: ReviewerOptions; rest: Value } {
  const isOption = (entry: Entry): boolean => knownName(entry.key, ["model", "effort"]) !== undefined;
  if (value.kind !== "map" || !value.entries.some(isOption)) return { rest: value };
  const written = { ...value, entries: value.entries.filter(isOption) };
  const given = reviewerOptionsSchema.parse(readValue(reviewerOptionsSchema, written, `reviewers.${key}`, report));
  if (given.model) given.model = given.model.toLowerCase();
  return { given, rest: { ...value, entries: value.entries.filter((entry) => !isOption(entry)) } };
}

function switchesOf({ key, value }: Entry, report: ReportProblem): Entry[] {
  return itemsOf(value).flatMap((item) => {
    if (item.kind === "text") return [{ key: item.text, line: item.line, value: { ...item, text: key } }];
    return reportWrong(item, `reviewers.${key}`, "Write a list of reviewers' ids.", report) ?? [];
  });
}

function slugOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replace(/[\s_]+/g, "-")
    .toLowerCase();
}

function readChoice({ key: id, line, value }: Entry, mandates: Mandates, report: ReportProblem): Choice | undefined {
  const key = `reviewers.${id}`;
  const state = switchOf(value) ?? switchOf(field(value, "enabled") ?? value);
  if (knownName(id, BUILT_IN_REVIEWERS)) {
    return (
      state ??
      reportWrong(
        value,
        key,
        "Write on, off, `model` or `effort`; a mandate of your own needs an id of its own.",
        report,
      )
    );
  }
  if (state === undefined || field(value, "mandate")) {
    const own = readMandate({ key: id, line, value }, mandates, report);
    return own && state !== false ? own : own && false;
  }
  if (mandates.has(id)) return state && mandates.get(id);
  const fix = spellingFix(id, [...BUILT_IN_REVIEWERS, ...mandates.keys()]);
  return report(line, `${quoted(key)} is not a reviewer, so it is ignored. ${fix}`);
}

function readMandate({ key: id, line, value }: Entry, mandates: Mandates, report: ReportProblem): Choice | undefined {
  const key = `reviewers.${id}`;
  const refuse = (fix: string): undefined => report(line, `${quoted(key)} is ignored. ${fix}`);
  if (!OWN_REVIEWER_ID.test(id)) {
    return refuse("Name it with up to 40 letters, digits and dashes, other than verifier, dedup, answer and scan*.");
  }
  if (!mandates.has(id) && mandates.size === MAX_OWN_REVIEWERS) {
    return refuse(`There can be ${MAX_OWN_REVIEWERS} reviewers of your own; combine some mandates.`);
  }
  const entries =
    value.kind === "map"
      ? value.entries.filter((entry) => !knownName(entry.key, ["enabled"]))
      : [{ key: "mandate", line, value }];
  const given = readValue(ownReviewerSchema, { kind: "map", line, entries }, key, report);
  const parsed = ownReviewerSchema.safeParse(Object.assign({}, mandates.get(id), given));
  if (!parsed.success) return refuse("Give it a `mandate`: the text of what it looks for.");
  mandates.set(id, parsed.data);
  return parsed.data;
}
