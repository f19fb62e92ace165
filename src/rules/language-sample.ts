import { splitLines } from "../text/strings.ts";

const SAMPLE_LENGTH = 400;
const SEARCHED_LENGTH = 8000;
const CODE_BLOCK = /(```|~~~)[\s\S]*?(\1|$)/g;
const MARKUP = /<[^<>]*>|!\[[^[\]]*\]|\]\([^()]*\)|https?:\S+|`[^`]*`|[[\]*#>|]/g;

/** The first prose of these documents, from which a model can tell their language. Empty when they have none. */
export function languageSampleOf(documents: Iterable<string>): string {
  const prose = [...documents]
    .slice(0, 4)
    .flatMap((text) => splitLines(text.slice(0, SEARCHED_LENGTH).replace(CODE_BLOCK, "")))
    .filter((line) => !/^( {4}|\t|\.\. |\[[^\]]*\]:)/.test(line))
    .map((line) =>
      line
        .replace(MARKUP, " ")
        .replace(/^\s*- /, "")
        .replace(/\s+/g, " ")
        .trim(),
    )
    // A title or a file name says nothing of the language. Chinese and Japanese have no spaces to count.
    .filter(
      (line) => /\p{L}/u.test(line) && (line.split(" ").length > 3 || /[\u0E00-\u0E7F\u3040-\uD7AF]{4}/.test(line)),
    );
  return [...prose.join(" ")].slice(0, SAMPLE_LENGTH).join("");
}
