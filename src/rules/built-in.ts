import apiSchema from "../../prompts/checklists/api-schema.md";
import ci from "../../prompts/checklists/ci.md";
import dockerfile from "../../prompts/checklists/dockerfile.md";
import kubernetes from "../../prompts/checklists/kubernetes.md";
import php from "../../prompts/checklists/php.md";
import ruby from "../../prompts/checklists/ruby.md";
import shell from "../../prompts/checklists/shell.md";
import sql from "../../prompts/checklists/sql.md";
import terraform from "../../prompts/checklists/terraform.md";
import android from "../../prompts/guardrails/android.md";
import cCpp from "../../prompts/guardrails/c-cpp.md";
import commitMessages from "../../prompts/guardrails/commit-messages.md";
import csharp from "../../prompts/guardrails/csharp.md";
import flutter from "../../prompts/guardrails/flutter.md";
import go from "../../prompts/guardrails/go.md";
import ios from "../../prompts/guardrails/ios.md";
import java from "../../prompts/guardrails/java.md";
import llmAuthored from "../../prompts/guardrails/llm-authored.md";
import python from "../../prompts/guardrails/python.md";
import reviewStandards from "../../prompts/guardrails/review-standards.md";
import rust from "../../prompts/guardrails/rust.md";
import security from "../../prompts/guardrails/security.md";
import tests from "../../prompts/guardrails/tests.md";
import web from "../../prompts/guardrails/web.md";
import { type Rule, ruleMatcher } from "../domain/rule.ts";
import { splitLines } from "../text/strings.ts";
import { STACK_PATHS, type Stack } from "./stacks.ts";

const STACK_TEXTS: Record<Stack, string> = {
  java,
  go,
  "c-cpp": cCpp,
  web,
  android,
  ios,
  flutter,
  python,
  rust,
  csharp,
};

const CHECKLISTS: [name: string, text: string, paths: string[]][] = [
  ["sql", sql, ["*.sql"]],
  ["dockerfile", dockerfile, ["{Dockerfile,Containerfile}{,.*}", "*.dockerfile", "{docker-,}compose*.{yml,yaml}"]],
  [
    "ci",
    ci,
    [
      "*{.gitlab-ci,azure-pipelines}*.{yml,yaml}",
      ".{gitlab/ci,github/workflows,circleci,azure-pipelines,pipelines}/",
      "Jenkinsfile",
    ],
  ],
  ["shell", shell, ["*.{sh,bash,zsh,ps1,psm1}"]],
  ["terraform", terraform, ["*.{tf,tfvars,bicep}"]],
  ["kubernetes", kubernetes, ["**/{k8s,kubernetes,helm,charts,kustomize,manifests}/**/*.{yml,yaml,tpl}"]],
  ["php", php, ["*.{php,phtml}"]],
  ["ruby", ruby, ["*.{rb,rake,erb}"]],
  ["api-schema", apiSchema, ["*.{proto,graphql,gql,avsc,thrift}", "{openapi,swagger}*.{yml,yaml,json}"]],
];

export interface GlobalChoice {
  modelWritten: boolean;
  hasCommits: boolean;
  conventionalCommits: boolean;
}

export function globalRules({ modelWritten, hasCommits, conventionalCommits }: GlobalChoice): Rule[] {
  const guardrail = (name: string, text: string): Rule[] =>
    rulesOf("global", `global-${name}`, `guardrails/${name}`, text, []);
  const commitRules = hasCommits ? guardrail("commit-messages", commitMessages) : [];
  return [
    ...guardrail("security", security),
    ...guardrail("tests", tests),
    ...guardrail("review-standards", reviewStandards),
    ...commitRules.filter(({ text }) => conventionalCommits || !text.includes("Conventional Commits")),
    ...(modelWritten ? guardrail("llm-authored", llmAuthored) : []),
  ];
}

export function stackRules(stacks: Stack[]): Rule[] {
  return stacks.flatMap((name) => rulesOf("stack", name, `guardrails/${name}`, STACK_TEXTS[name], STACK_PATHS[name]));
}

export function builtInChecklists(changedPaths: string[]): Rule[] {
  return CHECKLISTS.filter(([, , paths]) => changedPaths.some(ruleMatcher({ paths }))).flatMap(([name, text, paths]) =>
    rulesOf("checklist", name, `checklists/${name}`, text, paths),
  );
}

/** In these files a rule is a line that starts with a dash. */
function rulesOf(tier: Rule["tier"], prefix: string, name: string, text: string, paths: readonly string[]): Rule[] {
  return splitLines(text)
    .flatMap((row, index) => (row.startsWith("- ") ? [{ text: row.slice(2), line: index + 1 }] : []))
    .map((rule, index) => ({
      id: `${prefix}-${index + 1}`,
      tier,
      ...rule,
      source: `prompts/${name}.md`,
      inRepository: false,
      paths: [...paths],
    }));
}
