import type { KeyFormat } from "./formats.ts";
import { couldBeCredential } from "./placeholders.ts";

/**
 * Files that are usually committed without a password, so they are reviewed and only the values are hidden. Those that
 * exist to hold passwords are secret files, and are withheld whole.
 */
const SETTINGS_FILE =
  /(^|\/)(\.?(npmrc|yarnrc|pnpmrc|bowerrc|gemrc|condarc)(\.ya?ml)?|\.?bunfig\.toml|\.upmconfig\.toml|nuget\.config|([\w.-]*[._-])?settings([._-][\w-]+)?\.xml|pom\.xml|(gradle|gradle-wrapper|maven-wrapper|local|key|keystore|signing)\.properties|pip\.(conf|ini)|(poetry|uv|pdm)\.toml|composer\.json|\.bundle\/config|\.cargo\/config(\.toml)?|\.?hex\/hex\.config|\.cabal\/config)$/i;

const NAME = String.raw`(?<name>pass(?:word|wd|phrase)|pwd|secret|token|key|sonar\.login)`;
const KIND = "password in a package manager's settings";

/** `key` also names projects and caches, so there only a random value counts. */
const accepts: KeyFormat["accepts"] = ({ name = "", value = "" }) =>
  couldBeCredential(value) && (name.toLowerCase() !== "key" || /^(?=.*\d)[^\s:.]{16,}$/.test(value));

const FORMATS: readonly KeyFormat[] = [
  String.raw`${NAME}["']?[ \t]{0,20}[:=][ \t]{0,20}(?<quote>["'])(?<value>[^\r\n]{1,999}?)\k<quote>`,
  String.raw`${NAME}[ \t]{0,20}[:=][ \t]{0,20}(?<value>[^\s"'][^\r\n]{0,999}?)(?=[ \t]{1,20}#|[ \t]{0,20}$)`,
  String.raw`${NAME}>\s{0,80}(?:<!\[CDATA\[)?(?<value>[^\s<][^\r\n<]{0,999}?)(?:\]\]>)?\s{0,80}</`,
  // NuGet files an API key under the address of its feed, and Maven sends a token as an HTTP header.
  String.raw`<add\s{1,80}key=["'](?:https?:[^"']{1,200}|[\w.]{0,40}(?:password|apikey))["']\s{1,80}value=["'](?<value>[^"'\r\n]{1,999})`,
  String.raw`(?:-Token|Authorization)</name>\s{0,80}<value>(?:Bearer |Basic )?(?<value>[^\s<]{1,999})`,
  // Bundler and Composer file a credential under the name of its host.
  String.raw`^BUNDLE_\w{1,99}__(?:COM|ORG|NET|IO|DEV|CO|[A-Z]{2})/?: ["']?(?<value>[^\s"']{1,999})`,
  String.raw`"(?:[\w-]{1,63}\.){1,9}[a-z]{2,20}": ?"(?<value>(?=[a-z]{0,99}\d)[\w-]{20,999})"`,
].map((source) => ({ kind: KIND, pattern: new RegExp(source, "dgim"), accepts }));

/** The ways in which the file at this path holds a password; none unless it is a package manager's. */
export function passwordFormats(path: string): readonly KeyFormat[] {
  return SETTINGS_FILE.test(path) ? FORMATS : [];
}
