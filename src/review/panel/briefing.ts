import type { Warning } from "../../domain/result.ts";
import type { Rule } from "../../domain/rule.ts";
import { RULE_SHARE_LENGTH, ruleLength } from "../../rules/room.ts";
import { redact } from "../../secrets/redact.ts";
import { oneLine, truncate } from "../../text/strings.ts";
import { isOpenSpecFile } from "../checks/openspec.ts";
import type { ReviewRequest, Subject } from "../input/request.ts";
import type { Plan } from "../plan/plan.ts";
import { diffText, type ShownFile } from "../prompt/diff.ts";
import { defuseTags, fileList, note, paragraphs, untrusted } from "../prompt/text.ts";
import type { SelectedReviewer } from "./reviewers.ts";
import { fill } from "./split.ts";

const MAX_DESCRIPTION = 20_000;
const MAX_COMMITS = 8000;
const MAX_ISSUES = 12_000;

/** What the author says about the change, and the language to answer in. */
export function contextText(subject: Subject, plan: Plan, language: string): string {
  const data = (kind: string, text: string, max = Infinity): string => untrusted(kind, truncate(redact(text), max));
  const sample = data("sample", plan.rules.languageSample);
  return paragraphs(
    ...authorTexts(subject).map(({ kind, text, max }) => data(kind, text, max)),
    data("plan", plan.taskPlan?.text ?? ""),
    language.toLowerCase() === "auto"
      ? sample && `${note("language-sampled")}\n${sample}`
      : note("language-named", { language: oneLine(language) }),
  );
}

/** A warning for each of the author's texts that the reviewers see only in part. */
export function contextWarnings(subject: Subject): Warning[] {
  return authorTexts(subject)
    .filter(({ text, max }) => text.length > max)
    .map(({ name, max }) => ({
      file: null,
      message: `The reviewers read only the first ${max} characters of ${name}.`,
    }));
}

function authorTexts(subject: Subject): { kind: string; name: string; text: string; max: number }[] {
  const { title, body, sourceBranch, targetBranch, background } = subject;
  const description = paragraphs(`${oneLine(title)}\n${sourceBranch} -> ${targetBranch}`, body);
  const commits = background.commitMessages.join("\n---\n");
  const issues = background.issues.map((issue) => `${issue.reference} ${issue.title}\n${issue.body}`).join("\n---\n");
  return [
    { kind: "merge-request", name: "the description", text: description, max: MAX_DESCRIPTION },
    { kind: "commit-messages", name: "the commit messages", text: commits, max: MAX_COMMITS },
    { kind: "linked-issues", name: "the linked issues", text: issues, max: MAX_ISSUES },
  ];
}

/** The blocks that every reviewer of one part gets, byte for byte. */
export function sharedBlocks(request: ReviewRequest, plan: Plan, part: ShownFile[], aboutPart: string): string[] {
  const { subject, workspace } = request;
  const shown = new Set(part.map(({ file }) => file.path));
  const selected = new Set(plan.files.map(({ file }) => file.path));
  const fresh = plan.focus.filter(({ path }) => shown.has(path) || !selected.has(path));
  const skipped = plan.selection.skipped.map(({ path, reason }) => `${path} (${reason})`);
  return [
    paragraphs(contextText(subject, plan, workspace.loaded.settings.language), rulesText(sharedRules(plan), "project")),
    paragraphs(
      untrusted("diff", diffText(part)),
      aboutPart,
      !request.options.scan && fileList("not-shown", skipped),
      request.options.paths.length > 0 && fileList("paths", pathsOf(plan.focus)),
      plan.since !== null && note("incremental"),
      plan.since !== null && untrusted("new-changes", diffText(fresh.map((file) => shownAs(file, part)))),
    ),
  ];
}

/** What follows the cache breakpoint. */
export function taskText(reviewer: SelectedReviewer, plan: Plan, group: ShownFile[] | null): string {
  const { rules } = plan.rules;
  const checklists = reviewer.appliesChecklists && rulesText(rules, "checklist");
  const tasks = plan.taskPlan?.tasks.map(({ id, title, files }) => `${id}. ${title}: ${files.join(", ")}`) ?? [];
  const specs = [...pathsOf(plan.focus).filter(isOpenSpecFile), ...plan.activeDeltas];
  return paragraphs(
    reviewer.mandate,
    reviewer.enforces && reviewer.enforces !== "project" && rulesText(rules, reviewer.enforces),
    checklists && `${note("checklists")}\n${checklists}`,
    reviewer.readsWholeChange && fileList("tasks", tasks),
    reviewer.id === "openspec" && fileList("specs", [...new Set(specs)]),
    group && fileList("group", pathsOf(group.map(({ file }) => file))),
  );
}

/** The task of one compliance conversation. `whole` are the rules that no earlier result covers. */
export function ruleTaskText(reviewer: SelectedReviewer, plan: Plan, rules: Rule[], whole: ReadonlySet<Rule>): string {
  const shared = new Set(sharedRules(plan));
  const unshown = rules.filter((rule) => !shared.has(rule));
  const unchecked = plan.since === null ? [] : rules.filter((rule) => whole.has(rule));
  return paragraphs(
    reviewer.mandate,
    rulesText(unshown, "project"),
    rulesText(unshown, "checklist"),
    noteOnRules("rule-ids", rules),
    noteOnRules("rules-on-whole-diff", unchecked),
  );
}

/** A note that lists the ids of these rules; nothing if there are none. */
export function noteOnRules(name: string, rules: Rule[]): string {
  return rules.length > 0 ? note(name, { ids: rules.map(({ id }) => id).join(", ") }) : "";
}

/** The project's rules that all reviewers see: the first, up to one reader's share. */
function sharedRules(plan: Plan): Rule[] {
  return (
    fill(
      plan.rules.rules.filter(({ tier }) => tier === "project"),
      ruleLength,
      RULE_SHARE_LENGTH,
    )[0] ?? []
  );
}

export function ruleLine({ id, text }: Rule): string {
  return `[${id}] ${defuseTags(redact(text))}`;
}

function rulesText(rules: Rule[], tier: Rule["tier"]): string {
  const scopes = new Map<string, string[]>();
  for (const rule of rules.filter((one) => one.tier === tier)) {
    const paths = oneLine(rule.paths.join(" ")).replace(/["<>]/g, "?");
    if (!scopes.has(paths)) scopes.set(paths, []);
    scopes.get(paths)?.push(ruleLine(rule));
  }
  const block = ([paths, lines]: [string, string[]]): string =>
    `<rules tier="${tier}"${paths && ` only_for="${paths}"`}>\n${lines.join("\n")}\n</rules>`;
  return [...scopes].map(block).join("\n");
}

function shownAs(file: ShownFile["file"], part: ShownFile[]): ShownFile {
  // A file that is new as a whole is already shown above, so naming it is enough.
  const isWhole = part.some((shown) => shown.file === file);
  return { file: isWhole ? { ...file, hunks: [] } : file, shortened: file.status === "deleted" };
}

function pathsOf(files: { path: string }[]): string[] {
  return files.map(({ path }) => path);
}
