const JOINING_LETTER = String.raw`[\p{Script=Arabic}\p{Script=Devanagari}]`;
const PICTURE = String.raw`\p{Extended_Pictographic}`;
const SPELLING = [
  String.raw`[\n\t]`,
  String.raw`(?<=${PICTURE})\uFE0F`,
  String.raw`(?<=${PICTURE}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=${PICTURE})`,
  String.raw`(?<=${JOINING_LETTER})(?<=\p{L}|\p{M})[\u200C\u200D](?=\p{L})(?=${JOINING_LETTER})`,
].join("|");
const UNSEEN = String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}]`;

/** A character that a reader cannot see, unless it is part of how an emoji or a word is spelled. */
export const HIDDEN = new RegExp(`(?=${UNSEEN})(?!${SPELLING}).`, "gsu");

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour and cursor sequences start with ESC
const TERMINAL_SEQUENCE = /\x1b\[[0-9;?]{0,32}[A-Za-z]/g;

export function visible(text: string): string {
  return text.replace(TERMINAL_SEQUENCE, "").replace(HIDDEN, "");
}

/** Breaks the few sequences that are read from the raw text, where being inside code is no protection. */
export function inert(text: string): string {
  return (
    text
      .replace(/<!--(?=\s*mergejury)/gi, "<! --")
      .replace(/(#\s+FIX)_(?=LIST)/gi, "$1 ")
      .replace(/(?<=Merge gate)(?=:\s+[^\w\s])|(?<=Verdict)(?=:\s+(?:APPROVED|NEEDS_|CRITICAL_|INCOMPLETE))/g, " ")
      .replace(/@(?=<[0-9a-f-]{36}>)/gi, "@ ")
      // Azure Pipelines runs these wherever they appear in a job's output.
      .replace(/##(?=vso\[|\[[a-z]+\])/gi, "## ")
  );
}
