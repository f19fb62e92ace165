import { type DiffLine, type FileChange, isOnSide } from "../../domain/change.ts";
import { extensionOf } from "../../domain/paths.ts";
import { splitLines } from "../../text/strings.ts";

/** One that is never closed runs to the end of the text. */
const until = (closer: string): string => String.raw`[\s\S]*?(?:${closer}|$(?![\s\S]))`;

const C_COMMENTS = [String.raw`\/\/.*`, String.raw`\/\*${until(String.raw`\*\/`)}`];
const QUOTED = [String.raw`(?<!\\)"(?:\\.|[^"\\\n]){0,9999}"`, String.raw`(?<!\\)'(?:\\.|[^'\\\n]){0,9999}'`];
const TRIPLE_QUOTED = [`"""${until('"""')}`, `'''${until("'''")}`];
const LONG_QUOTED = String.raw`(?<!\\)"(?:\\[\s\S]|[^"\\]){0,99999}"`;

interface Syntax {
  extensions: RegExp;
  comments: string[];
  /** Tried in order, before the plain quoted strings. */
  strings: string[];
}

const SYNTAXES: Syntax[] = [
  {
    extensions: /^([cm]?[jt]sx?|vue|svelte|astro)$/,
    comments: [
      ...C_COMMENTS,
      `<!--${until("-->")}`,
      String.raw`^<(?<tag>style|i18n)\b${until(String.raw`<\/\k<tag>>`)}`,
    ],
    strings: [
      `\`${until("(?<!\\\\)`")}`,
      // A regular expression, which may hold quotes.
      String.raw`(?<=[=(,:!&|?] ?)\/(?:\\.|\[[^\]\n]{0,99}\]|[^/\\\n[]){1,999}\/`,
    ],
  },
  { extensions: /^go$/, comments: C_COMMENTS, strings: [`\`${until("`")}`] },
  {
    extensions: /^rs$/,
    comments: C_COMMENTS,
    // A lifetime is matched as code below, because its quote opens nothing.
    strings: [
      String.raw`\br(?<hashes>#*)"${until(String.raw`"\k<hashes>`)}`,
      LONG_QUOTED,
      String.raw`(?<code>'\w+\b(?!'))`,
    ],
  },
  {
    extensions: /^(rb|pl|pm)$/,
    comments: ["#.*", `^=begin${until("^=end")}`],
    strings: [
      String.raw`<<[~-]?["']?(?<tag>[A-Z_]+)\b${until(String.raw`^[ \t]*\k<tag>$`)}`,
      String.raw`%[wi]\[${until("\\]")}`,
    ],
  },
  {
    extensions: /^php$/,
    comments: [...C_COMMENTS, "#.*"],
    strings: [String.raw`<<<["']?(?<tag>\w+)${until(String.raw`^[ \t]*\k<tag>\b`)}`],
  },
  { extensions: /^(pyi?|pyx|r|jl|exs?|nim)$/, comments: ["#.*"], strings: TRIPLE_QUOTED },
  {
    extensions: /^(lua|hs|elm|sql)$/,
    comments: [String.raw`--\[\[${until("\\]\\]")}`, "--.*"],
    strings: [String.raw`\[\[${until("\\]\\]")}`],
  },
  {
    extensions: /./,
    comments: C_COMMENTS,
    strings: [
      ...TRIPLE_QUOTED,
      '@"(?:""|[^"]){0,99999}"',
      String.raw`\bR"(?<tag>\w*)\(${until(String.raw`\)\k<tag>"`)}`,
    ],
  },
];

const TOKENS = SYNTAXES.map(({ extensions, comments, strings }) => ({
  extensions,
  pattern: new RegExp(`(?<comment>${comments.join("|")})|${[...strings, ...QUOTED].join("|")}`, "gm"),
}));

/** The lines of a source text without its comments, and with each string as `""` on the line where it starts. */
export function codeOf(path: string, text: string): string[] {
  const pattern = TOKENS.find(({ extensions }) => extensions.test(extensionOf(path)))?.pattern;
  const lines = splitLines(text).join("\n");
  const code = !pattern
    ? lines
    : lines.replace(pattern, (token: string, ...rest: unknown[]) => {
        const { comment, code } = rest.at(-1) as Record<string, string | undefined>;
        return code ?? (comment ? "" : '""') + token.replace(/[^\n]+/g, "");
      });
  // A hunk may start inside a block comment.
  return code.split("\n").map((line) => (/^\s*\*(\s|\/|$)/.test(line) ? "" : line));
}

/** The added lines that are not blank, a comment or the inside of a long string, as far as each hunk shows. */
export function addedCode(file: FileChange): DiffLine[] {
  return file.hunks.flatMap((hunk) => {
    const lines = hunk.lines.filter((line) => isOnSide(line, "new"));
    const code = codeOf(file.path, lines.map(({ text }) => text).join("\n"));
    return lines.filter((line, index) => line.kind === "added" && code[index]?.trim());
  });
}
