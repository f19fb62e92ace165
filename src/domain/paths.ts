/** What a file is, judged by its path alone. Letter case is ignored unless it is the convention (`FooTest.java`). */

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const CODE_EXTENSIONS = words(
  `c h cc cpp cxx hh hpp hxx cu m mm cs fs vb cshtml razor go rs zig nim java kt kts scala groovy clj cljs swift dart
  js jsx mjs cjs ts tsx mts cts vue svelte astro py pyi pyx rb erb php pl pm lua r jl ex exs erl hs ml elm sol
  sh bash zsh fish ps1 psm1 bat cmd sql proto graphql gql`,
);
const PROSE_EXTENSIONS = words("md markdown mdx rst adoc asciidoc rdoc textile");
const PICTURE_EXTENSIONS = words("png jpg jpeg gif svg webp pdf drawio puml mmd");
const CONFIGURATION_EXTENSIONS = words(
  "json jsonc json5 yml yaml toml ini cfg conf config properties xml plist tf tfvars hcl bicep props targets xcconfig neon",
);
const LOCK_FILES = words(
  `package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum go.work.sum packages.lock.json
  package.resolved gradle.lockfile .terraform.lock.hcl pylock.toml gems.locked`,
);
const MANIFESTS = words(
  `package.json deno.json pnpm-workspace.yaml cargo.toml go.mod go.work pyproject.toml setup.py setup.cfg pipfile gemfile
  composer.json pom.xml packages.config directory.packages.props directory.build.props pubspec.yaml package.swift podfile
  cmakelists.txt makefile meson.build build.bazel module.bazel conanfile.txt conanfile.py vcpkg.json mix.exs build.sbt
  libs.versions.toml`,
);

const TEST_FOLDER =
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|tests?[-_.]?(data|utils?|fixtures|suite|e2e|unit|integration|functional|acceptance|system|ui)|fixtures|e2e|cypress|[^/]*[._-]tests?)\//i;
const TEST_SOURCE_SET = /(^|\/)([\w.]*(Unit|UI|Integration|Functional)Tests?|\w+Tests|src\/\w+Test)\//;
const TEST_NAME =
  /^(((e2e|unit|integration|functional)_)?test_.*\.(py|rb|c|cc|cpp|sh|lua)|conftest\.py|tests?\.\w+)$|[._-](test|spec|tests)(-d)?\.\w+$|\.(cy|e2e)\.\w+$/;
const TEST_CLASS =
  /(^Test[A-Z]\w*|[a-z\d](Tests?|TestCase|IT))\.(java|kt|scala|groovy|cs|fs|vb|swift|m|mm|php|cpp)$|Spec\.(scala|groovy)$/;
const DOCUMENT_NAME =
  /^(readme|changelog|changes|history|news|licen[sc]e|copying|notice|authors|contributors|contributing)([-_][\w-]+)?(\.txt)?$/;
const CI_FOLDER =
  /^\.(github\/(workflows|actions)|gitlab\/ci|gitlab-ci|circleci|buildkite|azure-pipelines|pipelines|ci)\//i;
const CI_NAME =
  /(\.gitlab-ci|^\.travis|^\.drone|^\.woodpecker|^\.?appveyor|^bitbucket-pipelines|^cloudbuild|^\.?azure-pipelines?[\w.-]*)\.ya?ml$|^jenkinsfile/;
const RULE_FILE =
  /(^|\/)(claude\.md|agents\.md|\.mergejury\.ya?ml|\.ocr\/[^/]+\.json)$|^(review\.md|context\/conventions\.md)$|^\.mergejury\//i;
/** Not in `RULE_FILE`, because these are no longer a critical path once `rule_files` leaves them out. */
const OTHER_TOOLS_RULE_FILE =
  /(^|\/)(gemini\.md$|\.cursor\/bugbot\.md$|\.(claude|cursor)\/rules\/)|^\.github\/(copilot-|instructions\/.*\.)instructions\.md$/i;
const SECRET_WORD = /(^|[._-])(secrets?|credentials?)([._-]|$)/;
/** Where tools keep what a login gives them, besides the files that are named for credentials. */
const CREDENTIAL_FILE =
  /(^|\/)(\.?pypirc|[._]?netrc|\.?kubeconfig(\.ya?ml)?|\.dockercfg|\.?dockerconfigjson|\.docker\/config\.json|\.kube\/config|\.s3cfg|\.boto|\.my\.cnf|\.terraformrc|\.vault-token|pub-tokens\.json|settings-security\.xml)([._-](bak|backup|old|orig|local|ci))?$/i;
const TRANSLATION_FOLDER = /(^|\/)(_?locales?|i18n|l10n|intl|translations?|[\w-]+\.lproj)\//i;
/** These hold other things too, so the path must also name a language. */
const LANGUAGE_FOLDER = /(^|\/)(langs?|languages?|messages)\//i;
const LANGUAGE_CODE =
  /(^|[/._-])(ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|sw|th|tr|uk|vi|zh)([_-][A-Za-z]{2,4})?(\/|\.\w+$)/;
const TRANSLATION_NAME = /\.(pot?|xlf|xliff|arb|resx|strings|ftl)$|(^|\/)res\/values-[\w+-]+\//i;

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** "" for the root. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** In lower case, without the dot; "" when there is none. */
export function extensionOf(path: string): string {
  const name = lowerName(path);
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(dot + 1) : "";
}

/** Tests, and the fixtures and snapshots kept with them. */
export function isTest(path: string): boolean {
  if (isOpenSpec(path)) return false;
  if (TEST_FOLDER.test(path) || TEST_SOURCE_SET.test(path) || /\.(snap|feature|bats|phpt)$/i.test(path)) return true;
  if (!isCode(path)) return false;
  return /(^|\/)specs?\//i.test(path) || TEST_NAME.test(lowerName(path)) || TEST_CLASS.test(fileName(path));
}

/** Prose for people. OpenSpec files and rule files are excluded, because they affect the review. */
export function isDocumentation(path: string): boolean {
  if (isOpenSpec(path) || isRuleOrSettingsFile(path) || OTHER_TOOLS_RULE_FILE.test(path) || isManifest(path))
    return false;
  const extension = extensionOf(path);
  if (PROSE_EXTENSIONS.has(extension) || DOCUMENT_NAME.test(lowerName(path))) return true;
  return /(^|\/)(docs?|documentation)\//i.test(path) && (extension === "txt" || PICTURE_EXTENSIONS.has(extension));
}

/** Program code that is not a test or a build file. */
export function isSource(path: string): boolean {
  return isCode(path) && !isTest(path) && !isManifest(path);
}

/** Settings of any tool, manifests and CI definitions. `vite.config.ts` is both this and source. */
export function isConfiguration(path: string): boolean {
  if (isLockFile(path)) return false;
  if (CONFIGURATION_EXTENSIONS.has(extensionOf(path)) || isManifest(path) || isCiDefinition(path)) return true;
  return /^\.[\w-]+$|^\.env\b|\.env$|^\.\w+rc\.|\.conf(ig)?\.[cm]?[jt]s$|^(docker|container)file|\.dockerfile$/.test(
    lowerName(path),
  );
}

export function isMigration(path: string): boolean {
  if (isDocumentation(path) || isTest(path)) return false;
  return /(^|\/)(migrations|db\/migrate|alembic)\//i.test(path) || /migration_|\.(up|down)\.sql$/.test(lowerName(path));
}

export function isCiDefinition(path: string): boolean {
  return CI_NAME.test(lowerName(path)) || (CI_FOLDER.test(path) && !PROSE_EXTENSIONS.has(extensionOf(path)));
}

/** CI definitions, rule files, and files in folders such as `auth/`, except the documentation and tests there. */
export function isCriticalPath(path: string): boolean {
  if (isCiDefinition(path) || isRuleOrSettingsFile(path)) return true;
  const under = /(^|\/)(auth|authentication|authorization|security|configs?|ci|infra|infrastructure)\//i.test(path);
  return under && !isDocumentation(path) && !isTest(path);
}

export function isRuleOrSettingsFile(path: string): boolean {
  return RULE_FILE.test(path);
}

/** Package and build files. */
export function isManifest(path: string): boolean {
  const name = lowerName(path);
  if (MANIFESTS.has(name) || /\.(gemspec|podspec|csproj|fsproj|vbproj|sln|gradle|gradle\.kts)$/.test(name)) return true;
  return (
    /\.(txt|in)$/.test(name) && /requirements|\/constraints/.test(`${fileName(folderOf(path))}/${name}`.toLowerCase())
  );
}

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(lowerName(path)) || extensionOf(path) === "lock";
}

export function isVendored(path: string): boolean {
  return /(^|\/)(vendor|vendored|_vendor|node_modules|bower_components|third[-_]?party|\.yarn|site-packages)\/|(^|\/)Pods\//.test(
    path,
  );
}

/** A file whose name says that it holds secrets. Its content never reaches a model. */
export function isSecretFile(path: string): boolean {
  const name = lowerName(path);
  if (isCode(path) || PROSE_EXTENSIONS.has(extensionOf(path))) return false;
  if (/\.(pem|key|p12|pfx|jks)$|^id_(rsa|dsa|ecdsa|ed25519)$|^\.pgpass$/.test(name)) return true;
  if (isLoginFile(path)) return true;
  if (/(^|[._-])(examples?|samples?|templates?|tmpl|dist)([._-]|$)/.test(name)) return false;
  if (/\.env(rc)?($|[^a-z])/.test(name)) return true;
  if (isManifest(path) || isCiDefinition(path) || /\.(html?|css|scss|svg|png|xaml|tf)$/.test(name)) return false;
  if (isTranslation(path)) return false;
  return (
    /^\.?auth\.(json|toml)$/.test(name) || SECRET_WORD.test(name) || /[a-z](Secrets|Credentials)\./.test(fileName(path))
  );
}

/** Sample code and sample data, by folder. A Java package named `com/example` is not that. */
export function isExample(path: string): boolean {
  const outsidePackages = path.replace(/\/(java|kotlin|scala)\/.*/, "/");
  return /(^|\/)_?(examples?|samples?|demos?|playgrounds?)\//i.test(outsidePackages);
}

export function isLoginFile(path: string): boolean {
  return CREDENTIAL_FILE.test(path);
}

/** As `de/auth.json` and `credentials_pt_BR.properties` do. */
export function namesLanguage(path: string): boolean {
  return LANGUAGE_CODE.test(path);
}

function isTranslation(path: string): boolean {
  return (
    TRANSLATION_FOLDER.test(path) || TRANSLATION_NAME.test(path) || (LANGUAGE_FOLDER.test(path) && namesLanguage(path))
  );
}

function isCode(path: string): boolean {
  return CODE_EXTENSIONS.has(extensionOf(path));
}

function isOpenSpec(path: string): boolean {
  return /(^|\/)openspec\/.*\.md$/i.test(path);
}

function lowerName(path: string): string {
  return fileName(path).toLowerCase();
}

/** The path from the repository's root, or null if it leads outside. */
export function insideRepository(path: string): string | null {
  const parts = path.split("/").filter((part) => part !== "" && part !== ".");
  const escapes = parts.some((part) => part === ".." || part.toLowerCase() === ".git") || /[\0\n\r]|\.\.\\/.test(path);
  return escapes ? null : parts.join("/");
}

/** Whether `path` is one of these files or in one of these folders. An empty list holds everything. */
export function isWithin(paths: readonly string[], path: string): boolean {
  return paths.length === 0 || paths.some((one) => one === "" || path === one || path.startsWith(`${one}/`));
}
