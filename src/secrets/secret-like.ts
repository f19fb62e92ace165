import { couldBeSecret } from "./placeholders.ts";
import { findSecrets } from "./redact.ts";

const ASSIGNMENT =
  /(?:secret|pass(?:word|wd|phrase)?|pwd|token|credentials?|auth|salt|key(?:_base)?)["']?[ \t]{0,20}[:=>][ \t]{0,20}["']?([^\s"',;]{1,200})/gi;
const BARE_TOKEN = /^(?=[^\d\n]*\d)[\w+/-]{16,9999}={0,2}$/m;
const PUBLIC_OR_ENCRYPTED = /-----BEGIN |^\$ANSIBLE_VAULT|ENC\[AES|^kind: (Sealed|External)Secret/m;

/** A looser test than `findSecrets`, for a file whose name already says that it holds secrets. */
export function looksSecret(text: string): boolean {
  if (findSecrets(text).length > 0) return true;
  if (PUBLIC_OR_ENCRYPTED.test(text)) return false;
  const bare = BARE_TOKEN.exec(text)?.[0];
  if (bare && couldBeSecret(bare)) return true;
  return [...text.matchAll(ASSIGNMENT)].some(([, value = ""]) => couldBeSecret(value));
}
