import type { KeyFormat } from "./formats.ts";
import { couldBeCredential } from "./placeholders.ts";

/**
 * Files that are usually committed without a password, so they are reviewed and only the values are hidden. Those that
 * exist to hold passwords are secret files, and are withheld whole.
 */
const SETTINGS_FILE =
  /(^|\/)(\.?(npmrc|yarnrc|pnpmrc|bowerrc|gemrc|condarc)(\.ya?ml)?|\.?bunfig\.toml|\.upmconfig\.toml|nuget\.config|([\w.-]*[._-])?settings([._-][\w-]+)?\.xml|pom\.xml|(gradle|gradle-wrapper|maven-wrapper|local|key|keystore|signing)\.properties|pip\.(conf|ini)|(poetry|uv|pdm)\.toml|composer\.json|\.bundle\/config|\.cargo\/config(\.toml)?|\.?hex\/hex\.config|\.cabal\/config)$/i;

const BUILD_SCRIPT = /\.(gradle(\.kts)?|sbt)$/i;

const NAME = String.raw`(?<name>pass(?:word|wd|phrase)|(?<!by|com)pass|pwd|secret|token|key|sonar\.login)`;
const KIND = "password in a package manager's settings";

/** What follows a package whose name ends like a password's, such as `shop/csrf-token`. */
const VERSION_RANGE = /^(dev-[\w./-]+|[\^~<>=v]*\d+\.[\d.*x|,^~<>=v -]+(@?dev)?)$/;

/** A password may start as a variable does. One with small letters and a digit, and no bracket, is taken as written. */
const LEADING_SIGN = /^(?!%\w+%$|\$env:)[$%#]+(?=.*[a-z])(?=.*\d)/;

/** `key` also names projects and caches, and `token` a word to replace, so there a plain word does not count. */
const accepts: KeyFormat["accepts"] = ({ name = "", value = "" }) => {
  if (!couldBeCredential(value.replace(LEADING_SIGN, "")) || VERSION_RANGE.test(value)) return false;
  if (name.toLowerCase() === "key") return /^(?=.*\d)[^\s:.]{16,}$/.test(value);
  return name.toLowerCase() !== "token" || !/^[a-z]{1,12}$/.test(value);
};

const formatOf = (source: string): KeyFormat => ({ kind: KIND, pattern: new RegExp(source, "dgim"), accepts });

const FORMATS: readonly KeyFormat[] = [
  String.raw`${NAME}["']?[ \t]{0,20}[:=][ \t]{0,20}(?<quote>["'])(?<value>[^\r\n]{1,999}?)\k<quote>`,
  String.raw`${NAME}[ \t]{0,20}[:=][ \t]{0,20}(?<value>[^\s"'][^\r\n]{0,999}?)(?=[ \t]{1,20}#|[ \t]{0,20}$)`,
  String.raw`${NAME}>\s{0,80}(?:<!\[CDATA\[)?(?<value>[^\s<][^\r\n<]{0,999}?)(?:\]\]>)?\s{0,80}</`,
  String.raw`^"?[^\s"]{0,200}?${NAME}"? "(?<value>[^\s"]{1,999})"`,
  // NuGet files an API key under the address of its feed, and Maven sends a token as an HTTP header.
  String.raw`<add(?=[^<>]{0,999}\skey=["'](?:https?:[^"']{1,200}|[\w.]{0,40}(?:password|apikey))["'])[^<>]{0,300}\svalue=["'](?<value>[^"'\r\n]{1,999})`,
  String.raw`(?:-Token|Authorization)</name>\s{0,80}<value>(?:Bearer |Basic )?(?<value>[^\s<]{1,999})`,
  // Bundler and Composer file a credential under the name of its host.
  String.raw`^BUNDLE_\w{1,99}__(?:COM|ORG|NET|IO|DEV|CO|[A-Z]{2})/?: ["']?(?<value>[^\s"']{1,999})`,
  String.raw`"(?:[\w-]{1,63}\.){1,9}[a-z]{2,20}": ?"(?<value>(?=[a-z]{0,99}\d)[\w-]{20,999})"`,
].map(formatOf);

/** A build script is code, so only a password that is a whole string counts. */
const SCRIPT_FORMATS: readonly KeyFormat[] = [
  String.raw`password[ \t=(]{1,20}["'](?<value>[^\s"'$]{1,999})["'](?=[ \t);}]{0,20}(?:$|//))`,
  String.raw`\bCredentials\((?:\s{0,80}"[^"]{0,200}",){3}\s{0,80}"(?<value>[^\s"]{1,999})"`,
].map(formatOf);

/** The ways in which the file at this path holds a password; none unless it is a package manager's. */
export function passwordFormats(path: string): readonly KeyFormat[] {
  return SETTINGS_FILE.test(path) ? FORMATS : BUILD_SCRIPT.test(path) ? SCRIPT_FORMATS : [];
}
