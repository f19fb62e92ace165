import { couldBeCredential, couldBeSecret, PUBLIC_NAME } from "./placeholders.ts";

const ASSIGNMENT =
  /(?<name>secret|pass(?:word|wd|phrase)?|pwd|token|credentials?|auth|salt|key(?:_base|-data)?)["']?[ \t]{0,20}[:=>][ \t]{0,20}["']?(?<value>[^\s"',;<]{1,200})(?<more> \p{L})?/giu;
/** A token alone, a token under the name of its host, and the rows of `.netrc`, `.pgpass` and `.htpasswd`. */
const UNNAMED = [
  /^(?=[^\d]*\d)([\w+/-]{16,9999}={0,2})$/,
  /^\s*"?(?::?https?:\/\/)?[\w-]{1,63}(?:\.[\w/-]{1,99}){1,9}"?: ?"?((?=[a-z]*\d)[\w-]{16,999})"?,?$/i,
  /^\s*(?:default\s+)?(?:(?:machine|login|account)\s+\S+\s+){0,3}password\s+(\S+)(?:\s+(?:login|account)\s+\S+)?\s*$/,
  /^[\w.*-]+:[\d*]+:[^:]+:[^:]+:(\S+)$/,
];
const ENCRYPTED = /^\$ANSIBLE_VAULT|ENC\[AES|^kind: (Sealed|External)Secret|"hashed_secret"/m;
const PUBLIC_VALUE = /^(pk_(live|test)_|pk\.ey|phc_|sb_publishable_)/;
/** A label for people, such as "Passwort" or "パスワード". */
const WORD = /^(\p{Lu}[\p{Ll}'’-]+|[\p{L}\p{M}]*[^\0-\x7f][\p{L}\p{M}\p{P}]*)[.:!?]?$/u;
/** The name of a secret that is kept elsewhere, such as `key: api-token`. */
const SECRET_NAME = /^[a-z]+([-_./][a-z]+)+$/;

/** `key` and `auth` also name settings, as in `SORT_KEY=created_at`, unless one of these words comes first. */
const SECRET_PREFIX = /secret|api|access|private|master|crypt|sign|app|licen[sc]e/i;
const SETTING = /^[a-z_.-]{1,15}(v\d)?$/i;
const YAML_TAG = /^![a-z]+$/i;

/** In a `login` file any word is a password. In a `translated` one, only a value with a digit is. */
export type FileKind = "login" | "translated" | "other";

/**
 * Whether one of these lines holds a password of no known form. It is loose, so it is only for a file whose name
 * already says that it holds secrets. `shown` is all the text that is known of the file.
 */
export function looksSecret(lines: string[], shown: string, kind: FileKind): boolean {
  if (ENCRYPTED.test(shown)) return false;
  // The lines of a certificate look like tokens.
  const unnamed = shown.includes("-----BEGIN ") ? [] : UNNAMED;
  return lines.some(
    (line) => unnamed.some((pattern) => couldBeSecret(pattern.exec(line)?.[1] ?? "")) || assignsSecret(line, kind),
  );
}

function assignsSecret(line: string, kind: FileKind): boolean {
  return [...line.matchAll(ASSIGNMENT)].some(({ index, groups: { name = "", value = "", more } = {} }) => {
    const prefix = /\w*$/.exec(line.slice(Math.max(0, index - 60), index))?.[0] ?? "";
    if (PUBLIC_VALUE.test(value) || (/key|token/i.test(name) && PUBLIC_NAME.test(prefix + name))) return false;
    if (kind !== "login" && WORD.test(value)) return false;
    if (YAML_TAG.test(value) || ((more || kind === "translated") && !/\d/.test(value))) return false;
    if (/^(key|auth)$/i.test(name) && !SECRET_PREFIX.test(prefix) && SETTING.test(value)) return false;
    return couldBeCredential(value) && !(!prefix && /^(key|secret)$/.test(name) && SECRET_NAME.test(value));
  });
}
