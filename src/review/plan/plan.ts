import { isCompanyGap } from "../../config/load.ts";
import type { Settings } from "../../config/settings.ts";
import { diffLines, encodingWarnings, type FileChange } from "../../domain/change.ts";
import { insideRepository, isWithin } from "../../domain/paths.ts";
import { redactFile } from "../../domain/redact.ts";
import type { Route, Warning } from "../../domain/result.ts";
import { type LoadedRules, loadRules } from "../../rules/load.ts";
import { redact } from "../../secrets/redact.ts";
import { shortId } from "../../text/hash.ts";
import { count } from "../../text/strings.ts";
import { isActiveDelta } from "../checks/openspec.ts";
import type { Options, ReviewRequest } from "../input/request.ts";
import { secretFileMatcher } from "../locate/paths.ts";
import type { ShownFile } from "../prompt/diff.ts";
import { type Delta, deltaBetween } from "./delta.ts";
import { enclosingBlocks } from "./enclosing.ts";
import { selectWithLocks } from "./locks.ts";
import { chooseRoute } from "./route.ts";
import type { SelectedFile, Selection } from "./selection.ts";
import { parseTaskPlan, type TaskPlan } from "./task-plan.ts";

/** What is to be reviewed, and how. Nothing in `files`, `delta` or `focus` holds a secret. */
export interface Plan {
  selection: Selection;
  /** The selected files of the whole change. */
  files: (SelectedFile & ShownFile)[];
  /** Those that the repository's settings leave out, and that are read only for the company's locks. */
  restored: ReadonlySet<string>;
  /** By reviewer, the files that it reported on in an incomplete review and that have not changed since. */
  finished: ReadonlyMap<string, ReadonlySet<string>>;
  /** What is new since the last complete review; null if there was none. */
  delta: Delta | null;
  /** What the reviewers are to look at. */
  focus: FileChange[];
  /** The head since which `focus` is new; null when it is not a delta. */
  since: string | null;
  narrowed: string | null;
  route: Route;
  threshold: number;
  rules: LoadedRules;
  taskPlan: TaskPlan | null;
  /** The files that are known to exist once the change is merged. */
  existing: ReadonlySet<string>;
  activeDeltas: string[];
  /** What could not be loaded of the company's rules and locks, a sentence each. */
  gaps: string[];
  warnings: Warning[];
}

export async function planReview(request: ReviewRequest): Promise<Plan> {
  const { workspace, subject, options, earlier, ruleFile, userRuleFile } = request;
  const { target, loaded } = workspace;
  const { settings } = loaded;
  const { change, background } = subject;
  const { commitMessages } = background;
  const loading = loadRules({ target, loaded, files: change.files, commitMessages, ruleFile, userRuleFile });
  const [selection, selectedEarlier, rules, taskPlan, listing] = await Promise.all([
    selectWithLocks(change.files, workspace, loading),
    // Files that the earlier review skipped must count as new, even after a rename.
    earlier?.reviewed && selectWithLocks(earlier.reviewed.files, workspace, loading),
    loading,
    readTaskPlan(request),
    target.list(),
  ]);
  const files = selection.files.map((selected) => ({ ...selected, file: redactFile(selected.file) }));
  const whole = files.map(({ file }) => file);
  // Leave out files that are skipped now, or the delta would show them as reverted.
  const skipped = new Set(selection.skipped.map(({ path }) => path));
  const before = selectedEarlier?.files.flatMap(({ file }) => (skipped.has(file.path) ? [] : [redactFile(file)]));
  const delta = before ? deltaBetween(before, whole) : null;
  const isIncremental =
    delta !== null && change.files.length > 0 && !earlier?.startOver && allowsIncremental(delta, options);
  const focus = isIncremental ? delta.files : whole.filter(({ path }) => isWithin(options.paths, path));
  const since = isIncremental ? (earlier?.reviewed?.revision.head ?? null) : null;
  const existing = pathsAfter(change.files, listing.paths);
  const route = routeFor(focus, whole.length > 0 && isIncremental, options, settings);
  const focused = new Set(route.depth === "CHECKS" ? [] : focus.map(({ path }) => path));
  const toWiden = files
    .filter(({ file, shortened }) => !shortened && focused.has(file.path))
    .sort((a, b) => a.tier - b.tier);
  const enclosing = await enclosingBlocks(
    toWiden.map(({ file }) => file),
    workspace.head,
  );
  const problems = [...loaded.warnings, ...rules.warnings];
  return {
    selection,
    files: files.map((shown) => ({ ...shown, enclosing: enclosing.get(shown.file.path) })),
    restored: selection.restored,
    finished: finishedEarlier(whole, request),
    delta,
    focus,
    since,
    narrowed: narrowing(options, settings),
    route,
    threshold: options.threshold ?? settings.threshold,
    rules,
    taskPlan,
    existing,
    activeDeltas: [...existing].filter(isActiveDelta),
    gaps: problems
      .filter((problem) => isCompanyGap(problem, loaded))
      .map(({ file, message }) => `The company's rules and locks were not all loaded. \`${file}\`: ${message}`),
    warnings: [
      ...problems.filter((problem) => !isCompanyGap(problem, loaded)),
      ...encodingWarnings(whole),
      ...(selection.restored.size > 0 ? [readDespiteSettings(selection.restored)] : []),
      ...(taskPlan?.warnings ?? []).map((message) => ({ file: options.plan, message })),
      ...(options.plan && !taskPlan ? [noPlan(options.plan)] : []),
    ],
  };
}

/** Names one file's edit. Its context counts, as the same line may be right in one place and wrong in another. */
export function editFingerprint(file: FileChange): string {
  return shortId([file.path, ...diffLines(file).map(({ kind, text }) => kind + text)].join("\n"));
}

function finishedEarlier(files: FileChange[], { earlier, options }: ReviewRequest): Plan["finished"] {
  // Earlier answers do not hold for a new plan, another threshold or named paths.
  const isSameQuestion = !earlier?.startOver && options.threshold === null && options.paths.length === 0;
  const stored = Object.entries((isSameQuestion && earlier?.finished) || {});
  const paths = new Map(stored.length > 0 ? files.map((file) => [editFingerprint(file), file.path]) : []);
  return new Map(stored.map(([id, prints]) => [id, new Set(prints.flatMap((print) => paths.get(print) ?? []))]));
}

function readDespiteSettings(paths: ReadonlySet<string>): Warning {
  const message = `\`ignore\`, \`max_files\` or \`.gitattributes\` leaves out ${count(paths.size, "file")} that a locked reviewer or a blocking company rule covers. For those, the setting is ignored.`;
  return { file: paths.values().next().value ?? null, message, configuration: true };
}

function narrowing({ depth, paths, threshold }: Options, settings: Settings): string | null {
  const ways = [
    depth === "quick" && "quick",
    paths.length > 0 && `only ${paths.map((path) => `\`${path || "."}\``).join(", ")}`,
    threshold !== null && threshold > settings.threshold && `threshold ${threshold}`,
  ];
  return ways.filter(Boolean).join("; ") || null;
}

function pathsAfter(files: FileChange[], listed: string[]): Set<string> {
  const paths = new Set(listed);
  for (const { oldPath } of files) paths.delete(oldPath);
  for (const { path, status } of files) if (status !== "deleted") paths.add(path);
  return paths;
}

function allowsIncremental(delta: Delta, options: Options): boolean {
  return options.paths.length === 0 && (delta.files.length > 0 || options.depth === "auto");
}

function routeFor(focus: FileChange[], isIncremental: boolean, options: Options, settings: Settings): Route {
  if (options.checksOnly) return { depth: "CHECKS", reason: options.checksOnly };
  if (options.scan) return { depth: "SCAN", reason: "requested" };
  if (focus.length > 0) return chooseRoute(focus, options.depth, settings);
  return { depth: "CHECKS", reason: isIncremental ? "nothing new for the reviewers" : "no file for the reviewers" };
}

async function readTaskPlan({ workspace, subject, options }: ReviewRequest): Promise<TaskPlan | null> {
  const plan = insideRepository(options.plan ?? "");
  const content =
    plan && !secretFileMatcher(subject.change.files)(plan) ? await workspace.head.content(plan) : undefined;
  if (content?.kind !== "text") return null;
  const paths = subject.change.files.map(({ path }) => path);
  return parseTaskPlan(redact(content.text), paths);
}

function noPlan(path: string): Warning {
  const message =
    "The plan is not a text file at the head, so it was not used. Commit it, or name another with `plan`.";
  return { file: path, message, configuration: true };
}
