import { CommanderError } from "commander";
import { EXIT, explain, isWrongCall } from "./exit.ts";
import { createProgram } from "./program.ts";
import { openSession } from "./session.ts";
import type { Shell } from "./shell.ts";
import { readSecretsFile } from "./user-files.ts";

/** Runs one command line and returns its exit code. Any failure is one line on the error stream. */
export async function run(args: string[], shell: Shell): Promise<number> {
  let session = openSession(shell);
  let code: number = EXIT.ok;
  const program = createProgram(shell, async (secretsFile, work) => {
    if (secretsFile !== undefined) session = openSession(shell, await readSecretsFile(shell, secretsFile));
    code = await work(session);
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    // Commander has printed the help or the version.
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.wrongCall;
    const wasInterrupted = shell.network.signal.aborted;
    session.err.say(`mergejury: ${wasInterrupted ? "Interrupted." : explain(error)}`);
    if (wasInterrupted) return EXIT.interrupted;
    return isWrongCall(error) ? EXIT.wrongCall : EXIT.incomplete;
  }
}
