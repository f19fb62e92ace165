import { describe, expect, it } from "vitest";
import * as kinds from "../../src/domain/paths.ts";
import { FORMATS } from "../../src/rules/formats/index.ts";

describe.each([
  [
    "isTest",
    "test/a.ts a_test.go a.spec.tsx pkg/test_a.py Shop.Tests/Cart.cs src/CartTest.java spec/a_spec.rb __tests__/a.js testdata/a.json app/src/androidTest/A.kt",
    "src/latest.ts contest/a.py Attest.java docs/spec.md openspec/specs/tests/spec.md src/testing.py",
  ],
  [
    "isDocumentation",
    "README.md README LICENSE-MIT docs/a.txt docs/a.png guide.RST",
    "requirements.txt docs/requirements.txt CMakeLists.txt openspec/specs/a/spec.md CLAUDE.md web/agents.md docs/conf.py robots.txt history.ts",
  ],
  ["isSource", "a.ts lib/a.PY App.vue a.sql", "a.test.ts a.json a.md setup.py a.css"],
  ["isConfiguration", "a.yml Dockerfile .eslintrc vite.config.ts main.tf go.mod", "a.ts package-lock.json a.md"],
  [
    "isMigration",
    "app/migrations/1.py db/migrate/1.rb alembic/versions/1.py x/add_migration_1.go 1.up.sql 1.down.sql Data/Migrations/A.cs",
    "migrations/README.md docs/migration_guide.md migration_test.go schema.sql",
  ],
  [
    "isCiDefinition",
    ".gitlab-ci.yml azure-pipelines-pr.yaml .github/workflows/a.yml Jenkinsfile .circleci/config.yml",
    ".github/dependabot.yml src/pipelines/a.ts",
  ],
  [
    "isCriticalPath",
    "src/auth/a.ts Security/A.cs config/a.yml ci/a.sh infra/a.tf .gitlab-ci.yml .mergejury.yml",
    "src/author/a.ts src/config.ts docs/security/a.md test/auth/a.ts",
  ],
  [
    "isRuleOrSettingsFile",
    ".mergejury.yaml .mergejury/rules/a.md .claude/CLAUDE.md web/AGENTS.md REVIEW.md context/conventions.md api/.ocr/rule.json",
    "docs/review.md README.md",
  ],
  [
    "isManifest",
    "package.json a/Cargo.toml A.csproj requirements/dev.txt requirements-dev.in build.gradle.kts",
    "a.json a.txt",
  ],
  ["isLockFile", "yarn.lock go.sum a/package-lock.json pnpm-lock.yaml packages.lock.json", "lock.ts go.mod"],
  ["isVendored", "vendor/a.go web/node_modules/a/b.js third_party/a.c ios/Pods/A.m", "src/vendor.ts k8s/pods/a.yml"],
  [
    "isSecretFile",
    ".env .ENV.local prod.env .envrc tls.pem a.key secrets.yml aws/credentials client_secret.json id_rsa",
    ".env.example .env.sample .env.template secrets.example.yml secrets.ts app.env.ts docs/secrets.md secretary.json a.environment.json",
  ],
  ["isExample", "examples/a.go web/demo/a.ts", "src/main/java/com/example/A.java example.ts"],
])("%s", (name, accepted, refused) => {
  const isKind = { ...kinds }[name];
  it("accepts its kind", () => expect(accepted.split(" ").filter((path) => !isKind(path))).toEqual([]));
  it("refuses look-alikes", () => expect(refused.split(" ").filter((path) => isKind(path))).toEqual([]));
});

it("knows the rule files of every format, so that none counts as documentation", () => {
  const paths = FORMATS.flatMap(({ names, nestedNames = [] }) => [
    ...names,
    ...nestedNames.flatMap((name) => [name, `web/${name}`]),
  ]).map((name) => name.replace("*", "a/b"));
  expect(paths.filter(kinds.isDocumentation)).toEqual([]);
});
