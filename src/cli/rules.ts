import { openCheckout } from "../../platforms/git/index.ts";
import type { FileChange } from "../domain/change.ts";
import type { Warning } from "../domain/result.ts";
import type { Rule } from "../domain/rule.ts";
import { repositoryFinder } from "../node/hosts.ts";
import { fromFolder, type PathResolver } from "../node/paths.ts";
import { UsageError } from "../node/usage-error.ts";
import { readRuleFiles } from "../node/user-files.ts";
import type { CommitView } from "../ports/commit-view.ts";
import { openWorkspace } from "../review/input/workspace.ts";
import { type LoadedRules, loadRules } from "../rules/load.ts";
import { redact } from "../secrets/redact.ts";
import { count } from "../text/strings.ts";
import type { CommandContext } from "./context/context.ts";
import { EXIT } from "./context/exit.ts";
import type { Printer } from "./terminal/printer.ts";

interface RulesFlags {
  base?: string;
  head?: string;
  local?: boolean;
  rule?: string;
  json?: boolean;
}

interface RuleListing extends LoadedRules {
  /** Where the settings and rules were read. */
  readFrom: string;
  paths: string[];
  locked: string[];
}

/** Loads the rules as a review of these paths, or of the change, would. */
export async function printRules(context: CommandContext, typed: string[], flags: RulesFlags): Promise<number> {
  const { shell, deployment, out, err } = context;
  const ruleFiles = await readRuleFiles({ ...shell, variables: deployment.variables }, flags.rule);
  const checkout = await openCheckout(shell.cwd);
  const scope = { kind: "default", base: flags.base, head: flags.head } as const;
  const { repository, change, background, sourceBranch, targetBranch } = await checkout.load(scope);
  const { target, head, loaded } = await openWorkspace({
    repository,
    revision: change.revision,
    targetCommit: flags.local ? change.revision.head : background.targetCommit,
    reviewConfig: deployment.reviewConfig,
    repositoryNamed: repositoryFinder(deployment.variables, shell.network),
  });
  const files = typed.length > 0 ? await filesAt(typed, fromFolder(checkout.root, shell.cwd), head) : change.files;
  const found = await loadRules({ ...ruleFiles, target, loaded, files, commitMessages: background.commitMessages });
  const listing = {
    ...found,
    readFrom: flags.local ? (flags.head ?? sourceBranch) : targetBranch,
    paths: files.map(({ path }) => path),
    locked: loaded.locked,
    warnings: [...loaded.warnings, ...found.warnings],
  };
  if (flags.json) out.json(toJson(listing));
  else out.print(renderListing(listing, out));
  if (files.length === 0) err.say("Nothing has changed. Name some paths, or . for the whole repository.");
  else if (!flags.local && change.files.length > 0 && !flags.json) {
    err.say(
      `As in a review, the rules are those of ${targetBranch}. Add --local to see this change's own edits to them.`,
    );
  }
  return EXIT.ok;
}

/** A folder stands for its files. A path that does not exist stands for a file that is yet to be written. */
async function filesAt(typed: string[], resolve: PathResolver, head: CommitView): Promise<FileChange[]> {
  const lists = await Promise.all(
    typed.map(async (one) => {
      const path = await resolve(one);
      if (path === null) throw new UsageError(`${JSON.stringify(one)} is outside the repository. Name a path in it.`);
      const { paths } = await head.list(path);
      return paths.length > 0 || !path ? paths : [path];
    }),
  );
  return [...new Set(lists.flat())].map((path) => ({ path, oldPath: path, status: "modified", hunks: [] }));
}

function toJson({ readFrom, paths, rules, leftOut, locked, warnings }: RuleListing): object {
  const entry = (rule: Rule): object => ({
    id: rule.id,
    text: redact(rule.text),
    source: rule.source,
    line: rule.line,
    url: rule.url ?? null,
    blocking: rule.blocking ?? false,
    origin: rule.origin ?? "built-in",
    tier: rule.tier,
    paths: rule.paths,
  });
  return {
    read_from: readFrom,
    paths,
    rules: rules.map(entry),
    left_out: leftOut.map(entry),
    locked,
    warnings: warnings.map(({ file, message }) => ({ file, message })),
  };
}

function renderListing(
  { readFrom, paths, rules, leftOut, sources, locked, warnings }: RuleListing,
  out: Printer,
): string {
  const written = rules.filter(({ origin }) => origin);
  const blocks = [...new Set(written.map(({ source }) => source))].map((source) => {
    const own = written.filter((rule) => rule.source === source);
    return [out.paint("bold", out.cleanLine(source)), ...own.map((rule) => renderRule(rule, out))].join("\n");
  });
  const builtIn = sources.flatMap((source) => /^built-in (.+)/.exec(source)?.[1] ?? []);
  const blocking = written.filter((rule) => rule.blocking).length;
  const totals = `${count(written.length, "written rule")} (${blocking} blocking) for ${count(paths.length, "file")}`;
  const summary = [
    leftOut.length > 0 && `Left out for lack of room: ${leftOut.map(({ id }) => id).join(", ")}`,
    builtIn.length > 0 && `Built in: ${builtIn.join(", ")} (${count(rules.length - written.length, "rule")})`,
    locked.length > 0 && `Locked: ${locked.join(", ")}`,
    `${totals}, read from ${readFrom}.`,
  ].flatMap((line) => (line ? out.cleanLine(line) : []));
  return [...blocks, warnings.map((warning) => renderWarning(warning, out)).join("\n"), summary.join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function renderRule({ id, line, blocking, origin, paths, text }: Rule, out: Printer): string {
  const facts = [`line ${line}`, origin === "company" && "company", paths.length > 0 && `for ${paths.join(" ")}`];
  const head = [
    out.paint("cyan", id),
    blocking && out.paint("red", "blocking"),
    out.paint("dim", out.cleanLine(facts.filter(Boolean).join(", "))),
  ];
  return `  ${head.filter(Boolean).join("  ")}\n${out.indented(out.clean(redact(text)), 4)}`;
}

function renderWarning({ file, message }: Warning, out: Printer): string {
  return `${out.paint("yellow", "Warning")} ${out.cleanLine(file ? `${file}: ${message}` : message)}`;
}
