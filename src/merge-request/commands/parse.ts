import { DEFAULT_OPTIONS, type Options } from "../../review/input/request.ts";

const MAX_TEXT = 4000;
const SLASH = /^\/review(?:[.!,:]+)?(?: +|$)/i;
const AFTER_MENTION = /^[,:]? +\/?review(?:[.!,:]+)?(?: +|$)/i;
const MENTION = /(?<!\w)@[\p{L}\d_<]/u;
const COURTESIES = new Set(
  "thanks thank you thx ty done fixed in now addressed resolved ok okay good great nice catch will do fix agreed lgtm".split(
    " ",
  ),
);
const FINDING_ID = /^`?([0-9a-f]{8})\b`?[ :,]*/i;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,}|>{3,}(?=\s*$))/;
const HTML_BLOCK = /^ {0,3}<(pre|code|blockquote|!--)/i;
const INVISIBLE = /[\u200B\u2060\uFEFF]/g;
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

export type Command =
  /** `options.paths` are the words that are no option. They have yet to be looked up. */
  | { verb: "review"; options: Options }
  | { verb: "help"; complaint: string | null }
  | { verb: "pause" | "resume" | "dismissals" }
  | { verb: "override" | "ask" | "forget"; text: string }
  | { verb: "dismiss" | "defer" | "accept"; id: string | null; text: string };

/** The first command in a comment. `mentions` are the ways to name the bot. */
export function parseCommand(body: string, mentions: readonly string[]): Command | null {
  return parseCommands(body, mentions)[0] ?? null;
}

/** A reason or a question runs on until the next command. */
export function parseCommands(body: string, mentions: readonly string[]): Command[] {
  const written = body.split(/\r\n|[\r\n]/);
  const starts = unquotedLines(body).flatMap((line, index) => {
    const mention = mentions.find((one) => line.toLowerCase().startsWith(one.toLowerCase()));
    const rest = line.slice(mention?.length ?? 0);
    const opening = (mention ? AFTER_MENTION : SLASH).exec(rest);
    return opening ? [{ index, argumentText: rest.slice(opening[0].length) }] : [];
  });
  return starts.map(({ index, argumentText }, at) =>
    commandOf(argumentText.slice(0, MAX_TEXT), written.slice(index + 1, starts[at + 1]?.index)),
  );
}

/** For the webhook, which may not ask the host what the bot is called. So any mention may be a question for it. */
export function mayHoldCommand(body: string): boolean {
  const mayMention = (line: string): boolean => MENTION.test(line.replace(/`[^`]*`/g, ""));
  return (
    /review|@/i.test(body) &&
    unquotedLines(body).some((line) => SLASH.test(line) || (!line.startsWith("/") && mayMention(line)))
  );
}

/** Whether it opens by naming a person. Ask only about a comment that does not mention the bot. */
export function isForSomeoneElse(body: string): boolean {
  return /^(?:cc:? |\/cc )?@[\w<]/i.test(unquotedLines(body).join(" ").trim());
}

/** Whether it is no more than thanks, "done" or an emoji, which no model is needed to tell. */
export function isOnlyCourtesy(body: string): boolean {
  if (body.length > 200 || /[?？]/.test(body)) return false;
  const text = body.replace(/@<[^>]*>|@[\w.-]+|:[\w+-]+:|\b[0-9a-f]{7,40}\b/gi, " ").toLowerCase();
  return (text.match(/\p{L}+/gu) ?? []).every((word) => COURTESIES.has(word));
}

export function isMentioned(body: string, mentions: readonly string[]): boolean {
  const unquoted = unquotedLines(body)
    .join("\n")
    .replace(/`[^`\n]*`/g, "")
    .toLowerCase();
  return mentions.some((mention) =>
    unquoted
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
  if (verb === "dismiss" || verb === "defer" || verb === "accept")
    return { verb, id: FINDING_ID.exec(text)?.[1]?.toLowerCase() ?? null, text: text.replace(FINDING_ID, "") };
  const options = parseOptions(argumentText);
  return typeof options === "string" ? { verb: "help", complaint: options } : { verb: "review", options };
}

/** A comment's lines as a reader sees them, with those in quotes and code made empty. */
function unquotedLines(body: string): string[] {
  let isEnd: ((line: string) => boolean) | null = null;
  return body.split(/\r\n|[\r\n]/).map((raw) => {
    if (isEnd) {
      if (isEnd(raw)) isEnd = null;
      return "";
    }
    const [fence, tag] = [FENCE.exec(raw)?.[1], HTML_BLOCK.exec(raw)?.[1]?.toLowerCase()];
    const closer = tag === "!--" ? "-->" : `</${tag}>`;
    if (fence) isEnd = (line) => line.trim().startsWith(fence) && /^(`+|~+|>+)$/.test(line.trim());
    else if (tag && !raw.toLowerCase().includes(closer)) isEnd = (line) => line.toLowerCase().includes(closer);
    if (fence || tag || /^( {4}| {0,3}[\t>])/.test(raw)) return "";
    return raw
      .replace(INVISIBLE, "")
      .replace(/&nbsp;|\s/g, " ")
      .trim();
  });
}

/** The words after `/review`, as a review's options. A string says what is wrong with them. */
function parseOptions(argumentText: string): Options | string {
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
