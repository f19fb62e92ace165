const PLACEHOLDER_WORD = /example|placeholder|redacted|your[-_]|change[-_]?(me|this)|replace[-_]?me/i;
const FILLER = /xxxx|XXXX|0{8}|\*{3}|\.{3}/;
const REFERENCE = /^[$%<[(#]|[{}<>]|^[A-Z]+(_[A-Z]+)+$/;
const LOCATION = /^(\w+:\/\/|[.~]{1,2}\/|(\/[a-z._-]+){2}|@.*@$|env[.:(])|\.(jks|keystore|gpg|pem|json|p12)$/;
/** A variable that a bundler puts into the page, or that is named as one to hand out. */
export const PUBLIC_NAME = /public|publishable|anon_?key|site_?key|\b(VITE|REACT_APP|VUE_APP|GATSBY)_/i;
const STOCK_PASSWORD =
  /^(my|the|some|db|user)?[-_]?(pass(word|wd)?|pwd|secret|token|test|admin|root|guest|postgres|mysql|rabbitmq|android|changeit|dummy|true|false|null|none|x-oauth-basic)[-_]?\d{0,4}$/i;
const UNREACHABLE_HOST =
  /^[^.]*$|^(127|0)\.|(^|\.)(example(\.\w+)?|test|invalid|localhost|(host|domain|server)\.\w+)$/i;

/** Whether something in the shape of a key is a documented example or a blank to fill in. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER_WORD.test(value) || FILLER.test(value);
}

/** Whether a free-form value could be a secret, and not a variable, a blank or a stock word. */
export function couldBeSecret(value: string): boolean {
  return value.length >= 6 && !isPlaceholder(value) && !REFERENCE.test(value) && !STOCK_PASSWORD.test(value);
}

/** The same for a setting, whose value may also say where the credential is kept. */
export function couldBeCredential(value: string): boolean {
  return couldBeSecret(value) && !LOCATION.test(value);
}

/** Addresses in manuals and development set-ups carry made-up passwords, so there only a random one counts. */
export function isRealPassword(password: string, user: string, host: string): boolean {
  if (password === user || !couldBeSecret(password)) return false;
  return !UNREACHABLE_HOST.test(host) || (password.length >= 12 && /\d/.test(password) && /[A-Z]/.test(password));
}
