import { DEFAULT_OPTIONS, type Options } from "../../review/request.ts";

const MAX_WORDS = 50;
const SWITCHES: Record<string, Partial<Options>> = {
  quick: { depth: "quick" },
  shallow: { depth: "quick" },
  fast: { depth: "quick" },
  deep: { depth: "deep" },
  all: { depth: "all" },
  summary: { summary: true },
  "no-second-opinion": { secondOpinion: false },
  scan: { scan: true },
  full: { scan: true },
};

/** The words after `/review`, as a review's options. A string says what is wrong with them. */
export function parseOptions(argumentText: string): Options | string {
  const options: Options = { ...DEFAULT_OPTIONS, depth: "deep", paths: [] };
  const spaced = argumentText.replace(/(^| |-)(threshold|plan)[=:]/gi, "$1$2 ");
  const words: string[] = spaced.match(/"[^"]*"|`[^`]*`|“[^”]*”|'[^']*'|\S+/g) ?? [];
  if (words.length > MAX_WORDS) return `A command has ${MAX_WORDS} words at most. Name folders, not files.`;
  let needsPlan = false;
  for (let given = words.shift(); given !== undefined; given = words.shift()) {
    const word = wordOf(given);
    needsPlan ||= word === "plan" || word === "post-coding";
    if (Object.hasOwn(SWITCHES, word)) Object.assign(options, SWITCHES[word]);
    else if (word === "plan") options.plan = pathOf(words.shift() ?? "") || null;
    else if (word === "threshold") {
      options.threshold = Number(/^(\d{1,3})%?[.,]?$/.exec(pathOf(words.shift() ?? ""))?.[1]);
      if (!(options.threshold <= 100)) return "`threshold` needs a number from 0 to 100.";
    } else if (word !== "post-coding" && word !== "") options.paths.push(pathOf(given));
  }
  if (needsPlan && !options.plan) return "`plan` needs the path of a file in the repository.";
  return options;
}

/** Phones and word processors turn two hyphens into a dash. */
export function wordOf(given: string): string {
  return given.toLowerCase().replace(/^(--|[–—])|[.!,:]{1,3}$/g, "");
}

function pathOf(given: string): string {
  const bare = given
    .replace(/^["'`“](.*)["'`”],?$|,$/, "$1")
    .replaceAll("\\_", "_")
    .replaceAll("\\", "/");
  return bare
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}
