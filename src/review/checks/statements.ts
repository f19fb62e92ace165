import { extensionOf } from "../../domain/paths.ts";
import { codeOf } from "./code-lines.ts";

const MAX_LINE_LENGTH = 400;
const IMPORT =
  /^(import\s|export (type )?[*{]|from \S+ import\s|(pub(\(\w+\))? )?(use|mod) \S|using [\w.= ]+;|package \S|namespace \S|#|<\?php|require(_relative)? |(const|let|var) [^=]+= require\()/;
/** Opens a block that holds only types and names, in the languages where it can hold no function's body. */
const TYPE_BLOCKS: [RegExp, RegExp][] = [
  [/^([cm]?tsx?|vue|svelte|astro)$/, /^(export )?(default )?(declare |(const )?enum \w|interface \w|type \w+\s*[<=])/],
  [/^go$/, /^(type \w|const \(|import \(|\w+ +(struct|interface) \{$)/],
  [/^rs$/, /^(pub(\(\w+\))? )?(struct|enum|union|type) \w/],
  [/^(swift|java|cs|kt|php)$/, /^(\w+ )*(protocol \w|record \w.*\($|data class \w.*\($)/],
];
const TYPE_HEAD =
  /^([a-z]+ )*(class|interface|struct|enum|record|trait|impl|module|defmodule|object|typedef|typealias|protocol|extension|template)\b(?! ?[.=(:,)])/;
/** An annotation, an attribute, or a constant of an enum with its arguments. */
const LABEL = /^(@[A-Za-z][\w.]*(\(.*)?|\[[A-Z].*\]|[A-Z][A-Z\d_]*\([^()]*\)[,;])$/;
const CONTROL =
  /^[})\s]*(if|elif|elsif|else|unless|for|foreach|while|until|loop|do|switch|match|when|guard|try|catch|except|rescue|finally|with|return|throw|raise|yield|await|assert|break|continue|goto|defer|go|delete|del|new|echo)\b(?!\??: ?\S|,| =)/;
/** A function's signature with no body after it. */
const SIGNATURE =
  /^([\w:<>[\],.?*&]+\s+)+[*&]*[\w:~]+(<[^()]*>)?\([^{]*(;|,|: \.\.\.)$|^\w+\??\(.*\): [^{=]*;$|^(override |abstract |suspend )*fun [^={]*\)(: [^={]*)?$/;
const ACCESSOR = /^(public|protected) [^=(]*\b(get|set|is)[A-Z]\w*\([^,]*$/;
/** Calls that only mark a text for translation, describe a field or make a plain value. */
const INERT_CALL =
  /(?<![\w$])(_|__|N_|\$?t|tr|gettext(_lazy)?|NSLocalizedString|String(?=\(localized:)|defineMessages?|errors\.New|[fF]ield|\w+Field|Column|mapped_column|auto|Symbol|freeze|(list|map|set|array)Of|array|to_string|to_owned|into)\(/g;
/** A text that is only looked up or collected. */
const TEXT_ENTRY =
  /^((case [\w."]+: ?|default: ?)?return ""|[\w.]+\.(put|add|append(Line)?|push|WriteString)\(""(, "")?\));?$/i;
/** A function whose whole body is one text. */
const TEXT_FUNCTION = /^([\w ]+(:| =) \([^()]*\)(: \w+)? =>|[a-z ]*fun \w+\([^()]*\)(: \w+)? =) ""[,;]?$/;
const CALL = /[\w>\])!?]\(/;
const OPERATOR =
  /\s([-+*/%^]|[<>]=?|[=!]==?|&&|\|\||\?\??|<<|>>|\|>|<-|and|or|if|unless|in)(\s|$)|[-+*/%|&^]=|\+\+|--|[=!]=|&&|\|\|/;
const ASSIGNED = /(?<![=!<>])=(?![=>])(.*)/;
const COPY = /^(this\.|self\.|\$this->|@)_?(\w+) = \$?\2;?$/;
const LITERAL =
  /(?<![\w.])[\w.]*""(\.freeze)?|\b\d[\w.]*|\b(true|false|null|nil|none|undefined|iota|as const)\b|[\w$]+\??:(?!:)|:\w+|\([\w\s,:]*\) =>/gi;
/** Here a call needs no brackets. */
const BARE_CALLS = /^(rb|exs?|pl|pm|hs|elm|ml|fs|clj|cljs|erl|groovy)$/;
const BARE_CALL = /^(?!attr_|field |private\b|protected\b)[@a-z(][\w?!]*(\.\w| [\w:"@[])/;
const MARKUP_FILE = /^([jt]sx|js|vue|svelte|astro|erb|cshtml|razor|php)$/;
/** A tag, one attribute or a run of words, which is logic only with a call, a condition or a handler in it. */
const MARKUP = /^(<[A-Za-z/>!]|\/?>|[\w:@.-]+=["{])/;
const PROSE = /^(?!return |throw |await |new |yield )[^={};]*?(\p{L}+,? ){3}[^={;]*$/u;

/** For each line of a source text, whether it computes, decides or calls something. Text and declarations do not. */
export function logicLines(path: string, text: string): boolean[] {
  const extension = extensionOf(path);
  const typeBlock = TYPE_BLOCKS.find(([extensions]) => extensions.test(extension))?.[1];
  /** The indentation of the line that opened the block of declarations, while inside it. */
  let opened = Infinity;
  let previous = "";
  return codeOf(path, text).map((line) => {
    const indent = line.search(/\S/);
    if (indent < 0 || indent > opened) return false;
    const code = line.trim().slice(0, MAX_LINE_LENGTH);
    opened = typeBlock?.test(code) ? indent : Infinity;
    const isGetter = ACCESSOR.test(previous) && /^return (this\.|\$this->)?\w+;$/.test(code);
    if (code !== "{") previous = code;
    return opened === Infinity && !isGetter && isLogic(code, extension);
  });
}

function isLogic(written: string, extension: string): boolean {
  if (IMPORT.test(written) || TYPE_HEAD.test(written) || LABEL.test(written)) return false;
  const code = written.replace(INERT_CALL, " (").replace(/"" [+.]|[+.] ""/g, '""');
  if (MARKUP_FILE.test(extension)) {
    if (MARKUP.test(code)) return /[{%].*([\w)]\(|\?|&&|\|\||=>)/.test(code);
    if (PROSE.test(code) && !/\w\(|&&|\|\|/.test(code)) return false;
  }
  if (TEXT_ENTRY.test(code) || TEXT_FUNCTION.test(code)) return false;
  if (CONTROL.test(code)) return true;
  if (SIGNATURE.test(code) || ACCESSOR.test(code) || COPY.test(code)) return false;
  if (CALL.test(code) || /=> \{$/.test(code)) return true;
  const hasName = (part: string): boolean => /\p{L}/u.test(part.replace(LITERAL, ""));
  const value = ASSIGNED.exec(code)?.[1];
  if (/[-+*/%|&^]=/.test(code)) return true;
  if (value !== undefined) return hasName(value) && !/^\s*[\w.[\]<>&*]+ ?\{$/.test(value);
  return (OPERATOR.test(code) && hasName(code)) || (BARE_CALLS.test(extension) && BARE_CALL.test(code));
}
