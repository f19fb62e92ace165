import { DEFAULT_OPTIONS, type Options } from "../../review/request.ts";
import { spokenLines } from "./lines.ts";

const MAX_TEXT = 4000;
const MAX_WORDS = 50;
const SLASH = /^\/review(?:[.!,:]+)?(?: +|$)/i;
const AFTER_MENTION = /^[,:]? +\/?review(?:[.!,:]+)?(?: +|$)/i;
const ANY_MENTION = /^@(?:<[^>]{1,100}>|\S+?)(?=[,:]? )/;
const FINDING_ID = /^`?([0-9a-f]{8})\b`?[ :,]*/i;

export type Command =
  /** `options.paths` are the words that are no option. They have yet to be looked up. */
  | { verb: "review"; options: Options }
  | { verb: "help"; complaint: string | null }
  | { verb: "pause" | "resume" | "dismissals" }
  | { verb: "override" | "ask" | "forget"; text: string }
  | { verb: "dismiss" | "defer" | "accept"; id: string | null; text: string };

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

/** The first command in a comment. `mentions` are the ways to name the bot. */
export function parseCommand(body: string, mentions: readonly string[]): Command | null {
  const lines = spokenLines(body);
  for (const [index, line] of lines.entries()) {
    const mention = mentions.find((one) => line.toLowerCase().startsWith(one.toLowerCase()));
    const rest = line.slice(mention?.length ?? 0);
    const opening = (mention ? AFTER_MENTION : SLASH).exec(rest);
    if (opening) return commandOf(rest.slice(opening[0].length), body.split(/\r\n|[\r\n]/).slice(index + 1));
  }
  return null;
}

/** For the webhook, which may not ask the host what the bot is called. */
export function mayHoldCommand(body: string): boolean {
  const isAddressed = (line: string): boolean => AFTER_MENTION.test(line.replace(ANY_MENTION, ""));
  return /review/i.test(body) && spokenLines(body).some((line) => SLASH.test(line) || isAddressed(line));
}

export function isMentioned(body: string, mentions: readonly string[]): boolean {
  const spoken = spokenLines(body)
    .join("\n")
    .replace(/`[^`\n]*`/g, "")
    .toLowerCase();
  return mentions.some((mention) =>
    spoken
      .split(mention.toLowerCase())
      .some((after, index, parts) => index > 0 && !/\w$/.test(parts[index - 1] ?? "") && !/^[.-]?\w/.test(after)),
  );
}

function commandOf(argumentText: string, following: string[]): Command {
  const [first = ""] = argumentText.split(" ", 1);
  const verb = wordOf(first);
  const text = [argumentText.slice(first.length), ...following].join("\n").trim().slice(0, MAX_TEXT);
  if (verb === "help" || first === "-h") return { verb: "help", complaint: null };
  if (verb === "pause" || verb === "resume" || verb === "dismissals") return { verb };
  if (verb === "override" || verb === "ask" || verb === "forget") return { verb, text };
  if (verb !== "dismiss" && verb !== "defer" && verb !== "accept") return reviewOf(argumentText);
  return { verb, id: FINDING_ID.exec(text)?.[1]?.toLowerCase() ?? null, text: text.replace(FINDING_ID, "") };
}

function reviewOf(argumentText: string): Command {
  const options: Options = { ...DEFAULT_OPTIONS, depth: "deep", paths: [] };
  const spaced = argumentText.slice(0, MAX_TEXT).replace(/(^| |-)(threshold|plan)[=:]/gi, "$1$2 ");
  const words: string[] = spaced.match(/"[^"]*"|`[^`]*`|“[^”]*”|'[^']*'|\S+/g) ?? [];
  const complain = (complaint: string): Command => ({ verb: "help", complaint });
  if (words.length > MAX_WORDS) return complain(`A command has ${MAX_WORDS} words at most. Name folders, not files.`);
  let needsPlan = false;
  for (let given = words.shift(); given !== undefined; given = words.shift()) {
    const word = wordOf(given);
    needsPlan ||= word === "plan" || word === "post-coding";
    if (Object.hasOwn(SWITCHES, word)) Object.assign(options, SWITCHES[word]);
    else if (word === "plan") options.plan = pathOf(words.shift() ?? "") || null;
    else if (word === "threshold") {
      options.threshold = Number(/^(\d{1,3})%?[.,]?$/.exec(pathOf(words.shift() ?? ""))?.[1]);
      if (!(options.threshold <= 100)) return complain("`threshold` needs a number from 0 to 100.");
    } else if (word !== "post-coding" && word !== "") options.paths.push(pathOf(given));
  }
  if (needsPlan && !options.plan) return complain("`plan` needs the path of a file in the repository.");
  return { verb: "review", options };
}

/** Phones and word processors turn two hyphens into a dash. */
function wordOf(given: string): string {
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
