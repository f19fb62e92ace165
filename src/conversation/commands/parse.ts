import type { Options } from "../../review/request.ts";
import { spokenLines } from "./lines.ts";
import { parseOptions, wordOf } from "./options.ts";

const MAX_TEXT = 4000;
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

/** The first command in a comment. `mentions` are the ways to name the bot. */
export function parseCommand(body: string, mentions: readonly string[]): Command | null {
  return parseCommands(body, mentions)[0] ?? null;
}

/** A reason or a question runs on until the next command. */
export function parseCommands(body: string, mentions: readonly string[]): Command[] {
  const written = body.split(/\r\n|[\r\n]/);
  const starts = spokenLines(body).flatMap((line, index) => {
    const mention = mentions.find((one) => line.toLowerCase().startsWith(one.toLowerCase()));
    const rest = line.slice(mention?.length ?? 0);
    const opening = (mention ? AFTER_MENTION : SLASH).exec(rest);
    return opening ? [{ index, argumentText: rest.slice(opening[0].length) }] : [];
  });
  return starts.map(({ index, argumentText }, at) =>
    commandOf(argumentText.slice(0, MAX_TEXT), written.slice(index + 1, starts[at + 1]?.index)),
  );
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
  if (verb === "dismiss" || verb === "defer" || verb === "accept")
    return { verb, id: FINDING_ID.exec(text)?.[1]?.toLowerCase() ?? null, text: text.replace(FINDING_ID, "") };
  const options = parseOptions(argumentText);
  return typeof options === "string" ? { verb: "help", complaint: options } : { verb: "review", options };
}
