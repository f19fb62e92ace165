import { Command } from "commander";
import { version } from "../../package.json";
import { doctor } from "./admin/doctor.ts";
import { setup } from "./admin/setup.ts";
import { parseWorkerUrl } from "./admin/worker.ts";
import { WrongCall } from "./exit.ts";
import { printFixList } from "./fix-list.ts";
import { HELP } from "./help.ts";
import { review } from "./review/command.ts";
import { takeBareWords, withReviewOptions } from "./review/options.ts";
import type { Session } from "./session.ts";
import type { Shell } from "./shell.ts";

/** Runs a command once its arguments are read. `work` returns the exit code. */
export type Perform = (secretsFile: string | undefined, work: (session: Session) => Promise<number>) => Promise<void>;

const WORKER = ["--worker <url>", "the deployed Worker's address", parseWorkerUrl] as const;

export function createProgram(shell: Shell, perform: Perform): Command {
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
      return perform(command.opts().secretsFile, (session) => review(session, command.opts(), operands));
    });
  add("fix-list", "print a merge request's FIX_LIST, with no model call", HELP.fixList)
    .argument("[url]", "the merge request (default: that of this CI job)")
    .option("--json", "print only the entries, as a JSON array")
    .action((url, { secretsFile, json = false }) =>
      perform(secretsFile, (session) => printFixList(session, url, json)),
    );
  add("setup", "create or update the webhooks; safe to repeat", HELP.setup)
    .argument("<url>", "a project, a GitLab group or an Azure DevOps repository")
    .requiredOption(...WORKER)
    .option("--dry-run", "say what would be done, and change nothing")
    .action((url, { secretsFile, worker, dryRun = false }) =>
      perform(secretsFile, (session) => setup(session, url, worker, dryRun)),
    );
  add("doctor", "prove token, role, webhook, Worker and model", HELP.doctor)
    .argument("[url]", "the address that was given to setup")
    .option(...WORKER)
    .action((url, { secretsFile, worker = null }) => perform(secretsFile, (session) => doctor(session, url, worker)));

  for (const command of program.commands) command.option("--secrets-file <file>", "read variables from this file too");
  return withOneLineErrors(program, "mergejury");
}

function withOneLineErrors(command: Command, name: string): Command {
  return command.configureOutput({
    outputError(text) {
      const [complaint = "", suggestion] = text
        .trim()
        .replace(/^error: /, "")
        .split(/\n\((?=Did you mean)/);
      throw new WrongCall(`${complaint.replace(/\.$/, "")}. ${suggestion?.slice(0, -1) ?? `See ${name} --help.`}`);
    },
  });
}
