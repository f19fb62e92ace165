import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { fetchFor } from "../node/network.ts";
import { UsageError } from "../node/usage-error.ts";
import { readSecretsFile } from "../node/user-files.ts";
import { doctor } from "./admin/doctor.ts";
import { removeWebhooks, setup } from "./admin/setup.ts";
import { parseWorkerUrl } from "./admin/worker.ts";
import { addBacktestCommand } from "./backtest.ts";
import { type CommandContext, createContext, type Shell } from "./context/context.ts";
import { EXIT, explain, isUsageError } from "./context/exit.ts";
import { printFixList } from "./fix-list.ts";
import { HELP } from "./help.ts";
import { takeBareWords, withReviewOptions } from "./review/arguments.ts";
import { review } from "./review/command.ts";
import { printRules } from "./rules.ts";
import { serve, withServeOptions } from "./serve.ts";
import { addStatsCommand } from "./stats.ts";

/** Runs one command line and returns its exit code. Any failure is one line on the error stream. */
export async function run(args: string[], shell: Shell): Promise<number> {
  let context = createContext(shell);
  let code: number = EXIT.ok;
  const program = createProgram(shell, async (secretsFile, work) => {
    if (secretsFile !== undefined) context = createContext(shell, await readSecretsFile(shell, secretsFile));
    const fetch = await fetchFor(context.deployment.variables, shell.network.fetch);
    code = await work({ ...context, shell: { ...shell, network: { ...shell.network, fetch } } });
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    // Commander has printed the help or the version.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    const wasInterrupted = shell.network.signal.aborted;
    context.err.say(`mergejury: ${wasInterrupted ? "Interrupted." : explain(error)}`);
    if (wasInterrupted) return EXIT.interrupted;
    return isUsageError(error) ? EXIT.usage : EXIT.incomplete;
  }
}

/** Runs a command once its arguments are read. `work` returns the exit code. */
type RunCommand = (
  secretsFile: string | undefined,
  work: (context: CommandContext) => Promise<number>,
) => Promise<void>;

const WORKER = ["--worker <url>", "the address of your Worker or server", parseWorkerUrl] as const;

function createProgram(shell: Shell, runCommand: RunCommand): Command {
  const program = new Command("mergejury")
    .description("Code review for GitLab and Azure DevOps by a panel of independent Claude reviewers.")
    .version(version)
    .addHelpText("after", HELP.program)
    .exitOverride()
    .configureOutput({ writeOut: (text) => shell.stdout.write(text), writeErr: (text) => shell.stderr.write(text) });
  const add = (name: string, description: string, help: string): Command =>
    withOneLineErrors(program.command(name), `mergejury ${name}`).description(description).addHelpText("after", help);

  withReviewOptions(add("review", "review local work or a merge request", HELP.review))
    .argument("[url-or-paths...]", "a merge request's URL; files or folders to limit the review to")
    .action((words: string[], _, command: Command) => {
      if (words[0] === "help") command.help();
      const operands = takeBareWords(command, words);
      return runCommand(command.opts().secretsFile, (context) => review(context, command.opts(), operands));
    });
  add("rules", "show the rules that cover some paths or the change, with no model call", HELP.rules)
    .argument("[paths...]", "files or folders (default: those that this branch changes)")
    .option("--base <ref>", "the branch that the change is for, whose rules apply (default: as for review)")
    .option("--head <ref>", "take the change from this commit or branch")
    .option("--local", "read the settings and rules as this change leaves them, to try an edit")
    .option("--rule <file>", "a checklist file that goes before all others")
    .option("--json", "print one JSON object")
    .action((paths: string[], flags) => runCommand(flags.secretsFile, (context) => printRules(context, paths, flags)));
  add("fix-list", "print a merge request's FIX_LIST, with no model call", HELP.fixList)
    .argument("[url]", "the merge request (default: that of this CI job)")
    .option("--json", "print only the entries, as a JSON array")
    .action((url, { secretsFile, json = false }) =>
      runCommand(secretsFile, (context) => printFixList(context, url, json)),
    );
  withServeOptions(add("serve", "run the bot on this machine, in place of a Worker", HELP.serve)).action((flags) =>
    runCommand(flags.secretsFile, (context) => serve(context, flags)),
  );
  add("setup", "create, update or remove the webhooks; safe to repeat", HELP.setup)
    .argument("<url>", "a project, a GitLab group, or an Azure DevOps repository or organization")
    .requiredOption(...WORKER)
    .option("--remove", "delete the webhooks that call that address")
    .option("--dry-run", "say what would be done, and change nothing")
    .action((url, { secretsFile, worker, remove = false, dryRun = false }) =>
      runCommand(secretsFile, (context) => (remove ? removeWebhooks : setup)(context, url, worker, dryRun)),
    );
  add("doctor", "prove token, role, webhook, deployment and model", HELP.doctor)
    .argument("[url]", "the address that was given to setup")
    .option(...WORKER)
    .action((url, { secretsFile, worker = null }) =>
      runCommand(secretsFile, (context) => doctor(context, url, worker)),
    );

  addBacktestCommand(add, runCommand);
  addStatsCommand(add, runCommand);

  for (const command of program.commands) command.option("--secrets-file <file>", "read variables from this file too");
  return withOneLineErrors(program, "mergejury");
}

function withOneLineErrors(command: Command, name: string): Command {
  return command.configureOutput({
    outputError(text) {
      const [message = "", suggestion] = text
        .trim()
        .replace(/^error: /, "")
        .split(/\n\((?=Did you mean)/);
      throw new UsageError(`${message.replace(/\.$/, "")}. ${suggestion?.slice(0, -1) ?? `See ${name} --help.`}`);
    },
  });
}
