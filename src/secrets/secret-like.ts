import { couldBeCredential, couldBeSecret, PUBLIC_NAME } from "./placeholders.ts";

const ASSIGNMENT =
  /(?<name>secret|pass(?:word|wd|phrase)?|pwd|token|credentials?|auth|salt|key(?:_base|-data)?)["']?[ \t]{0,20}[:=>][ \t]{0,20}["']?(?<value>[^\s"',;<]{1,200})(?<more> \p{L})?/giu;
/** A token alone, a token under the name of its host, and the rows of `.netrc`, `.pgpass` and `.htpasswd`. */
const UNNAMED = [
  /^(?=[^\d]*\d)([\w+/-]{16,9999}={0,2})$/,
  /^\s*"?(?::?https?:\/\/)?[\w-]{1,63}(?:\.[\w/-]{1,99}){1,9}"?: ?"?((?=[a-z]*\d)[\w-]{16,999})"?,?$/i,
  /^\s*(?:(?:machine|login) \S+\s+){0,2}password\s+(\S+)$/,
  /^[\w.*-]+:[\d*]+:[^:]+:[^:]+:(\S+)$/,
];
const PUBLIC_OR_ENCRYPTED = /-----BEGIN |^\$ANSIBLE_VAULT|ENC\[AES|^kind: (Sealed|External)Secret|"hashed_secret"/m;
const PUBLIC_VALUE = /^(pk_(live|test)_|pk\.ey|phc_|sb_publishable_)/;
/** A label for people, such as "Passwort" or "パスワード". */
const WORD = /^(\p{Lu}[\p{Ll}'’-]+|[\p{L}\p{M}]*[^\0-\x7f][\p{L}\p{M}\p{P}]*)[.:!?]?$/u;
/** The name of a secret that is kept elsewhere, such as `key: api-token`. */
const SECRET_NAME = /^[a-z]+([-_./][a-z]+)+$/;

/**
 * Whether one of these lines holds a password of no known form. It is loose, so it is only for a file whose name
 * already says that it holds secrets. `shown` is all the text that is known of the file.
 */
export function looksSecret(lines: string[], shown: string): boolean {
  if (PUBLIC_OR_ENCRYPTED.test(shown)) return false;
  return lines.some(
    (line) => UNNAMED.some((pattern) => couldBeSecret(pattern.exec(line)?.[1] ?? "")) || assignsSecret(line),
  );
}

function assignsSecret(line: string): boolean {
  return [...line.matchAll(ASSIGNMENT)].some(({ index, groups: { name = "", value = "", more } = {} }) => {
    const prefix = /\w*$/.exec(line.slice(Math.max(0, index - 60), index))?.[0] ?? "";
    if (PUBLIC_VALUE.test(value) || (/key|token/i.test(name) && PUBLIC_NAME.test(prefix + name))) return false;
    if (WORD.test(value) || (more && !/\d/.test(value))) return false;
    return couldBeCredential(value) && !(!prefix && /^(key|secret)$/.test(name) && SECRET_NAME.test(value));
  });
}
