export interface GlobOptions {
  nocase?: boolean;
  /** For names that are not file paths: the glob must match the whole text. A lone `*` still matches everything. */
  anchored?: boolean;
}

const MAX_LENGTH = 500;
const MAX_ALTERNATIVES = 64;
const ANY_DEPTH = "**";
/** A bracket expression, or any one character. */
const TOKEN = /\[[!^]?(?:\[:\w+:\]|[^\]])+\]|./gsu;
const NAMED_CLASSES: Record<string, string> = {
  alnum: "a-zA-Z0-9",
  alpha: "a-zA-Z",
  blank: " \t",
  digit: "0-9",
  lower: "a-z",
  space: " \t-\r",
  upper: "A-Z",
  xdigit: "a-fA-F0-9",
};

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
  const isTooMany = alternativesOf(body).length > MAX_ALTERNATIVES;
  return isTooMany ? `its braces give over ${MAX_ALTERNATIVES} patterns; use fewer` : null;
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
  let wildcard: ((name: string) => boolean) | undefined;
  return (name) => {
    wildcard ??= wildcardMatcher(pattern);
    return literal(name) || wildcard(name);
  };
}

/**
 * Each piece between stars has a fixed length, so its first occurrence is the best one. No piece is searched for twice,
 * where one regular expression for the whole name would backtrack over every star.
 */
function wildcardMatcher(pattern: string): (name: string) => boolean {
  const sources = (pattern.match(TOKEN) ?? []).map((token) => (token === "*" ? "\0" : tokenSource(token)));
  const pieces = `^${sources.join("")}$`.split(/\0+/).map((source) => new RegExp(source, "gsu"));
  return (name) => {
    let position = 0;
    return pieces.every((piece) => {
      piece.lastIndex = position;
      const isFound = piece.test(name);
      position = piece.lastIndex;
      return isFound;
    });
  };
}

function tokenSource(token: string): string {
  const escaped = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;
  if (token === "?") return ".";
  const [, negation, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (!members) return escaped(token);
  const listed = members.replace(
    /\[:(\w+):\]/g,
    (_, name: string) => (Object.hasOwn(NAMED_CLASSES, name) && NAMED_CLASSES[name]) || "",
  );
  const ranges = [...listed.matchAll(/(.)(?:-(.))?/gsu)].map(([, low = "", high = low]) =>
    (low.codePointAt(0) ?? 0) <= (high.codePointAt(0) ?? 0) ? `${escaped(low)}-${escaped(high)}` : "",
  );
  return `[${negation ? "^" : ""}${ranges.join("")}]`;
}

/** Most globs have only stars, which need no compiling. */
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
