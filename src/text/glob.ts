import picomatch from "picomatch";

export interface GlobOptions {
  nocase?: boolean;
  /** For names that are not file paths: the glob must match the whole text. A lone `*` still matches everything. */
  anchored?: boolean;
}

const MAX_LENGTH = 500;
const MAX_ALTERNATIVES = 64;
/** picomatch backtracks, so its work grows as a name's length to the power of the stars. Both are bounded. */
const MAX_BACKTRACKING_STARS = 3;
const MAX_NAME_LENGTH = 255;
const ANY_DEPTH = "**";

/** Matches one name between slashes, or any number of them. */
type Step = ((name: string) => boolean) | typeof ANY_DEPTH;

/**
 * Matches as .gitignore does, except that an exclusion wins at any position in the list. An empty list matches
 * nothing, and a list of only exclusions matches all else. A glob that `globProblem` refuses matches nothing.
 */
export function globMatcher(globs: readonly string[], options: GlobOptions = {}): (text: string) => boolean {
  const fold = (text: string): string => (options.nocase ? text.toLowerCase() : text).normalize();
  const patterns = globs.map((glob) => fold(glob.trim())).filter(Boolean);
  const compile = (glob: string): Step[][] =>
    globProblem(glob) ? [] : alternativesOf(glob).map((one) => stepsOf(one, options.anchored ?? false));
  const inclusions = patterns.filter((glob) => !glob.startsWith("!"));
  const included = inclusions.flatMap(compile);
  const excluded = patterns.filter((glob) => glob.startsWith("!")).flatMap((glob) => compile(glob.slice(1)));
  const onlyExclusions = patterns.length > 0 && inclusions.length === 0;
  return (text) => {
    const names = fold(text).split(/[/\\]/);
    const matches = (steps: Step[]): boolean => walk(steps, names);
    return (onlyExclusions || included.some(matches)) && !excluded.some(matches);
  };
}

/** Why a glob is refused and what to write instead; null for a good one. */
export function globProblem(glob: string): string | null {
  const body = glob.trim().replace(/^!/, "");
  if (!body) return "it is empty; write a pattern such as src/**";
  if (body.length > MAX_LENGTH) return `it is over ${MAX_LENGTH} characters long; split it into several`;
  if (/[!+]\(|[*?]\([^)|]*\|/.test(body)) return "extended globs are not supported; use {a,b} or a leading !";
  const alternatives = alternativesOf(body);
  if (alternatives.length > MAX_ALTERNATIVES) return `its braces give over ${MAX_ALTERNATIVES} patterns; use fewer`;
  const names = alternatives.flatMap((one) => one.split("/"));
  if (names.some((name) => /[?[]/.test(name) && name.split(/\*+/).length - 1 > MAX_BACKTRACKING_STARS)) {
    return `one name has ? or [ ] and over ${MAX_BACKTRACKING_STARS} stars; use fewer`;
  }
  return null;
}

/** The same glob, read from inside `folder` as a nested .gitignore would be. */
export function globUnder(folder: string, glob: string): string {
  if (!folder) return glob;
  if (glob.startsWith("!")) return `!${globUnder(folder, glob.slice(1))}`;
  const body = withSlashes(glob.trim());
  return `/${folder}/${floats(body) ? "**/" : ""}${body.replace(/^\.?\//, "")}`;
}

/** A backslash is a Windows separator, except in `\[name\]`. */
function withSlashes(glob: string): string {
  return glob.replace(/\\\[([^\\]*)\\\]/g, "[$1]").replaceAll("\\", "/");
}

function floats(glob: string): boolean {
  return !glob.slice(0, -1).includes("/");
}

/** Expands braces, and stops once there are too many. */
function alternativesOf(glob: string): string[] {
  const pending = [withSlashes(glob).replace(/@\(([^()]*)\)/g, (_, list: string) => `{${list.replaceAll("|", ",")}}`)];
  const done: string[] = [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    else {
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      pending.push(...(group[1] ?? "").split(",").map((choice) => before + choice.trim() + after));
    }
    if (done.length + pending.length > MAX_ALTERNATIVES) break;
  }
  return [...done, ...pending];
}

function stepsOf(glob: string, anchored: boolean): Step[] {
  if (glob === "*") return [ANY_DEPTH];
  const names = glob.split("/").filter((name) => name && name !== ".");
  const steps = names.map((name): Step => (name === ANY_DEPTH ? name : nameMatcher(name, anchored)));
  if (!anchored && floats(glob) && glob !== ".") steps.unshift(ANY_DEPTH);
  if (steps.at(-1) === ANY_DEPTH) steps.pop();
  if (glob.endsWith("/") || glob.endsWith(`/${ANY_DEPTH}`) || glob === ANY_DEPTH) steps.push(() => true, ANY_DEPTH);
  else if (!anchored) steps.push(ANY_DEPTH);
  return steps;
}

function nameMatcher(pattern: string, anchored: boolean): (name: string) => boolean {
  const literal = starMatcher(pattern.split("*"));
  // In `renovate[bot]` the brackets are part of the account's name.
  if (!/[?[]/.test(anchored ? pattern.replace(/\[bot\]/gi, "") : pattern)) return literal;
  const escaped = pattern.replace(/\*+/g, "*").replace(/[()|+"$]/g, "\\$&");
  const regex = picomatch.makeRe(escaped, { dot: true, noextglob: true, nonegate: true, posix: true, windows: false });
  return (name) => literal(name) || (name.length <= MAX_NAME_LENGTH && regex.test(name));
}

/** Most globs have only stars, which need neither compiling nor backtracking. */
function starMatcher([first = "", ...middle]: string[]): (name: string) => boolean {
  const last = middle.pop();
  if (last === undefined) return (name) => name === first;
  return (name) => {
    if (!name.startsWith(first) || !name.endsWith(last)) return false;
    let position = first.length;
    for (const piece of middle) {
      const found = name.indexOf(piece, position);
      if (found < 0) return false;
      position = found + piece.length;
    }
    return position <= name.length - last.length;
  };
}

/** On a mismatch only the latest `**` takes one more name, so the work is at most steps times names. */
function walk(steps: Step[], names: string[]): boolean {
  let [step, name, resumeStep, resumeName] = [0, 0, -1, 0];
  while (name < names.length) {
    const current = steps[step];
    if (current === ANY_DEPTH) [resumeStep, resumeName] = [++step, name];
    else if (current?.(names[name] ?? "")) [step, name] = [step + 1, name + 1];
    else if (resumeStep < 0) return false;
    else [step, name] = [resumeStep, ++resumeName];
  }
  return steps.slice(step).every((rest) => rest === ANY_DEPTH);
}
