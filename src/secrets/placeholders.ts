const PLACEHOLDER_WORD = /example|placeholder|redacted|your[-_]|change[-_]?(me|this)|replace[-_]?me/i;
const FILLER = /xxxx|XXXX|0{8}|\*{3}|\.{3}/;
const REFERENCE = /^[$%<[(#]|[{}<>]|^[A-Z]+(_[A-Z]+)+$/;
const STOCK_PASSWORD =
  /^(my|the|some|db|user)?[-_]?(pass(word|wd)?|pwd|secret|token|test|admin|root|guest|postgres|mysql|dummy|true|false|null|none|x-oauth-basic)[-_]?\d{0,4}$/i;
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

/** Addresses in manuals and development set-ups carry made-up passwords, so there only a random one counts. */
export function isRealPassword(password: string, user: string, host: string): boolean {
  if (password === user || !couldBeSecret(password)) return false;
  return !UNREACHABLE_HOST.test(host) || (password.length >= 12 && /\d/.test(password) && /[A-Z]/.test(password));
}
